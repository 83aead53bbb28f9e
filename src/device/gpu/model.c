/* The cost model. A kernel uses five resources: the issue of instructions, the two levels of cache,
 * device memory, and the latency that too few resident blocks leave bare. The use of each is a
 * weighted sum of counts, and the time is a smooth maximum of the five. A *wave* is 128 bytes
 * through the first-level cache, and bytes are counted by the 512 that a warp loads and stores. */
#include "device/gpu/model.h"

#include "base/integers.h"

#include <math.h>

enum {
    /* The issue of instructions, by warps. */
    ARITHMETIC,
    ACCESSES,
    ITEMS,          /* whose places have to be worked out */
    KEPT_ITEMS,     /* at an index that the thread keeps */
    SPILLS,         /* registers that a convolution would like, and lacks */
    CODE,           /* arithmetic, weighted by how far the code outgrows the instruction caches */
    FETCHES,        /* of such code, by blocks that are at different places in it */
    OVERFLOWS,      /* registers past the most that a thread can have */
    CHAINED_TABLES, /* table waves in a chain, whose every wait empties the first-level cache */

    /* The first-level cache. */
    SHARED_WAVES,
    TABLE_WAVES,
    SCATTERED_WAVES, /* at Rader's places */

    /* The second-level cache. */
    CACHE_BYTES,
    CACHE_STORES,  /* further requests that a warp's store falls into */
    CHAINED_BYTES, /* that go no further */
    STRAY_SECTORS, /* moved, but not used */
    TABLE_MISSES,  /* table waves, if the first-level cache is cramped */

    /* Device memory. */
    BYTES,
    LOAD_SEGMENTS, /* runs of a strided axis */
    STORE_SEGMENTS,
    SHORT_LOADS, /* of a sector or less along a line */
    CROWDED,     /* bytes, weighted by how full shared memory is */
    LONG_TABLES, /* bytes of a long line's factors and filter */
    ALIASED_SEGMENTS,
    CRAMPED, /* bytes, if the first-level cache is */
    EVICTED, /* bytes that a chain meant to keep in the cache */

    /* The time of one block, which the others on its multiprocessor hide. */
    SERIAL, /* a thread's instructions */
    OWN_ISSUE,
    OWN_BYTES,
    LOAD_ROUNDS, /* waits for the tile's points */
    OWN_STRAYS,
    TICKETS,
    TABLE_ROUNDS, /* waits for tables */
    LONG_TABLE_ROUNDS,
    IDLE_WARPS, /* instructions that they wait out in a last round */
    OWN_ITEMS,
    OWN_WAVES,
    TERMS
};

_Static_assert((int)TERMS == (int)SF_MODEL_TERMS, "model.h counts the terms");

static const double wave_bytes = 512;

/* Fitted to an H100 by bench/fit_model.py; see docs/performance.md. */
static const double weights[TERMS] = {
#include "device/gpu/weights.inc"
};

/* In a small pass each instruction is fetched for the first time, with no other warp to fill the
 * wait. That takes about 1.5 ns, which the survey of large passes cannot see. */
static const double cold_instruction = 0.065;

double sf_end_bytes(const sf_pattern *pattern, int end) {
    const sf_end *spec = &pattern->end[end];
    const int scalars = sf_end_parts(spec) * (spec->form == SF_TWO_SPECTRA ? 2 : 1);
    return (double)spec->points * scalars * sf_end_scalar_bytes(pattern, end);
}

/* How many of a tile's lines are neighbours in memory, and in the order of threads. */
static int lines_in_a_run(const sf_recipe *recipe) {
    const sf_pattern *pattern = &recipe->pattern;
    const int first = pattern->bundle > 0;
    const int lines = recipe->tile.lines / (first ? pattern->bundle : 1);
    return pattern->fixed_loops > first ? (int)sf_min(lines, pattern->loop[first].length) : lines;
}

/* The cache moves sectors of 32 bytes. This is how much of them a run of points leaves unused. */
static double stray_sectors(const sf_recipe *recipe, const sf_end *spec, double run_bytes) {
    const int scalar_bytes = recipe->pattern.scalar_bytes;
    const int64_t apart = spec->across ? (int64_t)spec->stride * scalar_bytes : (int64_t)run_bytes;
    const int64_t alignment = spec->aliased ? 32
                              : apart == 0  ? 2 * scalar_bytes
                                            : sf_min(apart & -apart, 32);
    return 1 - fmin((double)alignment, run_bytes) / 32;
}

