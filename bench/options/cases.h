/* The group `options`: convolutions and spectrograms beside cuFFT with elementwise kernels, and
 * problems with other options beside our plain transform of the same shape. */
#ifndef BENCH_OPTIONS_CASES_H
#define BENCH_OPTIONS_CASES_H

#include <surefft.h>

/* Runs the problem that `text` names if it is a token with a colon, and else the cases whose name
 * contains it. It may be NULL. Returns the exit status. */
int bench_options(const surefft_device_info *device, const char *text);

#endif
