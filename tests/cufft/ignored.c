/* A program that ignores a failure in setting up a plan, and runs it, is stopped with the cause. A
 * program that reacts to the failure goes on. */
#include "cuda_calls.h"
#include "printed.h"
#include "process.h"
#include "trial.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static trial small(void) {
    trial subject = {TYPE_C2C, 1, {4}, .batch = 3};
    use_primary_context();
    trial_prepare(&subject);
    return subject;
}

static int new_handle(void) {
    int handle = 0;
    CUFFT(cufftCreate(&handle));
    return handle;
}

static int small_plan(int handle) {
    CUFFT(cufftMakePlan1d(handle, 4, TYPE_C2C, 3, NULL));
    return handle;
}

/* The run returns only under SUREFFT_STRICT=0. */
static void expect_run_is_refused(int handle) {
    trial subject = small();
    const trial_buffers at = trial_upload(&subject);
    EXPECT(cufftExecC2C(handle, at.input, at.output, DIRECTION_FORWARD) == RESULT_INVALID_PLAN);
    EXPECT(trial_is_untouched(&subject, at));
    trial_free_buffers(at);
    trial_destroy(&subject);
}

static void expect_run_is_right(int handle) {
    trial subject = small();
    const trial_buffers at = trial_upload(&subject);
    CUFFT(cufftExecC2C(handle, at.input, at.output, DIRECTION_FORWARD));
    trial_finish(&subject, at);
    trial_destroy(&subject);
    CUFFT(cufftDestroy(handle));
}

/* Returns true in the child, which then plays the program. With the log off, the cause can only
 * come from the message of the stop. */
static bool plays(const char *test, const char *cause) {
    if (is_child()) {
        return true;
    }
    const child_result child = run_in_child(test, (const char *[]){"SUREFFT_LOG", "off", NULL});
    EXPECT_THAT(WIFSIGNALED(child.status) && WTERMSIG(child.status) == SIGABRT &&
                    strstr(child.output, "stopping the program") && strstr(child.output, cause),
                "the child ended with status %#x:\n%s", (unsigned)child.status, child.output);
    expect_in_child(test, (const char *[]){"SUREFFT_STRICT", "0", NULL});
    return false;
}

static void a_failed_plan(void) {
    if (plays(__func__, "cufftPlan1d failed with CUFFT_INVALID_SIZE: a length is 0")) {
        int handle = 0;
        int other = 0;
        cufftPlan1d(&handle, 0, TYPE_C2C, 3);
        CUFFT(cufftPlan1d(&other, 4, TYPE_C2C, 3));
        expect_run_is_refused(handle);
    }
}

static void no_usable_nvrtc(void) {
    if (plays(__func__, "NVRTC")) {
        setenv("SUREFFT_NVRTC", "/none/libnvrtc.so", 1);
        const int handle = new_handle();
        cufftMakePlan1d(handle, 4, TYPE_C2C, 3, NULL);
        expect_run_is_refused(handle);
    }
}

static void a_plan_made_twice(void) {
    if (plays(__func__, "has been made already")) {
        const int handle = small_plan(new_handle());
        cufftMakePlan1d(handle, 12, TYPE_C2C, 1, NULL);
        expect_run_is_refused(handle);
    }
}

static void the_same_plan_made_twice_goes_on(void) {
    expect_run_is_right(small_plan(small_plan(new_handle())));
}

static void a_callback(void) {
    if (plays(__func__, "cufftXtSetCallback failed with CUFFT_NOT_IMPLEMENTED")) {
        const int handle = small_plan(new_handle());
        cufftXtSetCallback(handle);
        expect_run_is_refused(handle);
    }
}

static void a_callback_before_planning(void) {
    if (plays(__func__, "cufftXtSetJITCallback failed")) {
        const int handle = new_handle();
        cufftXtSetJITCallback(handle, "load", NULL, 0, 0, NULL);
        expect_run_is_refused(small_plan(handle));
    }
}

static void a_missing_gpu(void) {
    if (plays(__func__, "no GPU 99")) {
        const int handle = new_handle();
        descriptor *array = NULL;
        cufftXtSetGPUs(handle, 2, (int[]){0, 99});
        CUFFT(cufftXtMalloc(small_plan(handle), &array, FORMAT_IN_PLACE));
        EXPECT(cufftXtExecDescriptor(handle, array, array, DIRECTION_FORWARD) ==
               RESULT_INVALID_PLAN);
        CUFFT(cufftXtFree(array));
    }
}

static void a_failed_descriptor(void) {
    if (plays(__func__, "cufftXtMalloc failed")) {
        const int handle = small_plan(new_handle());
        descriptor *array = NULL;
        cufftXtMalloc(handle, &array, -1);
        EXPECT(cufftXtExecDescriptor(handle, array, array, DIRECTION_FORWARD) ==
               RESULT_INVALID_VALUE);
    }
}

static void a_program_that_reacts_goes_on(void) {
    int handle = new_handle();
    EXPECT_REFUSAL(cufftMakePlan1d(handle, 0, TYPE_C2C, 3, NULL), RESULT_INVALID_SIZE, "is 0");
    expect_run_is_right(small_plan(handle));

    handle = new_handle();
    EXPECT_REFUSAL(cufftXtSetGPUs(handle, 2, (int[]){0, 99}), RESULT_INVALID_DEVICE, "no GPU 99");
    EXPECT_REFUSAL(cufftSetPlanPropertyInt64(handle, 9, 1), RESULT_NOT_SUPPORTED, "property 9");
    EXPECT_REFUSAL(cufftXtSetWorkAreaPolicy(handle, 9, NULL), RESULT_INVALID_VALUE, "policy is 9");
    expect_run_is_right(small_plan(handle));

    handle = small_plan(new_handle());
    EXPECT_REFUSAL(cufftXtSetCallback(handle), RESULT_NOT_IMPLEMENTED, "callbacks");
    CUFFT(cufftDestroy(handle));
    expect_run_is_right(small_plan(new_handle()));
}

static void a_bad_run_with_no_earlier_failure_returns(void) {
    const int handle = new_handle();
    expect_run_is_refused(0);
    expect_run_is_refused(handle);
    CUFFT(cufftDestroy(handle));
    expect_run_is_refused(handle);
}

static const test_case tests[] = {
    {"a_failed_plan", a_failed_plan},
    {"no_usable_nvrtc", no_usable_nvrtc},
    {"a_plan_made_twice", a_plan_made_twice},
    {"the_same_plan_made_twice_goes_on", the_same_plan_made_twice_goes_on},
    {"a_callback", a_callback},
    {"a_callback_before_planning", a_callback_before_planning},
    {"a_missing_gpu", a_missing_gpu},
    {"a_failed_descriptor", a_failed_descriptor},
    {"a_program_that_reacts_goes_on", a_program_that_reacts_goes_on},
    {"a_bad_run_with_no_earlier_failure_returns", a_bad_run_with_no_earlier_failure_returns},
};

TEST_MAIN(tests)
