/* Programs that are worth timing, and their kernels. */
#ifndef SF_TRIALS_H
#define SF_TRIALS_H

#include "cuda/kernel_cache.h"
#include "plan/program.h"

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
    int count, loaded;
    sf_design *design;
    sf_kernel **kernel;
} sf_stock;

/* Lists those of its kernels that are new. */
surefft_status sf_stock_add(sf_stock *stock, const sf_program *program);

/* Compiles and loads what has been listed. The context must be current. */
surefft_status sf_stock_load(sf_stock *stock, const sf_context *context, int architecture);

void sf_stock_release(sf_stock *stock);

#endif
