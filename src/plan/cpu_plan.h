/* Every decision that the planner takes for the CPU alone. */
#ifndef SF_CPU_PLAN_H
#define SF_CPU_PLAN_H

#include "plan/builder.h"

/* `most` is what the caller and the workspace limit allow. */
int sf_cpu_threads(const sf_problem *problem, int most);

/* Bytes of scratch for a chunk of long lines. */
int64_t sf_cpu_line_budget(const sf_target *target);

/* As sf_target_capacity. */
int sf_cpu_capacity(const sf_target *target);

/* In sweeps: a pass for one digit of a long line, which takes `room` places in a tile. */
double sf_cpu_digit_cost(const sf_target *target, int64_t room);

/* As sf_is_long_axis. `length` is that of the complex line: half of an even real row's. */
bool sf_cpu_is_long_axis(const sf_builder *builder, const sf_task *task, int64_t length);

/* Gives an arranged pass its tables, its recipe if it has none, and room for its tiles. */
surefft_status sf_cpu_plan_pass(sf_builder *builder, sf_pass *pass);

/* How many units a thread takes at a time; 0 if they should not be chained. */
int sf_cpu_group_units(const sf_builder *builder, const sf_chaining *chaining);

/* As sf_cpu_plan_pass, for the passes that follow a chain's step. */
surefft_status sf_cpu_plan_chain(sf_builder *builder, sf_step *step);

void sf_cpu_print_recipe(FILE *out, const sf_pass *pass);

#endif
