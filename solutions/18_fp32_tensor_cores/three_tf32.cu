/// \file
/// Reach fp32's accuracy with three TF32 products.
///
/// Most of the step's trouble comes from fp16's narrow range: the shifts, the scaled low halves and the
/// verdicts. TF32 has the same 11 bits and the range of fp32, so it needs none of them. A value can be split
/// where it is used, in registers.
///
/// A block is one warp, and makes 16 x 16 of C. Its fragments arrive holding plain fp32, one value in each
/// word. Write add_step(), which adds their product to the totals with mma_sync_16x8<TYPE_TF32>. You may use
/// three products for each one needed. The relative error must stay under 5e-7, on a long sum of positive
/// numbers too.

#include "14_mma_swizzle/one_warp.cuh"

using one_warp = one_warp_stage<TYPE_F32>;

/// The bits of the TF32 number nearest to x, which is finite and not next to overflow. They are also a float.
static __device__ uint32_t nearest_tf32(float x)
{
    constexpr uint32_t LAST_BIT = 1 << 13;
    return (__float_as_uint(x) + LAST_BIT / 2) & ~(LAST_BIT - 1);
}

#ifndef SKELETON
static __device__ __forceinline__ void split(uint32_t high[4], uint32_t low[4], const uint32_t words[4])
{
    for (int i = 0; i < 4; i++) {
        const float x = __uint_as_float(words[i]);
        high[i] = nearest_tf32(x);
        low[i] = nearest_tf32(x - __uint_as_float(high[i]));  // the subtraction is exact
    }
}

#endif
/// total += a * b, over 8 of K. Sums 0 to 3 go with words 0 and 1 of b, and sums 4 to 7 with words 2 and 3.
static __device__ __forceinline__ void add_step(float total[SUMS], const uint32_t a[4], const uint32_t b[4])
{
#ifdef SKELETON
    // Your code goes here. __uint_as_float() gives the value of a word.
#else
    uint32_t a_high[4], a_low[4], b_high[4], b_low[4];
    split(a_high, a_low, a);
    split(b_high, b_low, b);

    float run[SUMS] = {};
    for (int j = 0; j < 2; j++) {
        mma_sync_16x8<TYPE_TF32>(&run[4 * j], a_low, &b_high[2 * j]);
        mma_sync_16x8<TYPE_TF32>(&run[4 * j], a_high, &b_low[2 * j]);
        mma_sync_16x8<TYPE_TF32>(&run[4 * j], a_high, &b_high[2 * j]);
    }
    for (int i = 0; i < SUMS; i++)
        total[i] += run[i];
#endif
}

static __device__ __forceinline__ void add_stage(float total[SUMS], const one_warp &stage,
                                                 const gemm_problem &, position, int)
{
    for (int step = 0; step < one_warp::STEPS; step++) {
        uint32_t a[4], b[4];
        read_a(a, stage.a, step);
        read_b(b, stage.b, step);
        add_step(total, a, b);
    }
}

static void launch(gemm_problem p)
{
    launch_one_warp<one_warp, add_stage>(p);
}

// ---- The skeleton ends here ----
//
// Kind: write
// Minutes: 25
// Order: 1
//
// Hint: high is the TF32 nearest to x, and low is the TF32 nearest to what is left. Of the four products, one
// is too small to matter.
//
// Hint: If the error is good on normal data and poor on positive data, it is drift: the tensor cores truncate
// each time that they add to a sum. Never let them hold a long one.
//
// Hint: Start eight sums from zero. Add low x high, high x low and high x high to them with mma.sync, and
// then add them to the totals with an ordinary +=.
//
// Explanation: high + low holds 22 bits or more of x, and low x low is at most 2^-22 of a product. The low
// part keeps its own exponent, so it needs no scale, and all three products can share one sum. The small ones
// go first, while that sum is still too small to cut their bits off. An ordinary addition then promotes it,
// and rounds to nearest, so that errors cancel where truncation would pile them up.
//
// This is simpler than the step. But the tensor cores multiply TF32 at half the rate of fp16, so three
// products cost as much as six of the step's, and every warp splits the same values again.
//
// Fails: skeleton => elements wrong
// Fails: solution with `&run[4 * j]` as `&total[4 * j]` => positive
// Fails: any_type.cu => done by mma.sync

#include "exercise/grader.h"

void grade_exercise(void)
{
    static const gemm_kernel kernel = {.launch = launch,
                                       .needs = {.reads = READS_ROW_COL, .vectors = true, .arch = 80},
                                       .precision = {.product_bits = 19, .sum_bits = 23}};
    expect_right_everywhere(request_for(&kernel, 16, 32, 64));
    expect_fp32_accuracy(
        &kernel,
        "Round both parts to nearest, take both cross products, and keep the tensor cores' sums short.");
    trial_request extreme = request_for(&kernel, 11, 9, 70);
    extreme.data = DATA_EXTREME;
    expect_right(extreme, "more range than fp16 halves have");

    expect_split_products(request_for(&kernel, 16, 32, 64), 3, "Leave out the smallest of the four.");
    time_request(request_for(&kernel, 1024, 1024, 1024));
}
