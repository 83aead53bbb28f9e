/* Programs that are worth timing, and their kernels. */
#ifndef SF_CANDIDATES_H
#define SF_CANDIDATES_H

#include "device/device.h"
#include "device/gpu/design.h"

typedef struct {
    sf_design design; /* not yet finished */
    double cost;
} sf_candidate;

typedef struct {
    int count;
    sf_candidate *candidate;
    surefft_status status;
} sf_candidates;

/* The designs for a task that the model thinks at most `margin` times as slow as the best, from the
 * best on. The caller frees list->candidate, even after a failure. */
surefft_status sf_candidates_list(const sf_target *target, const sf_design *task, double margin,
                                  sf_candidates *list);

/* The index of the program's kernel for that task, or -1. */
int sf_program_find_task(const sf_program *program, const sf_design *task);

/* Kernels that are compiled together, which keeps every core busy, and then stay loaded. */
typedef struct {
    sf_program all; /* has their designs, and no steps */
    void *engine;
} sf_kernel_set;

/* Lists those of a program's kernels that are new. */
surefft_status sf_kernel_set_add(sf_kernel_set *set, const sf_program *program);

/* Compiles and loads what has been listed. Release the set even after a failure. */
surefft_status sf_kernel_set_load(sf_kernel_set *set, const sf_device *device);
void sf_kernel_set_release(sf_kernel_set *set, const sf_device *device);

#endif
