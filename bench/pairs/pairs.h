/* The group `pairs`: correlations beside a pipeline of cuFFT and cuBLAS, and the pair index beside
 * the float formula. */
#ifndef BENCH_PAIRS_H
#define BENCH_PAIRS_H

#include <surefft.h>

/* Runs the cases whose name contains `text`, which may be NULL. Returns the exit status. */
int bench_pairs(const surefft_device_info *device, const char *text);

#endif
