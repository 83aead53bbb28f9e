/* The plan behind the public pointer. It is an ordinary plan for this rank's share of the problem,
 * with the functions that carry its messages. */
#ifndef SF_MPI_PLAN_H
#define SF_MPI_PLAN_H

#include "api/services.h"
#include "communicator.h"

enum {
    SF_DEVICE_NAME_BYTES = sizeof(((surefft_part *)0)->device)
};

/* What changes during a call, even one that takes a plan that is const. */
typedef struct {
    sf_ranks ranks;           /* on a communicator of its own */
    sf_call call;             /* the one that is under way */
    MPI_Request *requests[2]; /* by tag */
    int posted[2];
} sf_traffic;

struct surefft_mpi_plan {
    sf_messenger messenger; /* its context is `traffic` */
    sf_traffic traffic;
    char (*devices)[SF_DEVICE_NAME_BYTES]; /* by rank */
    surefft_plan *share;
};

/* request.c. Collective: checks the problem and the options, and that all ranks have the same. */
surefft_status sf_mpi_read_request(const sf_ranks *ranks, const surefft_problem *given_problem,
                                   const surefft_mpi_options *given_options,
                                   surefft_problem *problem, surefft_mpi_options *options);

/* messages.c. The messenger still lacks the sizes of its pieces. */
sf_messenger sf_mpi_messenger(sf_traffic *traffic);

#endif
