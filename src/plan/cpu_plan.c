/* The CPU's threads, budgets and recipes. */
#include "plan/cpu_plan.h"

#include "base/integers.h"
#include "base/status.h"
#include "plan/cpu_recipe.h"

int sf_cpu_threads(const sf_problem *problem, int most) {
    /* Waking a thread takes about as long as transforming this many points. */
    const int64_t shares = sf_layout_count(&problem->side[SUREFFT_SPECTRUM], ~0U) >> 14;
    return (int)sf_max(1, sf_min(most, shares));
}

int64_t sf_cpu_line_budget(const sf_target *target) {
    return sf_min(target->threads, 48) << 20;
}

int sf_cpu_capacity(const sf_target *target) {
    /* A tile of 1 MiB: more would leave the second-level cache of any current core. */
    return (1 << 20) / (2 * target->vector_bytes);
}

double sf_cpu_digit_cost(const sf_target *target, int64_t room) {
    return 1 + 7.0 * (double)room / sf_cpu_capacity(target);
}

/* Costs are in instructions for each point. */
static sf_line_rules rules_for(const sf_target *target) {
    sf_line_rules rules = {.capacity = sf_cpu_capacity(target)};
    bool straight[SF_MAX_RADIX + 1] = {false};
#define OFFER(radix) straight[radix] = true;
    SF_CPU_RADICES(OFFER)
#undef OFFER
    const int registers = target->vector_bytes == 64 ? 32 : 16;
    for (int radix = 2; radix <= SF_MAX_RADIX; radix++) {
        const double arithmetic = (double)sf_butterfly_cost(radix) / radix;
        if (straight[radix]) {
            rules.cost[radix] = arithmetic + 10 + (2 * radix > registers ? 3 : 0);
        } else if (sf_smallest_factor(radix) == radix) {
            rules.cost[radix] = 1.5 * arithmetic + 14;
        }
    }
    return rules;
}

bool sf_cpu_is_long_axis(const sf_builder *builder, const sf_task *task, int64_t length) {
    const sf_line_rules rules = rules_for(builder->target);
    /* The CPU has a line in each lane of a vector, so a few lines are made into many. */
    const sf_layout *spectrum = &builder->problem->side[SUREFFT_SPECTRUM];
    const int64_t lines = sf_layout_count(spectrum, ~(1U << task->axis));
    const int lanes = builder->target->vector_bytes / builder->problem->scalar_bytes;
    sf_line choices[SF_MAX_LINE_CHOICES];
    return (length >= 512 && 4 * lines <= lanes) || length > rules.capacity ||
           sf_line_choices(&rules, (int)length, (int)length, (int)length, choices) == 0;
}

/* A tile is the line, then room for the spectra of a form that mixes, all in vectors. */
bool sf_cpu_choose(const sf_target *target, sf_recipe *recipe) {
    sf_line choices[SF_MAX_LINE_CHOICES];
    const sf_line_rules rules = rules_for(target);
    const sf_pattern *pattern = &recipe->pattern;
    if (sf_line_choices(&rules, pattern->length, sf_pattern_points(pattern, SF_LOAD),
                        sf_pattern_points(pattern, SF_STORE), choices) == 0) {
        return false;
    }
    const sf_end *ends = recipe->pattern.end;
    const bool mixes = sf_form_mixes(ends[SF_LOAD].form) || sf_form_mixes(ends[SF_STORE].form);
    sf_line *line = &recipe->line;
    *line = choices[0];
    /* Pitches of whole pages would put every point of a butterfly in one set of the cache. */
    for (int stage = line->stage_count - 2; stage >= 0; stage--) {
        line->gap[stage] += sf_line_pitch(line, stage) * 2 * target->vector_bytes % 1024 == 0;
    }
    const int pitch = sf_line_footprint(line);
    recipe->tile = (sf_tile){
        .lines = target->vector_bytes / recipe->pattern.scalar_bytes,
        .pitch = pitch,
        .bytes = (pitch + (mixes ? line->length + 2 : 0)) * 2 * target->vector_bytes,
    };
    return true;
}

surefft_status sf_cpu_plan_pass(sf_builder *builder, sf_pass *pass) {
    sf_program *program = builder->program;
    if (!sf_cpu_choose(builder->target, &pass->recipe)) {
        return SF_FAIL(SUREFFT_ERROR_DEVICE, "no tile holds lines of %d points; please report this",
                       pass->recipe.pattern.length);
    }
    program->tile_bytes =
        sf_max(program->tile_bytes, sf_round_up(pass->recipe.tile.bytes, SF_ALIGNMENT));
    return sf_tables_add_for_pass(&program->tables, pass, true);
}

void sf_cpu_print_recipe(FILE *out, const sf_pass *pass) {
    sf_recipe_print(out, &pass->recipe);
}
