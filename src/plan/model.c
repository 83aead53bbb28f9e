/* The cost model. A kernel loads four resources: the issue of instructions, the first-level cache,
 * device memory, and the latency that too few resident blocks leave bare. Each load is a weighted
 * sum of counts, and the time is a smooth maximum of the four. */
#include "plan/model.h"

#include "base/integers.h"

#include <math.h>
#include <string.h>

enum {
    ARITHMETIC, /* issue */
    ACCESSES,
    ITEMS,
    SPILLS,
    CODE,
    FETCHES,
    WIDE_RADIX,
    SHARED_WAVES, /* first-level cache */
    TABLE_WAVES,
    LOAD_WAVES,
    STORE_WAVES,
    SCATTERED_WAVES,
    BYTES, /* device memory */
    LOAD_SEGMENTS,
    STORE_SEGMENTS,
    PARTIAL_STORES,
    ALIASED_SEGMENTS,
    CRAMPED,
    CHAIN, /* latency */
    OWN_ISSUE,
    OWN_BYTES,
    BARRIERS,
    LOAD_ROUNDS,
    BLOCK_STARTS,
    TERMS
};

_Static_assert((int)TERMS == (int)SF_MODEL_TERMS, "model.h counts the terms");

static const int resource_starts[] = {ARITHMETIC, SHARED_WAVES, BYTES, CHAIN, TERMS};

/* Fitted to an H100 by bench/fit_model.py; see docs/performance.md. */
static const double weights[TERMS] = {
#include "plan/weights.inc"
};

static int registers_wanted(const sf_phases *phases) {
    int most = 0;
    for (int i = 0; i < phases->count; i++) {
        most = (int)sf_max(most, phases->phase[i].registers);
    }
    return most;
}

/* Registers are handed out in eights, from four banks that each hold whole warps. */
static int registers_given(const sf_target *target, const sf_tile *tile) {
    const int64_t warps = sf_divide_up((int64_t)tile->threads / 32 * tile->blocks, 4);
    return (int)sf_min(255, target->registers / 4 / (32 * warps) / 8 * 8);
}

/* Shared memory is carved from the first-level cache, where loads in flight also wait. With its
 * last 32 KiB taken, an H100 loses about 15 % of its bandwidth. */
static int roomy_shared(const sf_target *target) {
    return target->shared_bytes - (target->shared_bytes > 128 << 10 ? 32 << 10 : 0);
}

int sf_recipe_shared_places(const sf_recipe *recipe) {
    const sf_tile *tile = &recipe->tile;
    const int phases = recipe->line.stage_count + tile->staged[SF_LOAD] + tile->staged[SF_STORE];
    return phases > 1 ? tile->lines * tile->pitch : 0;
}

static int64_t shared_needed(const sf_target *target, const sf_tile *tile) {
    return tile->blocks * sf_round_up(tile->bytes + target->reserved_shared_bytes, 128);
}

static bool is_cramped(const sf_target *target, const sf_tile *tile) {
    return shared_needed(target, tile) > roomy_shared(target);
}

int sf_model_block_share(const sf_target *target, const sf_tile *tile) {
    const int available = is_cramped(target, tile) ? target->shared_bytes : roomy_shared(target);
    const int share = available / tile->blocks / 128 * 128 - target->reserved_shared_bytes;
    return (int)sf_min(share, target->block_shared_bytes);
}

/* The driver rounds this up to the next size that the hardware has. */
int sf_model_carve_out(const sf_target *target, const sf_tile *tile) {
    const int most =
        is_cramped(target, tile) ? 100 : 100 * roomy_shared(target) / target->shared_bytes;
    return (int)sf_min(most, sf_divide_up(100 * shared_needed(target, tile), target->shared_bytes));
}

bool sf_model_occupy(const sf_target *target, const sf_phases *phases, sf_recipe *recipe) {
    sf_tile *tile = &recipe->tile;
    const sf_end *ends = recipe->pattern.end;
    if ((ends[SF_LOAD].hook == SF_TILE_HOOK && !tile->staged[SF_LOAD]) ||
        (ends[SF_STORE].hook == SF_TILE_HOOK && !tile->staged[SF_STORE])) {
        return false;
    }
    const int point_bytes = 2 * recipe->pattern.scalar_bytes;
    const int locations = recipe->pattern.located * tile->lines * (int)sizeof(sf_location);
    tile->bytes = sf_recipe_shared_places(recipe) * point_bytes + locations;
    /* A hundredth is kept for the gaps, which are chosen later. */
    const int shared = tile->bytes + tile->bytes / 100 + target->reserved_shared_bytes + 128;
    const int64_t registers = sf_max(32, sf_round_up(sf_min(registers_wanted(phases), 255), 8));
    const int64_t warps = target->registers / 4 / (32 * registers) * 4;
    const int64_t threads = sf_min(32 * warps, target->resident_threads);
    tile->blocks = (int)sf_min(sf_min(target->resident_blocks, threads / tile->threads),
                               sf_max(1, roomy_shared(target) / shared));
    /* Other kernels are limited by memory, and there a prefetch only gets in the way. */
    tile->prefetch =
        recipe->line.method == SF_BLUESTEIN && tile->blocks <= 2 && !ends[SF_LOAD].hook;
    tile->bytes += tile->prefetch * locations;
    if (tile->blocks == 0 || tile->bytes > target->block_shared_bytes) {
        return false;
    }
    /* A point in flight takes its own registers, and about one more for addresses. */
    const int spare = registers_given(target, tile) - 20;
    tile->burst = (int)sf_min(spare / (point_bytes / 4 + 1), 384 / point_bytes);
    return true;
}

