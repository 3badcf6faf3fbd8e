/// \file
/// store_c() for kernels whose C may have any of several types, fp16 and bf16 among them.
#pragma once

#include "device/store.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

/// store_c() for ROWS elements of one column. Element is C's type.
template <typename Element, int ROWS, typename Sum>
__device__ __forceinline__ void store_column_of(const gemm_problem &p, int row, int col, const Sum sums[ROWS])
{
    Element *c = (Element *)p.c.data + row * p.c.ld + col;
    const int rows = col < p.n ? p.m - row : 0;
    // All the loads come first. One that followed a store would have to wait for it, in case they overlap.
    Element values[ROWS] = {};
    if (p.beta != 0) {
        const Element *old = c;
#pragma unroll
        for (int i = 0; i < ROWS; i++, old += p.c.ld)
            if (i < rows)
                values[i] = *old;
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        values[i] = output(p.alpha, sums[i], p.beta, values[i]);
    if (rows >= ROWS) {
#pragma unroll
        for (int i = 0; i < ROWS; i++, c += p.c.ld)
            *c = values[i];
    } else {
#pragma unroll
        for (int i = 0; i < ROWS; i++, c += p.c.ld)
            if (i < rows)
                *c = values[i];
    }
}

/// Asks for C's type once, and not for each element.
template <int ROWS>
__device__ __forceinline__ void store_column(const gemm_problem &p, int row, int col, const float sums[ROWS])
{
    if (p.c.type == TYPE_F16)
        store_column_of<__half, ROWS>(p, row, col, sums);
    else if (p.c.type == TYPE_BF16)
        store_column_of<__nv_bfloat16, ROWS>(p, row, col, sums);
    else
        store_column_of<float, ROWS>(p, row, col, sums);
}

template <int ROWS>
__device__ __forceinline__ void store_column(const gemm_problem &p, int row, int col,
                                             const int32_t sums[ROWS])
{
    if (p.c.type == TYPE_I8)
        store_column_of<int8_t, ROWS>(p, row, col, sums);
    else
        store_column_of<int32_t, ROWS>(p, row, col, sums);
}
