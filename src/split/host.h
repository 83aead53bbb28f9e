/* Runs a GPU plan on arrays in host memory, whatever their size. */
#ifndef SF_HOST_H
#define SF_HOST_H

#include "split/ferry.h"
#include "split/trips.h"

/* The trips and the ferries are made when first needed, and kept for later runs. */
typedef struct {
    const sf_problem *problem;
    const sf_team *team;
    size_t held_bytes;         /* what the plan already has on each GPU */
    pthread_mutex_t lock;      /* held throughout a run */
    _Atomic size_t kept_bytes; /* of the trips' tables and the ferries' pinned buffers */
    sf_trips trips;
    sf_ferry ferry[];
} sf_host;

/* The problem and the team must outlive the result. */
surefft_status sf_host_create(const sf_problem *problem, const sf_team *team, size_t held_bytes,
                              sf_host **result);
void sf_host_destroy(sf_host *host);

/* Does now what the first run would. No run may be under way. */
surefft_status sf_host_prepare(sf_host *host);

/* Gives back all that sf_host_prepare took, once the GPUs have finished with it. */
void sf_host_forget(sf_host *host);

/* The regions have been checked, and the stream has finished. */
surefft_status sf_host_run(sf_host *host, const sf_run *given, const surefft_run_options *options);

#endif
