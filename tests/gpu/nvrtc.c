/* The real NVRTC compiles every kind of kernel for old and new GPUs, none of which need be there.
 * The emulator cannot show this: it leaves out the inline PTX, and its compiler allows more. */
#include "device/cuda/nvrtc.h"
#include "api/plan.h"
#include "device/cuda/compiler.h"
#include "device/cuda/driver.h"
#include "device/gpu/callbacks.h"
#include "device/gpu/general.h"
#include "device/gpu/long_tables.h"
#include "lto_ir.h"
#include "nodes/parent.h"
#include "process.h"
#include "test.h"

#include <stdlib.h>
#include <string.h>

static const char divided[] = "c2c:f32:8192x45:axes=0:forward";

static const char *const tokens[] = {
    "r2c:f32:6x48:inplace", /* real rows packed and unpacked, and a strided axis */
    "r2c:f64:4x15:axes=1:forward",
    "c2c:f32:107:forward",                   /* Bluestein */
    "c2c:f64:97:forward",                    /* Rader */
    "c2c:f32:65536:forward",                 /* several passes */
    "c2c:f32:9999x128x160:axes=1,2:forward", /* from sm_90 on, a cluster that prefetches */
    divided,                                 /* likewise, a divided tile */
    "c2c:f32:999x14009:axes=1:forward",      /* chained through the cache, with a filter */
    "dct2:f16:6x48:forward",                 /* maps, and 16-bit storage */
    "r2c:bf16:4x40:axes=1:window=hann:magnitude",
    "r2c:f64:4x40:axes=1:convolve=same:filter=1,3:given", /* a product */
};

typedef struct {
    const char *planned_for;
    int architecture;
} gpu;

static void expect_compiles(const gpu *target, sf_kernel_spec spec, const char *purpose) {
    char *source = NULL;
    sf_blob binary = {0};
    if (EXPECT_OK(sf_text_create(spec.print, spec.subject, &source)) &&
        EXPECT_THAT(sf_compile(target->architecture, &spec, source, &binary) == SUREFFT_OK,
                    "%s: %s", purpose, surefft_last_error())) {
        EXPECT(memmem(binary.data, binary.bytes, spec.name, strlen(spec.name)) != NULL);
    }
    free(binary.data);
    free(source);
}

static void compile_common(void *target, int index) {
    expect_compiles(target,
                    index == 0 ? sf_long_table_spec()
                    : index < 3
                        ? sf_general_spec(&(sf_target){0}, 4 * index)
                        : sf_parent_kernel_spec(index == 3 ? &sf_frames_kind : &sf_chirp_kind),
                    "a kernel that serves every shape");
}

static void compile_plan(void *subject, int index) {
    const gpu *target = subject;
    surefft_problem problem = test_problem("%s", tokens[index]);
    problem.device = target->planned_for;
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_plan *plan = NULL;
    if (!EXPECT_OK(surefft_plan_create(&problem, &plan))) {
        return;
    }
    EXPECT(((sf_passes *)plan->node)->program.kernel_count > 0);
    if (tokens[index] == divided && strcmp(target->planned_for, "sm_90") == 0) {
        EXPECT(strstr(surefft_plan_text(plan), "in each of") != NULL);
    }
    for (int i = 0; i < ((sf_passes *)plan->node)->program.kernel_count; i++) {
        const sf_design *design = &((sf_passes *)plan->node)->program.design[i];
        expect_compiles(target, sf_source_spec(design), tokens[index]);
    }
    surefft_plan_destroy(plan);
}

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

static void compile_for(gpu target) {
    if (has_compiler(target.architecture)) {
        run_in_threads(sizeof tokens / sizeof *tokens, compile_plan, &target);
        run_in_threads(5, compile_common, &target);
    }
}

static void an_empty_kernel(void) {
    sf_blob binary = {0};
    if (has_compiler(90)) {
        EXPECT_OK(sf_compile(90, &(sf_kernel_spec){0}, "__global__ void kernel() {}", &binary));
    }
    free(binary.data);
}

