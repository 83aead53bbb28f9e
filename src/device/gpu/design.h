/* The search for the design of a GPU's kernel: see sf_design. */
#ifndef SF_DESIGN_H
#define SF_DESIGN_H

#include "device/gpu/model.h"
#include "passes/program.h"

bool sf_design_same_task(const sf_design *a, const sf_design *b);

/* Shows `visit` the designs that are considered for a task, with their predicted times in sweeps.
 * They still lack their gaps: see sf_design_finish. */
typedef void sf_design_visitor(void *context, const sf_design *design, double cost);
surefft_status sf_design_visit(const sf_target *target, const sf_design *task,
                               sf_design_visitor *visit, void *context);

/* Likewise, but of the designs whose recipes all pass a sieve. It sees each recipe before the cost
 * model does, so what it lets through does not depend on the weights. */
typedef bool sf_recipe_sieve(void *context, int pass, const sf_recipe *recipe);
surefft_status sf_design_sift(const sf_target *target, const sf_design *task,
                              sf_recipe_sieve *sieve, sf_design_visitor *visit, void *context);

void sf_design_finish(const sf_target *target, sf_design *design);

/* Completes a task with the design that is predicted to be fastest, if there is any. */
surefft_status sf_design_choose(const sf_target *target, sf_design *design);

/* The same for a lone pass: fills in the line and the tile for recipe->pattern. */
surefft_status sf_recipe_choose(const sf_target *target, sf_recipe *recipe);

/* The predicted time, in sweeps of what the first pass loads and the last one stores. */
double sf_design_cost(const sf_target *target, const sf_design *design, sf_load *load);

#endif
