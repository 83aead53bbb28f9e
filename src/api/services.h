/* What libsurefft_mpi needs from libsurefft beyond the public header. It is not for programs: all
 * but the first entry may change with any release, so the two libraries must be of the same one. */
#ifndef SF_SERVICES_H
#define SF_SERVICES_H

#include "base/pool.h"
#include "problem/copy.h"

typedef struct {
    void (*set_message)(const char *text);
    /* Refuse memory that the plan's device, or the host, cannot reach. */
    surefft_status (*check_device)(const surefft_plan *plan, const char *name, sf_region region);
    surefft_status (*check_host)(const surefft_plan *plan, const char *name, const void *pointer);
    /* Its context is a plan. What it writes on the device is there after the next wait. */
    sf_row_copier *copy_rows;
    void (*parallel_for)(int64_t count, int threads, sf_task *task, void *context);
} sf_services;

SUREFFT_API const sf_services *surefft_internal_services(void);

#endif
