/* Lists a pass's recipes: every promising line, order of radices, tile and number of threads. */
#include "device/gpu/recipe.h"

#include "base/integers.h"
#include "passes/digits.h"

#include <math.h>

/* Costs are in instructions for each point. They only rank the lines that a GPU's model sees. */
static sf_line_rules rules_for(const sf_target *target, int scalar_bytes) {
    sf_line_rules rules = {.capacity = sf_gpu_capacity(target, scalar_bytes)};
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
    const int capacity = sf_gpu_capacity(target, scalar_bytes);
    if (length > capacity || sf_line_room(length) <= capacity) {
        return length <= capacity;
    }
    const sf_line_rules rules = rules_for(target, scalar_bytes);
    sf_line choices[SF_MAX_LINE_CHOICES];
    return sf_line_choices(&rules, (int)length, (int)length, (int)length, choices) > 0;
}

bool sf_recipe_can_filter(const sf_target *target, int scalar_bytes, int64_t length) {
    const sf_line_rules rules = rules_for(target, scalar_bytes);
    sf_line choices[SF_MAX_LINE_CHOICES];
    return length > 1 && length < rules.capacity &&
           sf_line_cyclic_choices(&rules, (int)length, (int)length, (int)length, choices) > 0;
}

double sf_recipe_line_cost(const sf_target *target, int scalar_bytes, int length) {
    const sf_line_rules rules = rules_for(target, scalar_bytes);
    sf_line choices[SF_MAX_LINE_CHOICES];
    if (sf_line_choices(&rules, length, length, length, choices) == 0) {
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

static int list_lines(const sf_target *target, const sf_pattern *pattern,
                      sf_line choices[SF_MAX_LINE_CHOICES]) {
    const sf_line_rules rules = rules_for(target, pattern->scalar_bytes);
    return (pattern->filtered ? sf_line_cyclic_choices : sf_line_choices)(
        &rules, pattern->length, sf_pattern_points(pattern, SF_LOAD),
        sf_pattern_points(pattern, SF_STORE), choices);
}

/* A halved stage reads from the tile, and stores nothing that needs both parts of a point. */
static bool may_halve(const sf_recipe *recipe) {
    const sf_line *line = &recipe->line;
    const sf_end *store = &recipe->pattern.end[SF_STORE];
    const int radix = line->radix[line->stage_count - 1];
    const bool simple = store->form == SF_COMPLEX && store->points == line->length &&
                        !store->indexed && !store->hook && !store->map.on &&
                        !recipe->pattern.twiddled;
    return line->method == SF_DIRECT && radix * recipe->pattern.scalar_bytes > 64 &&
           sf_smallest_factor(radix) == radix &&
           (line->stage_count > 1 || recipe->tile.staged[SF_LOAD]) &&
           (simple || recipe->tile.staged[SF_STORE]);
}

static void try_staging(sf_recipe *recipe, sf_arrangement_visitor *visit, void *context) {
    const sf_end *ends = recipe->pattern.end;
    sf_tile *tile = &recipe->tile;
    int least[2];
    int most[2];
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        least[end] = sf_form_mixes(ends[end].form) || ends[end].hook == SF_TILE_HOOK;
        /* A bundle's lines store where one another's points were, so a barrier must come first. */
        least[end] |= end == SF_STORE && recipe->pattern.bundle && recipe->line.stage_count == 1;
        most[end] = least[end] || !ends[end].across;
    }
    tile->pitch = sf_line_footprint(&recipe->line) | 1;
    for (tile->staged[0] = least[0]; tile->staged[0] <= most[0]; tile->staged[0]++) {
        for (tile->staged[1] = least[1]; tile->staged[1] <= most[1]; tile->staged[1]++) {
            tile->turn_step = sf_recipe_turn_step(recipe);
            for (tile->halved = 0; tile->halved <= may_halve(recipe); tile->halved++) {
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
    const int count = list_lines(target, &start->pattern, choices);
    for (const sf_line *line = choices; line < choices + count; line++) {
        /* The last stage has no twiddles, so each different radix gets a turn there. */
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
            try_staging(&recipe, visit, context);
        }
    }
}

static int64_t bytes_of(const sf_recipe *recipe, int lines) {
    return (int64_t)lines * recipe->tile.pitch * 2 * recipe->pattern.scalar_bytes;
}

int sf_recipe_widths(const sf_target *target, const sf_recipe *recipe, int widths[SF_MAX_WIDTHS]) {
    const sf_pattern *pattern = &recipe->pattern;
    const bool across = pattern->end[SF_LOAD].across || pattern->end[SF_STORE].across;
    const int point_bytes = 2 * pattern->scalar_bytes;
    int count = 0;
    /* Widths between the powers of two were measured to be slower, even where no more would fit. */
    for (int run = 1; run <= 1024; run *= 2) {
        const int lines = run * (int)sf_max(1, pattern->bundle);
        /* Past these sizes a tile gains nothing, and under them a block costs more than its work.
         */
        const bool narrow = across && run * point_bytes <= 256;
        if (run > 1 && bytes_of(recipe, lines) > (narrow ? target->block_shared_bytes : 65536)) {
            break;
        }
        widths[count] = lines;
        count += bytes_of(recipe, lines) >= (pattern->small ? 2048 : 4096);
    }
    return count;
}

typedef struct {
    const sf_target *target;
    sf_recipe_visitor *visit;
    void *context;
} search;

/* Each phase offers the block sizes at which it takes a whole number of rounds. */
static void try_threads(const search *s, sf_recipe *recipe, const sf_phases *phases) {
    sf_tile *tile = &recipe->tile;
    uint64_t offered = 0; /* bit w: w warps */
    for (int i = 0; i < phases->count; i++) {
        const int64_t items = (int64_t)sf_phase_threads(&phases->phase[i], tile->lines);
        const int64_t fewest = sf_divide_up(items, 1024);
        for (int64_t rounds = fewest; phases->phase[i].stage >= 0 && rounds <= 2 * fewest;
             rounds++) {
            offered |= (uint64_t)1 << sf_divide_up(items, 32 * rounds);
        }
        if (phases->phase[i].stage < 0 && phases->phase[i].items <= 1024) {
            offered |= (uint64_t)1 << sf_divide_up(phases->phase[i].items, 32);
        }
        if (items > 512) {
            offered |= 1 << 8 | 1 << 16;
        }
    }
    for (int warps = 1; warps <= 32; warps++) {
        tile->threads = 32 * warps;
        if (offered >> warps & 1 && sf_model_occupy(s->target, phases, recipe)) {
            s->visit(s->context, recipe, sf_model_cost(s->target, recipe, phases));
        }
    }
}

static void try_widths(void *context, sf_recipe *recipe, const sf_phases *phases) {
    const search *s = context;
    int widths[SF_MAX_WIDTHS];
    const int count = sf_recipe_widths(s->target, recipe, widths);
    for (int i = 0; i < count; i++) {
        recipe->tile.lines = widths[i];
        try_threads(s, recipe, phases);
    }
}

void sf_recipe_visit(const sf_target *target, const sf_pattern *pattern, sf_recipe_visitor *visit,
                     void *context) {
    sf_recipe_arrange(target, &(sf_recipe){.pattern = *pattern}, try_widths,
                      &(search){target, visit, context});
}
