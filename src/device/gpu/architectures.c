/* The limits of GPU architectures, from the CUDA programming guide's table of capabilities. */
#include "base/integers.h"
#include "base/status.h"
#include "device/gpu/plan.h"

static const struct {
    int architecture, shared_kib, block_shared_kib, threads, blocks, f64_slowdown;
    int processors, cache_mib; /* of a well-known card: these two differ from one to the next */
} architectures[] = {
    {50, 64, 48, 2048, 32, 32, 5, 2},       {52, 96, 48, 2048, 32, 32, 24, 3},
    {53, 64, 48, 2048, 32, 32, 2, 1},       {60, 64, 48, 2048, 32, 2, 56, 4},
    {61, 96, 48, 2048, 32, 32, 28, 3},      {62, 64, 48, 2048, 32, 32, 2, 1},
    {70, 96, 96, 2048, 32, 2, 80, 6},       {72, 96, 96, 2048, 32, 32, 8, 1},
    {75, 64, 64, 1024, 16, 32, 40, 4},      {80, 164, 163, 2048, 32, 2, 108, 40},
    {86, 100, 99, 1536, 16, 64, 82, 6},     {87, 164, 163, 1536, 16, 64, 16, 4},
    {89, 100, 99, 1536, 24, 64, 128, 72},   {90, 228, 227, 2048, 32, 2, 132, 50},
    {100, 228, 227, 2048, 32, 2, 148, 126}, {103, 228, 227, 2048, 32, 64, 148, 126},
    {110, 228, 227, 1536, 24, 64, 20, 32},  {120, 100, 99, 1536, 24, 64, 170, 96},
    {121, 100, 99, 1536, 24, 64, 48, 24},
};

/* Eight blocks are the most that every GPU with clusters allows, if it has the multiprocessors. A
 * small GPU, or a small part of one, may not. */
int sf_largest_cluster(int architecture, int processors) {
    return architecture >= 90 && processors >= 64 ? 8 : 1;
}

surefft_status sf_target_for_architecture(int architecture, sf_target *target) {
    for (int i = 0; i < SF_COUNT(architectures); i++) {
        if (architectures[i].architecture == architecture) {
            *target = (sf_target){
                .planner = &sf_gpu_planner,
                .architecture = architecture,
                .shared_bytes = architectures[i].shared_kib * 1024,
                .block_shared_bytes = architectures[i].block_shared_kib * 1024,
                .reserved_shared_bytes = architecture >= 80 ? 1024 : 0,
                .registers = 65536,
                .resident_threads = architectures[i].threads,
                .resident_blocks = architectures[i].blocks,
                .f64_slowdown = architectures[i].f64_slowdown,
                .processors = architectures[i].processors,
                .largest_cluster = sf_largest_cluster(architecture, architectures[i].processors),
                .memory_speed = 100,
                .cache_bytes = architectures[i].cache_mib << 20,
            };
            return SUREFFT_OK;
        }
    }
    return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                   "the limits of sm_%d are not known without the device; name an architecture "
                   "such as sm_75, sm_80, sm_86, sm_89, sm_90, sm_100 or sm_120",
                   architecture);
}
