/* The cost model. A kernel uses six resources: the issue of instructions, the two levels of cache,
 * device memory, the network within a cluster, and the latency that too few resident blocks leave
 * bare. The use of each is a weighted sum of counts (see counts.h), and the time is a norm of the
 * six, which is a smooth maximum.
 *
 * In a large launch blocks are at different phases, so the resources overlap well, and the norm is
 * that of cubes. In a shorter one the blocks start together, and it is that of squares. The two
 * kinds of launch have weights of their own. */
#include "device/gpu/counts.h"

#include "base/integers.h"

#include <math.h>

/* The first of each pair is for large launches. See docs/internals/gpu.md for the fitting. */
static const double weights[TERMS][2] = {
#include "device/gpu/weights.inc"
};

/* The weights are for an H100, which has this much second-level cache for each multiprocessor. */
static const double usual_cache_bytes = (50 << 20) / 132.0;

static double weight_of(sf_workload workload, int term) {
    return weights[term][!sf_is_large(workload)];
}

/* Returns the sum of the weighted terms from `first` up to `end`. */
static double weigh(sf_workload workload, const double *terms, int first, int end) {
    double sum = 0;
    for (int term = first; term < end; term++) {
        sum += weight_of(workload, term) * terms[term];
    }
    return sum;
}

static double power(sf_workload workload, double use) {
    return sf_is_large(workload) ? use * use * use : use * use;
}

/* What weighted counts are multiplied by to give sweeps. */
typedef struct {
    double own; /* for the resources of one multiprocessor */
    double cache, memory, segments, latency;
} scales;

/* The counts move that many bytes. */
static scales scales_of_card(const sf_target *target, sf_workload workload, double bytes) {
    /* A cache with more slices is also faster, but very large ones have larger slices. */
    const double size = target->cache_bytes / (target->processors * usual_cache_bytes);
    const double cache = 1 / fmin(1.2, fmax(1, size));
    const double missed =
        sf_is_large(workload) ? 1 : fmin(1, fmax(0, (workload.footprint - 40) / 60.0));
    const double memory = missed * 100 / target->memory_speed + (1 - missed) * 0.65 * cache;
    const double sweep = WAVE_BYTES / bytes;
    /* Faster memory moves more bytes, but is no quicker to go from one row to another. */
    const double segments = sf_is_large(workload) ? fmax(1, memory) : memory;
    return (scales){sweep, sweep * cache, sweep * memory, sweep * segments, sweep};
}

/* Adjusts a card's scales for a launch of that many blocks, or 0 if it is large. */
static inline scales spread(const sf_target *target, scales scale, double blocks, int resident,
                            int cluster) {
    /* A cluster lies within one group of multiprocessors, and large ones leave some over. */
    const double usable = 1 - 0.02 * (double)sf_max(0, cluster - 2);
    if (blocks == 0) {
        scale.own /= usable;
        scale.latency /= usable * resident;
        return scale;
    }
    /* Some multiprocessors have more blocks than others. A last wave that is partly filled takes
     * about half-way between its share and a whole wave's time. */
    const double even = blocks / target->processors;
    const int most = (int)(even / usable * (1 - 1e-9)) + 1;
    scale.own *= most / even;
    scale.latency *=
        ((most > resident ? (double)most / resident : 1) + (double)sf_divide_up(most, resident)) /
        2 / even;
    return scale;
}

/* Multiplies the terms from `first` up to `end` by a factor. */
static void scale_terms(sf_counts *counts, int first, int end, double factor) {
    for (int term = first; term < end; term++) {
        counts->term[term] *= factor;
    }
}

/* Compiling a larger radix takes so long that it must be clearly faster. */
static int excess_radix(const sf_recipe *recipe) {
    int excess = 0;
    for (int stage = 0; stage < recipe->line.stage_count; stage++) {
        const int radix = recipe->line.radix[stage];
        excess += radix > 32 && sf_smallest_factor(radix) < radix ? radix - 32 : 0;
    }
    return excess;
}

