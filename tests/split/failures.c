/* Every call to the driver fails in its turn, from planning to the copy of the result. Each failure
 * must be reported or be harmless, leak nothing, and leave the plan and the library working. For
 * the emulator only. */
#include "support.h"

#include <stdio.h>
#include <string.h>

typedef surefft_status attempt(const surefft_plan *plan, const sample *values);

static const char *failed_call;

static void stop_failing(void) {
    failed_call = failed_call ? failed_call : emulator()->failed_call();
    emulator()->fail_call(0, 0);
}

static surefft_status through_parts(const surefft_plan *plan, const sample *values) {
    surefft_buffer data = SUREFFT_INIT(surefft_buffer);
    surefft_status status = surefft_allocate(plan, SUREFFT_SIGNAL, &data);
    status = status
                 ? status
                 : surefft_copy_in(plan, SUREFFT_SIGNAL, &data, values->input, values->input_bytes);
    status = status ? status : surefft_forward(plan, &data, &data, NULL);
    status = status ? status
                    : surefft_copy_out(plan, SUREFFT_SPECTRUM, &data, values->output,
                                       values->output_bytes);
    stop_failing();
    surefft_free(&data);
    return status;
}

static surefft_status from_host(const surefft_plan *plan, const sample *values) {
    memcpy(values->output, values->input, values->input_bytes);
    const surefft_buffer data = host_buffer(values->output, values->output_bytes);
    const surefft_status status = surefft_forward(plan, &data, &data, NULL);
    stop_failing();
    return status;
}

/* Returns whether all went as it should. */
static bool fail_once(const surefft_problem *problem, attempt *action, const sample *values,
                      int64_t nth) {
    const emulator_counters before = read_counters();
    surefft_plan *plan = NULL;
    failed_call = NULL;
    emulator()->fail_call(nth, nth % 2 ? CUDA_UNKNOWN_ERROR : CUDA_OUT_OF_MEMORY);
    surefft_status status = surefft_plan_create(problem, &plan);
    status = status ? status : action(plan, values);
    stop_failing();
    bool good = status == SUREFFT_OK ? expect_sample(values)
                                     : EXPECT(failed_call && (status == SUREFFT_ERROR_DEVICE ||
                                                              status == SUREFFT_ERROR_MEMORY));
    if (status != SUREFFT_OK && plan) {
        good &= EXPECT_OK(action(plan, values)) && expect_sample(values);
    }
    surefft_plan_destroy(plan);
    return expect_no_leak(before) && EXPECT(current_context() == NULL) && good;
}

/* One of the calls that fail must be `landmark`. */
static void fail_each_call(const char *token, attempt *action, const char *landmark) {
    surefft_problem problem = test_problem("%s", token);
    problem.device = "cuda:0,cuda:1";
    sample values = sample_create(token, SUREFFT_SIGNAL);
    bool met_landmark = false;
    /* The round in which nothing fails loads the kernels, so that the others all make one series of
     * calls. */
    for (int64_t nth = 0; nth < 2 || failed_call; nth++) {
        if (!fail_once(&problem, action, &values, nth)) {
            printf("that was when call %d, %s, failed\n", (int)nth,
                   failed_call ? failed_call : "none");
            break;
        }
        met_landmark |= failed_call && strcmp(failed_call, landmark) == 0;
    }
    EXPECT_THAT(met_landmark, "%s was never called", landmark);
    sample_destroy(&values);
}

static void with_slabs(void) {
    fail_each_call("c2c:4x4:inplace:forward", through_parts, "cuMemcpy3DPeerAsync");
}

static void with_host_arrays(void) {
    fail_each_call("c2c:4x4:axes=1:inplace:forward", from_host, "cuEventSynchronize");
}

static const test_case tests[] = {
    {"with_slabs", with_slabs},
    {"with_host_arrays", with_host_arrays},
};

TEST_MAIN(tests)
