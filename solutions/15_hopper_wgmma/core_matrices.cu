/// \file
/// Describe a tile that has no swizzle, and multiply it with wgmma.
///
/// A swizzle needs lines of 32, 64 or 128 bytes. This bf16 kernel takes K 48 at a time, so its lines have 96,
/// and tile_descriptor() is of no use. But wgmma can also read a tile with no swizzle. It then sees the tile
/// as core matrices: one chunk of each of eight lines, in 128 contiguous bytes. The descriptor gives it
///
///     start           the shared address of the first core matrix
///     leading_bytes   from a core matrix to the next along K
///     stride_bytes    from a core matrix to that of the next eight lines
///     swizzle         SWIZZLE_NONE
///
/// The copies are written for you, and store a tile as [chunk][line]. Write describe(), and the rest of the
/// loop: one wgmma_64xN() takes two chunks of K. Call the instructions yourself, with every fence and wait.

#include "15_hopper_wgmma/wgmma_tile.cuh"
#include "ptx/tma.cuh"

constexpr int BLOCK_M = WGMMA_M, BLOCK_N = 32;
constexpr int CHUNKS = 6, CHUNK_K = CHUNK_BYTES / 2, BLOCK_K = CHUNKS * CHUNK_K;

/// Starts filling tile[chunk * lines + line] from x, whose rows run along K.
static __device__ void copy_tile(uint4 *tile, int lines, const matrix &x, int first_line, int k0)
{
    for (int i = (int)threadIdx.x; i < CHUNKS * lines; i += WARPGROUP_SIZE) {
        const int line = first_line + i % lines, k = k0 + i / lines * CHUNK_K;
        cp_async_16(&tile[i], (const uint16_t *)x.data + line * x.ld + k, line < x.rows && k < x.cols);
    }
}

/// The descriptor of a tile of `lines` lines, from chunk number `chunk` on.
static __device__ uint64_t describe(const uint4 *tile, int lines, int chunk)
{
#ifdef SKELETON
    return 0;  // Your code goes here: see encode_descriptor() in steps/15_hopper_wgmma/descriptor.cuh.
#else
    return encode_descriptor({.start = shared_address(&tile[chunk * lines]),
                              .leading_bytes = (uint32_t)lines * CHUNK_BYTES,
                              .stride_bytes = 8 * CHUNK_BYTES,
                              .swizzle = SWIZZLE_NONE});
#endif
}

static __global__ void __launch_bounds__(WARPGROUP_SIZE) unswizzled(gemm_problem p)
{
    __shared__ __align__(128) uint4 a_tile[CHUNKS * BLOCK_M];
    __shared__ __align__(128) uint4 b_tile[CHUNKS * BLOCK_N];
    const position tile = tile_origin(p, BLOCK_M, BLOCK_N);
    float acc[BLOCK_N / 2] = {};

    for (int k0 = 0; k0 < p.k; k0 += BLOCK_K) {
        copy_tile(a_tile, BLOCK_M, p.a, tile.row, k0);
        copy_tile(b_tile, BLOCK_N, transposed(p.b), tile.col, k0);
        cp_async_commit();
        cp_async_wait<0>();
#ifdef SKELETON
        // Your code goes here.
#else
        async_proxy_fence();  // what this thread copied, the tensor cores may read
        __syncthreads();      // and the same goes for every thread
        wgmma_fence();
#pragma unroll
        for (int chunk = 0; chunk < CHUNKS; chunk += STEP_CHUNKS)
            wgmma_64xN<TYPE_BF16, BLOCK_N>(acc, describe(a_tile, BLOCK_M, chunk),
                                           describe(b_tile, BLOCK_N, chunk), true);
        wgmma_commit();
        wgmma_wait<0>();
        wgmma_results<BLOCK_N / 2>(acc);
#endif
        __syncthreads();  // nobody still reads the tiles
    }

    const int strip = tile.row + warp_index() * MMA_M;
    for (int i = 0; i < BLOCK_N / 2; i++)
        store_c(p, strip + strip_position(i).row, tile.col + strip_position(i).col, acc[i]);
}

static void launch(gemm_problem p)
{
    unswizzled<<<tile_count(p, BLOCK_M, BLOCK_N), WARPGROUP_SIZE>>>(p);
}

// ---- The skeleton ends here ----
//
// Kind: write
// Minutes: 30
// Order: 2
//
// Hint: A core matrix is eight neighbouring elements of the array. At which index is that of lines 8 to 15,
// and at which is that of the next chunk? One of the answers differs between A and B.
//
// Hint: Threads wrote these tiles, so each needs async_proxy_fence(), and then all need a barrier. After that
// come wgmma_fence(), three products, wgmma_commit(), wgmma_wait<0>() and wgmma_results().
//
// Hint: start is shared_address(&tile[chunk * lines]), leading_bytes is lines * 16, stride_bytes is 128, and
// the swizzle is SWIZZLE_NONE. Make new descriptors for chunks 0, 2 and 4.
//
// Explanation: A core matrix is what ldmatrix reads at a time, and 128 contiguous bytes cover the banks once,
// so this layout has no conflicts either. The two distances let the core matrices lie in any grid. To move
// along K, the start must now jump over whole columns of chunks: adding 2 to the descriptor, as the step
// does, would move it down two lines.
//
// What the swizzle buys is a line that stays in one piece, so that a copy is contiguous at both ends. Here
// neighbouring threads write neighbouring chunks, and so must read from different rows of the matrix.
//
// Fails: skeleton => elements wrong
// Fails: solution with `async_proxy_fence();` as `` => missing wait
// Fails: step_15.cu => bytes of shared memory

#include "exercise/grader.h"

void grade_exercise(void)
{
    static const gemm_kernel kernel = {
        .launch = launch, .type = TYPE_BF16, .needs = hopper_needs(TYPE_BF16), .precision = TENSOR_PRECISION};
    expect_right_everywhere(request_for(&kernel, 64, 96, 144));

    const work_counts work = count_wgmma_product(request_for(&kernel, 64, 96, 144));
    at_most("bytes of shared memory", work.shared_bytes, 9216,
            "Keep the tiles as they are, and describe them.");
    time_request(request_for(&kernel, 2048, 2048, 2048));
}
