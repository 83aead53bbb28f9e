/* What the kernels of both back ends are told of a problem and a run. */
#ifndef SF_JOB_H
#define SF_JOB_H

#include "pairs/shared/cells.h"

enum {
    SF_LAGS, /* as surefft_pairs_output */
    SF_PEAK,
    SF_SPECTRA,
    SF_COHERENCE
};

enum {
    /* Windows are summed in groups of this many, and then the groups are, so that rounding errors
     * stay small over thousands of windows. */
    SF_WINDOW_GROUP = 128
};

typedef struct {
    long long signals; /* others included */
    long long windows, samples, length, bins, max_lag;
    long long pitch; /* complex numbers from one spectrum to the next, at least `bins` */
    int output;
    int removes_mean, whitens;
    int reverses; /* each window in time, which conjugates its spectrum */
    int rescales; /* each signal to a fixed energy, or each of its bins for coherence */
    int masked;
    int wraps;          /* the lags go all the way round a circular correlation */
    int headroom;       /* samples are scaled to at most 2 to this power: see scales.h */
    int taper_exponent; /* the caller's taper is the plan's times 2 to this power */
    double rounding;    /* the bound on the relative error of a window's transform */
    double tie_margin;  /* for signals of norm 1, before the division by the length: see peak.h */
} sf_method_of_pairs;

/* What is known of a window's size. The first two are set only if sf_conditions holds. */
typedef struct {
    double energy; /* as it was transformed, or whitened; -1 if it is missing */
    double norm;   /* the root of its energy as it is multiplied, after any rescaling */
    /* The true window is 2^exponent times that which was transformed. Unless signals are rescaled,
     * it is 2^signal_exponent times that which is multiplied. */
    int exponent, signal_exponent;
} sf_window_scale;

/* One of the two arrays of signals. Strides are in reals. */
typedef struct {
    const void *zero;
    long long stride[3];
} sf_signals;

typedef struct {
    sf_method_of_pairs method;
    sf_signals input[2];
    long long first_other; /* the number of the second array's first signal */
    const unsigned char *mask;
    const double *taper;
    void *spectra;           /* signals × windows × pitch */
    sf_window_scale *scales; /* signals × windows */
    void *result;
    int accumulates;
} sf_job;

/* Whether bins that hold only rounding error are cleared. */
static inline int sf_clears_noise(const sf_method_of_pairs *method) {
    return method->whitens || method->output == SF_COHERENCE;
}

/* Whether each window's spectrum is weighed before it is multiplied. */
static inline int sf_conditions(const sf_method_of_pairs *method) {
    return method->whitens || method->rescales || method->output == SF_PEAK;
}

/* Whether the windows of each signal must be brought to one scale. */
static inline int sf_joins_windows(const sf_method_of_pairs *method) {
    return method->rescales || (method->windows > 1 && !method->whitens);
}

/* Where window `index`, counted through all the signals, starts, in reals from its array's zero. */
static inline long long sf_window_offset(const sf_job *job, long long index, int *array) {
    const long long signal = index / job->method.windows;
    const long long window = index - signal * job->method.windows;
    *array = signal >= job->first_other;
    const long long *stride = job->input[*array].stride;
    return (signal - *array * job->first_other) * stride[0] + window * stride[1];
}

/* A window's mean as a sum of two terms. One double would leave the rounding error of a large mean
 * in every sample. */
typedef struct {
    double high, low;
} sf_mean;

/* The mean is taken about the first sample, so that a constant window becomes exactly zero. */
static inline sf_mean sf_mean_about(double first, double sum_about_first, long long count) {
    const double offset = sum_about_first / (double)count;
    const double high = first + offset;
    const sf_mean mean = {high, (first - high) + offset};
    return mean;
}

/* How many bins of the whole spectrum bin k stands for. */
static inline int sf_bin_weight(const sf_method_of_pairs *method, long long k) {
    return k == 0 || 2 * k == method->length ? 1 : 2;
}

#endif
