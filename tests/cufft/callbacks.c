/* Callbacks through cuFFT's calls. tests/cufft/differential.c has random plans with them. */
#include "cuda_calls.h"
#include "lto_ir.h"
#include "printed.h"
#include "scaling.h"

#include <stdlib.h>
#include <string.h>

enum {
    POINTS = 4,
    MEMBERS = 3,
    COUNT = POINTS * MEMBERS
};

/* The load callback has its default name, and reads bytes. With shared memory it passes each
 * through the far end of that, which must not be the kernel's own. */
static const char source[] = "__device__ float2 cufftJITCallbackLoadComplex(void *in, unsigned "
                             "long long at, void *, void *shared) {\n"
                             "    if (!shared) return {(float)((char *)in)[at], 0};\n"
                             "    volatile char *own = (char *)shared + 16383 - threadIdx.x;\n"
                             "    *own = ((char *)in)[at];\n"
                             "    return {0, (float)*own};\n"
                             "}\n";

static int handle_with(const char *name, int type) {
    use_primary_context();
    const lto_ir code = lto_ir_compile(source);
    int handle = 0;
    CUFFT(cufftCreate(&handle));
    CUFFT(cufftXtSetJITCallback(handle, name, code.data, code.bytes, type, NULL));
    memset(code.data, 0, code.bytes);
    free(code.data);
    return handle;
}

/* Each member is an impulse, so all of its bins are that member's number, in one of their parts. */
static void expect_impulses(int handle, int direction, int part) {
    const char bytes[COUNT] = {[0] = 1, [POINTS] = 2, [2 * POINTS] = 3};
    void *input = NULL;
    void *output = NULL;
    CUDA(cuMemAlloc, &input, sizeof bytes);
    CUDA(cuMemAlloc, &output, sizeof(float[COUNT][2]));
    CUDA(cuMemcpyAsync, input, bytes, sizeof bytes, NULL);
    CUFFT(cufftExecC2C(handle, input, output, direction));
    float(*bins)[2] = download(output, sizeof(float[COUNT][2]));
    for (int i = 0; i < COUNT; i++) {
        EXPECT((int)bins[i][part] == i / POINTS + 1 && bins[i][!part] == 0);
    }
    free(bins);
    CUDA(cuMemFree, input);
    CUDA(cuMemFree, output);
}

static void a_small_input_both_ways_and_then_shared_memory(void) {
    const int handle = handle_with(NULL, 0);
    CUFFT(cufftMakePlan1d(handle, POINTS, TYPE_C2C, MEMBERS, NULL));
    expect_impulses(handle, DIRECTION_FORWARD, 0);
    expect_impulses(handle, DIRECTION_INVERSE, 0);
    EXPECT_REFUSAL(cufftXtSetCallbackSharedSize(handle, 0, 16385), RESULT_ALLOC_FAILED, "16384");
    CUFFT(cufftXtSetCallbackSharedSize(handle, 0, 16384));
    expect_impulses(handle, DIRECTION_FORWARD, 1);
    CUFFT(cufftDestroy(handle));
}

static void a_batch_on_two_gpus(void) {
    use_primary_context();
    trial subject = {TYPE_C2C, 1, {POINTS}, .batch = MEMBERS, .in_place = true};
    trial_prepare(&subject);
    int handle = 0;
    descriptor *array = NULL;
    CUFFT(cufftCreate(&handle));
    CUFFT(cufftXtSetGPUs(handle, 2, (int[]){0, 0}));
    CUFFT(scaling_set(&subject, cufftXtSetJITCallback, handle));
    EXPECT_REFUSAL(cufftMakePlan2d(handle, 4, 4, TYPE_C2C, NULL), RESULT_NOT_SUPPORTED, "split");
    CUFFT(trial_plan(&subject, cufftMakePlanMany64, handle, NULL));
    CUFFT(cufftXtMalloc(handle, &array, FORMAT_IN_PLACE));
    CUFFT(cufftXtMemcpy(handle, array, subject.input, COPY_FROM_HOST));
    CUFFT(cufftXtExecDescriptor(handle, array, array, DIRECTION_FORWARD));
    float output[COUNT][2];
    CUFFT(cufftXtMemcpy(handle, output, array, COPY_TO_HOST));
    scaling_undo(&subject, output);
    trial_expect(&subject, output);
    CUFFT(cufftXtFree(array));
    CUFFT(cufftDestroy(handle));
    trial_destroy(&subject);
}

