/* The search for a kernel's design. The passes of a chain share a *block size*, which is a number
 * of threads and of resident blocks. So each pass finds its best recipe for every block size, and
 * the sizes are then compared. */
#include "device/gpu/design.h"

#include "base/arrays.h"
#include "base/integers.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A cluster's tiles have no choice of size, so they also get the last few of these counts. */
static const int thread_counts[] = {64,  96,  128,  160, 192, 256, 320, 384,
                                    512, 768, 1024, 224, 288, 448, 640};
static const int block_counts[] = {1, 2, 3, 4, 5, 6, 8, 10, 12, 16};

enum {
    THREAD_COUNTS = SF_COUNT(thread_counts),
    CLUSTERS_THREAD_COUNTS = 4,
    BLOCK_COUNTS = SF_COUNT(block_counts),
    BLOCK_SIZES = THREAD_COUNTS * BLOCK_COUNTS,
    /* A recipe is tried with the most blocks that it allows, and this many counts below that. */
    FEWER_BLOCKS = 3,
    JOB_BYTES = 16 /* see device/gpu/kernels/tickets.cuh */
};

int sf_design_find(const sf_design *designs, int count, const sf_design *signature) {
    for (int index = 0; index < count; index++) {
        const sf_design *design = &designs[index];
        bool same = memcmp(design, signature, offsetof(sf_design, recipe)) == 0 &&
                    memcmp(&design->workload, &signature->workload, sizeof(sf_workload)) == 0;
        for (int i = 0; same && i < signature->count; i++) {
            same = memcmp(&design->recipe[i].pattern, &signature->recipe[i].pattern,
                          sizeof(sf_pattern)) == 0;
        }
        if (same) {
            return index;
        }
    }
    return -1;
}

bool sf_designs_are_alike(const sf_design *a, const sf_design *b) {
    bool alike = true;
    for (int i = 0; alike && i < a->count; i++) {
        const sf_recipe *one = &a->recipe[i];
        const sf_recipe *other = &b->recipe[i];
        alike = one->tile.lines == other->tile.lines && one->tile.cluster == other->tile.cluster &&
                one->tile.two_threads == other->tile.two_threads &&
                memcmp(&one->line, &other->line, sizeof(sf_line)) == 0;
    }
    return alike;
}

typedef struct {
    double cost;
    sf_recipe recipe;
} entry;

typedef struct {
    const sf_target *target;
    const sf_sieve *sieve;
    double margin;
    sf_candidates *list;
    surefft_status status;
    sf_design design; /* the one being put together */
    int pass;
    double unit_bytes_moved;     /* by a whole chain */
    entry (*best)[SF_MAX_CHAIN]; /* in a chain, by block size and pass */
} search;

/* Returns the cost above which a design does not enter the list. */
static double cost_limit(const search *s) {
    return s->list->count > 0 ? s->margin * s->list->candidate->cost : INFINITY;
}

/* Adds the design in hand to the list, and drops those that are now beyond the margin. Of designs
 * with equal costs, the one that was found first comes first. */
static void offer(search *s, double cost) {
    sf_candidates *list = s->list;
    if (s->status || cost > cost_limit(s)) {
        return;
    }
    const sf_candidate offered = {s->design, cost};
    int slot = list->count;
    s->status = sf_append((void *)&list->candidate, &list->count, &offered, sizeof offered);
    for (; !s->status && slot > 0 && list->candidate[slot - 1].cost > cost; slot--) {
        list->candidate[slot] = list->candidate[slot - 1];
        list->candidate[slot - 1] = offered;
    }
    while (!s->status && list->candidate[list->count - 1].cost > cost_limit(s)) {
        list->count--;
    }
}

/* A large launch has no use for small blocks, but a sieve may still ask for one. */
static bool wants_large_blocks(const search *s) {
    return sf_is_large(s->design.workload) && !s->sieve;
}

