/* The search for a recipe: on a GPU over lines, orders of radices, tiles and threads. */
#include "plan/recipe.h"

#include "base/integers.h"
#include "base/status.h"
#include "plan/digits.h"
#include "plan/model.h"

#include <math.h>

/* Costs are in instructions for each point. They only rank the lines that a GPU's model sees. */
static sf_line_rules rules_for(const sf_target *target, int scalar_bytes) {
    sf_line_rules rules = {.capacity = sf_target_capacity(target, scalar_bytes)};
    for (int radix = 2; radix <= SF_MAX_RADIX; radix++) {
        const bool prime = sf_smallest_factor(radix) == radix;
        const double arithmetic = (double)sf_butterfly_cost(radix) / radix;
        if (prime || radix * scalar_bytes <= 256) {
            /* The last term stands for registers, and so prefers radices of even size. */
            rules.cost[radix] = arithmetic + 12 + radix * scalar_bytes / 64.0;
        }
    }
    return rules;
}

bool sf_recipe_exists(const sf_target *target, int scalar_bytes, int64_t length) {
    const int capacity = sf_target_capacity(target, scalar_bytes);
    if (length > capacity || sf_line_room(length) <= capacity) {
        return length <= capacity;
    }
    const sf_line_rules rules = rules_for(target, scalar_bytes);
    sf_line choices[SF_MAX_LINE_CHOICES];
    return sf_line_choices(&rules, (int)length, (int)length, (int)length, choices) > 0;
}

static int list_lines(const sf_target *target, const sf_pattern *pattern,
                      sf_line choices[SF_MAX_LINE_CHOICES]) {
    const sf_line_rules rules = rules_for(target, pattern->scalar_bytes);
    return sf_line_choices(&rules, pattern->length, sf_pattern_points(pattern, SF_LOAD),
                           sf_pattern_points(pattern, SF_STORE), choices);
}

typedef struct {
    const sf_target *target;
    sf_recipe recipe;
    sf_recipe_visitor *visit;
    void *context;
} search;

/* Each phase offers the block sizes at which it takes a whole number of rounds. */
static void try_threads(search *s, const sf_phases *phases) {
    sf_tile *tile = &s->recipe.tile;
    uint64_t offered = 0; /* bit w: w warps */
    for (int i = 0; i < phases->count; i++) {
        const int64_t items = (int64_t)phases->phase[i].items * tile->lines;
        const int64_t fewest = sf_divide_up(items, 1024);
        for (int64_t rounds = fewest; phases->phase[i].stage >= 0 && rounds <= 2 * fewest;
             rounds++) {
            offered |= (uint64_t)1 << sf_divide_up(items, 32 * rounds);
        }
        if (items > 1024) {
            offered |= 1 << 8 | 1 << 16;
        }
    }
    for (int warps = 1; warps <= 32; warps++) {
        tile->threads = 32 * warps;
        if (offered >> warps & 1 && sf_model_occupy(s->target, phases, &s->recipe)) {
            s->visit(s->context, &s->recipe, sf_model_cost(s->target, &s->recipe, phases, NULL));
        }
    }
}

static void try_widths(search *s) {
    sf_recipe *recipe = &s->recipe;
    const sf_end *ends = recipe->pattern.end;
    const bool across = ends[SF_LOAD].across || ends[SF_STORE].across;
    sf_phases phases;
    sf_recipe_phases(recipe, &phases);
    recipe->tile.pitch = sf_line_footprint(&recipe->line) | 1;
    for (int lines = 1; lines <= 512; lines *= 2) {
        recipe->tile.lines = lines;
        const int points = lines * recipe->tile.pitch;
        const int bytes = points * 2 * recipe->pattern.scalar_bytes;
        /* Past these sizes a tile gains nothing, and under them a block costs more than its work.
         */
        const int segment_bytes = lines * 2 * recipe->pattern.scalar_bytes;
        if (lines > 1 &&
            bytes > (across && segment_bytes <= 256 ? s->target->block_shared_bytes : 65536)) {
            break;
        }
        if (bytes >= 4096) {
            try_threads(s, &phases);
        }
    }
}

static void try_staging(search *s) {
    const sf_end *ends = s->recipe.pattern.end;
    sf_tile *tile = &s->recipe.tile;
    int least[2];
    int most[2];
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        least[end] = sf_form_mixes(ends[end].form);
        most[end] = least[end] || !ends[end].across;
    }
    for (tile->staged[0] = least[0]; tile->staged[0] <= most[0]; tile->staged[0]++) {
        for (tile->staged[1] = least[1]; tile->staged[1] <= most[1]; tile->staged[1]++) {
            try_widths(s);
        }
    }
}

/* The last stage has no twiddles, so each different radix gets a turn there. */
static void try_orders(search *s, const sf_line *line) {
    const int first = line->method == SF_DIRECT ? 0 : line->split_count;
    const int last = line->stage_count - 1;
    for (int moved = last; moved >= first; moved--) {
        if (moved < last && line->radix[moved] == line->radix[moved + 1]) {
            continue;
        }
        s->recipe.line = *line;
        for (int stage = moved; stage < last; stage++) {
            s->recipe.line.radix[stage] = line->radix[stage + 1];
        }
        s->recipe.line.radix[last] = line->radix[moved];
        try_staging(s);
    }
}

void sf_recipe_visit(const sf_target *target, const sf_pattern *pattern, sf_recipe_visitor *visit,
                     void *context) {
    search s = {target, {.pattern = *pattern}, visit, context};
    sf_line choices[SF_MAX_LINE_CHOICES];
    const int count = list_lines(target, pattern, choices);
    for (int i = 0; i < count; i++) {
        try_orders(&s, &choices[i]);
    }
}

typedef struct {
    sf_recipe recipe;
    double cost;
} best_recipe;

static void keep_best(void *context, const sf_recipe *recipe, double cost) {
    best_recipe *best = context;
    if (cost < best->cost) {
        *best = (best_recipe){*recipe, cost};
    }
}

static bool choose_for_gpu(const sf_target *target, sf_recipe *recipe) {
    best_recipe best = {.cost = INFINITY};
    sf_recipe_visit(target, &recipe->pattern, keep_best, &best);
    if (isinf(best.cost)) {
        return false;
    }
    *recipe = best.recipe;
    sf_recipe_finish(target, recipe);
    return true;
}

surefft_status sf_recipe_choose(const sf_target *target, sf_recipe *recipe) {
    if (choose_for_gpu(target, recipe)) {
        return SUREFFT_OK;
    }
    return SF_FAIL(SUREFFT_ERROR_DEVICE,
                   "no kernel for lines of %d points fits this device; please report this",
                   recipe->pattern.length);
}
