/* The decisions that the planner leaves to the CPU: see passes/planner.h. */
#include "device/cpu/plan.h"

#include "base/integers.h"
#include "base/status.h"
#include "base/text.h"

#include <math.h>

enum {
    THREAD_POINTS = 1 << 14,     /* that take about as long to transform as a thread to wake */
    TEAM_POINTS = 1 << 15,       /* in a line that gains from being shared by threads */
    SHORTEST_FILTERED_ROW = 128, /* see can_filter_real_row */
    FEWEST_SHORTENED = 16,       /* lines, which fill the widest vectors */
    GROUPS = 64,                 /* in a chain, so that threads can share them evenly */
    LEAST_GROUP_BYTES = 32 << 10 /* so that a group has enough lines to fill its vectors */
};

int64_t sf_cpu_useful_threads(const sf_problem *problem) {
    int64_t points = 1;
    for (int axis = 0; axis < problem->rank; axis++) {
        points = sf_product(points, sf_has_axis(problem->blocked, axis)
                                        ? problem->side[SUREFFT_RESULT].length[axis]
                                        : sf_problem_bins(problem, axis));
    }
    return sf_max(points / THREAD_POINTS, 1);
}

static void start(sf_builder *builder) {
    builder->program->threads =
        (int)sf_min(sf_cpu_useful_threads(builder->problem), builder->target->threads);
    builder->staging_budget = SF_STAGING_BUDGET;
    builder->spectra_budget = SF_CPU_LINE_BUDGET;
    builder->line_budget = SF_CPU_LINE_BUDGET;
}

static int capacity(const sf_target *target, int scalar_bytes) {
    (void)scalar_bytes;
    return SF_CPU_LARGEST_TILE / (2 * target->vector_bytes);
}

/* A real row is multiplied in vectors along it, so the row and its spectrum must be contiguous and
 * fill a few of them. Its pass holds the row in a buffer, which should stay in the cache. */
static bool can_filter_real_row(const sf_problem *problem, const sf_task *task) {
    return sf_task_is_packed(task) && task->length >= SHORTEST_FILTERED_ROW &&
           task->length * problem->scalar_bytes <= SF_CPU_SECOND_CACHE &&
           problem->side[SUREFFT_SIGNAL].stride[task->axis] == 1 &&
           problem->side[SUREFFT_RESULT].stride[task->axis] == 1 &&
           problem->side[SUREFFT_SPECTRUM].stride[task->axis] == 2 &&
           !sf_has_axis(problem->reversed, task->axis);
}

static bool can_filter(const sf_builder *builder, const sf_task *task) {
    return (task->real_end < 0 || can_filter_real_row(builder->problem, task)) &&
           !sf_cpu_is_long_axis(builder, task);
}

/* Dropping the map spares the buffer. Only the kernel with a line in each lane can do without it,
 * and that kernel needs enough lines to fill its vectors. */
static bool may_shorten(const sf_builder *builder, const sf_task *task, int end,
                        const sf_pattern *pattern) {
    const sf_map *map = &pattern->end[end].map;
    return map->on && sf_map_only_shortens(map) && !task->both_ways && !task->product &&
           pattern->length <= capacity(builder->target, pattern->scalar_bytes) / 2 &&
           sf_layout_count(&task->view[end].layout, ~(1U << task->axis)) >= FEWEST_SHORTENED;
}

static int64_t bytes_of(const sf_pass *pass, int64_t lines) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    return sf_product(lines, 2 * (int64_t)pattern->length * pattern->scalar_bytes);
}

/* The cycles of a sweep through memory that arithmetic does not hide. */
static double memory_cost(int64_t bytes) {
    return bytes > SF_CPU_SECOND_CACHE ? (double)bytes / 8 : 0;
}

/* A line for each thread would take too much memory. */
static bool is_too_long_for_one(const sf_cpu_recipe *recipe) {
    return recipe->fold.bytes > 2 * (int64_t)SF_CPU_LARGEST_TILE;
}

