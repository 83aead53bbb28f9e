/* A run takes all memory that its device can reach, and refuses the rest before it writes. */
#include "job.h"
#include "process.h"
#include "resources.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SEAM_BYTES = 512 /* of a buffer that lie before the end of a range */
};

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

/* Uses `good` as the output, and then as the scratch. */
static void expect_accepted_everywhere(void *good) {
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    job moved = work;
    moved.output.data = good;
    EXPECT_OK(job_run(&moved, NULL, NULL));
    CUDA(cuCtxSynchronize, );
    char *values = malloc(work.output.bytes);
    /* A copy may not cross from one of the driver's ranges into the next. */
    for (size_t at = 0; at < work.output.bytes; at += SEAM_BYTES) {
        CUDA(cuMemcpyAsync, values + at, (char *)good + at, SEAM_BYTES, NULL);
    }
    CUDA(cuCtxSynchronize, );
    EXPECT(memcmp(values, work.expected, work.output.bytes) == 0);
    free(values);
    const surefft_buffer scratch = surefft_wrap(good, scratch_bytes_of(plan));
    EXPECT_OK(job_run(&work, NULL, &scratch));
    EXPECT(job_is_done(&work, NULL));
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void a_host_pointer_is_refused(void) {
    use_primary_context();
    if (reaches_pageable_memory()) {
        test_skip("this GPU can reach it");
        return;
    }
    void *host = calloc(1, 1 << 16);
    expect_refused_everywhere(host, SUREFFT_ERROR_POINTER, "cuda:0 can reach");
    free(host);
}

static void pageable_memory_is_accepted_where_it_is_reached(void) {
    if (test_is_emulated() && !is_child()) {
        expect_in_child("pageable_memory_is_accepted_where_it_is_reached",
                        (const char *[]){"SUREFFT_EMULATOR_PAGEABLE", "1", NULL});
        return;
    }
    use_primary_context();
    if (!reaches_pageable_memory()) {
        test_skip("this GPU cannot reach it");
        return;
    }
    const size_t half = 1 << 16;
    char *host = mmap(NULL, 2 * half, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(mprotect(host, half, PROT_READ | PROT_WRITE) == 0);
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    job moved = work;
    moved.output.data = host;
    EXPECT_OK(job_run(&moved, NULL, NULL));
    EXPECT(memcmp(host, work.expected, work.output.bytes) == 0); /* the run has waited */
    moved.output.data = host + half - SEAM_BYTES;
    EXPECT_ERROR(job_run(&moved, NULL, NULL), SUREFFT_ERROR_BUFFER_SIZE, "no memory is mapped");
    moved.output.data = host + half;
    EXPECT_ERROR(job_run(&moved, NULL, NULL), SUREFFT_ERROR_POINTER, "can reach");
    munmap(host, 2 * half);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void a_buffer_may_span_two_reservations(void) {
    use_primary_context();
    char *seam = reservations_create();
    expect_accepted_everywhere(seam - SEAM_BYTES);
    expect_refused_everywhere(seam + RESERVATION_BYTES - SEAM_BYTES, SUREFFT_ERROR_BUFFER_SIZE,
                              "no memory is mapped");
    reservations_destroy(seam);
}

/* Small allocations follow one another without a gap. */
static void a_buffer_may_not_run_into_the_next_allocation(void) {
    use_primary_context();
    surefft_buffer small[16];
    for (int i = 0; i < 16; i++) {
        small[i] = device_buffer(SEAM_BYTES);
    }
    expect_refused_everywhere(small[0].data, SUREFFT_ERROR_BUFFER_SIZE, "ends after 512");
    for (int i = 0; i < 16; i++) {
        CUDA(cuMemFree, small[i].data);
    }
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

/* A context of its own keeps the access from other tests. */
static void a_peers_memory_is_accepted(void) {
    int possible = 0;
    if (surefft_gpu_count() < 2 || !CUDA(cuDeviceCanAccessPeer, &possible, 0, 1) || !possible) {
        test_skip("the GPU has no peer");
        return;
    }
    void *peer = NULL;
    void *own = NULL;
    CUDA(cuDevicePrimaryCtxRetain, &peer, 1);
    CUDA(cuCtxSetCurrent, peer);
    const surefft_buffer foreign = device_buffer(1 << 16);
    CUDA(cuCtxCreate, &own, 0, 0);
    CUDA(cuCtxEnablePeerAccess, peer, 0);
    expect_accepted_everywhere(foreign.data);
    CUDA(cuCtxDestroy, own);
    CUDA(cuMemFree, foreign.data);
}

/* The default stream of a green context is its own, and runs must follow its other work. */
static void a_plan_outlives_a_green_context(void) {
    void *green = green_context_begin();
    if (!green) {
        return;
    }
    const emulator_counters before = read_counters();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    for (int round = 0; round < 3; round++) {
        job work = job_create(plan, WITH_SCRATCH);
        void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
        EXPECT_OK(job_run(&work, stream, NULL));
        EXPECT(job_is_done(&work, stream));
        CUDA(cuStreamDestroy, stream);
        job_destroy(&work);
        if (green) {
            green_context_end(green);
        }
        green = round == 0 ? green_context_begin() : NULL;
    }
    surefft_plan_destroy(plan);
    expect_no_leak(before);
}

/* The plan is made for the whole GPU, and its largest clusters must still fit a share of it. */
static void clusters_run_in_a_green_context(void) {
    static const char token[] = "c2c:f32:32768:forward";
    void *green = green_context_begin();
    if (!green) {
        return;
    }
    surefft_plan *plan = plan_for(token);
    const char *text = surefft_plan_text(plan);
    EXPECT_THAT(!strstr(text, "sm_90") || strstr(text, "clusters of 8"), "%s", text);
    job work = job_create(plan, token);
    EXPECT_OK(job_run(&work, NULL, NULL));
    EXPECT(job_is_done(&work, NULL));
    job_destroy(&work);
    surefft_plan_destroy(plan);
    green_context_end(green);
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
    if (!reaches_pageable_memory()) {
        EXPECT_ERROR(job_run(&on_host, stream, NULL), SUREFFT_ERROR_POINTER, "can reach");
    }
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
    {"pageable_memory_is_accepted_where_it_is_reached",
     pageable_memory_is_accepted_where_it_is_reached},
    {"a_buffer_may_span_two_reservations", a_buffer_may_span_two_reservations},
    {"a_buffer_may_not_run_into_the_next_allocation",
     a_buffer_may_not_run_into_the_next_allocation},
    {"a_peers_memory_is_accepted", a_peers_memory_is_accepted},
    {"clusters_run_in_a_green_context", clusters_run_in_a_green_context},
    {"a_plan_outlives_a_green_context", a_plan_outlives_a_green_context},
    {"an_allocation_shorter_than_claimed_is_refused",
     an_allocation_shorter_than_claimed_is_refused},
    {"the_end_of_a_larger_allocation_is_accepted", the_end_of_a_larger_allocation_is_accepted},
    {"managed_and_pinned_memory_serve_gpu_and_cpu", managed_and_pinned_memory_serve_gpu_and_cpu},
    {"only_a_capture_takes_an_address_without_memory",
     only_a_capture_takes_an_address_without_memory},
    {"a_cpu_plan_refuses_device_memory", a_cpu_plan_refuses_device_memory},
};

TEST_MAIN(tests)
