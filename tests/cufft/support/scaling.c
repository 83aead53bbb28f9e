/* Each end has one piece of LTO-IR, for every type. NVIDIA's library crashes if both have the same.
 */
#include "scaling.h"

#include "cuda_calls.h"
#include "lto_ir.h"

#include <math.h>

#define SOURCE(definition)                                                                         \
    "typedef unsigned long long offset;\n"                                                         \
    "#ifndef BY\n#define BY\n"                                                                     \
    "__device__ inline float by(float v, void *f) { return v * *(float *)f; }\n"                   \
    "__device__ inline double by(double v, void *f) { return v * *(float *)f; }\n"                 \
    "template <class V> __device__ V by(V v, void *f) { return {by(v.x, f), by(v.y, f)}; }\n"      \
    "#endif\n"                                                                                     \
    "#define DEFINE(V, type) __device__ " definition "\n"                                          \
    "DEFINE(float2, 0) DEFINE(double2, 1) DEFINE(float, 2) DEFINE(double, 3)\n"                    \
    "#undef DEFINE\n"

static const char *const sources[] = {
    SOURCE("V load##type(void *a, offset i, void *f, void *) { return by(((V *)a)[i], f); }"),
    SOURCE("void store##type(void *a, offset i, V v, void *f, void *) { ((V *)a)[i] = by(v, f); }"),
};

/* What the library is given stays valid, since NVIDIA's reads it only when it plans. */
static const char *const names[2][4] = {{"load0", "load1", "load2", "load3"},
                                        {"store0", "store1", "store2", "store3"}};
static const float factors[] = {2, -4};

result scaling_set(const trial *subject, __typeof__(cufftXtSetJITCallback) *set, int handle) {
    static lto_ir code[2];
    static float *on_gpu;
    static void *information[2][3];
    if (!on_gpu) {
        code[0] = lto_ir_compile(sources[0]);
        code[1] = lto_ir_compile(sources[1]);
        CUDA(cuMemAlloc, (void **)&on_gpu, sizeof factors);
        CUDA(cuMemcpyAsync, on_gpu, factors, sizeof factors, NULL);
        CUDA(cuCtxSynchronize, );
    }
    result outcome = RESULT_SUCCESS;
    for (int end = 0; end < 2 && outcome == RESULT_SUCCESS; end++) {
        const int type = (trial_is_real(subject, end) ? CALLBACK_REAL : 0) |
                         (subject->type >= TYPE_Z2Z ? CALLBACK_DOUBLE : 0);
        for (int gpu = 0; gpu < 3; gpu++) {
            information[end][gpu] = on_gpu + end;
        }
        outcome = set(handle, names[end][type], code[end].data, code[end].bytes,
                      type | (end ? CALLBACK_STORES : 0), information[end]);
    }
    return outcome;
}

void scaling_undo(const trial *subject, void *output) {
    const verify_scalar scalar = subject->type >= TYPE_Z2Z ? VERIFY_F64 : VERIFY_F32;
    for (int64_t i = 0; i < (int64_t)subject->bytes[1] / verify_scalar_bytes(scalar); i++) {
        const double value = verify_load(output, i, scalar);
        if (!isnan(value)) {
            verify_store(output, i, scalar, value / factors[0] / factors[1]);
        }
    }
}
