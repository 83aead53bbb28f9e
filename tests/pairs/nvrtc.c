/* The real NVRTC compiles every kernel of pairs for old and new GPUs, none of which need be there.
 */
#include "api/pairs.h"
#include "device/cuda/compiler.h"
#include "pairs/gpu.h"
#include "test.h"

#include <stdlib.h>
#include <string.h>

static bool has_compiler(int architecture) {
    /* There may be no driver to ask, and this version takes any NVRTC that the library does. */
    sf_driver.version = 13000;
    sf_compiler_identity identity;
    const bool found = sf_compiler_identify(architecture, true, &identity) == SUREFFT_OK;
    if (!found) {
        test_skip(surefft_last_error());
    }
    return found;
}

static void expect_kernel(int architecture, sf_printer *print, const void *subject,
                          const char *name) {
    char *source = NULL;
    sf_blob binary = {0};
    if (EXPECT_OK(sf_text_create(print, subject, &source)) &&
        EXPECT_OK(
            sf_compile(architecture, &(sf_kernel_spec){.contracts = true}, source, &binary))) {
        EXPECT(memmem(binary.data, binary.bytes, name, strlen(name)) != NULL);
    }
    free(binary.data);
    free(source);
}

static void compile_for(const char *device, int architecture, surefft_precision precision) {
    static const int64_t shapes[][3] = {{9, 9, 12}, {2, 1, 1 << 20}};
    unsigned compiled = 0;
    for (int i = 0; i < 2 && has_compiler(architecture); i++) {
        surefft_pairs_problem problem =
            surefft_pairs_describe(i ? SUREFFT_PAIRS_LAGS : SUREFFT_PAIRS_PEAK, precision,
                                   shapes[i][0], shapes[i][1], shapes[i][2]);
        problem.flags = SUREFFT_DRY_RUN | SUREFFT_PAIRS_NORMALISE | SUREFFT_PAIRS_MASKED |
                        SUREFFT_PAIRS_WHITEN | SUREFFT_PAIRS_DETREND | SUREFFT_PAIRS_ONE_BIT |
                        SUREFFT_PAIRS_COUNTED;
        problem.smoothing = 1;
        problem.device = device;
        surefft_pairs_plan *plan = NULL;
        EXPECT_OK(surefft_pairs_create(&problem, &plan));
        for (sf_pairs_kernel kernel = 0; plan && kernel < SF_PAIRS_KERNELS; kernel++) {
            const sf_pairs_gpu *gpu = (const sf_pairs_gpu *)plan->node;
            if (sf_pairs_uses(gpu, kernel) && !(compiled >> kernel & 1)) {
                const sf_kernel_spec spec = sf_pairs_variant_spec(&gpu->variant[kernel]);
                EXPECT(spec.shared_bytes <= plan->devices.device->target.block_shared_bytes);
                expect_kernel(architecture, spec.print, spec.subject, spec.name);
                compiled |= 1U << kernel;
            }
        }
        surefft_pairs_destroy(plan);
        EXPECT(i == 0 || compiled == (1U << SF_PAIRS_KERNELS) - 1);
    }
}

static void for_turing(void) {
    compile_for("sm_75", 75, SUREFFT_F32);
}

static void for_blackwell(void) {
    compile_for("sm_120", 120, SUREFFT_F64);
}

static const test_case tests[] = {
    {"for_turing", for_turing},
    {"for_blackwell", for_blackwell},
};

TEST_MAIN(tests)
