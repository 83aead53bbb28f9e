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
    sf_host *host;     /* only on GPUs */
    bool owns_scratch;
    char *text;
    bool near_gpus; /* the process has the CUDA driver, so a pointer may not be the host's */
};

/* Refuses NULL, and a dry run. */
surefft_status sf_plan_check_ready(const surefft_plan *plan);

surefft_status sf_check_side(surefft_side side);

/* Reads a buffer as it is given. */
surefft_status sf_buffer_read(const char *name, const surefft_buffer *given,
                              surefft_buffer *buffer);

/* Reads a buffer for one device, and refuses one that is, or says it is, where the plan does not
 * run. */
surefft_status sf_plan_read_buffer(const surefft_plan *plan, const char *name,
                                   const surefft_buffer *given, surefft_buffer *buffer);

/* Refuses a GPU's memory where the host has to read or write. */
surefft_status sf_plan_check_host(const surefft_plan *plan, const char *name, const void *pointer);

/* Its scratch on one device. */
size_t sf_plan_scratch_bytes(const surefft_plan *plan, int part);

#endif
