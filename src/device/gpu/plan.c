/* The decisions that the planner leaves to a GPU: see passes/planner.h. */
#include "device/gpu/plan.h"

#include "base/integers.h"
#include "base/memo.h"
#include "base/status.h"
#include "device/gpu/design.h"

#include <math.h>

/* These times are in the bytes that a sweep moves meanwhile. A large launch adds its ramps up and
 * down. The model counts those of a short one, which adds only the gap between two kernels, but
 * takes at least as long as the host needs to queue it. */
static const double ramp_bytes = 8e6, gap_bytes = 3.5e6, queueing_bytes = 1e7;

/* Batches that touch fewer bytes for each multiprocessor take less time than a launch. A lone
 * member has no other sizes to share a kernel with, so it is rounded up much less. */
static const double small_batch_bytes = 12288, small_member_bytes = 1024;

/* A launch is large if its array is this many times the cache, and has these bytes for each thread
 * that the device can hold. */
static const double large_share = 1.5, filling_bytes = 32;

/* A search reads only the target and the signature. One that finds nothing leaves no threads. */
static surefft_status find_design(const sf_builder *builder, sf_design *design) {
    const sf_advice *advice = builder->advice;
    const int advised = sf_design_find(advice->design, advice->design_count, design);
    const struct question {
        sf_target target;
        sf_design signature;
    } asked = {*builder->target, *design};
    const sf_memo_key key = {"GPU design", &asked, sizeof asked};
    if (advised >= 0) {
        *design = advice->design[advised];
    } else if (!sf_memo_find(key, design, sizeof *design)) {
        const surefft_status status = sf_design_choose(builder->target, NULL, design);
        SF_TRY(status == SF_NOT_APPLICABLE ? SUREFFT_OK : status);
        sf_memo_keep(key, design, sizeof *design);
    }
    return design->recipe[0].tile.threads > 0 ? SUREFFT_OK : SF_NOT_APPLICABLE;
}

/* Returns the lines or units that a design is chosen for, given the bytes that each touches. The
 * batch is rounded to a power of two, so that many batch sizes share one search and one kernel.
 * Small batches all share one, since a launch takes longer than their work. */
static double round_count(const sf_builder *builder, int64_t count, double bytes) {
    const sf_problem *problem = builder->problem;
    const int64_t members =
        sf_layout_count(&problem->side[SUREFFT_SPECTRUM], ~problem->transformed);
    const int64_t batch = members > 0 && count % members == 0 ? members : count;
    const int64_t each = count / batch;
    const double least =
        (batch > 1 ? small_batch_bytes : small_member_bytes) * builder->target->processors;
    /* The rows of a plane on the ladder change in number with its signal, so they are rounded up.
     */
    const bool varies = problem->laddered && __builtin_popcount(problem->transformed) > 1;
    const double lines = varies ? exp2(ceil(log2((double)each))) : (double)each;
    double rounded = lines * exp2(round(log2((double)batch)));
    while (rounded * bytes < least) {
        rounded *= 2;
    }
    return rounded;
}

static sf_workload find_workload(const sf_builder *builder, const sf_design *design,
                                 const sf_step *passes, int64_t count) {
    const sf_target *target = builder->target;
    const sf_array from = passes->pass.port[SF_LOAD].array;
    const sf_array to = passes[design->count - 1].pass.port[SF_STORE].array;
    const bool in_place =
        from == to || (builder->problem->in_place && from <= SF_OUTPUT && to <= SF_OUTPUT);
    const double bytes = sf_design_end_bytes(design, SF_STORE) +
                         (in_place ? 0 : sf_design_end_bytes(design, SF_LOAD));
    const double rounded = round_count(builder, sf_max(count, 1), bytes);
    const double share = rounded * bytes * (double)builder->repetitions / target->cache_bytes;
    /* The chunks of a large array can still be too small to fill the device. */
    const bool fills =
        rounded * bytes >= filling_bytes * target->processors * target->resident_threads;
    return share > large_share && fills
               ? (sf_workload){0}
               : (sf_workload){(int)rounded, 10 * (int)round(10 * fmin(share, 1))};
}

/* A route is priced for the true count, since one block more can mean one wave more. Small batches
 * keep their round count, so that they also share a route. */
static double launch_cost(const sf_target *target, sf_design design, int64_t count) {
    const double each =
        sf_design_end_bytes(&design, SF_LOAD) + sf_design_end_bytes(&design, SF_STORE);
    if (sf_is_large(design.workload)) {
        return ramp_bytes + (double)count * each * sf_design_cost(target, &design, &(sf_counts){0});
    }
    if (design.workload.count * each > 4 * small_batch_bytes * target->processors) {
        design.workload.count = (int)sf_max(count, 1);
    }
    const double sweeps = sf_design_cost(target, &design, &(sf_counts){0});
    return fmax(queueing_bytes, gap_bytes + design.workload.count * each * sweeps);
}

/* Completes a design from the passes' patterns, for that many lines of a lone pass or units of a
 * chain, and gives the passes their recipes and tables. */
