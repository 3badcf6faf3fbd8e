/// \file
/// Counting the elements of a matrix in the order of its memory.
#pragma once

#include "contract/problem.h"

typedef struct {
    int row, col;
} position;

HOST_DEVICE int lesser(int x, int y)
{
    return x < y ? x : y;
}

HOST_DEVICE int64_t element_count(matrix x)
{
    return (int64_t)x.rows * x.cols;
}

/// How many elements lie side by side: a row's, or a column's if x is column-major.
HOST_DEVICE int run_length(matrix x)
{
    return x.layout == ROW_MAJOR ? x.cols : x.rows;
}

/// How many elements lie from the first to the last, gaps included.
HOST_DEVICE int64_t span_of(matrix x)
{
    return offset_of(x, x.rows - 1, x.cols - 1) + 1;
}

HOST_DEVICE size_t span_bytes(matrix x)
{
    return (size_t)span_of(x) * (size_t)type_bytes(x.type);
}

/// Where element number i lies, if gaps are not counted.
HOST_DEVICE position position_of(matrix x, int64_t i)
{
    const int outer = (int)(i / run_length(x));
    const int inner = (int)(i % run_length(x));
    const position at = {x.layout == ROW_MAJOR ? outer : inner, x.layout == ROW_MAJOR ? inner : outer};
    return at;
}

/// Where element number i of a dense row-major panel lies in the matrix that it is part of.
HOST_DEVICE position position_in_panel(position corner, int panel_cols, int64_t i)
{
    const position at = {corner.row + (int)i / panel_cols, corner.col + (int)i % panel_cols};
    return at;
}

HOST_DEVICE int64_t offset_of_element(matrix x, int64_t i)
{
    return i / run_length(x) * x.ld + i % run_length(x);
}

/// The bits of the element that lies `offset` elements from the start.
HOST_DEVICE uint32_t load_code(matrix x, int64_t offset)
{
    const uint8_t *bytes = &x.bytes[offset * type_bytes(x.type)];
    uint32_t code = 0;
    for (int i = type_bytes(x.type) - 1; i >= 0; i--)
        code = code << 8 | bytes[i];
    return code;
}