/* Each member's bins start one element after those of the member before it, and are added up. */
static void a_store_callback_may_have_an_output_that_overlaps_itself(void) {
    use_primary_context();
    const lto_ir code = lto_ir_compile(
        "__device__ void add(void *out, unsigned long long at, float2 value, void *, void *) {\n"
        "    atomicAdd((unsigned *)out + at, (unsigned)value.x);\n"
        "}\n");
    const float impulses[COUNT][2] = {[0] = {1}, [POINTS] = {10}, [2 * POINTS] = {100}};
    const unsigned wanted[POINTS + MEMBERS - 1] = {1, 11, 111, 111, 110, 100};
    int n[] = {POINTS};
    int handle = 0;
    void *input = NULL;
    void *sums = NULL;
    CUDA(cuMemAlloc, &input, sizeof impulses);
    CUDA(cuMemAlloc, &sums, sizeof wanted);
    CUDA(cuMemcpyAsync, input, impulses, sizeof impulses, NULL);
    CUDA(cuMemsetD8Async, sums, 0, sizeof wanted, NULL);
    CUFFT(cufftCreate(&handle));
    CUFFT(cufftSetAutoAllocation(handle, false));
    CUFFT(cufftXtSetJITCallback(handle, "add", code.data, code.bytes, CALLBACK_STORES, NULL));
    CUFFT(cufftMakePlanMany(handle, 1, n, n, 1, POINTS, n, 1, 1, TYPE_C2C, MEMBERS, NULL));
    CUFFT(cufftExecC2C(handle, input, sums, DIRECTION_FORWARD));
    unsigned *found = download(sums, sizeof wanted);
    EXPECT(memcmp(found, wanted, sizeof wanted) == 0);
    free(found);
    free(code.data);
    CUDA(cuMemFree, input);
    CUDA(cuMemFree, sums);
    CUFFT(cufftDestroy(handle));
}

static void refusals(void) {
    int handle = handle_with("misspelt", 0);
    EXPECT_REFUSAL(cufftMakePlan1d(handle, POINTS, TYPE_C2C, MEMBERS, NULL), RESULT_INVALID_VALUE,
                   "could not be linked");
    EXPECT_REFUSAL(cufftMakePlan1d(handle, POINTS, TYPE_R2C, MEMBERS, NULL), RESULT_INVALID_TYPE,
                   "takes CUFFT_CB_LD_REAL");
    EXPECT_REFUSAL(cufftXtSetJITCallback(handle, "f", "code", 4, CALLBACK_TYPES, NULL),
                   RESULT_INVALID_TYPE, "type is 8");
    CUFFT(cufftDestroy(handle));
    CUFFT(cufftPlan1d(&handle, POINTS, TYPE_C2C, MEMBERS));
    EXPECT_REFUSAL(cufftXtSetJITCallback(handle, "f", "code", 4, 0, NULL), RESULT_INVALID_PLAN,
                   "has been made already");
    CUFFT(cufftDestroy(handle));
}

static const test_case tests[] = {
    {"a_small_input_both_ways_and_then_shared_memory",
     a_small_input_both_ways_and_then_shared_memory},
    {"a_batch_on_two_gpus", a_batch_on_two_gpus},
    {"a_store_callback_may_have_an_output_that_overlaps_itself",
     a_store_callback_may_have_an_output_that_overlaps_itself},
    {"refusals", refusals},
};

TEST_MAIN(tests)
