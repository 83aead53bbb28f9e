/* Every call that the library makes to the driver or NVRTC fails in its turn. Each failure must be
 * reported or be harmless, leak nothing, and leave the library working. For the emulator only. */
#include "job.h"
#include "process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Does something that may fail, checks its outcome if it did not, and cleans up. */
typedef surefft_status attempt(const job *work, int64_t nth, int result);

static const char *failed_call;

static void stop_failing(void) {
    failed_call = emulator()->failed_call();
    emulator()->fail_call(0, 0);
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0) {
        names++;
    }
    return *names != NULL;
}

/* Calls that give something back, and questions to which the library has another answer. */
static bool may_go_unreported(const char *name) {
    return is_among(name, (const char *[]){"cuCtxPopCurrent_v2", "cuStreamDestroy_v2",
                                           "nvrtcDestroyProgram", "cuCtxGetDevice", "cuCtxGetId",
                                           "cuThreadExchangeStreamCaptureMode",
                                           "cuPointerGetAttributes", NULL});
}

/* A context that cannot be asked for its identity is taken for lost, whatever the reason. */
static void check_report(surefft_status status, int result) {
    const bool out_of_memory =
        result == CUDA_OUT_OF_MEMORY && strcmp(failed_call, "cuCtxGetId") != 0;
    const surefft_status wanted = out_of_memory ? SUREFFT_ERROR_MEMORY : SUREFFT_ERROR_DEVICE;
    EXPECT_THAT(status == SUREFFT_OK ? may_go_unreported(failed_call) : status == wanted,
                "%s failed, and the status is %s", failed_call, surefft_status_name(status));
}

