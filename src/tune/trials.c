/* Ranks the designs for a task, and compiles many programs' kernels at once. */
#include "tune/trials.h"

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

surefft_status sf_stock_add(sf_stock *stock, const sf_program *program) {
    for (int kernel = 0; kernel < program->kernel_count; kernel++) {
        const sf_design *design = &program->design[kernel];
        int same = 0;
        while (same < stock->count && memcmp(&stock->design[same], design, sizeof *design) != 0) {
            same++;
        }
        if (same == stock->count) {
            SF_TRY(sf_append((void *)&stock->design, &stock->count, design, sizeof *design));
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_stock_load(sf_stock *stock, const sf_context *context, int architecture) {
    const int first = stock->loaded;
    const int count = stock->count - first;
    while (stock->loaded < stock->count) {
        const sf_kernel *none = NULL;
        SF_TRY(sf_append((void *)&stock->kernel, &stock->loaded, (const void *)&none,
                         sizeof(sf_kernel *)));
    }
    sf_kernel_spec *specs = calloc((size_t)count + 1, sizeof *specs);
    if (!specs) {
        return SF_OUT_OF_MEMORY((size_t)count * sizeof *specs, "measuring");
    }
    for (int i = 0; i < count; i++) {
        specs[i] = sf_source_spec(&stock->design[first + i]);
    }
    const surefft_status status =
        sf_kernels_acquire(context, architecture, specs, count, stock->kernel + first);
    free(specs);
    return status;
}

void sf_stock_release(sf_stock *stock) {
    for (int i = 0; i < stock->loaded; i++) {
        if (stock->kernel[i]) {
            sf_kernel_release(stock->kernel[i]);
        }
    }
    free((void *)stock->kernel);
    free(stock->design);
    *stock = (sf_stock){0};
}
