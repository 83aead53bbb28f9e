/* What is refused, and what is printed then. */
#include "cuda_calls.h"
#include "printed.h"
#include "process.h"
#include "trial.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static void bad_descriptions(void) {
    int handle = 1;
    int n[] = {4, 4, 4, 4};
    EXPECT_REFUSAL(cufftPlan1d(&handle, 0, TYPE_C2C, 1), RESULT_INVALID_SIZE, "a length is 0");
    EXPECT(handle == 0);
    EXPECT_REFUSAL(cufftPlan1d(&handle, 4, TYPE_C2C, 0), RESULT_INVALID_SIZE, "batch is 0");
    EXPECT_REFUSAL(cufftPlan1d(&handle, 4, 7, 1), RESULT_INVALID_TYPE, "the type is 7");
    EXPECT_REFUSAL(cufftPlan1d(NULL, 4, TYPE_C2C, 1), RESULT_INVALID_VALUE, "is NULL");
    EXPECT_REFUSAL(cufftPlan3d(&handle, 1 << 30, 1 << 30, 1 << 30, TYPE_C2C), RESULT_INVALID_SIZE,
                   "2^56");
    EXPECT_REFUSAL(cufftPlanMany(&handle, 4, n, NULL, 1, 0, NULL, 1, 0, TYPE_C2C, 1),
                   RESULT_INVALID_VALUE, "the rank is 4");
    EXPECT_REFUSAL(cufftPlanMany(&handle, 1, n, NULL, 1, 4, n, 1, 4, TYPE_C2C, 2),
                   RESULT_INVALID_VALUE, "both or neither");
    EXPECT_REFUSAL(cufftPlanMany(&handle, 1, NULL, NULL, 1, 0, NULL, 1, 0, TYPE_C2C, 1),
                   RESULT_INVALID_VALUE, "n is NULL");
    EXPECT_REFUSAL(cufftPlanMany(&handle, 1, n, n, 0, 4, n, 1, 4, TYPE_C2C, 2),
                   RESULT_INVALID_VALUE, "istride is 0");
    EXPECT_REFUSAL(cufftEstimate1d(4, TYPE_C2C, 1, NULL), RESULT_INVALID_VALUE, "workSize");
}

static void a_failed_plan_leaves_its_handle_usable(void) {
    int handle = 0;
    size_t bytes = 0;
    long long n[] = {4, 4};
    long long vast[] = {4, 1LL << 62};
    CUFFT(cufftCreate(&handle));
    EXPECT_REFUSAL(cufftMakePlanMany64(handle, 2, n, vast, 4, 0, n, 1, 0, TYPE_C2C, 1, &bytes),
                   RESULT_INVALID_SIZE, "overflow");
    EXPECT_REFUSAL(cufftXtMakePlanMany(handle, 1, n, NULL, 1, 0, DATA_COMPLEX_F16, NULL, 1, 0,
                                       DATA_COMPLEX_BF16, 1, &bytes, DATA_COMPLEX_F16),
                   RESULT_INVALID_TYPE, "one precision");
    EXPECT_REFUSAL(cufftXtMakePlanMany(handle, 1, n, NULL, 1, 0, DATA_REAL_F32, NULL, 1, 0,
                                       DATA_COMPLEX_F64, 1, &bytes, DATA_COMPLEX_F64),
                   RESULT_INVALID_TYPE, "one precision");
    EXPECT_REFUSAL(cufftGetSize(handle, &bytes), RESULT_INVALID_PLAN, "has not been made");
    EXPECT_REFUSAL(cufftXtSetGPUs(handle, 2, (int[]){0, 99}), RESULT_INVALID_DEVICE, "no GPU 99");
    EXPECT_REFUSAL(cufftSetPlanPropertyInt64(handle, 9, 1), RESULT_NOT_SUPPORTED, "property 9");
    CUFFT(cufftMakePlan1d(handle, 4, TYPE_C2C, 3, &bytes));
    EXPECT_REFUSAL(cufftMakePlan1d(handle, 4, TYPE_C2C, 2, &bytes), RESULT_INVALID_PLAN, "already");
    EXPECT_REFUSAL(cufftXtSetGPUs(handle, 2, (int[]){0, 0}), RESULT_INVALID_PLAN, "already");
    EXPECT_REFUSAL(cufftXtSetCallback(handle), RESULT_NOT_IMPLEMENTED, "callbacks");
    CUFFT(cufftDestroy(handle));
}

static void a_destroyed_handle_reaches_no_newer_plan(void) {
    int stale = 0;
    CUFFT(cufftCreate(&stale));
    CUFFT(cufftDestroy(stale));
    for (int i = 0; i < 40; i++) {
        int handle = 0;
        CUFFT(cufftCreate(&handle));
        EXPECT_REFUSAL(cufftDestroy(stale), RESULT_INVALID_PLAN, "is not a plan");
        CUFFT(cufftDestroy(handle));
    }
    EXPECT_REFUSAL(cufftSetStream(0, NULL), RESULT_INVALID_PLAN, "0 is not a plan");
    EXPECT_REFUSAL(cufftSetStream(NO_HANDLE, NULL), RESULT_INVALID_PLAN, "-1 is not a plan");
    CUFFT(cufftDestroy(NO_HANDLE));
}