/* With `context` current. One of the calls that fail must be `landmark`. */
static void fail_each_call(attempt *action, void *context, int result, const char *landmark) {
    void *primary = use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    const emulator_counters before = read_counters();
    bool met_landmark = false;
    for (int64_t nth = 1;; nth++) {
        CUDA(cuCtxSetCurrent, context);
        const surefft_status status = action(&work, nth, result);
        if (!failed_call) {
            EXPECT_OK(status);
            break;
        }
        const char *name = failed_call;
        met_landmark |= strcmp(name, landmark) == 0;
        check_report(status, result);
        EXPECT_THAT(current_context() == context, "the context changed when %s failed", name);
        EXPECT_THAT(action(&work, 0, 0) == SUREFFT_OK, "after %s: %s", name, surefft_last_error());
        /* This frees what ended graphs held. */
        surefft_plan_destroy(plan_for(WITH_SCRATCH));
        if (!expect_no_leak(before)) {
            printf("that was after %s failed\n", name);
            break;
        }
    }
    EXPECT_THAT(met_landmark, "%s was never called", landmark);
    CUDA(cuCtxSetCurrent, primary);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static int64_t count_modules(const char *token) {
    void *context = NULL;
    CUDA(cuCtxCreate, &context, 0, 0);
    const int64_t before = read_counters().module_loads;
    surefft_plan_destroy(plan_for(token));
    CUDA(cuCtxDestroy, context);
    return read_counters().module_loads - before;
}

/* In a new context, so that the kernels have to be loaded; its modules go when it does. */
static surefft_status plan_afresh(const char *token, int64_t nth, int result) {
    void *context = NULL;
    CUDA(cuCtxCreate, &context, 0, 0);
    const surefft_problem problem = test_problem("%s", token);
    surefft_plan *plan = NULL;
    const emulator_counters before = read_counters();
    emulator()->fail_call(nth, result);
    const surefft_status status = surefft_plan_create(&problem, &plan);
    stop_failing();
    EXPECT((status == SUREFFT_OK) == (plan != NULL));
    if (status != SUREFFT_OK) {
        EXPECT_THAT(expect_no_leak(before), "that was when %s failed", failed_call);
        plan = plan_for(token);
        const int64_t modules = read_counters().modules - before.modules;
        EXPECT_THAT(modules == count_modules(token), "%s leaked a module", failed_call);
    }
    /* A plan that could not ask about this context has taken the primary one instead. */
    if (status != SUREFFT_OK || !failed_call || strncmp(failed_call, "cuCtxGet", 8) != 0) {
        job work = job_create(plan, token);
        job_destroy(&work);
    }
    surefft_plan_destroy(plan);
    CUDA(cuCtxDestroy, context);
    return status;
}

static surefft_status plan_from_disk(const job *work, int64_t nth, int result) {
    (void)work;
    return plan_afresh(WITH_SCRATCH, nth, result);
}

/* A convolution, so that planning also launches a kernel. */
static surefft_status plan_from_nothing(const job *work, int64_t nth, int result) {
    (void)work;
    const folder empty = folder_create();
    const char *setting = getenv("XDG_CACHE_HOME");
    char *usual = strdup(setting ? setting : "");
    if (nth > 0) {
        setenv("XDG_CACHE_HOME", empty.path, 1);
    }
    const surefft_status status = plan_afresh("c2c:f32:67:forward", nth, result);
    setenv("XDG_CACHE_HOME", usual, 1);
    free(usual);
    folder_remove(&empty);
    return status;
}

static surefft_status run(const job *work, int64_t nth, int result) {
    emulator()->fail_call(nth, result);
    const surefft_status status = job_run(work, NULL, NULL);
    stop_failing();
    void *context = current_context();
    use_primary_context();
    EXPECT(job_is_done(work, NULL) || status != SUREFFT_OK);
    CUDA(cuCtxSetCurrent, context);
    return status;
}

static surefft_status run_in_capture(const job *work, int64_t nth, int result) {
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    emulator()->fail_call(nth, result);
    const surefft_status status = job_run(work, stream, NULL);
    stop_failing();
    void *graph = NULL;
    void *executable = NULL;
    CUDA(cuStreamEndCapture, stream, &graph);
    CUDA(cuGraphInstantiateWithFlags, &executable, graph, 0);
    CUDA(cuGraphLaunch, executable, stream);
    EXPECT(job_is_done(work, stream) || status != SUREFFT_OK);
    CUDA(cuGraphExecDestroy, executable);
    CUDA(cuGraphDestroy, graph);
    CUDA(cuStreamDestroy, stream);
    surefft_plan_destroy(plan_for(WITH_SCRATCH));
    return status;
}

static surefft_status allocate_and_copy(const job *work, int64_t nth, int result) {
    const size_t bytes = work->output.bytes;
    float *copy = calloc(1, bytes);
    surefft_buffer data = SUREFFT_INIT(surefft_buffer);
    emulator()->fail_call(nth, result);
    surefft_status status = surefft_allocate(work->plan, SUREFFT_SIGNAL, &data);
    if (status == SUREFFT_OK) {
        status = surefft_copy_in(work->plan, SUREFFT_SIGNAL, &data, work->expected, bytes);
    }
    if (status == SUREFFT_OK) {
        status = surefft_copy_out(work->plan, SUREFFT_SIGNAL, &data, copy, bytes);
    }
    stop_failing();
    EXPECT(status != SUREFFT_OK || memcmp(copy, work->expected, bytes) == 0);
    surefft_free(&data);
    free(copy);
    return status;
}

static void while_planning(void) {
    void *primary = use_primary_context();
    fail_each_call(plan_from_disk, primary, CUDA_OUT_OF_MEMORY, "cuEventCreate");
    fail_each_call(plan_from_disk, primary, CUDA_UNKNOWN_ERROR, "cuModuleLoadData");
}

static void while_compiling(void) {
    fail_each_call(plan_from_nothing, use_primary_context(), CUDA_UNKNOWN_ERROR, "nvrtcGetCUBIN");
}

static void while_running(void) {
    fail_each_call(run, use_primary_context(), CUDA_OUT_OF_MEMORY, "cuEventRecord");
    fail_each_call(run, NULL, CUDA_UNKNOWN_ERROR, "cuCtxPushCurrent_v2");
}

static void while_capturing(void) {
    fail_each_call(run_in_capture, use_primary_context(), CUDA_UNKNOWN_ERROR, "cuMemAlloc_v2");
}

static void while_copying(void) {
    fail_each_call(allocate_and_copy, NULL, CUDA_UNKNOWN_ERROR, "cuCtxSynchronize");
}

/* Nothing can be reported from here, and memory may be lost; but queued work must be safe. */
static void while_destroying(void) {
    use_primary_context();
    for (int64_t nth = 1; nth == 1 || failed_call; nth++) {
        surefft_plan *plan = plan_for(WITH_SCRATCH);
        job work = job_create(plan, WITH_SCRATCH);
        EXPECT_OK(job_run(&work, NULL, NULL));
        emulator()->fail_call(nth, CUDA_UNKNOWN_ERROR);
        surefft_plan_destroy(plan);
        stop_failing();
        EXPECT(job_is_done(&work, NULL));
        job_destroy(&work);
    }
}

static const test_case tests[] = {
    {"while_planning", while_planning}, {"while_compiling", while_compiling},
    {"while_running", while_running},   {"while_capturing", while_capturing},
    {"while_copying", while_copying},   {"while_destroying", while_destroying},
};

TEST_MAIN(tests)
