/* Recipes that give one line all the lanes of a vector: see sf_cpu_fold. */
#ifndef SF_CPU_FOLD_H
#define SF_CPU_FOLD_H

#include "device/cpu/line.h"
#include "passes/builder.h"

/* Returns the cost of one line, or infinity if it cannot be folded within the workspace's bound. */
double sf_cpu_fold_choose(const sf_cpu_vectors *vectors, const sf_pattern *pattern,
                          sf_cpu_recipe *recipe);

/* Asks for the tables, and for the passes that complete them. */
surefft_status sf_cpu_fold_add_tables(sf_builder *builder, sf_pass *pass);

#endif
