/* The plan behind the public pointer. It is an ordinary plan for this rank's share of the problem,
 * with the functions that carry its messages. */
#ifndef SF_MPI_PLAN_H
#define SF_MPI_PLAN_H

#include "api/services.h"
#include "base/status.h"
#include "surefft_mpi.h"

enum {
    SF_DEVICE_NAME_BYTES = sizeof(((surefft_part *)0)->device)
};

/* The ranks of a communicator, as one of them sees it. */
typedef struct {
    MPI_Comm communicator;
    int rank, size;
} sf_ranks;

/* The collective calls. */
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

struct surefft_mpi_plan {
    sf_messenger messenger;   /* its context is this plan, which even a const call may change */
    sf_ranks ranks;           /* on a communicator of the plan's own */
    sf_call call;             /* the one that is under way */
    MPI_Request *requests[2]; /* by tag */
    int posted[2];
    char (*devices)[SF_DEVICE_NAME_BYTES]; /* by rank */
    surefft_plan *share;
};

/* ---- communicator.c ---- */

/* Converts an MPI result. MPI returns a failure only if the error handler lets it. */
surefft_status sf_mpi_status(int result, const char *function);
#define SF_MPI(function, ...) sf_mpi_status(function(__VA_ARGS__), #function)

/* Refuses a communicator that no collective call could use. It is only borrowed. */
surefft_status sf_ranks_join(MPI_Comm communicator, sf_ranks *ranks);

/* Collective. Returns the status of the lowest rank that failed, and sets its message. Being in
 * different calls is a failure too. */
surefft_status sf_ranks_agree(const sf_ranks *ranks, sf_call call, surefft_status own);

/* Collective. Finds this rank's number among those of its machine, and its share of the cores that
 * it may run on, which is at least 1. */
surefft_status sf_ranks_share_machine(const sf_ranks *ranks, int *local_rank, int *cores);

/* request.c. Collective: checks the problem and the options, and that all ranks have the same. */
surefft_status sf_mpi_read_request(const sf_ranks *ranks, const surefft_problem *given_problem,
                                   const surefft_mpi_options *given_options,
                                   surefft_problem *problem, surefft_mpi_options *options);

/* messages.c. Makes a plan's messenger, which still lacks the sizes of its pieces. */
sf_messenger sf_mpi_messenger(surefft_mpi_plan *plan);

#endif
