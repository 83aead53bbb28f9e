/* The caller's contexts: which one a plan works in, and what is left after a reset or a fork. */
#include "job.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Goes through every call that touches the device. */
static void expect_context_is_kept(void *context) {
    CUDA(cuCtxSetCurrent, context);
    surefft_plan *plan = plan_for("c2c:f32:8:inplace");
    EXPECT(current_context() == context);
    float values[16] = {3};
    surefft_buffer data = SUREFFT_INIT(surefft_buffer);
    EXPECT_OK(surefft_allocate(plan, SUREFFT_SIGNAL, &data));
    EXPECT_OK(surefft_copy_in(plan, SUREFFT_SIGNAL, &data, values, sizeof values));
    EXPECT(current_context() == context);
    EXPECT_OK(surefft_forward(plan, &data, &data, NULL));
    EXPECT(current_context() == context);
    EXPECT_OK(surefft_copy_out(plan, SUREFFT_SPECTRUM, &data, values, sizeof values));
    EXPECT(values[14] == 3);
    surefft_plan_destroy(plan);
    surefft_free(&data);
    EXPECT(current_context() == context);
    int mode = CUDA_CAPTURE_GLOBAL;
    CUDA(cuThreadExchangeStreamCaptureMode, &mode);
    EXPECT(mode == CUDA_CAPTURE_GLOBAL);
}

static void the_current_context_is_left_as_it_was(void) {
    const emulator_counters before = read_counters();
    expect_context_is_kept(NULL);
    expect_context_is_kept(use_primary_context());
    if (surefft_gpu_count() > 1) {
        void *elsewhere = NULL;
        CUDA(cuDevicePrimaryCtxRetain, &elsewhere, 1);
        expect_context_is_kept(elsewhere);
    }
    expect_no_leak(before);
}

/* A stream works only with kernels of its own context, so this shows which one the plan took. */
static void a_plan_works_in_the_callers_own_context(void) {
    void *primary = use_primary_context();
    expect_transform(WITH_SCRATCH);
    void *own = NULL;
    CUDA(cuCtxCreate, &own, 0, 0);
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    CUDA(cuCtxSetCurrent, primary);
    EXPECT_OK(job_run(&work, stream, NULL));
    EXPECT(current_context() == primary);
    CUDA(cuCtxSetCurrent, own);
    EXPECT(job_is_done(&work, stream));
    CUDA(cuStreamDestroy, stream);
    job_destroy(&work);
    surefft_plan_destroy(plan);
    CUDA(cuCtxDestroy, own);
    expect_transform(WITH_SCRATCH);
}

/* The new plan is likely to get the old one's addresses, which destroying that must not free. */
static void planning_works_again_after_a_reset(void) {
    use_primary_context();
    surefft_plan *old = plan_for(WITH_SCRATCH);
    job lost = job_create(old, WITH_SCRATCH);
    CUDA(cuDevicePrimaryCtxReset, 0);
    EXPECT_ERROR(job_run(&lost, NULL, NULL), SUREFFT_ERROR_DEVICE, "reset");
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    use_primary_context();
    job work = job_create(plan, WITH_SCRATCH);
    EXPECT_ERROR(job_run(&lost, NULL, NULL), SUREFFT_ERROR_DEVICE, "reset");
    EXPECT_ERROR(surefft_wait(old), SUREFFT_ERROR_DEVICE, "reset");
    surefft_plan_destroy(old);
    EXPECT_OK(job_run(&work, NULL, NULL));
    EXPECT(job_is_done(&work, NULL));
    job_destroy(&work);
    surefft_plan_destroy(plan);
    free(lost.source);
    free(lost.expected);
}

static bool cpu_takes_over(void) {
    surefft_problem problem = test_problem("c2c:f32:8:inplace");
    surefft_plan *plan = NULL;
    bool right =
        EXPECT_ERROR(surefft_plan_create(&problem, &plan), SUREFFT_ERROR_NO_DEVICE, "fork");
    problem.device = "auto";
    float values[16] = {3};
    const surefft_buffer data = surefft_wrap(values, sizeof values);
    right &= EXPECT_OK(surefft_plan_create(&problem, &plan));
    right &= EXPECT_OK(surefft_forward(plan, &data, &data, NULL));
    surefft_plan_destroy(plan);
    return right && EXPECT(values[14] == 3);
}

static void a_forked_child_is_refused_the_gpu(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    EXPECT_OK(job_run(&work, NULL, NULL));
    const pid_t child = fork();
    if (child == 0) {
        const bool refused =
            EXPECT_ERROR(job_run(&work, NULL, NULL), SUREFFT_ERROR_NO_DEVICE, "fork");
        surefft_plan_destroy(plan);
        _exit(cpu_takes_over() && refused ? 0 : 1);
    }
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    EXPECT(job_is_done(&work, NULL));
    EXPECT_OK(job_run(&work, NULL, NULL));
    EXPECT(job_is_done(&work, NULL));
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static const test_case tests[] = {
    {"the_current_context_is_left_as_it_was", the_current_context_is_left_as_it_was},
    {"a_plan_works_in_the_callers_own_context", a_plan_works_in_the_callers_own_context},
    {"planning_works_again_after_a_reset", planning_works_again_after_a_reset},
    {"a_forked_child_is_refused_the_gpu", a_forked_child_is_refused_the_gpu},
};

TEST_MAIN(tests)