/* One callback is source, and the other LTO-IR. The second GPU is newer than NVRTC. */
static void callbacks_are_compiled_and_linked(void) {
    if (!has_compiler(90)) {
        return;
    }
    const lto_ir code =
        lto_ir_compile("extern \"C\" __device__ void store(void *to, long long, float2 "
                       "value, void *) { *(float *)to = value.x * value.y + 1; }");
    surefft_problem problem = test_problem("r2c:f32:6x48:axes=1");
    problem.device = "sm_90";
    problem.flags |= SUREFFT_DRY_RUN;
    problem.load = &(surefft_callback){
        sizeof(surefft_callback),
        .source = "__device__ float load(const short *x, long long, void *) { return *x; }"};
    problem.store = &(surefft_callback){sizeof(surefft_callback), .lto_ir = code.data,
                                        .lto_ir_bytes = code.bytes};
    surefft_plan *plan = NULL;
    sf_kernel_spec spec = {0};
    if (EXPECT_OK(surefft_plan_create(&problem, &plan)) &&
        EXPECT_OK(sf_callbacks_spec(&((sf_passes *)plan->node)->program, 0, &spec))) {
        expect_compiles(&(gpu){.architecture = 90}, spec, "callbacks");
        expect_compiles(&(gpu){.architecture = 990}, spec, "callbacks, to PTX");
    }
    sf_callbacks_spec_destroy(&spec);
    surefft_plan_destroy(plan);
    free(code.data);
}

static void a_gpu_older_than_nvrtc_is_refused(void) {
    sf_compiler_identity identity;
    if (has_compiler(90)) {
        EXPECT_ERROR(sf_compiler_identify(35, true, &identity), SUREFFT_ERROR_NO_DEVICE,
                     "as old as sm_35");
    }
}

static void releases_that_miscompile_are_refused(void) {
    sf_nvrtc library = {.path = "libnvrtc.so.12", .major = 12, .minor = 3, .architectures = {90}};
    sf_compiler found;
    sf_driver.version = 12000;
    EXPECT_ERROR(sf_nvrtc_adapt(&library, 90, &found), SUREFFT_ERROR_NO_DEVICE, "before 12.4");
    library.minor = 4;
    EXPECT_OK(sf_nvrtc_adapt(&library, 90, &found));
}

static void unusable_releases_give_way_to_later_places(void) {
    if (is_child()) {
        sf_compiler found;
        sf_driver.version = 12000;
        for (int search = 0; search < 2; search++) {
            EXPECT(sf_nvrtc_find(90, &found) == SUREFFT_OK && found.library->minor == 4);
        }
        return;
    }
    const char *const orders[][3] = {
        {TOOLKITS "/12.1/lib64", TOOLKITS "/12.4", ""},
        {TOOLKITS "/12.6/lib64", TOOLKITS "/12.1", TOOLKITS "/12.4"},
    };
    for (int i = 0; i < 2; i++) {
        expect_in_child(__func__,
                        (const char *[]){"LD_LIBRARY_PATH", orders[i][0], "CUDA_HOME", orders[i][1],
                                         "CUDA_PATH", orders[i][2], "SUREFFT_NVRTC", "", NULL});
    }
}

static void for_maxwell(void) {
    compile_for((gpu){"sm_52", 52});
}

static void for_turing(void) {
    compile_for((gpu){"sm_75", 75});
}

static void for_hopper(void) {
    compile_for((gpu){"sm_90", 90});
}

static void for_blackwell(void) {
    compile_for((gpu){"sm_120", 120});
}

/* This one gets PTX, for the driver to finish. */
static void for_a_gpu_newer_than_nvrtc(void) {
    compile_for((gpu){"sm_120", 990});
}

static const test_case tests[] = {
    {"an_empty_kernel", an_empty_kernel},
    {"callbacks_are_compiled_and_linked", callbacks_are_compiled_and_linked},
    {"a_gpu_older_than_nvrtc_is_refused", a_gpu_older_than_nvrtc_is_refused},
    {"releases_that_miscompile_are_refused", releases_that_miscompile_are_refused},
    {"unusable_releases_give_way_to_later_places", unusable_releases_give_way_to_later_places},
    {"for_maxwell", for_maxwell},
    {"for_turing", for_turing},
    {"for_hopper", for_hopper},
    {"for_blackwell", for_blackwell},
    {"for_a_gpu_newer_than_nvrtc", for_a_gpu_newer_than_nvrtc},
};

TEST_MAIN(tests)