/* Adds what one end's accesses to its medium cost, given how many a tile makes. */
static void count_end(const sf_recipe *recipe, const sf_phase *phase, int end, double warps,
                      double *terms) {
    const sf_end *spec = &recipe->pattern.end[end];
    const double element = sf_end_scalar_bytes(&recipe->pattern, end) * (spec->interleaved ? 2 : 1);
    const double accesses = warps * phase->global[end];
    if (spec->medium == SF_SHARED) {
        terms[SHARED_WAVES] += accesses * element / 4;
        return;
    }
    const int run = spec->across ? lines_in_a_run(recipe) : phase->run[end];
    const double segments = run < 32 ? 32.0 / run : 1;
    terms[CACHE_STORES] += end == SF_STORE ? accesses * (segments - 1) : 0;
    const double bytes = run * element;
    terms[STRAY_SECTORS] += accesses * 32 / run * stray_sectors(recipe, spec, bytes);
    if (spec->medium == SF_CACHE) {
        return;
    }
    if (!spec->across && end == SF_LOAD && run > 1 && spec->points * element >= 128) {
        terms[SHORT_LOADS] += bytes <= 32 ? accesses : 0;
    }
    if (spec->across && run * sf_max(1, recipe->pattern.bundle) == recipe->tile.lines) {
        /* Device memory is slow to move between rows, and slower the less it gets from each. */
        terms[end == SF_LOAD ? LOAD_SEGMENTS : STORE_SEGMENTS] += accesses * 32 * element / bytes;
        terms[ALIASED_SEGMENTS] += spec->aliased && bytes < 128 ? accesses * (128 / bytes - 1) : 0;
    }
}

/* Adds how often a thread has nothing to do but wait for memory. */
static void count_waits(const sf_recipe *recipe, const sf_phase *phase, int rounds, double *terms) {
    const sf_pattern *pattern = &recipe->pattern;
    const sf_tile *tile = &recipe->tile;
    if (phase->global[SF_LOAD] > 0 && pattern->end[SF_LOAD].medium != SF_SHARED) {
        terms[LOAD_ROUNDS] += (double)sf_divide_up(rounds, sf_max(1, tile->burst / phase->points));
    }
    const int together = sf_recipe_unrolled(recipe) / pattern->scalar_bytes / phase->points;
    const double waits = together > 1 ? (double)sf_divide_up(rounds, together) : rounds;
    terms[TABLE_ROUNDS] += phase->table > 0 ? waits : 0;
    const bool filters = pattern->filtered && !sf_pattern_shares_spectrum(pattern) &&
                         phase->stage == recipe->line.stage_count - 1;
    const bool multiplies = (phase->global[SF_LOAD] > 0 && pattern->end[SF_LOAD].factors) ||
                            (phase->global[SF_STORE] > 0 && pattern->end[SF_STORE].factors);
    terms[LONG_TABLE_ROUNDS] += filters || multiplies ? rounds : 0;
}

/* Returns one thread's share of an item's arithmetic and bytes. */
static double part_of(const sf_phase *phase) {
    return phase->two_threads ? 0.5 : 1;
}

/* Returns the arithmetic of one thread for an item, in the time of f32 instructions. */
static double arithmetic_of(const sf_target *target, const sf_recipe *recipe,
                            const sf_phase *phase) {
    return part_of(phase) * phase->arithmetic *
           (recipe->pattern.scalar_bytes > 4 ? target->f64_slowdown : 1.0);
}

static int accesses_of(const sf_phase *phase) {
    return phase->shared + phase->table + phase->global[0] + phase->global[1];
}

