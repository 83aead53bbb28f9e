/* What the tests over MPI share. Every rank runs every test, and makes every collective call. */
#ifndef RANKS_H
#define RANKS_H

#include "test.h"

#include <surefft_mpi.h>

extern int world_rank, world_size;

int ranks_main(int argc, char **argv, const test_case *tests, size_t count);

#define RANKS_MAIN(tests)                                                                          \
    int main(int argc, char **argv) {                                                              \
        return ranks_main(argc, argv, tests, sizeof(tests) / sizeof *(tests));                     \
    }

/* Zeros leave the choice to the library. */
surefft_mpi_options ranks_options(int columns, size_t piece_bytes);

surefft_part ranks_part(const surefft_mpi_plan *plan, surefft_side side, int rank);
int64_t ranks_count(const surefft_part *part);

/* Zeroed memory; without it the job ends. */
void *ranks_allocate(size_t bytes);

/* A plan that serves only to allocate and copy bytes on `device`. The caller destroys it. */
surefft_plan *ranks_copier(const char *device);

/* A copy on the host of all the bytes of a buffer on `device`. The caller frees it. */
void *ranks_snapshot(const char *device, const surefft_buffer *buffer);

/* What this rank has given to MPI_Isend. A test may reset it. */
typedef struct {
    int64_t bytes, largest;
    int pending;  /* requests, sent or received, that have not been waited for */
    int overlaps; /* waits that left other requests under way */
} ranks_traffic;

extern ranks_traffic ranks_sent;

#endif
