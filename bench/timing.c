/* The clock is the monotonic one, which no adjustment of the date moves. */
#include "timing.h"

#include <stdlib.h>
#include <time.h>

double bench_wall_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_median(double *times, int count) {
    qsort(times, (size_t)count, sizeof *times, by_value);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}
