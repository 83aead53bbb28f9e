/* Counts the cost model's terms for a tile, from its phases. */
#include "base/integers.h"
#include "device/gpu/terms.h"

#include <math.h>

double sf_end_bytes(const sf_pattern *pattern, int end) {
    const sf_end *shape = &pattern->end[end];
    const int scalars = sf_end_parts(shape) * (shape->form == SF_TWO_SPECTRA ? 2 : 1);
    return (double)shape->points * scalars * sf_end_scalar_bytes(pattern, end);
}

/* How many of a tile's lines are neighbours in memory, and in the order of threads. */
static int lines_in_a_run(const sf_recipe *recipe) {
    const sf_pattern *pattern = &recipe->pattern;
    const int first = pattern->bundle > 0;
    const int lines = recipe->tile.lines / (first ? pattern->bundle : 1);
    return pattern->fixed_loops > first ? (int)sf_min(lines, pattern->loop[first].length) : lines;
}

/* The cache moves sectors of 32 bytes. This is how much of them a run of points leaves unused. */
static double stray_sectors(const sf_recipe *recipe, const sf_end *shape, double run_bytes) {
    const int scalar_bytes = recipe->pattern.scalar_bytes;
    const int64_t apart =
        shape->across ? (int64_t)shape->stride * scalar_bytes : (int64_t)run_bytes;
    const int64_t alignment = shape->aliased ? 32
                              : apart == 0   ? 2 * scalar_bytes
                                             : sf_gcd(sf_abs(apart), 32);
    return 1 - fmin((double)alignment, run_bytes) / 32;
}

/* Adds what one end's accesses to its medium cost, given how many a tile makes. */
static void count_end(const sf_recipe *recipe, const sf_phase *phase, int end, double warps,
                      double *terms) {
    const sf_end *shape = &recipe->pattern.end[end];
    const double element =
        sf_end_scalar_bytes(&recipe->pattern, end) * (shape->interleaved ? 2 : 1);
    const double accesses = warps * phase->global[end];
    if (shape->medium == SF_SHARED) {
        terms[SHARED_WAVES] += accesses * element / 4;
        return;
    }
    const int run = shape->across ? lines_in_a_run(recipe) : phase->run[end];
    const double segments = run < 32 ? 32.0 / run : 1;
    terms[CACHE_STORES] += end == SF_STORE ? accesses * (segments - 1) : 0;
    const double bytes = run * element;
    terms[STRAY_SECTORS] += accesses * 32 / run * stray_sectors(recipe, shape, bytes);
    if (shape->medium == SF_CACHE) {
        return;
    }
    if (!shape->across && end == SF_LOAD && run > 1 && shape->points * element >= 128) {
        terms[SHORT_LOADS] += bytes <= 32 ? accesses : 0;
    }
    if (shape->across && run * sf_max(1, recipe->pattern.bundle) == recipe->tile.lines) {
        /* Device memory is slow to move between rows, and slower the less it gets from each. */
        terms[end == SF_LOAD ? LOAD_SEGMENTS : STORE_SEGMENTS] += accesses * 32 * element / bytes;
        terms[ALIASED_SEGMENTS] += shape->aliased && bytes < 128 ? accesses * (128 / bytes - 1) : 0;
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
    const double turns = together > 1 ? (double)sf_divide_up(rounds, together) : rounds;
    terms[TABLE_ROUNDS] += phase->table > 0 ? turns : 0;
    const bool filters = pattern->filtered && !sf_pattern_shares_spectrum(pattern) &&
                         phase->stage == recipe->line.stage_count - 1;
    const bool multiplies = (phase->global[SF_LOAD] > 0 && pattern->end[SF_LOAD].factors) ||
                            (phase->global[SF_STORE] > 0 && pattern->end[SF_STORE].factors);
    terms[LONG_TABLE_ROUNDS] += filters || multiplies ? rounds : 0;
}

static void count_phase(const sf_target *target, const sf_recipe *recipe, const sf_phase *phase,
                        int registers, double *terms) {
    const sf_tile *tile = &recipe->tile;
    const double words = recipe->pattern.scalar_bytes / 2.0;
    const sf_deal deal = sf_phase_deal(phase, tile);
    const int warps = deal.warps;
    const int rounds = deal.rounds;
    const double part = phase->halved ? 0.5 : 1; /* of an item's arithmetic and bytes */
    const double arithmetic = part * phase->arithmetic * (words > 2 ? target->f64_slowdown : 1.0);
    const int accesses = phase->shared + phase->table + phase->global[0] + phase->global[1];
    terms[ARITHMETIC] += warps * arithmetic;
    terms[ACCESSES] += warps * accesses;
    terms[deal.keeps_index ? KEPT_ITEMS : ITEMS] += warps;
    terms[OWN_ITEMS] += deal.keeps_index ? 0 : rounds;
    /* Convolutions hold more than they are counted to, and spill when it is close. */
    const int close = phase->registers - registers + phase->points * (int)words / 2;
    terms[SPILLS] += phase->stage >= recipe->line.split_count && close > 0 ? warps * close : 0;
    terms[OVERFLOWS] += phase->registers > registers ? warps * (phase->registers - registers) : 0;
    terms[CODE] += rounds * (part * phase->arithmetic + accesses);
    terms[SHARED_WAVES] += warps * part * phase->shared * words;
    terms[TABLE_WAVES] +=
        warps * phase->table * (phase->across && tile->lines > 1 ? words / 2 : words);
    terms[SCATTERED_WAVES] += phase->across ? 0 : warps * phase->scattered * words;
    terms[SERIAL] += rounds * (arithmetic + accesses);
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (phase->global[end] > 0) {
            count_end(recipe, phase, end, warps * part, terms);
        }
    }
    terms[IDLE_WARPS] += (rounds * tile->threads / 32.0 - warps) * (arithmetic + accesses);
    count_waits(recipe, phase, rounds, terms);
}