static surefft_status add_kernel(sf_builder *builder, sf_design *design, sf_step *passes,
                                 int64_t count) {
    sf_program *program = builder->program;
    for (int i = 0; i < design->count; i++) {
        design->recipe[i].pattern = passes[i].pass.recipe.pattern;
    }
    design->workload = find_workload(builder, design, passes, count);
    SF_TRY(find_design(builder, design));
    int kernel;
    SF_TRY(sf_program_add_kernel(program, design, &kernel));
    for (int i = 0; i < design->count; i++) {
        passes[i].pass.kernel = kernel;
        passes[i].pass.recipe = design->recipe[i];
        SF_TRY(sf_tables_add_for_pass(&program->tables, &passes[i].pass));
    }
    sf_builder_schedule(builder)->cost +=
        (double)builder->repetitions * launch_cost(builder->target, *design, count);
    return SUREFFT_OK;
}

static surefft_status plan_pass(sf_builder *builder, sf_step *step) {
    return add_kernel(builder, &(sf_design){.count = 1}, step,
                      sf_pass_lines(&step->pass, builder->chunks));
}

static bool may_chain(const sf_builder *builder, sf_medium medium) {
    const sf_target *target = builder->target;
    if (medium == SF_SHARED) {
        return builder->chain.unit_bytes <=
               (int64_t)target->largest_cluster * sf_largest_slab(target);
    }
    /* Blocks can wait for one another from sm_70 on. */
    if (target->architecture < 70 || builder->staging_budget < SF_COUNTER_BYTES) {
        return false;
    }
    /* A smaller array stays in the cache anyway, and a larger unit never does. A ring also saves
     * the launches for chunks, so that is tried with any size. */
    const bool ring = builder->chain.ring != SF_ARRAYS;
    return builder->chain.units > 1 &&
           sf_product(builder->chain.units, builder->chain.unit_bytes) > target->cache_bytes / 2 &&
           builder->chain.unit_bytes <= (ring ? builder->line_budget : target->cache_bytes / 3);
}

static surefft_status plan_chain(sf_builder *builder, sf_step *step) {
    sf_chain *chain = &step->chain;
    sf_design design = {.count = chain->count,
                        .medium = chain->medium,
                        .unit_bytes = (int)builder->chain.unit_bytes};
    for (int i = 0; i < chain->count; i++) {
        design.unit_lines[i] = (int)chain->arguments.link[i].unit_lines;
        if (step[1 + i].pass.recipe.pattern.located) {
            return SF_NOT_APPLICABLE;
        }
    }
    /* Where a ring is too large for the cache, this saves a sixth of the time. */
    sf_pass *last = &step[chain->count].pass;
    sf_end *load = &last->recipe.pattern.end[SF_LOAD];
    load->spent = last->port[SF_LOAD].array == builder->chain.ring && load->contiguous &&
                  load->form == SF_COMPLEX && !load->map.on;
    double *cost = &sf_builder_schedule(builder)->cost;
    const double before = *cost;
    SF_TRY(add_kernel(builder, &design, step + 1, builder->chain.units));
    if (chain->medium == SF_SHARED) {
        chain->arguments.group_units = (unsigned)design.group_units;
        return SUREFFT_OK;
    }
    const int64_t room = sf_builder_ring_budget(builder) / builder->chain.unit_bytes;
    const double slowdown = sf_tickets_plan(builder->target, &design, builder->chain.units, room,
                                            builder->chain.ring != SF_ARRAYS, &chain->arguments);
    *cost = before + (*cost - before) * slowdown;
    builder->program->counter_bytes = SF_COUNTER_BYTES;
    return isinf(slowdown) ? SF_NOT_APPLICABLE : SUREFFT_OK;
}

/* Long lines come in chunks that mostly stay in the cache between their passes, yet keep every
 * processor busy. Convolutions and plans with callbacks state their own bounds, and stage enough to
 * fill a GPU too. */
static void start(sf_builder *builder) {
    builder->line_budget = 48 << 20;
    builder->spectra_budget = 256 << 20;
    builder->staging_budget =
        builder->problem->convolution || sf_problem_has_callbacks(builder->problem)
            ? builder->line_budget
            : SF_STAGING_BUDGET;
}

static bool is_long_axis(const sf_builder *builder, const sf_task *task) {
    return !sf_recipe_exists(builder->target, builder->problem->scalar_bytes,
                             sf_task_line_length(task));
}

static bool can_filter(const sf_builder *builder, const sf_task *task) {
    const int scalar_bytes = builder->problem->scalar_bytes;
    const int64_t length = sf_task_line_length(task);
    return (task->real_end < 0 || sf_task_is_packed(task)) && length > 1 &&
           length < sf_gpu_capacity(builder->target, scalar_bytes) &&
           !isinf(sf_recipe_line_cost(builder->target, scalar_bytes, (int)length, true));
}

static void print_program(FILE *out, const sf_program *program) {
    fprintf(out, "kernels: %d\n", program->kernel_count);
}

static void print_recipe(FILE *out, const sf_pass *pass) {
    sf_recipe_print(out, &pass->recipe);
}

const sf_planner sf_gpu_planner = {
    .start = start,
    .capacity = sf_gpu_capacity,
    .is_long_axis = is_long_axis,
    .can_filter = can_filter,
    .plan_pass = plan_pass,
    .may_chain = may_chain,
    .plan_chain = plan_chain,
    .refine_digits = sf_gpu_refine_digits,
    .print_program = print_program,
    .print_recipe = print_recipe,
    .full_tile_cost = 7, /* the tile then holds fewer lines */
    .opens_maps = true,
    .filters_digits = true,
    .sorts_in_place = true,
};