/* Adds what that many warps of a phase do, whatever the size of their block. */
static void count_warps(const sf_target *target, const sf_recipe *recipe, const sf_phase *phase,
                        int warps, double *terms) {
    const double words = recipe->pattern.scalar_bytes / 2.0;
    terms[ARITHMETIC] += warps * arithmetic_of(target, recipe, phase);
    terms[ACCESSES] += warps * accesses_of(phase);
    terms[SHARED_WAVES] += warps * part_of(phase) * phase->shared * words;
    terms[TABLE_WAVES] +=
        warps * phase->table * (phase->across && recipe->tile.lines > 1 ? words / 2 : words);
    terms[SCATTERED_WAVES] += phase->across ? 0 : warps * phase->scattered * words;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (phase->global[end] > 0) {
            count_end(recipe, phase, end, warps * part_of(phase), terms);
        }
    }
}

static void count_phase(const sf_target *target, const sf_recipe *recipe, const sf_phase *phase,
                        int registers, double *terms) {
    const sf_tile *tile = &recipe->tile;
    const sf_deal deal = sf_phase_deal(phase, tile);
    const int warps = deal.warps;
    const int rounds = deal.rounds;
    const double instructions = arithmetic_of(target, recipe, phase) + accesses_of(phase);
    count_warps(target, recipe, phase, warps, terms);
    terms[deal.keeps_index ? KEPT_ITEMS : ITEMS] += warps;
    terms[OWN_ITEMS] += deal.keeps_index ? 0 : rounds;
    /* Convolutions hold more than they are counted to, and spill when it is close. */
    const int close =
        phase->registers - registers + phase->points * recipe->pattern.scalar_bytes / 4;
    terms[SPILLS] += phase->stage >= recipe->line.split_count && close > 0 ? warps * close : 0;
    terms[OVERFLOWS] += phase->registers > registers ? warps * (phase->registers - registers) : 0;
    terms[CODE] += rounds * (part_of(phase) * phase->arithmetic + accesses_of(phase));
    terms[SERIAL] += rounds * instructions;
    terms[IDLE_WARPS] += (rounds * tile->threads / 32.0 - warps) * instructions;
    count_waits(recipe, phase, rounds, terms);
}

/* Of what an end moves, the share that no earlier line has brought to the cache: frames overlap. */
static double fresh_share(const sf_pattern *pattern, int end) {
    const sf_end *spec = &pattern->end[end];
    const int64_t hop = sf_abs(pattern->loop[0].stride[end]);
    const int64_t span = sf_abs(spec->stride) * spec->points;
    return end == SF_LOAD && !spec->across && hop > 0 && hop < span && spec->form < SF_PACKED
               ? (double)hop / (double)span
               : 1;
}

/* Completes the terms that do not depend on the block's size, once the phases have been counted. */
static void count_bytes(const sf_recipe *recipe, double *terms) {
    const sf_pattern *pattern = &recipe->pattern;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_end *spec = &pattern->end[end];
        const double waves = recipe->tile.lines * sf_end_bytes(pattern, end) / wave_bytes;
        /* A long line's factors and filter are as large as its points, and come from the cache. */
        const int copies =
            1 + spec->factors +
            (end == SF_LOAD && pattern->filtered && !sf_pattern_shares_spectrum(pattern));
        terms[CACHE_BYTES] += spec->medium == SF_SHARED ? 0 : copies * waves;
        terms[CHAINED_BYTES] += spec->medium == SF_CACHE ? waves : 0;
        terms[LONG_TABLES] += spec->medium == SF_MEMORY ? (copies - 1) * waves : 0;
        terms[BYTES] += spec->medium == SF_MEMORY ? waves * fresh_share(pattern, end) : 0;
    }
    terms[TICKETS] = terms[CHAINED_BYTES] > 0;
    terms[CHAINED_TABLES] = terms[TICKETS] * terms[TABLE_WAVES];
    terms[OWN_BYTES] = terms[CACHE_BYTES];
    terms[OWN_ISSUE] = terms[ARITHMETIC] + terms[ACCESSES];
    terms[OWN_WAVES] = terms[SHARED_WAVES] + terms[SCATTERED_WAVES];
    terms[OWN_STRAYS] = terms[STRAY_SECTORS];
}

