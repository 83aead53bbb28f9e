/* The wall clock, and medians. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

double bench_wall_ms(void);

/* Sorts the times. */
double bench_median(double *times, int count);

#endif