/* The counts cannot tell the orders of Bluestein's inner radices apart. In f32 the larger one was
 * measured to be better in the middle stage, which has no twiddles. */
static bool has_small_middle(const sf_recipe *recipe) {
    const sf_line *line = &recipe->line;
    const int last = line->stage_count - 1;
    return line->method == SF_BLUESTEIN && recipe->pattern.scalar_bytes == 4 &&
           last > line->split_count + 1 && line->radix[last] < line->radix[last - 1];
}

/* A chain through the cache was measured to lose by small blocks, which draw more tickets. */
static bool has_small_chained_blocks(const sf_recipe *recipe) {
    return recipe->pattern.end[SF_STORE].medium == SF_CACHE && recipe->tile.threads <= 128;
}

/* Returns a factor that only decides between recipes of nearly equal cost. */
static double handicap(const sf_recipe *recipe) {
    return 1 + 0.001 * excess_radix(recipe) + 0.01 * has_small_middle(recipe) +
           0.03 * has_small_chained_blocks(recipe);
}

/* Returns the time of the counts in sweeps, and leaves them multiplied by their scales. */
static double sweeps_of(sf_workload workload, const sf_recipe *recipe, scales scale,
                        sf_counts *counts) {
    static const int resources[] = {0,      SHARED_WAVES, CACHE_BYTES, BYTES, LOADED_SECTORS,
                                    SERIAL, TERMS};
    scale_terms(counts, 0, CACHE_BYTES, scale.own);
    scale_terms(counts, CACHE_BYTES, BYTES, scale.cache);
    scale_terms(counts, BYTES, LOAD_SEGMENTS, scale.memory);
    scale_terms(counts, LOAD_SEGMENTS, LOADED_SECTORS, scale.segments);
    scale_terms(counts, LOADED_SECTORS, SERIAL, scale.own);
    scale_terms(counts, SERIAL, TERMS, scale.latency);
    double sum = 0;
    for (int i = 0; i + 1 < SF_COUNT(resources); i++) {
        sum += power(workload, weigh(workload, counts->term, resources[i], resources[i + 1]));
    }
    return (sf_is_large(workload) ? cbrt(sum) : sqrt(sum)) * handicap(recipe);
}

static double block_bytes_moved(const sf_recipe *recipe) {
    const sf_pattern *pattern = &recipe->pattern;
    return sf_block_lines(&recipe->tile) *
           (sf_end_bytes(pattern, SF_LOAD) + sf_end_bytes(pattern, SF_STORE));
}

double sf_model_cost(const sf_target *target, sf_workload workload, const sf_recipe *recipe,
                     const sf_phases *phases) {
    const sf_tile *tile = &recipe->tile;
    sf_counts counts = {0};
    sf_count_tiles(target, recipe, phases, 1, &counts);
    const scales scale = spread(target, scales_of_card(target, workload, block_bytes_moved(recipe)),
                                workload.count / sf_block_lines(tile), tile->blocks, tile->cluster);
    return sweeps_of(workload, recipe, scale, &counts);
}

