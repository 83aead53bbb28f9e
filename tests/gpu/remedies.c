/* Errors whose words from the driver would mislead come with their usual cause. */
#include "job.h"
#include "process.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *failing_call; /* NULL for all */
static int failure;

static int enter(const char *name) {
    return !failing_call || strcmp(name, failing_call) == 0 ? failure : 0;
}

static void leave(void) {
}

static void make_fail(const char *call, int result) {
    static const emulator_watcher watcher = {enter, leave};
    failing_call = call;
    failure = result;
    emulator()->watch(result ? &watcher : NULL);
}

static void a_stream_of_another_context(void) {
    void *other = NULL;
    CUDA(cuCtxCreate, &other, 0, 0);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    use_primary_context();
    surefft_plan *plan = plan_for(WITHOUT_SCRATCH);
    job work = job_create(plan, WITHOUT_SCRATCH);
    EXPECT_ERROR(job_run(&work, stream, NULL), SUREFFT_ERROR_DEVICE, "a stream must belong");
    EXPECT(job_is_untouched(&work, NULL));
    job_destroy(&work);
    surefft_plan_destroy(plan);
    CUDA(cuCtxDestroy, other);
}

static void an_earlier_fault(void) {
    if (!needs_emulator("a real fault would end the tests")) {
        return;
    }
    use_primary_context();
    surefft_plan *plan = plan_for(WITHOUT_SCRATCH);
    job work = job_create(plan, WITHOUT_SCRATCH);
    const char *const calls[] = {NULL, "cuLaunchKernelEx"};
    for (int i = 0; i < 2; i++) {
        make_fail(calls[i], CUDA_ILLEGAL_ADDRESS);
        EXPECT_ERROR(job_run(&work, NULL, NULL), SUREFFT_ERROR_DEVICE, "an earlier kernel");
    }
    make_fail(NULL, 0);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void ptx_that_the_driver_cannot_finish(void) {
    if (needs_emulator("a real driver cannot be made to fail")) {
        const surefft_problem problem = test_problem("c2c:f32:8:inplace");
        surefft_plan *plan = NULL;
        make_fail("cuModuleLoadData", CUDA_PTX_TOO_NEW);
        EXPECT_ERROR(surefft_plan_create(&problem, &plan), SUREFFT_ERROR_DEVICE,
                     "install an NVRTC");
        make_fail(NULL, 0);
    }
}

/* Whether it is refused in those words. The library starts the driver only here. */
static bool expect_no_gpu(const char *words) {
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    return EXPECT_ERROR(surefft_device_get_info("cuda", &info), SUREFFT_ERROR_NO_DEVICE, words);
}

static void the_toolkits_stub(void) {
    if (is_child()) {
        make_fail("cuInit", CUDA_STUB);
        expect_no_gpu("stub");
    } else if (needs_emulator("a real driver cannot be made to fail")) {
        expect_in_child(__func__, (const char *[]){"SUREFFT_TEST_DEVICE", "cpu", NULL});
    }
}

static void a_fork_after_another_library_started_cuda(void) {
    if (!is_child()) {
        expect_in_child(__func__, (const char *[]){"SUREFFT_TEST_DEVICE", "cpu", NULL});
        return;
    }
    use_primary_context();
    const pid_t child = fork();
    if (child == 0) {
        _exit(!expect_no_gpu("fork"));
    }
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static const test_case tests[] = {
    {"a_stream_of_another_context", a_stream_of_another_context},
    {"an_earlier_fault", an_earlier_fault},
    {"ptx_that_the_driver_cannot_finish", ptx_that_the_driver_cannot_finish},
    {"the_toolkits_stub", the_toolkits_stub},
    {"a_fork_after_another_library_started_cuda", a_fork_after_another_library_started_cuda},
};

TEST_MAIN(tests)