static surefft_status provide_for(sf_builder *builder, sf_pass *pass) {
    sf_program *program = builder->program;
    sf_cpu_recipe *recipe = sf_cpu_recipe_of(pass);
    const int sharers = recipe->fold.team ? program->threads : 1;
    const int64_t fold_bytes = sf_round_up(recipe->fold.bytes, SF_ALIGNMENT);
    const int64_t own = sf_divide_up(fold_bytes + recipe->buffer.bytes, sharers);
    recipe->buffer.at = recipe->tile_bytes * sharers + fold_bytes;
    program->tile_bytes =
        sf_max(program->tile_bytes, recipe->tile_bytes + sf_round_up(own, SF_ALIGNMENT));
    if (recipe->kernel == SF_CPU_DENSE) {
        return sf_cpu_dense_add_tables(builder, pass);
    }
    if (recipe->kernel == SF_CPU_INTERLEAVED) {
        return sf_cpu_interleaved_add_tables(&program->tables, pass);
    }
    SF_TRY(sf_tables_add_for_ends(&program->tables, pass));
    return recipe->kernel == SF_CPU_FOLDED
               ? sf_cpu_fold_add_tables(builder, pass)
               : sf_cpu_line_add_tables(&program->tables, &recipe->line[0]);
}

/* A pass that completes a table comes with its recipe. */
static surefft_status plan_pass(sf_builder *builder, sf_step *step) {
    sf_pass *pass = &step->pass;
    sf_cpu_recipe *recipe = sf_cpu_recipe_of(pass);
    const int64_t lines = sf_pass_lines(pass, builder->whole.length);
    if (recipe->lanes == 0) {
        sf_builder_schedule(builder)->cost +=
            sf_cpu_choose(builder->target, pass, lines) + memory_cost(bytes_of(pass, lines));
    }
    if (recipe->lanes == 0) {
        return SF_NOT_APPLICABLE;
    }
    recipe->prefetches = bytes_of(pass, lines) > SF_CPU_SECOND_CACHE;
    recipe->fold.team = is_too_long_for_one(recipe) ||
                        (lines < builder->program->threads && recipe->fold.padded >= TEAM_POINTS);
    sf_builder_schedule(builder)->cost++;
    return provide_for(builder, pass);
}

/* How many units a thread takes at a time; 0 if they should not be chained. */
static int group_units(const sf_builder *builder) {
    /* A long line's neighbours fill its lanes, so it is no unit by itself. */
    if (builder->chain.ring == SF_LINES || builder->chain.units < 2 ||
        builder->chain.unit_bytes > SF_CPU_THIRD_CACHE) {
        return 0;
    }
    const int64_t bytes = sf_product(builder->chain.units, builder->chain.unit_bytes) / GROUPS;
    int64_t most = sf_min(sf_max(bytes, LEAST_GROUP_BYTES), SF_CPU_SECOND_CACHE / 4);
    if (builder->chain.ring == SF_STAGING) {
        most = sf_min(most, builder->staging_budget / builder->program->threads);
    }
    return (int)sf_max(1, sf_min(most / builder->chain.unit_bytes, builder->chain.units));
}

static bool may_chain(const sf_builder *builder, sf_medium medium) {
    return medium == SF_CACHE && group_units(builder) > 0;
}

/* Replaces the passes' recipes if a unit in each lane costs less. The kernel then makes groups of
 * its own. */
