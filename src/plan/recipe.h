/* Chooses how a pass transforms its lines, by a cost model and without trial runs. */
#ifndef SF_RECIPE_H
#define SF_RECIPE_H

#include "plan/model.h"

/* Whether a complex line of this length fits in a GPU's tile. */
bool sf_recipe_exists(const sf_target *target, int scalar_bytes, int64_t length);

/* Roughly, in instructions for each point; infinite if the line does not fit. */
double sf_recipe_line_cost(const sf_target *target, int scalar_bytes, int length);

/* Shows `visit` copies of `start` with every promising line, order of radices and staging. */
typedef void sf_arrangement_visitor(void *context, sf_recipe *recipe, const sf_phases *phases);
void sf_recipe_arrange(const sf_target *target, const sf_recipe *start,
                       sf_arrangement_visitor *visit, void *context);

/* The widths of tile worth trying: up to the first that is refused, and from some size on. */
bool sf_recipe_may_widen(const sf_target *target, const sf_recipe *recipe, int lines);
bool sf_recipe_is_worth_a_block(const sf_recipe *recipe);

/* Fills in the line and the tile for recipe->pattern. */
surefft_status sf_recipe_choose(const sf_target *target, sf_recipe *recipe);

/* Shows `visit` every recipe that is considered for a GPU, with its predicted time in sweeps. They
 * still lack their gaps: see sf_recipe_finish. */
typedef void sf_recipe_visitor(void *context, const sf_recipe *recipe, double cost);
void sf_recipe_visit(const sf_target *target, const sf_pattern *pattern, sf_recipe_visitor *visit,
                     void *context);

#endif
