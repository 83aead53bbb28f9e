/* Graphs that a program updates by copying the kernel parameters of a newer capture. */
#include "cuda_calls.h"
#include "printed.h"
#include "trial.h"

enum {
    MOST_NODES = 64
};

static void *capture(int handle, void *stream, trial_buffers at) {
    void *graph = NULL;
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    CUFFT(cufftXtExec(handle, at.input, at.output, DIRECTION_FORWARD));
    CUDA(cuStreamEndCapture, stream, &graph);
    return graph;
}

/* A node that is not a kernel fails the test, since such a program would leave it as it was. */
static void copy_parameters(void *runnable, void *original, void *newer) {
    void *nodes[2][MOST_NODES];
    size_t counts[2] = {MOST_NODES, MOST_NODES};
    CUDA(cuGraphGetNodes, original, nodes[0], &counts[0]);
    CUDA(cuGraphGetNodes, newer, nodes[1], &counts[1]);
    EXPECT(counts[0] > 0 && counts[0] < MOST_NODES && counts[0] == counts[1]);
    for (size_t i = 0; i < counts[0] && i < counts[1]; i++) {
        void *parameters[16] = {NULL}; /* room for a CUDA_KERNEL_NODE_PARAMS */
        if (CUDA(cuGraphKernelNodeGetParams, nodes[1][i], parameters)) {
            CUDA(cuGraphExecKernelNodeSetParams, runnable, nodes[0][i], parameters);
        }
    }
}

/* Making and destroying a plan is when the library frees what graphs no longer hold. */
static void expect_nothing_is_freed(void) {
    int other = 0;
    CUDA(cuCtxSynchronize, );
    const emulator_counters before = read_counters();
    CUFFT(cufftPlan1d(&other, 4, TYPE_C2C, 3));
    CUFFT(cufftDestroy(other));
    EXPECT(read_counters().allocations == before.allocations);
}

static void expect_update_holds(trial subject, bool automatic) {
    use_primary_context();
    trial_prepare(&subject);
    const emulator_counters before = read_counters();
    const trial_buffers first = trial_upload(&subject);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    int handle = 0;
    CUFFT(cufftCreate(&handle));
    CUFFT(cufftSetAutoAllocation(handle, automatic));
    CUFFT(trial_plan(&subject, cufftMakePlanMany64, handle, NULL));
    CUFFT(cufftSetStream(handle, stream));
    void *original = capture(handle, stream, first);
    void *runnable = NULL;
    CUDA(cuGraphInstantiateWithFlags, &runnable, original, 0);
    for (int round = 0; round < 2; round++) {
        const trial_buffers at = trial_upload(&subject);
        void *newer = capture(handle, stream, at);
        copy_parameters(runnable, original, newer);
        CUDA(cuGraphDestroy, newer);
        expect_nothing_is_freed();
        /* This would take the place of scratch that had been freed. */
        const trial_buffers bystander = trial_upload(&subject);
        CUDA(cuGraphLaunch, runnable, stream);
        trial_finish(&subject, at);
        EXPECT(trial_is_untouched(&subject, bystander));
        trial_free_buffers(bystander);
    }
    CUDA(cuGraphExecDestroy, runnable);
    CUDA(cuGraphDestroy, original);
    CUDA(cuStreamDestroy, stream);
    trial_free_buffers(first);
    CUFFT(cufftDestroy(handle));
    expect_no_leak(before);
    trial_destroy(&subject);
}

static void with_a_work_area_of_the_plans_own(void) {
    const long long points = test_is_emulated() ? 65536 : 1 << 20;
    expect_update_holds((trial){TYPE_C2C, 1, {points}, .batch = 1}, true);
}

static void with_staging(void) {
    expect_update_holds(
        (trial){TYPE_R2C, 1, {4}, 3, .in_place = true, .layout = {{{4}, 1, 4}, {{3}, 1, 3}}},
        false);
}

/* These planes are chained through the cache, with counters that every launch must find cleared. */
static void with_counters(void) {
    const int members = test_is_emulated() ? 9 : 60;
    const int rows = test_is_emulated() ? 180 : 1440;
    const surefft_problem same = test_problem("r2c:f32:%dx%dx210:axes=1,2:forward", members, rows);
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_workspace(&same, &info));
    EXPECT(info.scratch_bytes > 0);
    expect_update_holds((trial){TYPE_R2C, 2, {rows, 210}, .batch = members}, false);
}

static const test_case tests[] = {
    {"with_a_work_area_of_the_plans_own", with_a_work_area_of_the_plans_own},
    {"with_staging", with_staging},
    {"with_counters", with_counters},
};

TEST_MAIN(tests)