/* Adds what one end's accesses to global memory cost, given how many a tile makes. */
static void count_global(const sf_recipe *recipe, const sf_phase *phase, int end, double warps,
                         double *terms) {
    const sf_end *shape = &recipe->pattern.end[end];
    const double element = recipe->pattern.scalar_bytes * (shape->interleaved ? 2 : 1);
    const double accesses = warps * phase->global[end];
    const int run = shape->across ? recipe->tile.lines : phase->run[end];
    const double segments = run < 32 ? 32.0 / run : 1;
    terms[end == SF_LOAD ? LOAD_WAVES : STORE_WAVES] += accesses * (segments + element / 4);
    if (shape->across) {
        /* Device memory is slow to move between rows, and slower the less it gets from each. */
        const double bytes = run * element;
        terms[end == SF_LOAD ? LOAD_SEGMENTS : STORE_SEGMENTS] += accesses * 32 * element / bytes;
        terms[ALIASED_SEGMENTS] += shape->aliased && bytes < 128 ? accesses * (128 / bytes - 1) : 0;
    } else if (end == SF_STORE) {
        terms[PARTIAL_STORES] += accesses * (segments - 1);
    }
}

static void count_phase(const sf_target *target, const sf_recipe *recipe, const sf_phase *phase,
                        double *terms) {
    const sf_tile *tile = &recipe->tile;
    const double words = recipe->pattern.scalar_bytes / 2.0;
    const int items = phase->items * tile->lines;
    const int warps = (items + 31) / 32;
    const int rounds = (items + tile->threads - 1) / tile->threads;
    const double arithmetic = phase->arithmetic * (words > 2 ? target->f64_slowdown : 1.0);
    const int accesses = phase->shared + phase->table + phase->global[0] + phase->global[1];
    const int spilled = phase->registers - registers_given(target, tile);
    terms[ARITHMETIC] += warps * arithmetic;
    terms[ACCESSES] += warps * accesses;
    terms[ITEMS] += warps;
    terms[SPILLS] += spilled > 0 ? warps * spilled : 0;
    terms[CODE] += rounds * (phase->arithmetic + accesses);
    terms[SHARED_WAVES] += warps * phase->shared * words;
    terms[TABLE_WAVES] +=
        warps * phase->table * (phase->across && tile->lines > 1 ? words / 2 : words);
    terms[SCATTERED_WAVES] += phase->across ? 0 : warps * phase->scattered * words;
    terms[CHAIN] += rounds * (arithmetic + accesses);
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (phase->global[end] > 0) {
            count_global(recipe, phase, end, warps, terms);
        }
    }
    if (phase->global[SF_LOAD] > 0) {
        terms[LOAD_ROUNDS] += (double)sf_divide_up(rounds, sf_max(1, tile->burst / phase->points));
    }
}

double sf_pattern_bytes(const sf_pattern *pattern) {
    double scalars = 0;
    for (const sf_end *end = pattern->end; end < pattern->end + 2; end++) {
        scalars += end->points * (end->form == SF_REAL ? 1 : end->form == SF_TWO_SPECTRA ? 4 : 2);
    }
    return scalars * pattern->scalar_bytes;
}

/* Past 256 bytes of real parts a butterfly spills, whatever the estimate of its registers says. */
static double excess_width(const sf_recipe *recipe) {
    int64_t widest = 0;
    for (int stage = 0; stage < recipe->line.stage_count; stage++) {
        widest = sf_max(widest, (int64_t)recipe->line.radix[stage] * recipe->pattern.scalar_bytes);
    }
    return (double)sf_max(0, widest - 256) / 4;
}

double sf_model_cost(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases,
                     double terms[SF_MODEL_TERMS]) {
    double own[TERMS];
    terms = terms ? terms : own;
    memset(terms, 0, sizeof own);
    for (int i = 0; i < phases->count; i++) {
        count_phase(target, recipe, &phases->phase[i], terms);
    }
    /* Code past this many instructions no longer stays in the instruction caches. */
    const double code = terms[CODE];
    terms[CODE] = terms[ARITHMETIC] * fmax(0, code - 2000) / 2000;
    /* Blocks are at different places in it, so each fetches it for itself. */
    terms[FETCHES] = recipe->tile.blocks > 1 ? code * fmin(fmax(0, code - 1000) / 1500, 1) : 0;
    terms[WIDE_RADIX] = (terms[ARITHMETIC] + terms[ACCESSES]) * excess_width(recipe);
    /* Everything is counted for each 512 bytes moved: a warp's load and store of complex floats. */
    terms[BYTES] = terms[OWN_BYTES] = recipe->tile.lines * sf_pattern_bytes(&recipe->pattern) / 512;
    terms[CRAMPED] = is_cramped(target, &recipe->tile) ? terms[BYTES] : 0;
    terms[OWN_ISSUE] = terms[ARITHMETIC] + terms[ACCESSES];
    terms[BARRIERS] = phases->count;
    terms[BLOCK_STARTS] = 1;

    const double per_tile = 1 / terms[BYTES];
    double cubes = 0;
    for (int resource = 0; resource < 4; resource++) {
        const double share = resource == 3 ? per_tile / recipe->tile.blocks : per_tile;
        double load = 0;
        for (int term = resource_starts[resource]; term < resource_starts[resource + 1]; term++) {
            terms[term] *= share;
            load += weights[term] * terms[term];
        }
        cubes += load * load * load;
    }
    return cbrt(cubes);
}
