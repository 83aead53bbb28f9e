/* Runs that come again with the same buffers, which the library queues as graphs of its own. */
#include "job.h"
#include "resources.h"

#include <string.h>

enum {
    OFTEN = 12,    /* more runs than the library needs to make a graph */
    MANY_JOBS = 40 /* more than it keeps graphs for */
};

static void run_often(const job *work, void *stream, const surefft_buffer *scratch) {
    for (int round = 0; round < OFTEN; round++) {
        EXPECT_OK(job_run(work, stream, scratch));
        EXPECT_THAT(job_is_done(work, stream), "wrong in round %d", round);
    }
}

/* Only the emulator can tell how a run was queued. */
static void expect_graph(const job *work, void *stream, bool wanted) {
    const emulator_counters before = read_counters();
    EXPECT_OK(job_run(work, stream, NULL));
    const emulator_counters after = read_counters();
    EXPECT(job_is_done(work, stream));
    EXPECT(!test_is_emulated() || (after.graph_launches - before.graph_launches == wanted &&
                                   (after.launches == before.launches) == wanted));
}

static void a_frequent_run_becomes_one_launch(void) {
    static const char *const tokens[] = {WITHOUT_SCRATCH, WITH_SCRATCH,
                                         "c2c:f32:3x64:axes=1:convolve=circular"};
    use_primary_context();
    const emulator_counters before = read_counters();
    for (size_t i = 0; i < sizeof tokens / sizeof *tokens; i++) {
        surefft_plan *plan = plan_for(tokens[i]);
        job work = job_create(plan, tokens[i]);
        expect_graph(&work, NULL, false);
        run_often(&work, NULL, NULL);
        expect_graph(&work, NULL, true);
        job_destroy(&work);
        surefft_plan_destroy(plan);
    }
    expect_no_leak(before);
}

static void another_buffer_or_stream_is_another_run(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job first = job_create(plan, WITH_SCRATCH);
    job second = job_create(plan, WITH_SCRATCH);
    run_often(&first, NULL, NULL);
    job mixed = first;
    mixed.output = second.output;
    expect_graph(&mixed, NULL, false);
    mixed = second;
    mixed.output = first.output;
    expect_graph(&mixed, NULL, false);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    expect_graph(&first, stream, false);
    CUDA(cuStreamDestroy, stream);
    expect_graph(&first, NULL, true);
    job_destroy(&first);
    job_destroy(&second);
    surefft_plan_destroy(plan);
}

/* A graph that kept the old scratch would write there. */
static void another_scratch_is_another_run(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    const surefft_buffer old = device_buffer(scratch_bytes_of(plan));
    const surefft_buffer other = device_buffer(old.bytes);
    run_often(&work, NULL, &old);
    CUDA(cuMemsetD8Async, old.data, 0, old.bytes, NULL);
    run_often(&work, NULL, &other);
    char found[1024];
    static const char zeros[sizeof found];
    CUDA(cuMemcpyAsync, found, old.data, sizeof found, NULL);
    CUDA(cuStreamSynchronize, NULL);
    EXPECT(memcmp(found, zeros, sizeof found) == 0);
    CUDA(cuMemFree, old.data);
    CUDA(cuMemFree, other.data);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

/* Nothing is waited for in between, so graphs make way for others while they are still queued. */
static void new_runs_take_the_place_of_old_ones(void) {
    use_primary_context();
    const emulator_counters before = read_counters();
    surefft_plan *plan = plan_for(WITHOUT_SCRATCH);
    job jobs[MANY_JOBS];
    for (int i = 0; i < MANY_JOBS; i++) {
        jobs[i] = job_create(plan, WITHOUT_SCRATCH);
    }
    for (int i = 0; i < MANY_JOBS * OFTEN; i++) {
        EXPECT_OK(job_run(&jobs[i / OFTEN], NULL, NULL));
    }
    EXPECT(read_counters().graphs - before.graphs < MANY_JOBS / 2);
    expect_graph(&jobs[MANY_JOBS - 1], NULL, true);
    surefft_plan_destroy(plan);
    for (int i = 0; i < MANY_JOBS; i++) {
        EXPECT(i == MANY_JOBS - 1 || job_is_done(&jobs[i], NULL));
        job_destroy(&jobs[i]);
    }
    expect_no_leak(before);
}

static void a_capture_gets_the_kernels_themselves(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITHOUT_SCRATCH);
    job work = job_create(plan, WITHOUT_SCRATCH);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    run_often(&work, stream, NULL);
    const int64_t launched = read_counters().graph_launches;
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    EXPECT_OK(job_run(&work, stream, NULL));
    void *graph = end_capture(stream);
    EXPECT(read_counters().graph_launches == launched && job_is_untouched(&work, stream));
    CUDA(cuGraphLaunch, graph, stream);
    EXPECT(job_is_done(&work, stream));
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuStreamDestroy, stream);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void making_a_graph_breaks_no_capture(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job jobs[2] = {job_create(plan, WITH_SCRATCH), job_create(plan, WITH_SCRATCH)};
    void *streams[2] = {new_stream(CUDA_STREAM_NON_BLOCKING), new_stream(CUDA_STREAM_NON_BLOCKING)};
    CUDA(cuStreamBeginCapture, streams[0], CUDA_CAPTURE_GLOBAL);
    EXPECT_OK(job_run(&jobs[0], streams[0], NULL));
    for (int round = 0; round < OFTEN; round++) {
        EXPECT_OK(job_run(&jobs[1], streams[1], NULL));
    }
    void *graph = end_capture(streams[0]);
    CUDA(cuGraphLaunch, graph, streams[0]);
    for (int i = 0; i < 2; i++) {
        EXPECT(job_is_done(&jobs[i], streams[i]));
        CUDA(cuStreamDestroy, streams[i]);
        job_destroy(&jobs[i]);
    }
    CUDA(cuGraphExecDestroy, graph);
    surefft_plan_destroy(plan);
}

static void a_green_context_keeps_to_its_share(void) {
    void *green = green_context_begin();
    if (!green) {
        return;
    }
    surefft_plan *plan = plan_for(WITHOUT_SCRATCH);
    job work = job_create(plan, WITHOUT_SCRATCH);
    run_often(&work, NULL, NULL);
    expect_graph(&work, NULL, false);
    job_destroy(&work);
    surefft_plan_destroy(plan);
    green_context_end(green);
}

static void a_plan_with_a_limit_holds_no_graph(void) {
    static const char token[] = WITH_SCRATCH ":limit=100000";
    use_primary_context();
    surefft_plan *plan = plan_for(token);
    job work = job_create(plan, token);
    run_often(&work, NULL, NULL);
    expect_graph(&work, NULL, false);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static const test_case tests[] = {
    {"a_frequent_run_becomes_one_launch", a_frequent_run_becomes_one_launch},
    {"another_buffer_or_stream_is_another_run", another_buffer_or_stream_is_another_run},
    {"another_scratch_is_another_run", another_scratch_is_another_run},
    {"new_runs_take_the_place_of_old_ones", new_runs_take_the_place_of_old_ones},
    {"a_capture_gets_the_kernels_themselves", a_capture_gets_the_kernels_themselves},
    {"making_a_graph_breaks_no_capture", making_a_graph_breaks_no_capture},
    {"a_green_context_keeps_to_its_share", a_green_context_keeps_to_its_share},
    {"a_plan_with_a_limit_holds_no_graph", a_plan_with_a_limit_holds_no_graph},
};

TEST_MAIN(tests)
