/// \file
/// The frame of one_tile, for exercises that change only what is done with a stage.
#pragma once

#include "14_mma_swizzle/mma_tile.cuh"

/// A block is one warp, and makes 16 x 16 of C through one stage.
template <gemm_type TYPE>
using one_warp_stage = swizzled_stage<TYPE, 16, 16, 16, 16, 1>;

/// A lane's share of that tile. Its sum number i lies at strip_position(i).
constexpr int SUMS = 16 * 16 / WARP_SIZE;

/// Adds the product of a stage, which holds K from k0 on, to this lane's sums for the tile of C at `tile`.
template <typename Stage>
using stage_adder = void(float total[SUMS], const Stage &stage, const gemm_problem &p, position tile, int k0);

template <typename Stage, stage_adder<Stage> ADD_STAGE>
static __global__ void one_warp_product(gemm_problem p)
{
    __shared__ Stage stage;
    const position tile = tile_origin(p, Stage::BLOCK_M, Stage::BLOCK_N);
    float total[SUMS] = {};

    for (int k0 = 0; k0 < p.k; k0 += Stage::BLOCK_K) {
        start_copy(stage, operands_of(p, tile), k0);
        cp_async_commit();
        cp_async_wait<0>();
        __syncwarp();  // the stage is complete
        ADD_STAGE(total, stage, p, tile, k0);
        __syncwarp();  // nobody still reads it
    }
    for (int i = 0; i < SUMS; i++)
        store_c(p, tile.row + strip_position(i).row, tile.col + strip_position(i).col, total[i]);
}

template <typename Stage, stage_adder<Stage> ADD_STAGE>
static void launch_one_warp(gemm_problem p)
{
    one_warp_product<Stage, ADD_STAGE><<<tile_count(p, Stage::BLOCK_M, Stage::BLOCK_N), WARP_SIZE>>>(p);
}