/* The bound rests on no weight being negative. */
void sf_bound_create(const sf_target *target, sf_workload workload, const sf_recipe *recipe,
                     const sf_phases *phases, sf_bound *bound) {
    const sf_counts least = sf_count_least(target, recipe, phases);
    const double *terms = least.term;
    const scales scale = scales_of_card(target, workload, block_bytes_moved(recipe));
    const double item = weight_of(workload, ITEMS);
    const double kept_item = fmin(item, weight_of(workload, KEPT_ITEMS));
    bound->workload = workload;
    bound->tiles = workload.count / sf_block_lines(&recipe->tile);
    bound->cluster = recipe->tile.cluster;
    bound->scale = scale.own;
    bound->arithmetic = terms[ARITHMETIC];
    bound->issue = weigh(workload, terms, 0, SHARED_WAVES);
    bound->own = power(workload, weigh(workload, terms, SHARED_WAVES, CACHE_BYTES)) +
                 power(workload, weigh(workload, terms, LOADED_SECTORS, SERIAL));
    bound->shared =
        power(workload, scale.cache * weigh(workload, terms, CACHE_BYTES, BYTES)) +
        power(workload, scale.memory * weigh(workload, terms, BYTES, LOAD_SEGMENTS) +
                            scale.segments * weigh(workload, terms, LOAD_SEGMENTS, LOADED_SECTORS));
    bound->latency = weigh(workload, terms, SERIAL, TERMS);
    bound->count = phases->count;
    for (int i = 0; i < phases->count; i++) {
        const sf_phase *phase = &phases->phase[i];
        const bool may_keep = !phase->across && !phase->two_threads && recipe->tile.lines > 1;
        bound->items[i] = sf_phase_threads(phase, recipe->tile.lines);
        bound->issue += (double)sf_divide_up(bound->items[i], 32) * (may_keep ? kept_item : item);
        bound->code[i] = sf_count_code(&recipe->tile, phase);
        bound->round[i] =
            weight_of(workload, SERIAL) * sf_count_instructions(target, recipe, phase) +
            (may_keep ? 0 : weight_of(workload, OWN_ITEMS));
    }
}

bool sf_bound_exceeds(const sf_target *target, const sf_bound *bound, int threads, int blocks,
                      double cost) {
    const sf_workload workload = bound->workload;
    double latency = bound->latency;
    double code = 0;
    for (int i = 0; i < bound->count; i++) {
        const int rounds = (bound->items[i] + threads - 1) / threads;
        latency += rounds * bound->round[i];
        code += rounds * bound->code[i];
    }
    const double issue =
        bound->issue + weight_of(workload, CODE) * sf_count_uncached(bound->arithmetic, code);
    const scales scale = spread(target, (scales){.own = bound->scale, .latency = bound->scale},
                                bound->tiles, blocks, bound->cluster);
    const double rounding = 1 + 1e-9;
    return (power(workload, issue) + bound->own) * power(workload, scale.own) + bound->shared +
               power(workload, latency * scale.latency) >
           power(workload, cost * rounding);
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

double sf_design_cost(const sf_target *target, const sf_design *design, sf_counts *counts) {
    const bool shared = design->medium == SF_SHARED;
    const sf_recipe *first = &design->recipe[0];
    const sf_recipe *last = &design->recipe[design->count - 1];
    *counts = (sf_counts){0};
    double lines[SF_MAX_CHAIN] = {0};
    double blocks = 0;
    for (int i = 0; i < design->count; i++) {
        const sf_recipe *recipe = &design->recipe[i];
        lines[i] = design->count == 1 ? sf_block_lines(&recipe->tile)
                                      : design->unit_lines[i] * (shared ? design->group_units : 1);
        const double tiles = lines[i] / sf_block_lines(&recipe->tile);
        sf_phases phases;
        sf_recipe_phases(recipe, &phases);
        sf_count_tiles(target, recipe, &phases, shared ? ceil(tiles) : tiles, counts);
        blocks += sf_workload_of_pass(design, i).count / sf_block_lines(&recipe->tile);
    }
    if (shared) {
        counts->term[BLOCKS] = (double)sf_max(1, first->tile.cluster);
        blocks = (double)(sf_divide_up(design->workload.count, design->group_units) *
                          sf_max(1, first->tile.cluster));
    }
    if (design->medium == SF_CACHE) {
        counts->term[EVICTED] = evicted_share(target, design) * counts->term[CHAINED_BYTES];
    }
    const double bytes = lines[0] * sf_end_bytes(&first->pattern, SF_LOAD) +
                         lines[design->count - 1] * sf_end_bytes(&last->pattern, SF_STORE);
    const scales scale = spread(target, scales_of_card(target, design->workload, bytes), blocks,
                                first->tile.blocks, first->tile.cluster);
    return sweeps_of(design->workload, first, scale, counts);
}
