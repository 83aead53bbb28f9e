/* Decides which kernels give the second-level cache hints, and ask it for data ahead of time: see
 * kernels/prefetch.cuh. Only large launches do, since the others find much of their data there
 * anyway. */
#include "device/gpu/model.h"

enum {
    /* Data should arrive just before it is loaded. Asked for much earlier, it is evicted again. */
    NEAR_BYTES = 1500000,
    FAR_BYTES = 3000000,
    LEAST_RUN_BYTES = 256
};

/* Two blocks that take more than this many sweeps leave memory idle for some of the time. */
static const double idle_sweeps = 1.25;

/* Whether the lines of the first loop are loaded from one range of memory with hardly any gaps, or
 * from one such range for each row. */
static bool loads_runs(const sf_pattern *pattern) {
    const sf_end *load = &pattern->end[SF_LOAD];
    if (pattern->located || pattern->bundle || load->hook || load->map.on || load->indexed ||
        load->medium != SF_MEMORY) {
        return false;
    }
    const int64_t step = pattern->loop[0].stride[SF_LOAD];
    const int64_t lines = pattern->fixed_loops > 0 ? pattern->loop[0].length : INT32_MAX;
    if (load->across) {
        return step > 0 && step <= 4 && lines * step * pattern->scalar_bytes >= LEAST_RUN_BYTES;
    }
    const double fill = sf_end_bytes(pattern, SF_LOAD) / (double)(step * pattern->scalar_bytes);
    return load->contiguous && fill >= 0.75 && fill <= 1 &&
           lines * step * pattern->scalar_bytes >= LEAST_RUN_BYTES;
}

/* With one or two blocks on a multiprocessor, Bluestein's long arithmetic leaves memory idle. */
static bool waits_for_successor(const sf_design *design, const sf_recipe *recipe) {
    const sf_end *load = &recipe->pattern.end[SF_LOAD];
    return design->count == 1 && recipe->line.method == SF_BLUESTEIN && recipe->tile.blocks <= 2 &&
           !recipe->tile.cluster && !recipe->pattern.located && !load->hook && !load->map.on;
}

/* Whether a kernel gains by asking for the runs of later blocks. A chain through the cache has no
 * room there to spare. Lines that lie side by side take many requests, which pay only where a few
 * blocks leave memory idle. */
static bool gains_by_runs(const sf_target *target, const sf_design *design,
                          const sf_recipe *recipe) {
    const sf_end *load = &recipe->pattern.end[SF_LOAD];
    const sf_tile *tile = &recipe->tile;
    if (recipe->pattern.product || recipe->pattern.filtered || !loads_runs(&recipe->pattern)) {
        return false;
    }
    if (!load->across) {
        return target->architecture >= 90 && !waits_for_successor(design, recipe) &&
               (design->count == 1 || tile->cluster > 0);
    }
    if (design->count > 1 || load->aliased || tile->blocks > (tile->cluster > 0 ? 1 : 2)) {
        return false;
    }
    return tile->blocks == 1 ||
           (recipe->line.method != SF_BLUESTEIN &&
            sf_design_cost(target, design, &(sf_counts){0}) * target->memory_speed >
                100 * idle_sweeps);
}

void sf_recipe_choose_prefetch(const sf_target *target, const sf_design *design,
                               sf_recipe *recipe) {
    const sf_pattern *pattern = &recipe->pattern;
    sf_tile *tile = &recipe->tile;
    if (!sf_is_large(design->workload)) {
        return;
    }
    tile->outgrows_cache = true;
    if (gains_by_runs(target, design, recipe)) {
        /* A large request holds up the block's own loads, so it comes after them. */
        tile->prefetch_first = tile->blocks > 1 && !pattern->end[SF_LOAD].across;
        tile->prefetch_bytes = tile->prefetch_first ? NEAR_BYTES : FAR_BYTES;
    } else {
        tile->prefetch =
            waits_for_successor(design, recipe) ||
            (pattern->product && pattern->filtered && !sf_pattern_shares_spectrum(pattern));
    }
}
