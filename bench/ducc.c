/* ducc0 as a peer. It has no plans, and chooses for itself how many of its threads to use. */
#include "ducc_module.h"
#include "library.h"
#include "peer.h"

static struct {
    const char *version;
    bool (*transform)(const bench_ducc_call *call);
} ducc;

static bench_ducc_call call;

static const char *open_ducc(const surefft_device_info *device) {
    call.threads = (size_t)device->processors;
    void *module = bench_library_open((const char *[]){"libsurefft-bench-ducc.so", NULL});
    const bool found = module && BENCH_FIND(module, "bench_ducc_", ducc, version) &&
                       BENCH_FIND(module, "bench_ducc_", ducc, transform);
    return found ? ducc.version : NULL;
}

static bool plan(const verify_geometry *geometry, void *const arrays[2], double *workspace) {
    (void)workspace;
    call.layout[SUREFFT_SIGNAL] = geometry->layout[SUREFFT_SIGNAL];
    call.layout[SUREFFT_SPECTRUM] = geometry->layout[SUREFFT_SPECTRUM];
    call.array[SUREFFT_SIGNAL] = arrays[SUREFFT_SIGNAL];
    call.array[SUREFFT_SPECTRUM] = arrays[SUREFFT_SPECTRUM];
    call.scalar_bytes = verify_scalar_bytes(geometry->side[SUREFFT_SIGNAL].scalar);
    call.real = geometry->real_axis >= 0;
    return true;
}

static bool run(verify_direction direction, void *input, void *output) {
    (void)input;
    (void)output;
    call.forward = direction == VERIFY_FORWARD;
    return ducc.transform(&call);
}

static void destroy(void) {
    call = (bench_ducc_call){.threads = call.threads};
}

const bench_peer bench_ducc = {
    .name = "ducc0",
    .remedy = "build with -DSUREFFT_DUCC_SOURCE=FOLDER, its unpacked source distribution",
    .open = open_ducc,
    .plan = plan,
    .run = run,
    .destroy = destroy,
};
