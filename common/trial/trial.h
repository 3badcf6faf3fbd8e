/// \file
/// One trial of one kernel: make inputs, convert, launch, check, time.
#pragma once

#include "backend/message.h"
#include "contract/step.h"
#include "data/kinds.h"

/// Kernels add tiles to an index, and double it, in an int.
enum { LONGEST_SIDE = 1 << 29 };

/// Where a matrix lies in memory.
typedef struct {
    gemm_layout layout;
    int64_t gap;  ///< how far the leading dimension exceeds a row (a column, if column-major), in elements
    int offset;   ///< elements from a 512-byte boundary to the first element
} placement;

/// What to try. Start from default_request().
typedef struct {
    const gemm_step *step;
    const gemm_kernel *kernel;
    gemm_shape shape;  ///< a kernel that adds up an array is given the m x k elements of A
    gemm_type out_type;
    placement a, b, c;
    float alpha;  ///< NaN chooses: 1, or for an int8 C the factor that fills its range
    float beta;
    data_kind data;
    uint64_t seed;
    int block;  ///< values that share an exponent, or 0 for the kernel's own choice

    /// The user's own operands in host memory, in place of `data`, if their pointers are not null. They are
    /// m x k and k x n, of TYPE_F32, TYPE_I32 or TYPE_I8, in any layout. C then starts as zeros.
    matrix own_a, own_b;

    bool timed;       ///< time the kernel, unless it is emulated
    bool baseline;    ///< and time its baseline, and measure the baseline's error
    int runs;         ///< timed runs, or 0 for as many as fit a fifth of a second
    bool transfers;   ///< count copying A and B to the GPU, and C back
    bool bound_only;  ///< launch just once: leave out the exact test and the precision probe
    int repeats;      ///< further launches, each of which must give the same bits as the first
    bool keep_c;      ///< return C in trial_result::c
    bool no_bands;    ///< leave out the guard bands, which would hide stray reads from compute-sanitizer

    /// Leave out the baseline's error, which takes a reference product of its own.
    bool no_baseline_error;
} trial_request;

typedef enum {
    TRIAL_PASS,
    TRIAL_FAIL,    ///< a wrong result or a fault
    TRIAL_SKIP,    ///< this machine cannot run the kernel
    TRIAL_REFUSED  ///< the kernel cannot take this input, or memory cannot hold it
} trial_status;

/// The times of several runs. All is zero if nothing was timed.
typedef struct {
    int runs;
    double median_ms, mean_ms, stddev_ms;
} timing;

/// What the kernel is compared with.
typedef struct {
    char name[64];   ///< as "cuBLAS SGEMM" or "OpenBLAS SkylakeX"; empty if none was tried
    char note[160];  ///< why it has no time, or else which routine was fastest
    timing time;
    double tflops, gbps;
    double max_error;  ///< as trial_result::max_error
    timing packed;     ///< our packing pass and then cuBLAS, where that pass had work to do
} baseline_result;

/// What came of a trial. A figure that was not measured is NaN. C64 is the fp64 product of the original
/// data, and S64 that of the operands as the kernel's format stores them.
typedef struct {
    trial_status status;
    message why;       ///< for every status but a pass
    message warnings;  ///< the emulator's, about code that works on today's cards only by luck
    float alpha;       ///< the one that was used

    timing time;
    double tflops;       ///< 2 m n k operations in the median time
    double gbps;         ///< the bytes of A, B and C, once each, in the median time
    double vs_baseline;  ///< baseline time over kernel time; for a sum, GB/s over a copy's GB/s
    double convert_ms;   ///< converting A and B, where that is outside the time
    baseline_result baseline;

    double bytes_per_element;  ///< of A and B, scales included
    double kernel_error;       ///< ||C - S64|| / ||S64||
    double format_error;       ///< ||S64 - C64|| / ||C64||
    double rel_error;          ///< ||C - C64|| / ||C64||
    double max_error;          ///< max |C - C64| / (|A| |B|)
    double checksum;           ///< the sum of C's elements as stored, or a sum kernel's total
    int64_t total;             ///< that total again, since a double may not hold it exactly
    char explanation[256];     ///< what gemm_kernel::explain said

    /// If keep_c was set and the kernel passed: dense, row-major, in host memory that the caller frees. It
    /// is TYPE_I32 or TYPE_I8 for an integer product of integer data, TYPE_F16 if C is, and else TYPE_F32.
    matrix c;
} trial_result;

/// The usual trial: the kernel's own output type, the step's default layout, dense matrices of normal data,
/// beta 0, timed beside the baseline, at a size that suits the kernel and the open back end.
C_LINKAGE trial_request default_request(const gemm_step *step, const gemm_kernel *kernel);

/// A result in which every figure is NaN.
C_LINKAGE trial_result nothing_measured(void);

/// Runs a trial: a CPU step on the host, and any other on the open back end. It prints nothing.
C_LINKAGE trial_result run_trial(const trial_request *request);

/// Whether run_trial() would get as far as making inputs, judged at once from the request alone.
/// TRIAL_PASS means that it would.
C_LINKAGE trial_status admit_trial(const trial_request *request, message *why);
