/* What libsurefft_mpi needs from libsurefft beyond the public header. It is not for programs: all
 * but the first entry may change with any release, so the two libraries must be of the same one. */
#ifndef SF_SERVICES_H
#define SF_SERVICES_H

#include "api/plan.h"
#include "base/cores.h"
#include "problem/description.h"

typedef struct {
    void (*set_message)(const char *text);
    __typeof__(sf_plan_create) *create;
    __typeof__(sf_plan_get_part) *get_part;
    __typeof__(sf_problem_is_strided) *is_strided;
    __typeof__(sf_process_cores) *process_cores;
} sf_services;

SUREFFT_API const sf_services *surefft_internal_services(void);

#endif