static bool is_allowed(const search *s, const sf_recipe *recipe) {
    return !s->sieve || s->sieve->allows(s->sieve->context, s->pass, s->design.group_units, recipe);
}

/* For a pass alone, each phase offers the block sizes at which it takes a whole number of rounds.
 */
static void try_threads(search *s, sf_recipe *recipe, const sf_phases *phases) {
    sf_tile *tile = &recipe->tile;
    const sf_workload workload = s->design.workload;
    sf_bound bound;
    sf_bound_create(s->target, workload, recipe, phases, &bound);
    if (sf_bound_exceeds(s->target, &bound, 1024, s->target->resident_blocks, cost_limit(s))) {
        return;
    }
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
        if (offered >> warps & 1 && sf_model_occupy(s->target, phases, recipe) &&
            is_allowed(s, recipe) &&
            !sf_bound_exceeds(s->target, &bound, tile->threads, tile->blocks, cost_limit(s))) {
            s->design.recipe[0] = *recipe;
            offer(s, sf_model_cost(s->target, workload, recipe, phases));
        }
    }
}

/* Whether the stages give most of the threads work, and none of them too much. */
static bool suits(const sf_recipe *recipe, const sf_phases *phases) {
    const int lines = recipe->tile.lines;
    const int threads = recipe->tile.threads;
    double busy = 0;
    double all = 0;
    for (const sf_phase *phase = phases->phase; phase < phases->phase + phases->count; phase++) {
        const int items = sf_phase_threads(phase, lines);
        const double points = phase->points / (1.0 + phase->two_threads);
        busy += items * points;
        all += (double)sf_round_up(items, threads) * points;
    }
    return (busy >= 0.55 * all || threads == thread_counts[0]) &&
           (all <= 64.0 * threads * phases->count || threads >= 512);
}

/* Returns the cost from which on the pass in hand is of no use at a block size. A cluster's chain
 * takes at least as long as any one of its passes. */
static double pass_limit(const search *s, const sf_recipe *recipe, int size, double paid_lines) {
    if (s->pass > 0 && s->best[size][s->pass - 1].cost == 0) {
        return 0;
    }
    const double best = s->best[size][s->pass].cost;
    const double own = best > 0 ? best / paid_lines : INFINITY;
    if (recipe->tile.cluster == 0) {
        return own;
    }
    const sf_pattern *pattern = &recipe->pattern;
    const double bytes = s->design.unit_lines[s->pass] *
                         (sf_end_bytes(pattern, SF_LOAD) + sf_end_bytes(pattern, SF_STORE));
    return fmin(own, cost_limit(s) * s->unit_bytes_moved / bytes);
}

static void try_block_sizes(search *s, sf_recipe *recipe, const sf_phases *phases,
                            double paid_lines) {
    sf_tile *tile = &recipe->tile;
    const sf_workload workload = sf_workload_of_pass(&s->design, s->pass);
    sf_bound bound;
    sf_bound_create(s->target, workload, recipe, phases, &bound);
    for (int t = 0; t < THREAD_COUNTS - (tile->cluster > 0 ? 0 : CLUSTERS_THREAD_COUNTS); t++) {
        tile->threads = thread_counts[t];
        if (!suits(recipe, phases) || !sf_model_occupy(s->target, phases, recipe)) {
            continue;
        }
        const int most = tile->blocks;
        for (int b = BLOCK_COUNTS - 1, tried = 0; b >= 0 && tried <= FEWER_BLOCKS; b--) {
            if (block_counts[b] > most) {
                continue;
            }
            tried++;
            entry *best = &s->best[t * BLOCK_COUNTS + b][s->pass];
            const double limit = pass_limit(s, recipe, t * BLOCK_COUNTS + b, paid_lines);
            if (limit == 0 ||
                sf_bound_exceeds(s->target, &bound, tile->threads, block_counts[b], limit)) {
                continue;
            }
            sf_model_set_blocks(s->target, recipe, block_counts[b]);
            if (!is_allowed(s, recipe)) {
                continue;
            }
            const double cost = sf_model_cost(s->target, workload, recipe, phases) * paid_lines;
            if (best->cost == 0 || cost < best->cost) {
                *best = (entry){cost, *recipe};
            }
        }
    }
}