/* Adds what the resident blocks' shared memory costs the first-level cache. */
static void count_crowding(const sf_target *target, const sf_recipe *recipe, double *terms) {
    terms[CRAMPED] = sf_model_is_cramped(target, &recipe->tile) ? terms[BYTES] : 0;
    /* Loads in flight wait in what shared memory leaves of the cache. */
    const sf_tile *tile = &recipe->tile;
    const double used = tile->blocks *
                        (tile->bytes + tile->besides + (double)target->reserved_shared_bytes) /
                        target->shared_bytes;
    terms[CROWDED] = terms[BYTES] * used * used * used * used;
    terms[TABLE_MISSES] = terms[CRAMPED] > 0 ? terms[TABLE_WAVES] : 0;
}

/* Returns the instructions that compete for the instruction caches, given those that one thread
 * runs. The passes of a chain share those caches. */
static double code_size(const sf_tile *tile, double run) {
    return tile->besides > 0 ? 2 * run : run;
}

/* Weights arithmetic by how far the code outgrows the instruction caches. */
static double uncached(double arithmetic, double code) {
    return code > 2000 ? arithmetic * (code - 2000) / 2000 : 0;
}

/* Adds the work of that many tiles. */
static void count_tiles(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases,
                        double tiles, sf_counts *counts) {
    const sf_tile *tile = &recipe->tile;
    const int registers = sf_model_registers(target, tile);
    double terms[TERMS] = {0};
    for (int i = 0; i < phases->count; i++) {
        count_phase(target, recipe, &phases->phase[i], registers, terms);
    }
    count_bytes(recipe, terms);
    count_crowding(target, recipe, terms);
    const double run = terms[CODE];
    const double code = code_size(tile, run);
    terms[CODE] = uncached(terms[ARITHMETIC], code);
    /* Blocks are at different places in it, so each fetches it for itself. */
    terms[FETCHES] =
        tile->blocks > 1 && code > 1000 ? run * (code < 2500 ? (code - 1000) / 1500 : 1) : 0;
    for (int term = 0; term < TERMS; term++) {
        counts->term[term] += tiles * terms[term];
    }
}

int64_t sf_model_small_points(const sf_target *target) {
    return (int64_t)target->processors * 4 * target->resident_threads;
}

