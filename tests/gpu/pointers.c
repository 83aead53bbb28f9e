/* Pointers that a device cannot use are refused before anything is written. */
#include "job.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Offers `bad` as the input, the output and the scratch in turn. */
static void expect_refused_everywhere(void *bad, surefft_status status, const char *words) {
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    job wrong = work;
    wrong.input.data = bad;
    EXPECT_ERROR(job_run(&wrong, NULL, NULL), status, words);
    EXPECT_ERROR(job_run(&wrong, NULL, NULL), status, "spectrum");
    wrong = work;
    wrong.output.data = bad;
    EXPECT_ERROR(job_run(&wrong, NULL, NULL), status, words);
    EXPECT_ERROR(job_run(&wrong, NULL, NULL), status, "signal");
    const surefft_buffer scratch = surefft_wrap(bad, scratch_bytes_of(plan));
    EXPECT_ERROR(job_run(&work, NULL, &scratch), status, words);
    EXPECT_ERROR(job_run(&work, NULL, &scratch), status, "scratch");
    EXPECT_ERROR(
        surefft_copy_in(plan, SUREFFT_SIGNAL, &wrong.output, work.expected, work.output.bytes),
        status, words);
    EXPECT(job_is_untouched(&work, NULL));
    EXPECT_OK(job_run(&work, NULL, NULL));
    EXPECT(job_is_done(&work, NULL));
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void a_host_pointer_is_refused(void) {
    use_primary_context();
    void *host = calloc(1, 1 << 16);
    expect_refused_everywhere(host, SUREFFT_ERROR_POINTER, "cuda:0 can reach");
    free(host);
}

static void another_gpus_pointer_is_refused(void) {
    if (surefft_gpu_count() < 2) {
        test_skip("there is only one GPU");
        return;
    }
    void *elsewhere = NULL;
    CUDA(cuDevicePrimaryCtxRetain, &elsewhere, 1);
    CUDA(cuCtxSetCurrent, elsewhere);
    const surefft_buffer foreign = device_buffer(1 << 16);
    use_primary_context();
    expect_refused_everywhere(foreign.data, SUREFFT_ERROR_POINTER, "is on cuda:1");
    CUDA(cuMemFree, foreign.data);
}

/* A whole number of pages, so that the driver cannot round the allocation up. */
static void an_allocation_shorter_than_claimed_is_refused(void) {
    use_primary_context();
    const surefft_buffer large = device_buffer(4 << 20);
    expect_refused_everywhere((char *)large.data + large.bytes - 512, SUREFFT_ERROR_BUFFER_SIZE,
                              "ends after 512");
    CUDA(cuMemFree, large.data);
}

static void the_end_of_a_larger_allocation_is_accepted(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    const surefft_buffer large = device_buffer(1 << 16);
    job inside = work;
    inside.output.data = (char *)large.data + large.bytes - work.output.bytes;
    EXPECT_OK(job_run(&inside, NULL, NULL));
    EXPECT(job_is_done(&inside, NULL));
    CUDA(cuMemFree, large.data);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void expect_both_can_use(float *values) {
    const char *const devices[] = {test_device(), "cpu"};
    const surefft_buffer data = surefft_wrap(values, 16 * sizeof *values);
    for (int i = 0; i < 2; i++) {
        surefft_problem problem = test_problem("c2c:f32:8:inplace");
        problem.device = devices[i];
        surefft_plan *plan = NULL;
        EXPECT_OK(surefft_plan_create(&problem, &plan));
        memset(values, 0, data.bytes);
        values[0] = 3;
        EXPECT_OK(surefft_forward(plan, &data, &data, NULL));
        EXPECT_OK(surefft_wait(plan));
        EXPECT(values[14] == 3);
        surefft_plan_destroy(plan);
    }
}

static void managed_and_pinned_memory_serve_gpu_and_cpu(void) {
    use_primary_context();
    void *managed = NULL;
    void *pinned = NULL;
    if (CUDA(cuMemAllocManaged, &managed, 64, CUDA_ATTACH_GLOBAL) &&
        CUDA(cuMemHostAlloc, &pinned, 64, 0)) {
        expect_both_can_use(managed);
        expect_both_can_use(pinned);
        CUDA(cuMemFree, managed);
        CUDA(cuMemFreeHost, pinned);
    }
}

/* A bare reservation stands for memory that the graph would allocate. It is never launched. */
static void only_a_capture_takes_an_address_without_memory(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    job reserved = work;
    job on_host = work;
    reserved.output.data = mmap(NULL, 1 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    on_host.output.data = work.expected;
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    void *graph = NULL;
    EXPECT_ERROR(job_run(&reserved, stream, NULL), SUREFFT_ERROR_POINTER, "can reach");
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    EXPECT_OK(job_run(&reserved, stream, NULL));
    EXPECT_ERROR(job_run(&on_host, stream, NULL), SUREFFT_ERROR_POINTER, "can reach");
    CUDA(cuStreamEndCapture, stream, &graph);
    CUDA(cuGraphDestroy, graph);
    CUDA(cuStreamDestroy, stream);
    munmap(reserved.output.data, 1 << 16);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void a_cpu_plan_refuses_device_memory(void) {
    use_primary_context();
    surefft_problem problem = test_problem("c2c:f32:8");
    problem.device = "cpu";
    surefft_plan *plan = NULL;
    EXPECT_OK(surefft_plan_create(&problem, &plan));
    float values[16] = {3};
    const surefft_buffer host = surefft_wrap(values, sizeof values);
    const surefft_buffer device = device_buffer(sizeof values);
    EXPECT_ERROR(surefft_forward(plan, &device, &host, NULL), SUREFFT_ERROR_POINTER, "on cuda:0");
    EXPECT_ERROR(surefft_forward(plan, &host, &device, NULL), SUREFFT_ERROR_POINTER, "on cuda:0");
    EXPECT_ERROR(surefft_copy_bytes(plan, &host, &device), SUREFFT_ERROR_POINTER, "on cuda:0");
    EXPECT_ERROR(surefft_copy_in(plan, SUREFFT_SIGNAL, &host, device.data, device.bytes),
                 SUREFFT_ERROR_POINTER, "on cuda:0");
    EXPECT(values[0] == 3);
    CUDA(cuMemFree, device.data);
    surefft_plan_destroy(plan);
}

static const test_case tests[] = {
    {"a_host_pointer_is_refused", a_host_pointer_is_refused},
    {"another_gpus_pointer_is_refused", another_gpus_pointer_is_refused},
    {"an_allocation_shorter_than_claimed_is_refused",
     an_allocation_shorter_than_claimed_is_refused},
    {"the_end_of_a_larger_allocation_is_accepted", the_end_of_a_larger_allocation_is_accepted},
    {"managed_and_pinned_memory_serve_gpu_and_cpu", managed_and_pinned_memory_serve_gpu_and_cpu},
    {"only_a_capture_takes_an_address_without_memory",
     only_a_capture_takes_an_address_without_memory},
    {"a_cpu_plan_refuses_device_memory", a_cpu_plan_refuses_device_memory},
};

TEST_MAIN(tests)