/* A divided tile is from one sector to one cache line wide. Lines with a convolution were measured
 * to gain more by further resident blocks than by the full width. A section of less than
 * `least_bytes` has too little work to pay for its barriers. */
static void try_sections(search *s, const sf_recipe *whole) {
    const int point_bytes = 2 * whole->pattern.scalar_bytes;
    const int least_bytes = s->target->shared_bytes / 12;
    for (int sections = 2; sections <= s->target->largest_cluster; sections++) {
        sf_recipe recipe = *whole;
        if (!sf_recipe_divide(&recipe, sections)) {
            continue;
        }
        sf_phases phases;
        sf_recipe_phases(&recipe, &phases);
        for (int width = recipe.line.method == SF_DIRECT ? 128 : 64; width >= 32; width /= 2) {
            const int bytes = width * recipe.tile.pitch;
            recipe.tile.lines = width / point_bytes;
            if (bytes >= least_bytes && bytes <= s->target->block_shared_bytes) {
                try_threads(s, &recipe, &phases);
            }
        }
    }
}

static void try_widths(void *context, sf_recipe *recipe, const sf_phases *phases) {
    search *s = context;
    const int group_lines = s->design.unit_lines[s->pass] * s->design.group_units;
    if (recipe->tile.cluster > 0) {
        try_block_sizes(s, recipe, phases, 1);
        return;
    }
    if (s->design.medium == SF_SHARED) {
        for (int parts = 1; parts <= 4 && parts <= group_lines; parts *= 2) {
            recipe->tile.lines = (int)sf_divide_up(group_lines, parts);
            try_block_sizes(s, recipe, phases, recipe->tile.lines * parts);
        }
        return;
    }
    const sf_pattern *pattern = &recipe->pattern;
    const bool across = pattern->end[SF_LOAD].across || pattern->end[SF_STORE].across;
    const int point_bytes = 2 * pattern->scalar_bytes;
    /* Widths between the powers of two were measured to be slower, even where no more would fit. */
    for (int run = 1; run <= 1024; run *= 2) {
        recipe->tile.lines = run * (int)sf_max(1, pattern->bundle);
        const int64_t bytes = (int64_t)recipe->tile.lines * recipe->tile.pitch * point_bytes;
        /* A larger tile gains nothing, and for a smaller one a block costs more than its work. */
        const int most = across && run * point_bytes <= 256 ? s->target->block_shared_bytes : 65536;
        const int least = wants_large_blocks(s) ? 4096 : 2048;
        if (run > 1 && bytes > most) {
            break;
        }
        if (bytes >= least && s->design.count == 1) {
            try_threads(s, recipe, phases);
        } else if (bytes >= least) {
            try_block_sizes(s, recipe, phases, 1);
        }
    }
    if (s->design.count == 1 && sf_recipe_may_divide(s->target, recipe)) {
        try_sections(s, recipe);
    }
}

/* Each pass starts from its own one of the tiles. */
static void search_chain(search *s, const sf_tile tiles[SF_MAX_CHAIN]) {
    sf_design *design = &s->design;
    for (s->pass = 0; s->pass < design->count; s->pass++) {
        for (int size = 0; size < BLOCK_SIZES; size++) {
            s->best[size][s->pass].cost = 0;
        }
        const sf_recipe start = {.pattern = design->recipe[s->pass].pattern,
                                 .tile = tiles[s->pass]};
        sf_recipe_arrange(s->target, &start, try_widths, s);
    }
    for (int size = 0; size < BLOCK_SIZES; size++) {
        int found = 0;
        for (; found < design->count && s->best[size][found].cost > 0; found++) {
            design->recipe[found] = s->best[size][found].recipe;
        }
        if (found == design->count) {
            offer(s, sf_design_cost(s->target, design, &(sf_counts){0}));
        }
    }
}

