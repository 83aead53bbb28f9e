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
    int rescales; /* each signal, so that its energy, or that of each bin for coherence, is 1 */
    int masked;
    int wraps; /* the lags go all the way round a circular correlation */
} sf_method_of_pairs;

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
    void *spectra;    /* signals × windows × pitch */
    double *energies; /* of each window before rescaling; -1 if it is missing */
    void *result;
    int accumulates;
} sf_job;

/* Whether anything is done to the spectra before they are multiplied. */
static inline int sf_conditions(const sf_method_of_pairs *method) {
    return method->whitens || method->rescales;
}

/* Where window `index`, counted through all the signals, starts, in reals from its array's zero. */
static inline long long sf_window_offset(const sf_job *job, long long index, int *array) {
    const long long signal = index / job->method.windows;
    const long long window = index - signal * job->method.windows;
    *array = signal >= job->first_other;
    const long long *stride = job->input[*array].stride;
    return (signal - *array * job->first_other) * stride[0] + window * stride[1];
}

/* How many bins of the whole spectrum bin k stands for. */
static inline int sf_bin_weight(const sf_method_of_pairs *method, long long k) {
    return k == 0 || 2 * k == method->length ? 1 : 2;
}

#endif
