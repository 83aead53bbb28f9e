/* The cost model. A kernel loads five resources: the issue of instructions, the two levels of
 * cache, device memory, and the latency that too few resident blocks leave bare. Each load is a
 * weighted sum of counts, and the time is a smooth maximum of the five. */
#include "device/gpu/model.h"

#include "base/integers.h"
#include "device/gpu/terms.h"

#include <math.h>

static const int resource_starts[] = {ARITHMETIC, SHARED_WAVES, CACHE_BYTES, BYTES, SERIAL, TERMS};

/* Fitted to an H100 by bench/fit_model.py; see docs/performance.md. */
static const double weights[TERMS] = {
#include "device/gpu/weights.inc"
};

/* In a small pass each instruction is fetched for the first time, with no other warp to fill the
 * wait. That takes about 1.5 ns, which the survey of large passes cannot see. */
static const double cold_instruction = 0.065;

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

double sf_model_sweeps(const sf_target *target, const sf_recipe *recipe, double bytes,
                       sf_load *load) {
    double throughput = wave_bytes / bytes;
    double latency = throughput / recipe->tile.blocks;
    double cold = 0;
    if (recipe->pattern.small) {
        /* One kernel serves all small passes, so it is chosen for one of a typical size. There
         * some multiprocessors have more blocks than others, and few have all that would fit. */
        const double even =
            sf_model_typical_bytes(target, &recipe->pattern) / bytes / target->processors;
        latency = throughput * ceil(ceil(even) / recipe->tile.blocks) / even;
        throughput *= ceil(even) / even;
        cold = cold_instruction * load->term[SERIAL] * latency;
    }
    double cubes = 0;
    for (int resource = 0; resource + 1 < SF_COUNT(resource_starts); resource++) {
        double sum = resource_starts[resource] == SERIAL ? cold : 0;
        for (int term = resource_starts[resource]; term < resource_starts[resource + 1]; term++) {
            load->term[term] *= term >= SERIAL ? latency : throughput;
            sum += weights[term] * load->term[term];
        }
        cubes += sum * sum * sum;
    }
    return cbrt(cubes) * (1 + 0.001 * excess_radix(recipe));
}

double sf_model_cost(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases) {
    const sf_pattern *pattern = &recipe->pattern;
    sf_load load = {0};
    sf_model_count(target, recipe, phases, 1, &load);
    const double line_bytes = sf_end_bytes(pattern, SF_LOAD) + sf_end_bytes(pattern, SF_STORE);
    return sf_model_sweeps(target, recipe, recipe->tile.lines * line_bytes, &load);
}