static void search_beside(search *s, int bytes) {
    const sf_tile tile = {.besides = bytes};
    search_chain(s, (sf_tile[SF_MAX_CHAIN]){tile, tile, tile});
}

/* Smaller groups cost more than their work, and larger ones leave few blocks. */
static void search_groups(search *s) {
    const int unit_bytes = s->design.unit_bytes;
    const int least = wants_large_blocks(s) ? 1 << 12 : 1 << 9;
    for (int units = 1; units == 1 ? unit_bytes <= s->target->block_shared_bytes / 2
                                   : units * unit_bytes <= 1 << 15;
         units *= 2) {
        s->design.group_units = units;
        if (units * unit_bytes >= least) {
            search_beside(s, units * unit_bytes);
        }
    }
}

/* Clusters of other sizes than powers of two were measured to be no faster. Nor are any clusters
 * for lines with a large prime factor, whose arithmetic takes longer than their way to memory. */
static void search_clusters(search *s) {
    int largest = s->target->largest_cluster;
    for (int i = 0; i < s->design.count; i++) {
        largest =
            sf_rough_part(s->design.recipe[i].pattern.length, SF_MAX_PRIME_RADIX) > 1 ? 1 : largest;
    }
    s->unit_bytes_moved =
        sf_design_end_bytes(&s->design, SF_LOAD) + sf_design_end_bytes(&s->design, SF_STORE);
    const int least = wants_large_blocks(s) ? 1 << 14 : 1 << 12;
    s->design.group_units = 1;
    for (int blocks = 1; blocks <= largest; blocks *= 2) {
        sf_tile tiles[SF_MAX_CHAIN];
        if (sf_cluster_split(&s->design, blocks, tiles) && tiles->slab_bytes >= least &&
            tiles->slab_bytes <= sf_largest_slab(s->target)) {
            search_chain(s, tiles);
        }
    }
}

surefft_status sf_design_list(const sf_target *target, const sf_design *signature,
                              const sf_sieve *sieve, double margin, sf_candidates *list) {
    *list = (sf_candidates){0};
    search s = {target, sieve, margin, list, .design = *signature};
    if (signature->count == 1) {
        sf_recipe_arrange(target, &(sf_recipe){.pattern = signature->recipe->pattern}, try_widths,
                          &s);
        return s.status;
    }
    s.best = malloc(BLOCK_SIZES * sizeof *s.best);
    if (!s.best) {
        return SF_OUT_OF_MEMORY(BLOCK_SIZES * sizeof *s.best, "planning");
    }
    if (signature->medium == SF_CACHE) {
        search_beside(&s, JOB_BYTES);
    } else {
        search_groups(&s);
        search_clusters(&s);
    }
    free(s.best);
    return s.status;
}

surefft_status sf_design_choose(const sf_target *target, const sf_sieve *sieve, sf_design *design) {
    sf_candidates list;
    const surefft_status status = sf_design_list(target, design, sieve, 1, &list);
    if (status == SUREFFT_OK && list.count > 0) {
        *design = list.candidate->design;
        sf_design_finish(target, design);
    }
    free(list.candidate);
    return status || list.count > 0 ? status : SF_NOT_APPLICABLE;
}

surefft_status sf_recipe_choose(const sf_target *target, sf_recipe *recipe) {
    sf_design design = {.count = 1, .recipe = {{.pattern = recipe->pattern}}};
    const surefft_status status = sf_design_choose(target, NULL, &design);
    *recipe = design.recipe[0];
    return status == SF_NOT_APPLICABLE
               ? SF_FAIL(SUREFFT_ERROR_DEVICE,
                         "no kernel for lines of %d points fits this device; please report this",
                         recipe->pattern.length)
               : status;
}
