/* Signals with planted delays, and the checks of what is computed from them. */
#ifndef BENCH_PAIRS_DATA_H
#define BENCH_PAIRS_DATA_H

#include "pairs/pipeline.h"

#include <stdint.h>

/* Every signal is the same noise, with a delay of its own and some noise of its own. */
void data_fill(const pairs_task *task, float *signals);

/* The pairs whose largest lag, or whose peak if there is one window, is not at their delay. */
int64_t data_count_wrong(const pairs_task *task, const float *result);

/* The relative error of 1024 values, against direct sums in double precision. */
double data_error(const pairs_task *task, const float *signals, const float *result);

#endif
