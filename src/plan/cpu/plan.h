/* Every decision that the planner takes for the CPU alone. */
#ifndef SF_CPU_PLAN_H
#define SF_CPU_PLAN_H

#include "plan/builder.h"

enum {
    /* Bytes of scratch for a chunk of long lines. Only strided lines come this way, and a chunk
     * must hold whole vectors of their neighbours. */
    SF_CPU_LINE_BUDGET = 32 << 20
};

/* `most` is what the caller and the workspace limit allow. */
int sf_cpu_threads(const sf_problem *problem, int most);

/* As sf_target_capacity. */
int sf_cpu_capacity(const sf_target *target);

/* As sf_is_long_axis. */
bool sf_cpu_is_long_axis(const sf_builder *builder, const sf_task *task);

/* Gives an arranged pass its tables, its recipe if it has none, and room for its tiles. */
surefft_status sf_cpu_plan_pass(sf_builder *builder, sf_pass *pass);

/* How many units a thread takes at a time; 0 if they should not be chained. */
int sf_cpu_group_units(const sf_builder *builder, const sf_chaining *chaining);

/* As sf_cpu_plan_pass, for the passes that follow a chain's step. */
surefft_status sf_cpu_plan_chain(sf_builder *builder, sf_step *step);

void sf_cpu_print_recipe(FILE *out, const sf_pass *pass);

#endif