/* Of what an end moves, the share that no earlier line has brought to the cache: frames overlap. */
static double fresh_share(const sf_pattern *pattern, int end) {
    const sf_end *shape = &pattern->end[end];
    const int64_t hop = sf_abs(pattern->loop[0].stride[end]);
    const int64_t span = sf_abs(shape->stride) * shape->points;
    return end == SF_LOAD && !shape->across && hop > 0 && hop < span && shape->form < SF_PACKED
               ? (double)hop / (double)span
               : 1;
}

static void count_bytes(const sf_target *target, const sf_recipe *recipe, double *terms) {
    const sf_pattern *pattern = &recipe->pattern;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_end *shape = &pattern->end[end];
        const double waves = recipe->tile.lines * sf_end_bytes(pattern, end) / wave_bytes;
        /* A long line's factors and filter are as large as its points, and come from the cache. */
        const int copies =
            1 + shape->factors +
            (end == SF_LOAD && pattern->filtered && !sf_pattern_shares_spectrum(pattern));
        terms[CACHE_BYTES] += shape->medium == SF_SHARED ? 0 : copies * waves;
        terms[CHAINED_BYTES] += shape->medium == SF_CACHE ? waves : 0;
        terms[LONG_TABLES] += shape->medium == SF_MEMORY ? (copies - 1) * waves : 0;
        terms[BYTES] += shape->medium == SF_MEMORY ? waves * fresh_share(pattern, end) : 0;
    }
    terms[OWN_BYTES] = terms[CACHE_BYTES];
    terms[CRAMPED] = sf_model_is_cramped(target, &recipe->tile) ? terms[BYTES] : 0;
    /* Loads in flight wait in what shared memory leaves of the cache. */
    const sf_tile *tile = &recipe->tile;
    const double used = tile->blocks *
                        (tile->bytes + tile->besides + (double)target->reserved_shared_bytes) /
                        target->shared_bytes;
    terms[CROWDED] = terms[BYTES] * used * used * used * used;
    terms[TABLE_MISSES] = terms[CRAMPED] > 0 ? terms[TABLE_WAVES] : 0;
    terms[TICKETS] = terms[CHAINED_BYTES] > 0;
}

void sf_model_count(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases,
                    double tiles, sf_load *load) {
    const sf_tile *tile = &recipe->tile;
    const int registers = sf_model_registers(target, tile);
    double terms[TERMS] = {0};
    for (int i = 0; i < phases->count; i++) {
        count_phase(target, recipe, &phases->phase[i], registers, terms);
    }
    count_bytes(target, recipe, terms);
    /* Code past this many instructions no longer stays in the instruction caches, which the passes
     * of a chain share. */
    const double run = terms[CODE];
    const double code = tile->besides > 0 ? 2 * run : run;
    terms[CODE] = code > 2000 ? terms[ARITHMETIC] * (code - 2000) / 2000 : 0;
    /* Blocks are at different places in it, so each fetches it for itself. */
    terms[FETCHES] =
        tile->blocks > 1 && code > 1000 ? run * (code < 2500 ? (code - 1000) / 1500 : 1) : 0;
    terms[CHAINED_TABLES] = terms[TICKETS] * terms[TABLE_WAVES];
    terms[OWN_ISSUE] = terms[ARITHMETIC] + terms[ACCESSES];
    terms[OWN_WAVES] = terms[SHARED_WAVES] + terms[SCATTERED_WAVES];
    terms[OWN_STRAYS] = terms[STRAY_SECTORS];
    for (int term = 0; term < TERMS; term++) {
        load->term[term] += tiles * terms[term];
    }
}

void sf_model_evict(sf_load *load, double share) {
    load->term[EVICTED] = share * load->term[CHAINED_BYTES];
}
