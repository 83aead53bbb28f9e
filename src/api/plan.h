/* The plan behind the public pointer. */
#ifndef SF_API_PLAN_H
#define SF_API_PLAN_H

#include "api/devices.h"
#include "split/host.h"
#include "split/spread.h"
#include "tune/tune.h"

struct surefft_plan {
    sf_problem problem;
    sf_device device;   /* of a list, the first */
    sf_program program; /* empty for a list */
    sf_tuning tuning;
    void *engine;      /* NULL in a dry run */
    sf_team team;      /* the first one's home is that engine */
    sf_spread *spread; /* only for a list */
    sf_host *host;     /* only on GPUs; a fused problem uses only its lock */
    bool owns_scratch;
    char *text;
    bool near_gpus; /* the process has the CUDA driver, so a pointer may not be the host's */
};

/* Refuses NULL, and a dry run. */
surefft_status sf_plan_check_ready(const surefft_plan *plan);

/* Refuses a NULL plan too. */
surefft_status sf_check_side(const surefft_plan *plan, surefft_side side);

/* Its tables and scratch on the device that has most. */
surefft_plan_info sf_plan_workspace(const surefft_plan *plan);

/* Its scratch on one device. */
size_t sf_plan_scratch_bytes(const surefft_plan *plan, int part);

#endif
