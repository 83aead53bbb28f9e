/* The upper triangle by cuFFT and cuBLAS, as a careful user would write it: each window is
 * transformed once, and the pairs go through in tiles. One window gives peaks, and more give lags.
 */
#ifndef BENCH_PAIRS_PIPELINE_H
#define BENCH_PAIRS_PIPELINE_H

#include <stdbool.h>
#include <surefft.h>

typedef struct {
    int signals, windows, samples, max_lag;
    int length; /* even */
    void *input, *result;
    /* Its windows are detrended, one-bit, whitened and banded. It has no peer, and only its delays
     * are checked. */
    bool whitened;
    int smoothing;
} pairs_task;

/* Returns the names and versions of cuFFT and cuBLAS, or NULL if either is missing. */
const char *pipeline_open(const surefft_device_info *device);

/* The time with the best of several tiles, in milliseconds, and the memory that it takes with that
 * one. It leaves its result in the task's. NaN if it fails. */
double pipeline_time(const pairs_task *task, int runs, double *workspace);

#endif
