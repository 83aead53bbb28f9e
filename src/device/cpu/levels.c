/* What the processor offers: its best instruction set, that set's kernels, and its threads. */
#include "device/cpu/engine.h"

#include "base/integers.h"
#include "base/pool.h"
#include "device/cpu/plan.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In the order of sf_cpu_kernel_kind, and then the one that takes a mapped pass to those. */
#define OF_BUILD(build)                                                                            \
    build##_run_lanes, build##_run_folded, build##_run_members, build##_run_buffered
#define KERNELS(level) OF_BUILD(sf_kernel_##level##_float), OF_BUILD(sf_kernel_##level##_double)

sf_cpu_kernel KERNELS(baseline), KERNELS(avx2), KERNELS(avx512);

typedef struct {
    const char *name;
    int vector_bytes;
    sf_cpu_kernel *kernel[2 * (SF_CPU_KERNELS + 1)];
} level;

/* Each needs all that the one before it does, and has vectors twice as wide. */
static const level levels[] = {
#ifdef __aarch64__
    {"neon", 16, {KERNELS(baseline)}},
#else
    {"baseline", 16, {KERNELS(baseline)}},
#endif
#ifdef __x86_64__
    {"avx2", 32, {KERNELS(avx2)}},
    {"avx512", 64, {KERNELS(avx512)}},
#endif
};

/* SUREFFT_CPU names a lower level to stop at. */
static const level *best_level(void) {
    int best = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        best = __builtin_cpu_supports("avx512f") ? 2 : 1;
    }
#endif
    const char *cap = getenv("SUREFFT_CPU");
    for (int i = 0; cap && i < best; i++) {
        best = strcmp(cap, levels[i].name) == 0 ? i : best;
    }
    return &levels[best];
}

sf_target sf_cpu_target(int64_t threads) {
    const char *setting = getenv("OMP_NUM_THREADS");
    if (threads == 0 && !(setting && sf_read_integer(&setting, &threads) && threads > 0)) {
        threads = sf_core_count();
    }
    return (sf_target){.planner = &sf_cpu_planner,
                       .threads = (int)sf_min(threads, SF_MAX_THREADS),
                       .vector_bytes = best_level()->vector_bytes};
}

void sf_cpu_run(const sf_cpu_job *job, int64_t first, int64_t end, char *memory) {
    const int scalar_bytes = job->pattern->scalar_bytes;
    const level *found = &levels[job->recipe->lanes * scalar_bytes / 32];
    const sf_cpu_kernel_kind kind =
        sf_pattern_is_mapped(job->pattern) ? SF_CPU_KERNELS : job->recipe->kernel;
    found->kernel[(scalar_bytes == 8 ? SF_CPU_KERNELS + 1 : 0) + kind](job, first, end, memory);
}

surefft_status sf_cpu_describe(const sf_device *device, surefft_device_info *info) {
    info->processors = device->target.threads;
    info->memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    snprintf(info->model, sizeof info->model, "CPU");
    FILE *processors = fopen("/proc/cpuinfo", "re");
    char line[sizeof info->model];
    while (processors && fgets(line, sizeof line, processors) &&
           sscanf(line, "model name : %255[^\n]", info->model) != 1) {
    }
    if (processors) {
        fclose(processors);
    }
    snprintf(info->architecture, sizeof info->architecture, "%s", best_level()->name);
    return SUREFFT_OK;
}
