/* Counts what a recipe's phases ask of each resource: see counts.h. */
#include "device/gpu/counts.h"

#include "base/integers.h"

#include <math.h>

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

/* Returns the sectors that one access of a warp moves to or from other blocks of its cluster. */
static double spread_sectors(const sf_recipe *recipe, int end, int run, double element) {
    const sf_end *spec = &recipe->pattern.end[end];
    if (recipe->tile.slab_points[end] == 0) {
        return 0;
    }
    /* Two spectra alternate in memory, and each access takes only one of them. */
    const double bytes = run * element * (spec->form == SF_TWO_SPECTRA ? 2 : 1);
    const int64_t pitch = (int64_t)spec->stride * recipe->pattern.scalar_bytes | (int64_t)bytes;
    const double strays = 1 - (double)sf_min(pitch & -pitch, 32) / 32;
    return (1 - 1.0 / recipe->tile.cluster) * 32 / run *
           (bytes / 32 + strays * fmax(1, run / 32.0));
}

/* Adds what one end's accesses to its medium cost, given how many a tile makes. */
static void count_end(const sf_recipe *recipe, const sf_phase *phase, int end, double warps,
                      double *terms) {
    const sf_end *spec = &recipe->pattern.end[end];
    const double element = sf_end_scalar_bytes(&recipe->pattern, end) * (spec->interleaved ? 2 : 1);
    const double accesses = warps * phase->global[end];
    const int run = spec->across ? lines_in_a_run(recipe) : phase->run[end];
    if (spec->medium == SF_SHARED) {
        terms[SHARED_WAVES] += accesses * element / 4;
        terms[LOADED_SECTORS + end] += accesses * spread_sectors(recipe, end, run, element);
        return;
    }
    const double bytes = run * element;
    /* Runs that lie close together share sectors, cache lines and rows of device memory. */
    const double apart =
        spec->across && spec->stride && !phase->permuted[end]
            ? fabs((double)spec->stride) * sf_end_scalar_bytes(&recipe->pattern, end)
            : INFINITY;
    const double runs = accesses * 32 / run;
    const double strays =
        runs * fmin(stray_sectors(recipe, spec, bytes), fmax(0, apart - bytes) / 32);
    terms[CACHE_LOADS + end] += fmax(0, runs * fmin(1, apart / 128) - accesses);
    terms[PERMUTED_LOADS + end] += phase->permuted[end] && spec->across && bytes < 32 ? runs : 0;
    /* Permuted loads along a line mostly hit the first-level cache, but each takes many waves
     * through it. */
    terms[SCATTERED_WAVES] +=
        phase->permuted[end] && !spec->across && end == SF_LOAD ? accesses * element / 2 : 0;
    terms[STRAY_SECTORS] += strays;
    terms[STRAY_STORES] += end == SF_STORE ? strays : 0;
    if (spec->medium == SF_CACHE) {
        return;
    }
    if (!spec->across && end == SF_LOAD && run > 1 && spec->points * element >= 128) {
        terms[SHORT_LOADS] += bytes <= 32 ? accesses : 0;
    }
    if (spec->across && apart > 128 &&
        run * sf_max(1, recipe->pattern.bundle) == recipe->tile.lines) {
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

double sf_count_instructions(const sf_target *target, const sf_recipe *recipe,
                             const sf_phase *phase) {
    return arithmetic_of(target, recipe, phase) + accesses_of(phase);
}

static double code_of(const sf_phase *phase) {
    return part_of(phase) * phase->arithmetic + accesses_of(phase);
}

/* Adds what that many warps of a phase do, whatever the size of their block. */
static void count_warps(const sf_target *target, const sf_recipe *recipe, const sf_phase *phase,
                        int warps, double *terms) {
    const double words = recipe->pattern.scalar_bytes / 2.0;
    terms[ARITHMETIC] += warps * arithmetic_of(target, recipe, phase);
    terms[PHASES]++;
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
    if (phase->remote > 0) {
        const double others = 1 - 1.0 / sf_tile_sections(&recipe->tile);
        terms[STORED_SECTORS] += warps * phase->remote * others * 4 * words;
        terms[CLUSTER_BARRIERS] += 2;
    }
}

static void count_phase(const sf_target *target, const sf_recipe *recipe, const sf_phase *phase,
                        int registers, double *terms) {
    const sf_tile *tile = &recipe->tile;
    const sf_deal deal = sf_phase_deal(phase, tile);
    const int warps = deal.warps;
    const int rounds = deal.rounds;
    const double instructions = sf_count_instructions(target, recipe, phase);
    count_warps(target, recipe, phase, warps, terms);
    terms[deal.keeps_index ? KEPT_ITEMS : ITEMS] += warps;
    terms[OWN_ITEMS] += deal.keeps_index ? 0 : rounds;
    /* Convolutions hold more than they are counted to, and spill when it is close. */
    const int close =
        phase->registers - registers + phase->points * recipe->pattern.scalar_bytes / 4;
    terms[SPILLS] += phase->stage >= recipe->line.split_count && close > 0 ? warps * close : 0;
    terms[OVERFLOWS] += phase->registers > registers ? warps * (phase->registers - registers) : 0;
    terms[CODE] += rounds * code_of(phase);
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
        const double waves =
            sf_block_lines(&recipe->tile) * sf_end_bytes(pattern, end) / WAVE_BYTES;
        /* A long line's factors and filter are as large as its points, and come from the cache. */
        const int copies =
            1 + spec->factors +
            (end == SF_LOAD && pattern->filtered && !sf_pattern_shares_spectrum(pattern));
        terms[CACHE_BYTES] += spec->medium == SF_SHARED ? 0 : copies * waves;
        terms[CHAINED_BYTES] += spec->medium == SF_CACHE ? waves : 0;
        terms[LONG_TABLES] += spec->medium == SF_MEMORY ? (copies - 1) * waves : 0;
        terms[BYTES] += spec->medium == SF_MEMORY ? waves * fresh_share(pattern, end) : 0;
    }
    terms[CLUSTER_BARRIERS] +=
        2 * ((recipe->tile.slab_points[SF_LOAD] > 0) + (recipe->tile.slab_points[SF_STORE] > 0));
    terms[TICKETS] = terms[CHAINED_BYTES] > 0;
    terms[CHAINED_TABLES] = terms[TICKETS] * terms[TABLE_WAVES];
    terms[OWN_BYTES] = terms[CACHE_BYTES];
    terms[OWN_ISSUE] = terms[ARITHMETIC] + terms[ACCESSES];
    terms[OWN_WAVES] = terms[SHARED_WAVES] + terms[SCATTERED_WAVES];
    terms[OWN_SECTORS] = terms[LOADED_SECTORS] + terms[STORED_SECTORS];
    terms[OWN_REQUESTS] = terms[CACHE_LOADS] + terms[CACHE_STORES];
    terms[BLOCKS] = 1;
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
    return tile->besides > 0 || tile->slab_bytes > 0 ? 2 * run : run;
}

void sf_count_tiles(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases,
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
    terms[CODE] = sf_count_uncached(terms[ARITHMETIC], code);
    /* Blocks are at different places in it, so each fetches it for itself. */
    terms[FETCHES] =
        tile->blocks > 1 && code > 1000 ? run * (code < 2500 ? (code - 1000) / 1500 : 1) : 0;
    for (int term = 0; term < TERMS; term++) {
        counts->term[term] += tiles * terms[term];
    }
}

double sf_count_code(const sf_tile *tile, const sf_phase *phase) {
    return code_size(tile, code_of(phase));
}

/* No deal has fewer warps or rounds than the one that gives every thread an item. */
sf_counts sf_count_least(const sf_target *target, const sf_recipe *recipe,
                         const sf_phases *phases) {
    sf_counts counts = {0};
    for (const sf_phase *phase = phases->phase; phase < phases->phase + phases->count; phase++) {
        count_warps(target, recipe, phase, (sf_phase_threads(phase, recipe->tile.lines) + 31) / 32,
                    counts.term);
        count_waits(recipe, phase, 1, counts.term);
    }
    count_bytes(recipe, counts.term);
    return counts;
}