static void bad_runs_write_nothing(void) {
    use_primary_context();
    trial subject = {TYPE_R2C, 1, {4}, .batch = 3};
    trial_prepare(&subject);
    const trial_buffers at = trial_upload(&subject);
    int handle = 0;
    CUFFT(cufftPlan1d(&handle, 4, TYPE_R2C, 3));
    EXPECT_REFUSAL(cufftExecR2C(handle, at.input, at.input), RESULT_INVALID_VALUE,
                   "needs 72 bytes (rows padded from 4 to 6 floats); the buffer has 48");
    EXPECT_REFUSAL(cufftExecR2C(handle, at.input, (char *)at.output + 8), RESULT_INVALID_VALUE,
                   "the buffer has 64");
    EXPECT_REFUSAL(cufftExecR2C(handle, subject.input, at.output), RESULT_INVALID_VALUE,
                   "can reach");
    EXPECT_REFUSAL(cufftExecR2C(handle, NULL, at.output), RESULT_INVALID_VALUE, "input is NULL");
    CUFFT(cufftDestroy(handle));
    CUFFT(cufftPlan1d(&handle, 4, TYPE_C2C, 1));
    EXPECT_REFUSAL(cufftExecC2C(handle, at.input, at.input, 0), RESULT_INVALID_VALUE,
                   "the direction is 0");
    CUFFT(cufftDestroy(handle));
    void *input = download(at.input, subject.bytes[0]);
    EXPECT(memcmp(input, subject.input, subject.bytes[0]) == 0);
    free(input);
    trial_free_buffers(at);
    trial_destroy(&subject);
}

/* CuPy answers this result by emptying its pool, and planning again with the same handle. */
static void a_full_gpu(void) {
    if (!needs_emulator("only the emulator can be made small")) {
        return;
    }
    if (!is_child()) {
        expect_in_child("a_full_gpu", (const char *[]){"SUREFFT_EMULATOR_MEMORY_MIB", "8", NULL});
        return;
    }
    use_primary_context();
    size_t available = 0;
    size_t bytes = 0;
    void *ballast = NULL;
    int handle = 0;
    CUDA(cuMemGetInfo, &available, &bytes);
    CUDA(cuMemAlloc, &ballast, available);
    CUFFT(cufftCreate(&handle));
    EXPECT_REFUSAL(cufftMakePlan1d(handle, 4, TYPE_C2C, 3, &bytes), RESULT_ALLOC_FAILED,
                   "bytes are needed");
    CUDA(cuMemFree, ballast);
    CUFFT(cufftMakePlan1d(handle, 4, TYPE_C2C, 3, &bytes));
    CUFFT(cufftDestroy(handle));
}

static void no_gpu(void) {
    if (!is_child()) {
        expect_in_child("no_gpu",
                        (const char *[]){"SUREFFT_EMULATOR_DEVICES", "0", "CUDA_VISIBLE_DEVICES",
                                         "", "SUREFFT_TEST_DEVICE", "cpu", NULL});
        return;
    }
    int handle = 0;
    EXPECT_REFUSAL(cufftPlan1d(&handle, 4, TYPE_C2C, 1), RESULT_SETUP_FAILED, "no usable GPU");
}

static const char *printed_by_a_program(const char *log) {
    trial subject = {TYPE_C2C, 1, {4}, .batch = 3};
    trial_prepare(&subject);
    const trial_buffers at = trial_upload(&subject);
    int handle = 0;
    setenv("SUREFFT_LOG", log, 1);
    printed_begin();
    CUFFT(cufftPlan1d(&handle, 4, TYPE_C2C, 3));
    CUFFT(cufftExecC2C(handle, at.input, at.output, DIRECTION_FORWARD));
    CUFFT(cufftDestroy(handle));
    EXPECT(cufftDestroy(handle) == RESULT_INVALID_PLAN);
    unsetenv("SUREFFT_LOG");
    trial_finish(&subject, at);
    trial_destroy(&subject);
    return printed_end();
}

static void the_log(void) {
    use_primary_context();
    const char *failure = "surefft: cufftDestroy failed with CUFFT_INVALID_PLAN: ";
    EXPECT(strncmp(printed_by_a_program(""), failure, strlen(failure)) == 0);
    EXPECT(*printed_by_a_program("off") == '\0');
    const char *all = printed_by_a_program("plans");
    EXPECT_THAT(strstr(all, " prepares c2c:f32:3x4:") && strstr(all, " runs c2c:f32:3x4:") &&
                    strstr(all, failure),
                "%s", all);
}

static void strict_stops_the_program(void) {
    if (is_child()) {
        cufftDestroy(0);
        return;
    }
    const child_result child =
        run_in_child("strict_stops_the_program",
                     (const char *[]){"SUREFFT_STRICT", "1", "SUREFFT_LOG", "off", NULL});
    EXPECT(WIFSIGNALED(child.status) && WTERMSIG(child.status) == SIGABRT);
    EXPECT(strstr(child.output, "cufftDestroy failed") != NULL);
}

static const test_case tests[] = {
    {"bad_descriptions", bad_descriptions},
    {"a_failed_plan_leaves_its_handle_usable", a_failed_plan_leaves_its_handle_usable},
    {"a_destroyed_handle_reaches_no_newer_plan", a_destroyed_handle_reaches_no_newer_plan},
    {"bad_runs_write_nothing", bad_runs_write_nothing},
    {"a_full_gpu", a_full_gpu},
    {"no_gpu", no_gpu},
    {"the_log", the_log},
    {"strict_stops_the_program", strict_stops_the_program},
};

TEST_MAIN(tests)
