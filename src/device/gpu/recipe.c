/* Lists a pass's recipes: every promising line, order of radices, and kind of end. */
#include "device/gpu/design.h"

#include "base/integers.h"

#include <math.h>
#include <pthread.h>

/* The rules of f32 and of f64, without a capacity. */
static sf_line_rules rules_by_precision[2];

/* Costs are in instructions for each point. They only rank the lines that a GPU's model sees. */
static void write_rules(void) {
    for (int radix = 2; radix <= SF_MAX_RADIX; radix++) {
        const bool prime = sf_smallest_factor(radix) == radix;
        const double arithmetic = (double)sf_butterfly_cost(radix) / radix;
        for (int scalar_bytes = 4; scalar_bytes <= 8; scalar_bytes *= 2) {
            /* The last term stands for registers, and so prefers radices of even size. */
            const double cost = arithmetic + 12 + radix * scalar_bytes / 64.0;
            rules_by_precision[scalar_bytes == 8].cost[radix] =
                prime || radix * scalar_bytes <= 256 ? cost : 0;
        }
    }
}

static sf_line_rules rules_for(const sf_target *target, int scalar_bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, write_rules);
    sf_line_rules rules = rules_by_precision[scalar_bytes == 8];
    rules.capacity = sf_gpu_capacity(target, scalar_bytes);
    return rules;
}

double sf_recipe_least_bit_cost(const sf_target *target, int scalar_bytes) {
    const sf_line_rules rules = rules_for(target, scalar_bytes);
    double least = INFINITY;
    for (int radix = 2; radix <= SF_MAX_RADIX; radix++) {
        least = rules.cost[radix] > 0 ? fmin(least, rules.cost[radix] / log2(radix)) : least;
    }
    return least;
}

bool sf_recipe_exists(const sf_target *target, int scalar_bytes, int64_t length) {
    const int capacity = sf_gpu_capacity(target, scalar_bytes);
    return length <= capacity &&
           (sf_line_room(length) <= capacity ||
            !isinf(sf_recipe_line_cost(target, scalar_bytes, (int)length, false)));
}

double sf_recipe_line_cost(const sf_target *target, int scalar_bytes, int length, bool cyclic) {
    const sf_line_rules rules = rules_for(target, scalar_bytes);
    sf_line choices[SF_MAX_LINE_CHOICES];
    if (sf_line_choices(&rules, length, length, length, cyclic, choices) == 0) {
        return INFINITY;
    }
    double cost = 0;
    for (int stage = 0; stage < choices->stage_count; stage++) {
        const double repeats =
            stage < choices->split_count ? 1 : 2.0 * choices->padded / choices->rough;
        cost += repeats * rules.cost[choices->radix[stage]];
    }
    return cost;
}

/* A stage with two threads to a butterfly reads from the tile, and stores nothing that needs both
 * parts of a point. */
static bool may_take_two_threads(const sf_recipe *recipe) {
    const sf_line *line = &recipe->line;
    const sf_end *store = &recipe->pattern.end[SF_STORE];
    const int radix = line->radix[line->stage_count - 1];
    const bool simple = store->form == SF_COMPLEX && store->points == line->length &&
                        !store->indexed && !store->hook && !store->map.on &&
                        !recipe->pattern.twiddled;
    return line->method == SF_DIRECT && radix * recipe->pattern.scalar_bytes > 64 &&
           sf_smallest_factor(radix) == radix &&
           (line->stage_count > 1 || recipe->tile.separate[SF_LOAD]) &&
           (simple || recipe->tile.separate[SF_STORE]);
}

static void try_ends(sf_recipe *recipe, sf_arrangement_visitor *visit, void *context) {
    const sf_end *ends = recipe->pattern.end;
    sf_tile *tile = &recipe->tile;
    int least[2];
    int most[2];
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        least[end] = sf_form_mixes(ends[end].form) || ends[end].hook == SF_TILE_HOOK;
        /* A bundle's lines store where one another's points were, so a barrier must come first. */
        least[end] |= end == SF_STORE && recipe->pattern.bundle && recipe->line.stage_count == 1;
        /* Rader's point 0 is loaded and stored after the others, when a slab would be gone. */
        least[end] |= recipe->line.method == SF_RADER && sf_end_is_in_slab(recipe, end);
        /* Lines that lie close together lose by being read in the order of Rader's table. */
        const bool close =
            sf_abs(ends[end].stride) * recipe->pattern.scalar_bytes <= 128 && ends[end].stride != 0;
        most[end] = least[end] || !ends[end].across || (recipe->line.method == SF_RADER && close);
    }
    tile->pitch = sf_line_footprint(&recipe->line) | 1;
    for (tile->separate[0] = least[0]; tile->separate[0] <= most[0]; tile->separate[0]++) {
        for (tile->separate[1] = least[1]; tile->separate[1] <= most[1]; tile->separate[1]++) {
            tile->twiddle_split = sf_recipe_twiddle_split(recipe);
            for (tile->two_threads = 0; tile->two_threads <= may_take_two_threads(recipe);
                 tile->two_threads++) {
                sf_phases phases;
                sf_recipe_phases(recipe, &phases);
                visit(context, recipe, &phases);
            }
        }
    }
}

void sf_recipe_arrange(const sf_target *target, const sf_recipe *start,
                       sf_arrangement_visitor *visit, void *context) {
    sf_recipe recipe = *start;
    sf_line choices[SF_MAX_LINE_CHOICES];
    const sf_pattern *pattern = &start->pattern;
    const sf_line_rules rules = rules_for(target, pattern->scalar_bytes);
    const int count =
        sf_line_choices(&rules, pattern->length, sf_pattern_points(pattern, SF_LOAD),
                        sf_pattern_points(pattern, SF_STORE), pattern->filtered, choices);
    for (const sf_line *line = choices; line < choices + count; line++) {
        /* The last stage has no twiddles, so each different radix is tried there. */
        const int first = line->method == SF_DIRECT ? 0 : line->split_count;
        const int last = line->stage_count - 1;
        for (int moved = last; moved >= first; moved--) {
            if (moved < last && line->radix[moved] == line->radix[moved + 1]) {
                continue;
            }
            recipe.line = *line;
            for (int stage = moved; stage < last; stage++) {
                recipe.line.radix[stage] = line->radix[stage + 1];
            }
            recipe.line.radix[last] = line->radix[moved];
            try_ends(&recipe, visit, context);
        }
    }
}
