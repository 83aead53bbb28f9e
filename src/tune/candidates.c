/* Ranks the designs for a task, and compiles many programs' kernels at once. */
#include "tune/candidates.h"

#include "base/arrays.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    sf_candidates *list;
    double margin, least;
} ranking;

static void keep(void *context, const sf_design *design, double cost) {
    ranking *r = context;
    r->least = fmin(r->least, cost);
    if (r->list->status == SUREFFT_OK && cost <= r->margin * r->least) {
        r->list->status = sf_append((void *)&r->list->candidate, &r->list->count,
                                    &(sf_candidate){*design, cost}, sizeof(sf_candidate));
    }
}

static int by_cost(const void *a, const void *b) {
    const double difference = ((const sf_candidate *)a)->cost - ((const sf_candidate *)b)->cost;
    return (difference > 0) - (difference < 0);
}

surefft_status sf_candidates_list(const sf_target *target, const sf_design *task, double margin,
                                  sf_candidates *list) {
    *list = (sf_candidates){0};
    ranking r = {list, margin, INFINITY};
    SF_TRY(sf_design_visit(target, task, keep, &r));
    if (list->count > 0) {
        qsort(list->candidate, (size_t)list->count, sizeof *list->candidate, by_cost);
    }
    while (list->count > 0 && list->candidate[list->count - 1].cost > margin * r.least) {
        list->count--;
    }
    return list->status;
}

int sf_program_find_task(const sf_program *program, const sf_design *task) {
    int kernel = program->kernel_count - 1;
    while (kernel >= 0 && !sf_design_same_task(&program->design[kernel], task)) {
        kernel--;
    }
    return kernel;
}

surefft_status sf_kernel_set_add(sf_kernel_set *set, const sf_program *program) {
    sf_program *all = &set->all;
    for (int kernel = 0; kernel < program->kernel_count; kernel++) {
        const sf_design *design = &program->design[kernel];
        int same = 0;
        while (same < all->kernel_count &&
               memcmp(&all->design[same], design, sizeof *design) != 0) {
            same++;
        }
        if (same == all->kernel_count) {
            SF_TRY(sf_append((void *)&all->design, &all->kernel_count, design, sizeof *design));
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_kernel_set_load(sf_kernel_set *set, const sf_device *device) {
    void *earlier = set->engine;
    set->engine = NULL;
    sf_outcome outcome;
    sf_outcome_keep(&outcome, device->backend->load(device, &set->all, false, &set->engine));
    if (earlier) {
        device->backend->unload(earlier);
    }
    return sf_outcome_report(&outcome);
}

void sf_kernel_set_release(sf_kernel_set *set, const sf_device *device) {
    if (set->engine) {
        device->backend->unload(set->engine);
    }
    sf_program_destroy(&set->all);
}
