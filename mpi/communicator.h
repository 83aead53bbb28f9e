/* The ranks of a plan: how they share a machine, and how they agree that a call has failed. */
#ifndef SF_MPI_COMMUNICATOR_H
#define SF_MPI_COMMUNICATOR_H

#include "surefft_mpi.h"

typedef struct {
    MPI_Comm communicator;
    int rank, size;
} sf_ranks;

typedef enum {
    SF_CALL_CREATE,
    SF_CALL_ALLOCATE,
    SF_CALL_COPY_IN,
    SF_CALL_COPY_OUT,
    SF_CALL_FORWARD,
    SF_CALL_INVERSE,
    SF_CALL_TRANSFORM_FILTER,
    SF_CALL_CONVOLVE
} sf_call;

/* MPI returns a failure only if the communicator's error handler lets it. */
surefft_status sf_mpi_status(int result, const char *function);
#define SF_MPI(function, ...) sf_mpi_status(function(__VA_ARGS__), #function)

/* Refuses a communicator that no collective call could use. It is only borrowed. */
surefft_status sf_ranks_join(MPI_Comm communicator, sf_ranks *ranks);

/* Collective. Returns the status of the lowest rank that failed, and sets its message. Being in
 * different calls is a failure too. */
surefft_status sf_ranks_agree(const sf_ranks *ranks, sf_call call, surefft_status own);

typedef struct {
    int rank;  /* among the ranks of the machine */
    int cores; /* this rank's share of those that it may run on; at least 1 */
} sf_machine;

/* Collective. */
surefft_status sf_ranks_share_machine(const sf_ranks *ranks, sf_machine *machine);

#endif
