/* What the processor offers: its best instruction set, that set's kernels, and its threads. */
#include "device/cpu/engine.h"

#include "base/integers.h"
#include "base/pool.h"
#include "device/cpu/plan.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The kernels for one instruction set and precision. */
typedef struct {
    sf_cpu_kernel *kernel[SF_CPU_KERNELS];
    sf_cpu_kernel *buffered; /* takes a mapped pass to one of those */
    sf_cpu_line_finder *line_finder[SF_CPU_KERNELS];
} build;

#define DECLARE(name)                                                                              \
    sf_cpu_kernel name##_run_lanes, name##_run_folded, name##_run_members, name##_run_dense,       \
        name##_run_interleaved, name##_run_buffered;                                               \
    sf_cpu_line_finder name##_find_dense_line, name##_find_interleaved_line;

/* The interleaved kernel is taken from the build `narrow`. */
#define BUILD(name, narrow)                                                                        \
    {                                                                                              \
        {name##_run_lanes, name##_run_folded, name##_run_members, narrow##_run_interleaved,        \
         name##_run_dense},                                                                        \
            name##_run_buffered,                                                                   \
            {[SF_CPU_INTERLEAVED] = narrow##_find_interleaved_line, name##_find_dense_line},       \
    }
#define BUILDS(level, narrow)                                                                      \
    BUILD(sf_kernel_##level##_float, sf_kernel_##narrow##_float),                                  \
        BUILD(sf_kernel_##level##_double, sf_kernel_##narrow##_double)
#define DECLARE_BUILDS(level) DECLARE(sf_kernel_##level##_float) DECLARE(sf_kernel_##level##_double)

DECLARE_BUILDS(baseline)
DECLARE_BUILDS(avx2)
DECLARE_BUILDS(avx512)

typedef struct {
    const char *name;
    int vector_bytes;
    build builds[2]; /* for float and double */
} level;

/* Each needs all that the one before it does, and has vectors twice as wide. */
static const level levels[] = {
#ifdef __aarch64__
    {"neon", 16, {BUILDS(baseline, baseline)}},
#else
    {"baseline", 16, {BUILDS(baseline, baseline)}},
#endif
#ifdef __x86_64__
    {"avx2", 32, {BUILDS(avx2, avx2)}},
    {"avx512", 64, {BUILDS(avx512, avx2)}},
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

static const build *build_for(const sf_cpu_job *job) {
    const int scalar_bytes = job->pattern->scalar_bytes;
    return &levels[job->recipe->lanes * scalar_bytes / 32].builds[scalar_bytes == 8];
}

void sf_cpu_run(const sf_cpu_job *job, int64_t first, int64_t end, char *memory) {
    const build *found = build_for(job);
    (sf_pattern_is_mapped(job->pattern) ? found->buffered : found->kernel[job->recipe->kernel])(
        job, first, end, memory);
}

sf_cpu_line_kernel *sf_cpu_line_kernel_of(const sf_cpu_job *job) {
    const bool is_lone = job->arguments->line_count == 1 && !sf_pattern_is_mapped(job->pattern) &&
                         job->recipe->tile_bytes <= SF_CPU_STACK_BYTES;
    sf_cpu_line_finder *find = build_for(job)->line_finder[job->recipe->kernel];
    return is_lone && find ? find(job) : NULL;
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
