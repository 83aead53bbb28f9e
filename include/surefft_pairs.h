/* The correlation of every pair of many signals, on NVIDIA GPUs and on CPUs.
 *
 *     surefft_pairs_problem problem =
 *         surefft_pairs_describe(SUREFFT_PAIRS_LAGS, SUREFFT_F32, signals, windows, samples);
 *     surefft_pairs_create(&problem, &plan);
 *     surefft_pairs_allocate(plan, SUREFFT_PAIRS_RESULT, &result);
 *     surefft_pairs_run(plan, &data, &result, NULL);
 *     surefft_pairs_destroy(plan);
 *
 * The result has one row for each pair. The rules of surefft.h hold: for structs, buffers, errors,
 * threads, streams and graphs. */
#ifndef SUREFFT_PAIRS_H
#define SUREFFT_PAIRS_H

#include "surefft.h"
#include "surefft_index.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Problems ---- */

/* The row of pair (i, j). X is the unscaled spectrum of a window, and sums are over windows. */
typedef enum surefft_pairs_output {
    /* For each lag from -max_lag to max_lag, the sum of x_i[t + lag] x_j[t], as in
     * scipy.signal.correlate(x_i, x_j). */
    SUREFFT_PAIRS_LAGS = 0,
    /* Two reals: the lag of the largest of those, refined by a parabola through its neighbours, and
     * that largest value. Of values that only rounding sets apart, the lowest lag wins. In f32,
     * max_lag may be at most 2^24. */
    SUREFFT_PAIRS_PEAK = 1,
    /* For each of length / 2 + 1 bins, the complex sum of X_i conj(X_j). */
    SUREFFT_PAIRS_SPECTRA = 2,
    /* For each bin, |sum X_i conj(X_j)|^2 / (sum |X_i|^2 sum |X_j|^2). Needs two windows. */
    SUREFFT_PAIRS_COHERENCE = 3
} surefft_pairs_output;

typedef enum surefft_pairs_set {
    SUREFFT_PAIRS_TRIANGLE = 0,  /* of the signals, in the problem's order */
    SUREFFT_PAIRS_RECTANGLE = 1, /* signal i with other signal j, in row i * others + j */
    SUREFFT_PAIRS_LIST = 2
} surefft_pairs_set;

/* Bits of surefft_pairs_problem.flags, which also takes SUREFFT_SIGNAL_STRIDED,
 * SUREFFT_CALLER_SCRATCH and SUREFFT_DRY_RUN. A window's mean or trend is removed first. Then it is
 * reduced to one bit, tapered, padded, transformed, whitened and weighted, in that order. */
enum {
    SUREFFT_PAIRS_CIRCULAR = 1 << 16,        /* t + lag wraps round the window */
    SUREFFT_PAIRS_CONJUGATE_FIRST = 1 << 17, /* conj(X_i) X_j, which reverses the lags */
    SUREFFT_PAIRS_REMOVE_MEAN = 1 << 18,     /* of each window */
    SUREFFT_PAIRS_WHITEN = 1 << 19,          /* X / |X|, or 0 if X is only rounding error */
    SUREFFT_PAIRS_NORMALISE = 1 << 20,       /* lags and peaks are coefficients, from -1 to 1 */
    SUREFFT_PAIRS_MASKED = 1 << 21,          /* every run is given a mask of missing windows */
    SUREFFT_PAIRS_LIMIT_LAG = 1 << 22,       /* use max_lag even if it is zero */
    SUREFFT_PAIRS_DETREND = 1 << 23,         /* remove each window's least-squares line */
    SUREFFT_PAIRS_ONE_BIT = 1 << 24,         /* each sample becomes its sign: -1, 0 or 1 */
    SUREFFT_PAIRS_ABSOLUTE_PEAK = 1 << 25,   /* the peak is the largest magnitude, with its sign */
    SUREFFT_PAIRS_MASK_NAN = 1 << 26,        /* a window with a NaN or an infinity is missing */
    SUREFFT_PAIRS_COUNTED = 1 << 27          /* every run also counts each pair's windows */
};

typedef struct surefft_pairs_problem {
    size_t size;
    surefft_pairs_output output;
    surefft_precision precision;
    surefft_pairs_set set;
    surefft_pair_order order; /* of a triangle */
    uint32_t flags;
    uint32_t reserved; /* zero */
    /* The input is real: signals × windows × samples. A rectangle has a second such array. */
    int64_t signals, others;
    int64_t windows; /* 0: one */
    int64_t samples;
    /* In reals, from signal to signal, window to window and sample to sample. All zero means packed
     * row-major. Windows may overlap. */
    int64_t signal_strides[3], other_strides[3];
    int64_t max_lag; /* 0: samples - 1, or samples / 2 if circular */
    /* To which windows are padded for their transform. 0: for a linear correlation, the smallest
     * even number from samples + max_lag on that has no prime factor above 7; else samples. */
    int64_t length;
    /* These two are on the host, and the plan keeps a copy. */
    const double *taper; /* a weight for each sample; NULL: none */
    int64_t taper_count;
    const int64_t *list; /* i and j of each pair in turn */
    int64_t list_count;  /* of pairs */
    /* As in surefft_problem. A list of GPUs shares the pairs of each run, and works on host memory.
     */
    const char *device;
    size_t workspace_limit;
    int64_t threads;

    /* Whitening divides a bin by the mean magnitude of the bins that are at most this far from it.
     */
    int64_t smoothing;
    /* A pass band, in cycles for each sample, from 0 to 0.5; {0, 0}: none. Bins from band[0] to
     * band[1] have the weight 1. Outside, the weight falls as a half cosine, and reaches 0 at the
     * two limits; {0, 0}: 0.8 band[0] and 1.2 band[1]. */
    double band[2], band_limits[2];
    /* A further weight for each of the length / 2 + 1 bins; NULL: none. It is on the host, and the
     * plan keeps a copy. Weights multiply each window's spectrum, so a pair gets their squares. */
    const double *bin_weights;
    int64_t bin_weight_count;
} surefft_pairs_problem;