static double try_members(const sf_builder *builder, sf_step *step, int64_t count, double least) {
    const int passes = step->chain.count;
    const sf_port *ends[2] = {&step[1].pass.port[SF_LOAD], &step[passes].pass.port[SF_STORE]};
    sf_cpu_units units = {
        .count = passes,
        .units = count,
        .stride = {ends[SF_LOAD]->unit_stride, ends[SF_STORE]->unit_stride},
        .in_place = builder->problem->in_place && ends[SF_LOAD]->array <= SF_OUTPUT &&
                    ends[SF_STORE]->array <= SF_OUTPUT,
    };
    for (int i = 0; i < passes; i++) {
        units.pass[i] = &step[1 + i].pass;
        const sf_pattern *pattern = &units.pass[i]->recipe.pattern;
        if (sf_pattern_is_mapped(pattern) || sf_pattern_is_matrix(pattern)) {
            return least;
        }
    }
    for (int bytes = builder->target->vector_bytes; bytes >= 16; bytes /= 2) {
        const sf_cpu_vectors vectors = sf_cpu_vectors_of(bytes, builder->problem->scalar_bytes);
        sf_cpu_recipe recipes[SF_MAX_CHAIN];
        const double cost = sf_cpu_members_choose(&vectors, &units, recipes);
        for (int i = 0; cost < least && i < passes; i++) {
            recipes[i].prefetches = sf_cpu_recipe_of(&step[1 + i].pass)->prefetches;
            *sf_cpu_recipe_of(&step[1 + i].pass) = recipes[i];
            step->chain.arguments.group_units = 1;
        }
        least = fmin(least, cost);
    }
    return least;
}

/* Each thread takes whole groups, and has a slot to itself. */
static surefft_status plan_chain(sf_builder *builder, sf_step *step) {
    sf_chain_arguments *arguments = &step->chain.arguments;
    arguments->group_units = (unsigned)group_units(builder);
    arguments->slots = (unsigned)builder->program->threads;
    if ((int64_t)arguments->slots * arguments->group_units >
        sf_builder_ring_budget(builder) / builder->chain.unit_bytes) {
        return SF_NOT_APPLICABLE;
    }
    sf_builder_schedule(builder)->cost++;
    const int passes = step->chain.count;
    sf_axes inside = 0;
    for (int i = 1; i <= passes; i++) {
        inside |= 1U << step[i].pass.axis;
    }
    const int64_t units = sf_layout_count(&builder->whole, ~inside);
    const int64_t group_bytes =
        bytes_of(&step[1].pass, (int64_t)arguments->link[0].unit_lines * arguments->group_units);
    const int64_t bytes = bytes_of(&step[1].pass, sf_product(arguments->link[0].unit_lines, units));
    double cost = 0;
    for (int i = 0; i < passes; i++) {
        sf_pass *pass = &step[1 + i].pass;
        const int64_t lines = (int64_t)arguments->link[i].unit_lines * arguments->group_units;
        cost +=
            sf_cpu_choose(builder->target, pass, lines) * (double)units / arguments->group_units;
        cost += is_too_long_for_one(sf_cpu_recipe_of(pass)) ? INFINITY : 0;
        const bool first_visit = i == 0 || pass->port[SF_STORE].array != pass->port[SF_LOAD].array;
        sf_cpu_recipe_of(pass)->prefetches =
            (first_visit ? bytes : group_bytes) > SF_CPU_SECOND_CACHE;
    }
    cost = try_members(builder, step, units, cost);
    if (isinf(cost)) {
        return SF_NOT_APPLICABLE;
    }
    sf_builder_schedule(builder)->cost +=
        cost + memory_cost(bytes) +
        (passes - 1) * memory_cost(group_bytes) * (double)bytes / (double)group_bytes / 2;
    for (int i = 1; i <= passes; i++) {
        SF_TRY(provide_for(builder, &step[i].pass));
    }
    return SUREFFT_OK;
}

static void print_program(FILE *out, const sf_program *program) {
    sf_print(out, "threads: %d\n", program->threads);
}

const sf_planner sf_cpu_planner = {
    .start = start,
    .capacity = capacity,
    .is_long_axis = sf_cpu_is_long_axis,
    .can_filter = can_filter,
    .may_shorten = may_shorten,
    .prefers_matrix = sf_cpu_prefers_matrix,
    .plan_pass = plan_pass,
    .may_chain = may_chain,
    .plan_chain = plan_chain,
    .print_program = print_program,
    .print_recipe = sf_cpu_print_recipe,
    .full_tile_cost = 2,   /* the tile then only outgrows the nearest cache */
    .maps_products = true, /* it finds a line's bins in the buffer that it has for maps */
};
