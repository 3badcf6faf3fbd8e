/// \file
/// Multiply BFP8 on the int8 tensor cores, with a new pair of scales for every mma.sync.
///
/// Step 11's BFP8 is an int8 times a power of two, which 32 neighbours along a line share. The step's blocks
/// are 128 long; these are exactly the K of one int8 mma.sync. Each mantissa is a single byte, so one product
/// does where the step needs four.
///
/// A block of threads is one warp, and makes 16 x 16 of C. The mantissas reach its fragments as in step 14.
/// Write add_block(), which adds one block of K to the warp's totals. total[i] is the element at
/// strip_position(i) in the tile.

#include "14_mma_swizzle/one_warp.cuh"
#include "formats/element.h"

using one_warp = one_warp_stage<TYPE_BFP8>;
constexpr int BFP_BLOCK = 32;

/// The scale of the block that holds value number k of a line. Past the last line it is 0.
static __device__ float scale_of(const gemm_scales &scales, int line, int k)
{
    return line < scales.lines ? exponent_scale(scales.exponent[exponent_index(scales, line, k)]) : 0;
}

/// `a` and `b` are the mantissas from k on: 16 rows, and 16 columns with two words for each 8.
static __device__ __forceinline__ void add_block(float total[SUMS], const uint32_t a[4], const uint32_t b[4],
                                                 const gemm_problem &p, position tile, int k)
{
#ifdef SKELETON
    // Your code goes here. The scales are p.a_scales and p.b_scales.
#else
    int32_t acc[SUMS] = {};
    mma_sync_16x8<TYPE_I8>(&acc[0], a, &b[0]);
    mma_sync_16x8<TYPE_I8>(&acc[4], a, &b[2]);
    for (int i = 0; i < SUMS; i++) {
        const float a_scale = scale_of(p.a_scales, tile.row + strip_position(i).row, k);
        const float b_scale = scale_of(p.b_scales, tile.col + strip_position(i).col, k);
        total[i] += (float)acc[i] * a_scale * b_scale;
    }
#endif
}

static __device__ __forceinline__ void add_stage(float total[SUMS], const one_warp &stage,
                                                 const gemm_problem &p, position tile, int k0)
{
    for (int step = 0; step < one_warp::STEPS && k0 + step * BFP_BLOCK < p.k; step++) {
        uint32_t a[4], b[4];
        read_a(a, stage.a, step);
        read_b(b, stage.b, step);
        add_block(total, a, b, p, tile, k0 + step * BFP_BLOCK);
    }
}

static void launch(gemm_problem p)
{
    launch_one_warp<one_warp, add_stage>(p);
}

// ---- The skeleton ends here ----
//
// Kind: write
// Minutes: 20
// Order: 1
//
// Hint: Integers from different blocks are in different units, and cannot be added. So each block starts from
// int32 sums of zero, and only the floats carry on.
//
// Hint: Two mma_sync_16x8<TYPE_I8> make the eight sums: one with b[0] and b[1], and one with b[2] and b[3].
// A lane needs the scales of the sums that it receives, and not those of the mantissas that it gave.
//
// Hint: Add (float)acc[i] to total[i], times the scale of row tile.row + strip_position(i).row of A, and that
// of column tile.col + strip_position(i).col of B.
//
// Explanation: Within a block both scales are constant, so they come out of the sum, and the tensor cores see
// only integers. A block's sum is under 2^19 and the scales are powers of two, so the one thing that rounds
// is the addition to the total.
//
// But count the work. Each mma.sync is followed by four conversions, four multiplications and four
// multiply-adds in every lane, which take longer than it does. That is why the step's blocks are four times
// as long.
//
// Fails: skeleton => elements wrong
// Fails: solution with `tile.col + strip_position(i).col, k)` as `tile.col + lane_index() / 4 + i / 4 * 8,
// k)` => elements wrong
// Fails: any_type.cu => done by mma.sync

#include "exercise/grader.h"

void grade_exercise(void)
{
    static const gemm_kernel kernel = {.launch = launch,
                                       .type = TYPE_BFP8,
                                       .block = 32,
                                       .needs = {.reads = READS_ROW_COL, .vectors = true, .arch = 80}};
    expect_right_everywhere(request_for(&kernel, 16, 32, 256));
    trial_request wide = request_for(&kernel, 21, 19, 150);
    wide.data = DATA_WIDE;
    expect_right(wide, "blocks with very different scales");

    count_mma_product(request_for(&kernel, 16, 32, 256), "The tensor cores must multiply the mantissas.");
    time_request(request_for(&kernel, 1024, 1024, 1024));
}