/* The upper triangle of a packed array, on the best device. Set more fields at will. */
SUREFFT_HELPER_ surefft_pairs_problem surefft_pairs_describe(surefft_pairs_output wanted,
                                                             surefft_precision precision,
                                                             int64_t signals, int64_t windows,
                                                             int64_t samples) {
    surefft_pairs_problem problem = SUREFFT_INIT(surefft_pairs_problem);
    problem.output = wanted;
    problem.precision = precision;
    problem.signals = signals;
    problem.windows = windows;
    problem.samples = samples;
    return problem;
}

/* ---- Plans ---- */

/* Immutable: any number of threads and streams may run one plan at once. */
typedef struct surefft_pairs_plan surefft_pairs_plan;

typedef struct surefft_pairs_info {
    size_t size;
    size_t table_bytes, scratch_bytes; /* as in surefft_plan_info */
    size_t row_bytes;                  /* rows are packed */
    int64_t row_length;                /* in reals, or for spectra in complex numbers */
    int64_t pair_count;
    int64_t max_lag, length; /* with their defaults filled in */
    char device[64];
    size_t held_bytes; /* as in surefft_plan_info */
} surefft_pairs_info;

/* On failure *plan is NULL. */
SUREFFT_CHECKED surefft_status surefft_pairs_create(const surefft_pairs_problem *problem,
                                                    surefft_pairs_plan **plan);

/* Queued runs and captured graphs stay valid. NULL is allowed. */
SUREFFT_API void surefft_pairs_destroy(surefft_pairs_plan *plan);

SUREFFT_CHECKED surefft_status surefft_pairs_get_info(const surefft_pairs_plan *plan,
                                                      surefft_pairs_info *info);

/* What the plan runs, for people to read: the wording may change. It lives as long as the plan. */
SUREFFT_API const char *surefft_pairs_text(const surefft_pairs_plan *plan);

/* ---- Buffers ---- */

typedef enum surefft_pairs_array {
    SUREFFT_PAIRS_SIGNALS = 0,
    SUREFFT_PAIRS_OTHERS = 1,
    SUREFFT_PAIRS_MASK = 2,
    SUREFFT_PAIRS_RESULT = 3, /* of all the pairs */
    SUREFFT_PAIRS_COUNTS = 4  /* likewise */
} surefft_pairs_array;

/* Allocate on the plan's device, or for a list of devices on the host, by an array's layout or by
 * size. The contents are arbitrary. surefft_free frees them. */
SUREFFT_CHECKED surefft_status surefft_pairs_allocate(const surefft_pairs_plan *plan,
                                                      surefft_pairs_array array,
                                                      surefft_buffer *buffer);
SUREFFT_CHECKED surefft_status surefft_pairs_allocate_bytes(const surefft_pairs_plan *plan,
                                                            size_t bytes, surefft_buffer *buffer);

/* As surefft_copy_bytes. */
SUREFFT_CHECKED surefft_status surefft_pairs_copy_bytes(const surefft_pairs_plan *plan,
                                                        const surefft_buffer *to,
                                                        const surefft_buffer *from);

/* ---- Runs ---- */

/* Bits of surefft_pairs_run_options.flags. */
enum {
    SUREFFT_PAIRS_ACCUMULATE = 1 << 0, /* add to the result; for lags and spectra */
    /* The scratch that is given is as an earlier run of this plan left it, so it holds the signals'
     * spectra. The signals, the others and the mask are not looked at. */
    SUREFFT_PAIRS_REUSE_SPECTRA = 1 << 1
};

typedef struct surefft_pairs_run_options {
    size_t size;
    void *stream;                  /* a cudaStream_t or CUstream; NULL: the default stream */
    const surefft_buffer *scratch; /* at least scratch_bytes; NULL: use the plan's */
    /* Called by a run that blocks, on the caller's thread, with the fraction that is done, rising
     * to 1. It must not run or destroy the plan. */
    void (*progress)(void *progress_context, double fraction);
    void *progress_context;
    const surefft_buffer *others; /* of a rectangle */
    /* A byte for each window of each signal and then of each other signal, packed: not zero if it
     * is missing. Such a window is not read, and a pair has only the windows that both have. */
    const surefft_buffer *mask;
    /* The pairs to compute, of which the first gets row 0. A count of 0 means all the rest. */
    int64_t first, count;
    uint32_t flags;
    uint32_t reserved; /* zero */
    /* With SUREFFT_PAIRS_COUNTED, an int64_t for each row of the result. It gets the number of
     * windows that both signals have, which SUREFFT_PAIRS_ACCUMULATE adds to it. */
    const surefft_buffer *counts;
} surefft_pairs_run_options;

/* A GPU plan streams any buffer that is SUREFFT_MEMORY_HOST, and then returns when it is done, as a
 * CPU plan does; otherwise, when the work is queued. `options` may be NULL. A run that is refused
 * writes nothing. */
SUREFFT_CHECKED surefft_status surefft_pairs_run(const surefft_pairs_plan *plan,
                                                 const surefft_buffer *signals,
                                                 const surefft_buffer *result,
                                                 const surefft_pairs_run_options *options);

/* Blocks until the work queued on the plan's device, on any stream, is done. */
SUREFFT_CHECKED surefft_status surefft_pairs_wait(const surefft_pairs_plan *plan);

#ifdef __cplusplus
}
#endif

#endif
