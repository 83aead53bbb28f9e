/* The search for a kernel's design. The passes of a chain share a block's shape, so each pass finds
 * its best recipe for every shape, and the shapes are then compared. */
#include "device/gpu/design.h"

#include "base/integers.h"
#include "base/status.h"
#include "device/gpu/recipe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int thread_counts[] = {64, 96, 128, 160, 192, 256, 320, 384, 512, 768, 1024};
static const int block_counts[] = {1, 2, 3, 4, 5, 6, 8, 10, 12, 16};

enum {
    THREAD_COUNTS = SF_COUNT(thread_counts),
    BLOCK_COUNTS = SF_COUNT(block_counts),
    /* A recipe is tried with the most blocks that it allows, and this many shapes with fewer. */
    FEWER_BLOCKS = 3,
    JOB_BYTES = 16 /* see device/gpu/kernels/tickets.cuh */
};

bool sf_design_same_task(const sf_design *a, const sf_design *b) {
    bool same = memcmp(a, b, offsetof(sf_design, recipe)) == 0;
    for (int i = 0; same && i < a->count; i++) {
        same = memcmp(&a->recipe[i].pattern, &b->recipe[i].pattern, sizeof(sf_pattern)) == 0;
    }
    return same;
}

/* What the resident blocks of all multiprocessors together are working on. */
static double units_in_flight(const sf_target *target, const sf_design *design) {
    double tiles = 0;
    for (int i = 0; i < design->count; i++) {
        tiles += (double)design->unit_lines[i] / design->recipe[i].tile.lines;
    }
    return target->processors * design->recipe[0].tile.blocks / tiles;
}

/* The share of a chain's points that leave the cache before the next pass reads them. */
static double evicted_share(const sf_target *target, const sf_design *design) {
    const double waiting = (design->count - 1) * (1 + units_in_flight(target, design));
    return fmin(1, fmax(0, (waiting * design->unit_bytes / target->cache_bytes - 0.3) / 0.4));
}

double sf_design_cost(const sf_target *target, const sf_design *design, sf_load *load) {
    const bool shared = design->medium == SF_SHARED;
    const sf_recipe *first = &design->recipe[0];
    const sf_recipe *last = &design->recipe[design->count - 1];
    *load = (sf_load){0};
    double lines[SF_MAX_CHAIN] = {0};
    for (int i = 0; i < design->count; i++) {
        const sf_recipe *recipe = &design->recipe[i];
        lines[i] = design->count == 1 ? recipe->tile.lines
                                      : design->unit_lines[i] * (shared ? design->group_units : 1);
        const double tiles = lines[i] / recipe->tile.lines;
        sf_phases phases;
        sf_recipe_phases(recipe, &phases);
        sf_model_count(target, recipe, &phases, shared ? ceil(tiles) : tiles, load);
    }
    if (design->medium == SF_CACHE) {
        sf_model_evict(load, evicted_share(target, design));
    }
    const double bytes = lines[0] * sf_end_bytes(&first->pattern, SF_LOAD) +
                         lines[design->count - 1] * sf_end_bytes(&last->pattern, SF_STORE);
    return sf_model_sweeps(target, first, bytes, load);
}

typedef struct {
    double cost;
    sf_recipe recipe;
} entry;

typedef struct {
    const sf_target *target;
    sf_design design;
    sf_recipe_sieve *sieve;
    void *context;
    int pass;
    entry best[THREAD_COUNTS][BLOCK_COUNTS][SF_MAX_CHAIN];
} search;

/* Whether the stages give most of the threads work, and none of them too much. */
static bool suits(const sf_recipe *recipe, const sf_phases *phases) {
    const int lines = recipe->tile.lines;
    const int threads = recipe->tile.threads;
    double busy = 0;
    double all = 0;
    for (const sf_phase *phase = phases->phase; phase < phases->phase + phases->count; phase++) {
        const int items = sf_phase_threads(phase, lines);
        const double points = phase->points / (1.0 + phase->halved);
        busy += items * points;
        all += (double)sf_round_up(items, threads) * points;
    }
    return (busy >= 0.55 * all || threads == thread_counts[0]) &&
           (all <= 64.0 * threads * phases->count || threads >= 512);
}

static void try_shapes(search *s, sf_recipe *recipe, const sf_phases *phases, double paid_lines) {
    sf_tile *tile = &recipe->tile;
    for (int t = 0; t < THREAD_COUNTS; t++) {
        tile->threads = thread_counts[t];
        if (!suits(recipe, phases) || !sf_model_occupy(s->target, phases, recipe)) {
            continue;
        }
        const int most = tile->blocks;
        for (int b = BLOCK_COUNTS - 1, tried = 0; b >= 0 && tried <= FEWER_BLOCKS; b--) {
            if (block_counts[b] <= most) {
                sf_model_set_blocks(s->target, recipe, block_counts[b]);
                tried++;
                if (s->sieve && !s->sieve(s->context, s->pass, recipe)) {
                    continue;
                }
                const double cost = sf_model_cost(s->target, recipe, phases) * paid_lines;
                entry *best = &s->best[t][b][s->pass];
                *best = best->cost > 0 && best->cost <= cost ? *best : (entry){cost, *recipe};
            }
        }
    }
}

