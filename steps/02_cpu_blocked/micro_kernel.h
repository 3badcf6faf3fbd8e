/// \file
/// The micro-kernel: a tile of C that stays in vector registers while a panel of A and one of B stream past.
#pragma once

#include "01_cpu_naive/loops.h"

#include <string.h>

// The tile takes most of the vector registers, and leaves a few for a row of B and a value of A.
#if defined(__AVX512F__)
enum { LANES = 16, TILE_M = 12, TILE_VECTORS = 2 };  // 24 of 32 registers
#elif defined(__AVX__)
enum { LANES = 8, TILE_M = 6, TILE_VECTORS = 2 };  // 12 of 16
#elif defined(__aarch64__)
enum { LANES = 4, TILE_M = 8, TILE_VECTORS = 2 };  // NEON: 16 of 32, as each value of A takes one too
#else
enum { LANES = 4, TILE_M = 4, TILE_VECTORS = 2 };  // SSE2: 8 of 16, as each product takes one too
#endif
enum { TILE_N = TILE_VECTORS * LANES };

/// The panels come from a slower cache, so their values are asked for this many k early.
enum { A_AHEAD = 32, B_AHEAD = 16 };
enum { CACHE_LINE_FLOATS = 16 };

/// LANES floats that + and * work on all at once. GCC and Clang turn them into the CPU's own instructions.
/// The other two attributes let a pointer to one point at any float.
typedef float vector __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));

// On Intel's CPUs, Clang cuts a 512-bit vector in two unless the function asks for whole ones.
#ifdef __clang__
#define WHOLE_VECTORS __attribute__((min_vector_width(8 * sizeof(vector))))
#else
#define WHOLE_VECTORS
#endif

/// C = alpha * A * B + beta * C, for a whole tile of C whose rows are `ld` apart.
/// a_panel is [depth][TILE_M] and b_panel is [depth][TILE_N].
WHOLE_VECTORS static inline void multiply_tile(float *c, int64_t ld, const float *a_panel,
                                               const float *b_panel, int depth, float alpha, float beta)
{
    for (int i = 0; i < TILE_M; i++)
        for (int j = 0; j < TILE_N; j += LANES)
            __builtin_prefetch(&c[i * ld + j]);  // C will have arrived by the time the sums are ready

    // TILE_M + TILE_VECTORS loads feed TILE_M * TILE_VECTORS multiply-adds, and nothing is stored.
    vector acc[TILE_M][TILE_VECTORS] = {0};
    for (int k = 0; k < depth; k++, a_panel += TILE_M, b_panel += TILE_N) {
        const vector *b = (const vector *)b_panel;
        __builtin_prefetch(&a_panel[A_AHEAD * TILE_M]);
        for (int j = 0; j < TILE_N; j += CACHE_LINE_FLOATS)
            __builtin_prefetch(&b_panel[B_AHEAD * TILE_N + j]);
#pragma GCC unroll TILE_M
        for (int i = 0; i < TILE_M; i++)
            for (int j = 0; j < TILE_VECTORS; j++)
                acc[i][j] += a_panel[i] * b[j];
    }

#pragma GCC unroll TILE_M
    for (int i = 0; i < TILE_M; i++) {
        vector *c_row = (vector *)&c[i * ld];
        for (int j = 0; j < TILE_VECTORS; j++)
            c_row[j] = beta == 0 ? alpha * acc[i][j] : alpha * acc[i][j] + beta * c_row[j];
    }
}

/// The same for a tile that the edge of C cuts short: compute all of it aside, and keep what exists.
static inline void multiply_edge_tile(matrix c, const float *a_panel, const float *b_panel, int depth,
                                      float alpha, float beta)
{
    float tile[TILE_M * TILE_N];
    multiply_tile(tile, TILE_N, a_panel, b_panel, depth, alpha, 0);
    for (int i = 0; i < c.rows; i++)
        for (int j = 0; j < c.cols; j++)
            row_of(c, i)[j] = tile[i * TILE_N + j] + scaled_old_c(beta, &row_of(c, i)[j]);
}
