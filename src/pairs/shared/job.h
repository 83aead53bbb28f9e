/* What the kernels of both devices are told of a problem and a run. */
#ifndef SF_PAIRS_JOB_H
#define SF_PAIRS_JOB_H

#include "pairs/shared/cells.h"
#include "passes/arguments.h"

/* The values of surefft_pairs_output. */
enum {
    SF_LAGS,
    SF_PEAK,
    SF_SPECTRA,
    SF_COHERENCE
};

enum {
    /* Products are summed over this many windows at a time, and then those partial sums are added,
     * so that rounding errors stay small over thousands of windows. */
    SF_PARTIAL_WINDOWS = 128,
    SF_SEGMENT = 256,           /* the bins that a GPU's warp takes at a time */
    SF_REDUCTION_BYTES = 32 * 8 /* the shared memory in which a block's warps combine values */
};

/* The sizes and options of a problem. */
typedef struct {
    long long signals; /* this counts a rectangle's others too */
    long long windows, samples, length, bins, max_lag;
    int output;
    long long smoothing; /* the bins on each side whose magnitudes whitening averages */
    int removes_mean, detrends, one_bit, whitens, weights_bins;
    int masked; /* windows may be missing, by a mask or for their NaNs */
    int masks_nan;
    int absolute;        /* a peak is the largest magnitude */
    int reverses;        /* each window is reversed in time, which conjugates its spectrum */
    int rescales;        /* each signal gets a fixed energy, or for coherence each of its bins */
    int wraps;           /* the lags go all the way round a circular correlation */
    int headroom;        /* samples are scaled to at most 2 to this power: see scales.h */
    int taper_exponent;  /* the caller's taper is the plan's times 2 to this power */
    int weight_exponent; /* likewise for the bins' weights */
    double rounding;     /* the bound on the relative error of a window's transform */
    double tie_margin;   /* for signals of norm 1, before the division by the length: see rows.h */
} sf_pairs_method;

/* The size of one window. The energy is known only for peaks, whitening and rescaled signals. */
typedef struct {
    double energy; /* of the window once it is whitened and weighted; -1 if it is missing */
    double norm;   /* the root of its energy as it is multiplied, after any rescaling */
    /* The true window is 2^exponent times that which was transformed. Unless signals are rescaled,
     * it is 2^signal_exponent times that which is multiplied. */
    int exponent, signal_exponent;
} sf_window_scale;

/* One of the two arrays of signals. Its strides count reals. */
typedef struct {
    const void *zero;
    long long stride[3];
} sf_signals;

/* A problem, with the addresses of one run's arrays and scratch. */
typedef struct {
    sf_pairs_method method;
    long long pitch; /* complex numbers in a spectrum or a line of products, with their padding */
    sf_signals input[2];
    long long first_other;             /* the number of the second array's first signal */
    const unsigned char *mask;         /* it may be null, as may the next two and the counts */
    const double *taper, *bin_weights; /* they are padded with zeros to whole vectors */
    void *spectra;                     /* signals × windows × pitch, in the device's own order */
    sf_window_scale *scales;           /* signals × windows */
    void *products;                    /* a line for the cross-spectrum of each cell of a patch */
    void *result;
    long long *counts;
    int accumulates;
} sf_pairs_job;

/* A GPU's kernels, in the order in which they run. A plan uses only some of them. */
typedef enum {
    SF_PREPARE,    /* copies each window to where it is transformed */
    SF_CLEAR,      /* clears the noise from each spectrum, whitens it and weights it */
    SF_RESCALE,    /* brings the windows of each signal to one scale */
    SF_MATRIX,     /* sums the products of a patch as a matrix product */
    SF_BINS,       /* makes spectra or coherence, or else sums the products pair by pair */
    SF_PAIRS_PASS, /* transforms back, and makes lags or peaks */
    SF_LONG_LINES, /* makes lags or peaks from lines that are too long for the pairs' pass */
    SF_COUNTS,     /* counts the windows of each pair */
    SF_PAIRS_KERNELS
} sf_pairs_kernel;

/* The argument of a GPU's kernels. */
typedef struct {
    sf_arguments pass; /* only for the pairs' pass, which needs it to come first */
    sf_pairs_job job;
    sf_patch patch;
    long long first_block;              /* the blocks that earlier launches have run */
    long long first_window, end_window; /* the windows that the matrix product sums */
} sf_pairs_launch;

/* Whether bins that hold only rounding error are cleared. */
static inline int sf_clears_noise(const sf_pairs_method *method) {
    return method->whitens || method->output == SF_COHERENCE;
}

/* Whether anything is done to a window's spectrum before it is kept. */
static inline int sf_shapes_spectra(const sf_pairs_method *method) {
    return sf_clears_noise(method) || method->weights_bins;
}

/* Whether the windows of each signal must be brought to one scale. */
static inline int sf_joins_windows(const sf_pairs_method *method) {
    return method->rescales || (method->windows > 1 && !method->whitens);
}

/* How many of a GPU's blocks share the bins of a signal when they join its windows. Few do if the
 * signal is not rescaled, since they seldom find anything to change. */
static inline long long sf_joining_blocks(const sf_pairs_method *method) {
    return method->rescales ? (method->bins + 31) / 32 : (method->bins + 255) / 256;
}

#endif