static void try_widths(void *context, sf_recipe *recipe, const sf_phases *phases) {
    search *s = context;
    const int group_lines = s->design.unit_lines[s->pass] * s->design.group_units;
    if (s->design.medium == SF_SHARED) {
        for (int parts = 1; parts <= 4 && parts <= group_lines; parts *= 2) {
            recipe->tile.lines = (int)sf_divide_up(group_lines, parts);
            try_shapes(s, recipe, phases, recipe->tile.lines * parts);
        }
        return;
    }
    int widths[SF_MAX_WIDTHS];
    const int count = sf_recipe_widths(s->target, recipe, widths);
    for (int i = 0; i < count; i++) {
        recipe->tile.lines = widths[i];
        try_shapes(s, recipe, phases, 1);
    }
}

static void visit_shapes(search *s, sf_design_visitor *visit, void *context) {
    sf_design *design = &s->design;
    memset(s->best, 0, sizeof s->best);
    for (s->pass = 0; s->pass < design->count; s->pass++) {
        sf_recipe start = {.pattern = design->recipe[s->pass].pattern};
        start.tile.besides =
            design->medium == SF_SHARED ? design->group_units * design->unit_bytes : JOB_BYTES;
        sf_recipe_arrange(s->target, &start, try_widths, s);
    }
    for (int shape = 0; shape < THREAD_COUNTS * BLOCK_COUNTS; shape++) {
        const entry *best = s->best[shape / BLOCK_COUNTS][shape % BLOCK_COUNTS];
        int found = 0;
        for (; found < design->count && best[found].cost > 0; found++) {
            design->recipe[found] = best[found].recipe;
        }
        sf_load load;
        if (found == design->count) {
            visit(context, design, sf_design_cost(s->target, design, &load));
        }
    }
}

static surefft_status visit_chains(const sf_target *target, const sf_design *task,
                                   sf_recipe_sieve *sieve, sf_design_visitor *visit,
                                   void *context) {
    search *s = malloc(sizeof *s);
    if (!s) {
        return SF_OUT_OF_MEMORY(sizeof *s, "planning");
    }
    s->target = target;
    s->design = *task;
    s->sieve = sieve;
    s->context = context;
    if (task->medium == SF_CACHE) {
        visit_shapes(s, visit, context);
    }
    /* Smaller groups cost more than their work, and larger ones leave few blocks. */
    const int least = task->recipe[0].pattern.small ? 1 << 9 : 1 << 12;
    for (int units = 1;
         task->medium == SF_SHARED && (units == 1 || units * task->unit_bytes <= 8 * least);
         units *= 2) {
        s->design.group_units = units;
        if (units * task->unit_bytes >= least) {
            visit_shapes(s, visit, context);
        }
    }
    free(s);
    return SUREFFT_OK;
}

typedef struct {
    sf_design design;
    sf_recipe_sieve *sieve;
    sf_design_visitor *visit;
    void *context;
} lone_pass;

static void visit_recipe(void *context, const sf_recipe *recipe, double cost) {
    lone_pass *lone = context;
    if (!lone->sieve || lone->sieve(lone->context, 0, recipe)) {
        lone->design.recipe[0] = *recipe;
        lone->visit(lone->context, &lone->design, cost);
    }
}

surefft_status sf_design_sift(const sf_target *target, const sf_design *task,
                              sf_recipe_sieve *sieve, sf_design_visitor *visit, void *context) {
    if (task->count > 1) {
        return visit_chains(target, task, sieve, visit, context);
    }
    lone_pass lone = {*task, sieve, visit, context};
    sf_recipe_visit(target, &task->recipe[0].pattern, visit_recipe, &lone);
    return SUREFFT_OK;
}

surefft_status sf_design_visit(const sf_target *target, const sf_design *task,
                               sf_design_visitor *visit, void *context) {
    return sf_design_sift(target, task, NULL, visit, context);
}

void sf_design_finish(const sf_target *target, sf_design *design) {
    design->tile_bytes = design->carve_out = 0;
    for (sf_recipe *recipe = design->recipe; recipe < design->recipe + design->count; recipe++) {
        sf_recipe_finish(target, recipe);
        design->tile_bytes = (int)sf_max(design->tile_bytes, sf_round_up(recipe->tile.bytes, 16));
        design->carve_out = (int)sf_max(design->carve_out, recipe->tile.carve_out);
    }
    design->bytes = design->tile_bytes + design->recipe[0].tile.besides;
}

typedef struct {
    sf_design design;
    double cost;
} best_design;

static void keep_best(void *context, const sf_design *design, double cost) {
    best_design *best = context;
    if (cost < best->cost) {
        *best = (best_design){*design, cost};
    }
}

surefft_status sf_design_choose(const sf_target *target, sf_design *design) {
    best_design best = {.cost = INFINITY};
    SF_TRY(sf_design_visit(target, design, keep_best, &best));
    if (!isinf(best.cost)) {
        *design = best.design;
        sf_design_finish(target, design);
    }
    return SUREFFT_OK;
}

surefft_status sf_recipe_choose(const sf_target *target, sf_recipe *recipe) {
    sf_design design = {.count = 1, .recipe = {{.pattern = recipe->pattern}}};
    SF_TRY(sf_design_choose(target, &design));
    if (design.recipe[0].tile.threads == 0) {
        return SF_FAIL(SUREFFT_ERROR_DEVICE,
                       "no kernel for lines of %d points fits this device; please report this",
                       recipe->pattern.length);
    }
    *recipe = design.recipe[0];
    return SUREFFT_OK;
}
