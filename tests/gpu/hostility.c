/* Tests of the emulator: it must notice the faults that the other tests rely on it to notice. */
#include "job.h"
#include "module.h"
#include "process.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEEDS = 8
};

/* A convolution has at least two barriers, whatever its radices. */
static void a_removed_barrier_gives_wrong_results(void) {
    use_primary_context();
    const char *token = "c2c:f32:2x1499:axes=1:forward";
    surefft_plan *plan = plan_for(token);
    job work = job_create(plan, token);
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        for (int barrier = 2; barrier >= 0; barrier--) {
            emulator()->seed(seed);
            emulator()->sabotage(barrier, false);
            EXPECT_OK(job_run(&work, NULL, NULL));
            EXPECT_THAT(job_is_done(&work, NULL) == (barrier == 0), "barrier %d, seed %d", barrier,
                        (int)seed);
        }
    }
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static int count_wrong_runs(const job jobs[2], void *const streams[2]) {
    int wrong = 0;
    for (uint64_t seed = 1; seed <= 4 * SEEDS; seed++) {
        emulator()->seed(seed);
        EXPECT_OK(job_run(&jobs[0], streams[0], NULL));
        EXPECT_OK(job_run(&jobs[1], streams[1], NULL));
        wrong += !job_is_done(&jobs[0], streams[0]);
        wrong += !job_is_done(&jobs[1], streams[1]);
    }
    return wrong;
}

static void a_missing_event_wait_gives_wrong_results(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job jobs[2] = {job_create(plan, WITH_SCRATCH), job_create(plan, WITH_SCRATCH)};
    void *streams[2] = {new_stream(CUDA_STREAM_NON_BLOCKING), new_stream(CUDA_STREAM_NON_BLOCKING)};
    emulator()->sabotage(0, true);
    EXPECT(count_wrong_runs(jobs, streams) >= SEEDS);
    emulator()->sabotage(0, false);
    EXPECT(count_wrong_runs(jobs, streams) == 0);
    for (int i = 0; i < 2; i++) {
        CUDA(cuStreamDestroy, streams[i]);
        job_destroy(&jobs[i]);
    }
    surefft_plan_destroy(plan);
}

static void a_capture_is_broken_by_what_it_forbids(void) {
    use_primary_context();
    void *stream = new_stream(CUDA_STREAM_BLOCKING);
    const surefft_buffer buffer = device_buffer(8);
    for (int which = 0; which < 3; which++) {
        void *made = NULL;
        CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
        EXPECT((which == 0   ? cuda()->cuMemAlloc(&made, 8)
                : which == 1 ? cuda()->cuCtxSynchronize()
                             : cuda()->cuMemsetD8Async(buffer.data, 0, 8, NULL)) != 0);
        EXPECT(cuda()->cuStreamEndCapture(stream, &made) != 0);
    }
    CUDA(cuMemFree, buffer.data);
    CUDA(cuStreamDestroy, stream);
}

/* Loads a kernel of at most 32 threads, whose parameter is `float *data`. */
static void *load_kernel(const char *body) {
    char source[512];
    snprintf(source, sizeof source,
             "extern __shared__ float shared_memory[];\n"
             "extern \"C\" __global__ void __launch_bounds__(32, 1)\n"
             "surefft_pass(float *data) { %s }",
             body);
    return load_module(source);
}

static int launch(void *module, unsigned threads, unsigned shared_bytes, void *data) {
    void *function = NULL;
    CUDA(cuModuleGetFunction, &function, module, "surefft_pass");
    return cuda()->cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, shared_bytes, NULL,
                                  &(void *){&data}, NULL);
}

static void launches_are_limited_and_memory_is_poisoned(void) {
    use_primary_context();
    void *module = load_kernel("data[0] = shared_memory[0];");
    const surefft_buffer buffer = device_buffer(2 * sizeof(float));
    EXPECT(launch(module, 33, 16, buffer.data) != 0);
    EXPECT(launch(module, 32, (48 << 10) + 1, buffer.data) != 0);
    CUDA(cuMemsetD8Async, buffer.data, 0, sizeof(float), NULL);
    EXPECT(launch(module, 32, 48 << 10, buffer.data) == 0);
    float values[2] = {0};
    CUDA(cuMemcpyAsync, values, buffer.data, sizeof values, NULL);
    EXPECT(isnan(values[0]) && isnan(values[1]));
    CUDA(cuMemFree, buffer.data);
    CUDA(cuModuleUnload, module);
}

/* Each kernel gets 8 floats of global memory and 2 of shared. */
static const struct {
    const char *name, *body, *message;
} faults[] = {
    {"none", "data[7] = shared_memory[1];", NULL},
    {"just past the end", "data[8] = 0;", "wrote outside"},
    {"before the start", "data[-1] = 0;", "wrote outside"},
    {"far past the end", "data[0] = data[64];", ""},
    {"past shared memory", "shared_memory[2] = 0;", "shared memory"},
    {"misaligned", "*(double *)(data + 1) = 0;", ""},
    {"overflow", "int i = 2147483640; data[0] = i + int(threadIdx.x);", ""},
    {"divergence", "if (threadIdx.x < 16) { __syncthreads(); }", "barrier"},
    {"divergent warp", "if (threadIdx.x < 16) { __syncwarp(); } __syncthreads();", "warp barrier"},
    {"outside the mask", "__syncwarp(1);", "own mask"},
    {"unloaded", "", "unloaded"},
    {"another device", "data[0] = 0;", ""},
    {"the host", "", ""},
};

static void commit_fault(const char *name, const char *body) {
    void *owner = NULL;
    CUDA(cuDevicePrimaryCtxRetain, &owner, strcmp(name, "another device") == 0);
    CUDA(cuCtxSetCurrent, owner);
    const surefft_buffer buffer = device_buffer(8 * sizeof(float));
    use_primary_context();
    void *module = load_kernel(body);
    EXPECT(launch(module, 32, 2 * sizeof(float), buffer.data) == 0);
    puts("launched");
    if (strcmp(name, "unloaded") == 0) {
        CUDA(cuModuleUnload, module);
    }
    CUDA(cuCtxSynchronize, );
    if (strcmp(name, "the host") == 0) {
        *(volatile float *)buffer.data = 0;
    }
}

static void faults_end_the_process(void) {
    const char *name = getenv("FAULT_NAME");
    if (is_child() && name) {
        commit_fault(name, getenv("FAULT_BODY"));
        return;
    }
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        const child_result child =
            run_in_child(__func__, (const char *[]){"FAULT_NAME", faults[i].name, "FAULT_BODY",
                                                    faults[i].body, NULL});
        const bool noticed = child.status != 0 && strncmp(child.output, "launched", 8) == 0 &&
                             faults[i].message && strstr(child.output, faults[i].message);
        EXPECT_THAT(faults[i].message ? noticed : child.status == 0, "%s: status %#x\n%s",
                    faults[i].name, (unsigned)child.status, child.output);
    }
}

static const test_case tests[] = {
    {"a_removed_barrier_gives_wrong_results", a_removed_barrier_gives_wrong_results},
    {"a_missing_event_wait_gives_wrong_results", a_missing_event_wait_gives_wrong_results},
    {"a_capture_is_broken_by_what_it_forbids", a_capture_is_broken_by_what_it_forbids},
    {"launches_are_limited_and_memory_is_poisoned", launches_are_limited_and_memory_is_poisoned},
    {"faults_end_the_process", faults_end_the_process},
};

TEST_MAIN(tests)
