/* Random input for an array that is spread over the ranks of MPI_COMM_WORLD, and whether a
 * transform of it is right. Parts are in host memory. */
#ifndef BENCH_MPI_CHECK_H
#define BENCH_MPI_CHECK_H

#include <stdbool.h>
#include <surefft_mpi.h>

typedef struct {
    surefft_problem problem;
    surefft_part part[2]; /* by side */
    void *data[2];
} bench_array;

void bench_fill_signal(const bench_array *array);

/* Collective. Compares one bin of the unscaled spectrum with a direct sum. */
bool bench_spectrum_is_right(const bench_array *array);

/* Collective. Compares the signal with N times the input. */
bool bench_signal_is_right(const bench_array *array);

#endif