double sf_model_typical_bytes(const sf_target *target, const sf_pattern *pattern) {
    return (double)sf_model_small_points(target) * pattern->scalar_bytes;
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

static double cube(double x) {
    return x * x * x;
}

/* Adds the weighted terms from `first` up to `end` to a sum. */
static double weigh(const double *terms, int first, int end, double sum) {
    for (int term = first; term < end; term++) {
        sum += weights[term] * terms[term];
    }
    return sum;
}

/* Returns the sum of the cubes of the first four resources' uses, of which the first is given. */
static double throughput_cubes(double issue, const double *terms) {
    return cube(issue) + cube(weigh(terms, SHARED_WAVES, CACHE_BYTES, 0)) +
           cube(weigh(terms, CACHE_BYTES, BYTES, 0)) + cube(weigh(terms, BYTES, SERIAL, 0));
}

/* What a tile's weighted counts are multiplied by to give sweeps. */
typedef struct {
    double throughput; /* for the first four resources */
    double latency;
} scales;

/* The tile moves that many bytes, and that many blocks are resident. */
static scales scales_of(const sf_target *target, const sf_pattern *pattern, double bytes,
                        int blocks) {
    const double throughput = wave_bytes / bytes;
    if (!pattern->small) {
        return (scales){throughput, throughput / blocks};
    }
    /* One kernel serves all small passes, so it is chosen for one of a typical size. There some
     * multiprocessors have more blocks than others, and few have all that would fit. */
    const double even = sf_model_typical_bytes(target, pattern) / bytes / target->processors;
    const double most = ceil(even);
    return (scales){throughput * (most / even), throughput * ceil(most / blocks) / even};
}

/* Returns the time, in sweeps, of work that moves that many bytes in blocks like the recipe's. */
static double sweeps_of(const sf_target *target, const sf_recipe *recipe, double bytes,
                        sf_counts *counts) {
    const scales scale = scales_of(target, &recipe->pattern, bytes, recipe->tile.blocks);
    const double cold =
        recipe->pattern.small ? cold_instruction * counts->term[SERIAL] * scale.latency : 0;
    for (int term = 0; term < TERMS; term++) {
        counts->term[term] *= term >= SERIAL ? scale.latency : scale.throughput;
    }
    const double latency = weigh(counts->term, SERIAL, TERMS, cold);
    const double issue = weigh(counts->term, ARITHMETIC, SHARED_WAVES, 0);
    return cbrt(throughput_cubes(issue, counts->term) + cube(latency)) *
           (1 + 0.001 * excess_radix(recipe));
}

static double tile_bytes_moved(const sf_recipe *recipe) {
    const sf_pattern *pattern = &recipe->pattern;
    return recipe->tile.lines * (sf_end_bytes(pattern, SF_LOAD) + sf_end_bytes(pattern, SF_STORE));
}

double sf_model_cost(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases) {
    sf_counts counts = {0};
    count_tiles(target, recipe, phases, 1, &counts);
    return sweeps_of(target, recipe, tile_bytes_moved(recipe), &counts);
}

/* The bound rests on two facts: no weight is negative, and no deal has fewer warps or rounds than
 * the one that gives every thread an item. */
void sf_bound_create(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases,
                     sf_bound *bound) {
    const double serial = weights[SERIAL] + (recipe->pattern.small ? cold_instruction : 0);
    double terms[TERMS] = {0};
    bound->count = phases->count;
    for (int i = 0; i < phases->count; i++) {
        const sf_phase *phase = &phases->phase[i];
        const int items = sf_phase_threads(phase, recipe->tile.lines);
        const int warps = (items + 31) / 32;
        const bool may_keep = !phase->across && !phase->two_threads && recipe->tile.lines > 1;
        count_warps(target, recipe, phase, warps, terms);
        count_waits(recipe, phase, 1, terms);
        terms[may_keep && weights[KEPT_ITEMS] < weights[ITEMS] ? KEPT_ITEMS : ITEMS] += warps;
        bound->items[i] = items;
        bound->code[i] =
            code_size(&recipe->tile, part_of(phase) * phase->arithmetic + accesses_of(phase));
        bound->round[i] = serial * (arithmetic_of(target, recipe, phase) + accesses_of(phase)) +
                          (may_keep ? 0 : weights[OWN_ITEMS]);
    }
    count_bytes(recipe, terms);
    bound->bytes = tile_bytes_moved(recipe);
    bound->arithmetic = terms[ARITHMETIC];
    bound->issue = weigh(terms, ARITHMETIC, SHARED_WAVES, 0);
    bound->cubes = throughput_cubes(0, terms);
    bound->latency = weigh(terms, SERIAL, TERMS, 0);
}

bool sf_bound_exceeds(const sf_target *target, const sf_pattern *pattern, const sf_bound *bound,
                      int threads, int blocks, double cost) {
    double latency = bound->latency;
    double code = 0;
    for (int i = 0; i < bound->count; i++) {
        const int rounds = (bound->items[i] + threads - 1) / threads;
        latency += rounds * bound->round[i];
        code += rounds * bound->code[i];
    }
    const double issue = bound->issue + weights[CODE] * uncached(bound->arithmetic, code);
    const scales scale = scales_of(target, pattern, bound->bytes, blocks);
    const double rounding = 1 + 1e-9;
    return (cube(issue) + bound->cubes) * cube(scale.throughput) + cube(latency * scale.latency) >
           cube(cost * rounding);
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
    for (int i = 0; i < design->count; i++) {
        const sf_recipe *recipe = &design->recipe[i];
        lines[i] = design->count == 1 ? recipe->tile.lines
                                      : design->unit_lines[i] * (shared ? design->group_units : 1);
        const double tiles = lines[i] / recipe->tile.lines;
        sf_phases phases;
        sf_recipe_phases(recipe, &phases);
        count_tiles(target, recipe, &phases, shared ? ceil(tiles) : tiles, counts);
    }
    if (design->medium == SF_CACHE) {
        counts->term[EVICTED] = evicted_share(target, design) * counts->term[CHAINED_BYTES];
    }
    const double bytes = lines[0] * sf_end_bytes(&first->pattern, SF_LOAD) +
                         lines[design->count - 1] * sf_end_bytes(&last->pattern, SF_STORE);
    return sweeps_of(target, first, bytes, counts);
}
