/* FFTW's MPI transform as a peer, with measured plans and one thread on each rank. */
#ifndef BENCH_MPI_FFTW_H
#define BENCH_MPI_FFTW_H

#include "check.h"

/* Collective. Plans array->problem, and fills in the parts and their memory. False if FFTW's MPI
 * library is missing on any rank, or cannot plan. Destroy it either way. */
bool bench_fftw_create(bench_array *array, double planning_seconds);

/* Is known once a plan has been created. */
const char *bench_fftw_version(void);

/* `from` is the side that is read. */
void bench_fftw_run(surefft_side from);

void bench_fftw_destroy(bench_array *array);

#endif
