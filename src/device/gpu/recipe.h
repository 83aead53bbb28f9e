/* The recipes that a GPU's pass can have, among which design.h chooses. */
#ifndef SF_RECIPE_H
#define SF_RECIPE_H

#include "device/gpu/model.h"

/* The most complex points that one line may take up in a tile. A sixteenth of shared memory is kept
 * for padding against bank conflicts. */
static inline int sf_gpu_capacity(const sf_target *target, int scalar_bytes) {
    return target->block_shared_bytes / (2 * scalar_bytes) * 15 / 16;
}

/* Whether a complex line of this length fits in a GPU's tile. */
bool sf_recipe_exists(const sf_target *target, int scalar_bytes, int64_t length);

/* Whether it can be convolved there, with no padding: see SF_CYCLIC. */
bool sf_recipe_can_filter(const sf_target *target, int scalar_bytes, int64_t length);

/* Roughly, in instructions for each point; infinite if the line does not fit. */
double sf_recipe_line_cost(const sf_target *target, int scalar_bytes, int length);

/* Shows `visit` copies of `start` with every promising line, order of radices and staging. */
typedef void sf_arrangement_visitor(void *context, sf_recipe *recipe, const sf_phases *phases);
void sf_recipe_arrange(const sf_target *target, const sf_recipe *start,
                       sf_arrangement_visitor *visit, void *context);

enum {
    SF_MAX_WIDTHS = 12
};

/* Lists the numbers of lines that are worth trying in a tile, and returns how many. */
int sf_recipe_widths(const sf_target *target, const sf_recipe *recipe, int widths[SF_MAX_WIDTHS]);

/* Shows `visit` every recipe that is considered for a GPU, with its predicted time in sweeps. They
 * still lack their gaps: see sf_recipe_finish. */
typedef void sf_recipe_visitor(void *context, const sf_recipe *recipe, double cost);
void sf_recipe_visit(const sf_target *target, const sf_pattern *pattern, sf_recipe_visitor *visit,
                     void *context);

#endif
