/* Runs that are captured in CUDA graphs, in the strictest mode of capture. */
#include "job.h"

enum {
    STREAMS = 4
};

static void *capture(const job *work, void *stream, const surefft_buffer *scratch) {
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    EXPECT_OK(job_run(work, stream, scratch));
    return end_capture(stream);
}

static void expect_replays(void *graph, const job *work, void *stream) {
    EXPECT(job_is_untouched(work, stream));
    for (int round = 0; graph && round < 3; round++) {
        CUDA(cuGraphLaunch, graph, stream);
        EXPECT(job_is_done(work, stream));
    }
}

static void capture_and_replay(const char *token, unsigned stream_flags) {
    use_primary_context();
    const emulator_counters before = read_counters();
    surefft_plan *plan = plan_for(token);
    job work = job_create(plan, token);
    void *stream = new_stream(stream_flags);
    void *graph = capture(&work, stream, NULL);
    expect_replays(graph, &work, stream);
    EXPECT_OK(job_run(&work, stream, NULL));
    EXPECT(job_is_done(&work, stream));
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuStreamDestroy, stream);
    job_destroy(&work);
    surefft_plan_destroy(plan);
    expect_no_leak(before);
}

static void a_run_without_scratch_is_captured(void) {
    capture_and_replay(WITHOUT_SCRATCH, CUDA_STREAM_NON_BLOCKING);
}

static void a_run_with_scratch_is_captured(void) {
    capture_and_replay(WITH_SCRATCH, CUDA_STREAM_NON_BLOCKING);
    capture_and_replay(WITH_SCRATCH, CUDA_STREAM_BLOCKING);
}

static void a_convolution_is_captured(void) {
    capture_and_replay("r2c:f32:12x20:convolve=same:filter=3,4:given", CUDA_STREAM_NON_BLOCKING);
}

static void a_graph_uses_the_callers_scratch(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH ":scratch");
    job work = job_create(plan, WITH_SCRATCH ":scratch");
    const surefft_buffer scratch = device_buffer(scratch_bytes_of(plan));
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    const emulator_counters before = read_counters();
    void *graph = capture(&work, stream, &scratch);
    EXPECT(read_counters().allocations == before.allocations);
    expect_replays(graph, &work, stream);
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuStreamDestroy, stream);
    CUDA(cuMemFree, scratch.data);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

/* Such a plan keeps no scratch, so the graph's is freed although the plan lives. */
static void a_captured_run_needs_no_scratch_from_its_caller(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH ":scratch");
    job work = job_create(plan, WITH_SCRATCH ":scratch");
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    const emulator_counters before = read_counters();
    void *graph = capture(&work, stream, NULL);
    EXPECT_ERROR(job_run(&work, stream, NULL), SUREFFT_ERROR_ARGUMENT, "options has no scratch");
    expect_replays(graph, &work, stream);
    CUDA(cuGraphExecDestroy, graph);
    expect_transform(WITHOUT_SCRATCH);
    expect_no_leak(before);
    CUDA(cuStreamDestroy, stream);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

/* Two graphs that were captured on one stream, and a plain run, all at once. */
static void each_graph_has_its_own_scratch(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job jobs[3];
    void *streams[3];
    for (int i = 0; i < 3; i++) {
        jobs[i] = job_create(plan, WITH_SCRATCH);
        streams[i] = new_stream(CUDA_STREAM_NON_BLOCKING);
    }
    void *graphs[2] = {capture(&jobs[0], streams[0], NULL), capture(&jobs[1], streams[0], NULL)};
    for (int round = 0; round < 50; round++) {
        CUDA(cuGraphLaunch, graphs[0], streams[0]);
        CUDA(cuGraphLaunch, graphs[1], streams[1]);
        EXPECT_OK(job_run(&jobs[2], streams[2], NULL));
        for (int i = 0; i < 3; i++) {
            EXPECT_THAT(job_is_done(&jobs[i], streams[i]), "wrong on stream %d", i);
        }
    }
    CUDA(cuGraphExecDestroy, graphs[0]);
    CUDA(cuGraphExecDestroy, graphs[1]);
    for (int i = 0; i < 3; i++) {
        CUDA(cuStreamDestroy, streams[i]);
        job_destroy(&jobs[i]);
    }
    surefft_plan_destroy(plan);
}

static void capturing_again_and_again_takes_no_more_memory(void) {
    if (!needs_emulator("only the emulator counts allocations")) {
        return;
    }
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    const emulator_counters before = read_counters();
    for (int round = 0; round < 10; round++) {
        CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
        EXPECT_OK(job_run(&work, stream, NULL));
        EXPECT_OK(job_run(&work, stream, NULL));
        void *graph = end_capture(stream);
        expect_replays(graph, &work, stream);
        CUDA(cuGraphExecDestroy, graph);
    }
    EXPECT(read_counters().allocations == before.allocations + 1);
    CUDA(cuStreamDestroy, stream);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static size_t free_bytes(void) {
    size_t available = 0;
    size_t total = 0;
    CUDA(cuMemGetInfo, &available, &total);
    return available;
}

/* The runs take the streams in turn, and only the library orders those of different streams. */
static void expect_one_scratch(void *const *streams, int count) {
    const char *token = test_is_emulated() ? WITH_SCRATCH : "c2c:f32:1048576:forward";
    const int runs = test_is_emulated() ? 2 * STREAMS : 200;
    surefft_plan *plan = plan_for(token);
    job jobs[STREAMS];
    void *event = NULL;
    CUDA(cuEventCreate, &event, CUDA_EVENT_WITHOUT_TIMING);
    for (int i = 0; i < count; i++) {
        jobs[i] = job_create(plan, token);
    }
    CUDA(cuStreamBeginCapture, streams[0], CUDA_CAPTURE_GLOBAL);
    CUDA(cuEventRecord, event, streams[0]);
    for (int i = 1; i < count; i++) {
        CUDA(cuStreamWaitEvent, streams[i], event, 0);
    }
    const size_t before = free_bytes();
    for (int run = 0; run < runs; run++) {
        EXPECT_OK(job_run(&jobs[run % count], streams[run % count], NULL));
    }
    const size_t taken = before - free_bytes();
    EXPECT_THAT(taken < 2 * scratch_bytes_of(plan), "%d runs took %zu bytes", runs, taken);
    for (int i = 1; i < count; i++) {
        CUDA(cuEventRecord, event, streams[i]);
        CUDA(cuStreamWaitEvent, streams[0], event, 0);
    }
    void *graph = end_capture(streams[0]);
    for (int round = 0; graph && round < 3; round++) {
        CUDA(cuGraphLaunch, graph, streams[0]);
        for (int i = 0; i < count; i++) {
            EXPECT(job_is_done(&jobs[i], streams[0]));
        }
    }
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuEventDestroy, event);
    for (int i = 0; i < count; i++) {
        job_destroy(&jobs[i]);
    }
    surefft_plan_destroy(plan);
}

static void the_runs_of_a_graph_share_one_scratch(void) {
    use_primary_context();
    void *streams[STREAMS] = {CUDA_STREAM_PER_THREAD};
    for (int i = 1; i < STREAMS; i++) {
        streams[i] = new_stream(CUDA_STREAM_NON_BLOCKING);
    }
    expect_one_scratch(streams, 1);
    expect_one_scratch(streams, STREAMS);
    for (int i = 1; i < STREAMS; i++) {
        CUDA(cuStreamDestroy, streams[i]);
    }
}

/* The second problem is new to the process, and its convolution runs a kernel while planning. */
static void plans_come_and_go_during_a_capture(void) {
    use_primary_context();
    surefft_plan *earlier = plan_for(WITH_SCRATCH);
    job work = job_create(earlier, WITH_SCRATCH);
    void *stream = new_stream(CUDA_STREAM_BLOCKING);
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    surefft_plan *other = plan_for("c2c:f32:107:forward");
    work.plan = plan;
    EXPECT_OK(job_run(&work, stream, NULL));
    surefft_plan_destroy(earlier);
    surefft_plan_destroy(plan);
    void *graph = end_capture(stream);
    expect_replays(graph, &work, stream);
    job other_work = job_create(other, "c2c:f32:107:forward");
    job_destroy(&other_work);
    surefft_plan_destroy(other);
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuStreamDestroy, stream);
    job_destroy(&work);
}

/* The graph is destroyed in its turn while its launches are still queued. */
static void a_graph_outlives_its_plan(void) {
    use_primary_context();
    expect_transform(WITHOUT_SCRATCH);
    const emulator_counters before = read_counters();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    void *graph = capture(&work, stream, NULL);
    surefft_plan_destroy(plan);
    expect_transform(WITHOUT_SCRATCH);
    expect_replays(graph, &work, stream);
    for (int round = 0; round < 50; round++) {
        CUDA(cuGraphLaunch, graph, stream);
    }
    CUDA(cuGraphExecDestroy, graph);
    expect_transform(WITHOUT_SCRATCH);
    EXPECT(job_is_done(&work, stream));
    CUDA(cuStreamDestroy, stream);
    job_destroy(&work);
    /* What ended graphs held is freed when a plan is next made or destroyed. */
    expect_transform(WITHOUT_SCRATCH);
    expect_no_leak(before);
}

/* Each context loads its own copy of a kernel, which fills the cache without compiling. */
static void evict_idle_kernels(void) {
    enum {
        MOST_CONTEXTS = 4096
    };
    static void *contexts[MOST_CONTEXTS];
    const emulator_counters before = read_counters();
    int count = 0;
    while (count < MOST_CONTEXTS &&
           read_counters().module_unloads <= before.module_unloads + before.modules) {
        CUDA(cuCtxCreate, &contexts[count++], 0, 0);
        surefft_plan_destroy(plan_for(WITH_SCRATCH));
        CUDA(cuCtxPopCurrent, NULL);
    }
    EXPECT_THAT(count < MOST_CONTEXTS, "the cache of kernels grows without limit");
    while (count > 0) {
        CUDA(cuCtxDestroy, contexts[--count]);
    }
}

static void a_graph_outlives_the_eviction_of_kernels(void) {
    if (!needs_emulator("it takes hundreds of contexts")) {
        return;
    }
    use_primary_context();
    surefft_plan *plan = plan_for(WITHOUT_SCRATCH);
    job work = job_create(plan, WITHOUT_SCRATCH);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    void *graph = capture(&work, stream, NULL);
    surefft_plan_destroy(plan);
    expect_transform(WITH_SCRATCH);
    evict_idle_kernels();
    expect_replays(graph, &work, stream);
    const emulator_counters before = read_counters();
    expect_transform(WITH_SCRATCH);
    EXPECT_THAT(read_counters().module_loads > before.module_loads, "nothing had been evicted");
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuStreamDestroy, stream);
    job_destroy(&work);
}

static const test_case tests[] = {
    {"a_run_without_scratch_is_captured", a_run_without_scratch_is_captured},
    {"a_run_with_scratch_is_captured", a_run_with_scratch_is_captured},
    {"a_convolution_is_captured", a_convolution_is_captured},
    {"a_graph_uses_the_callers_scratch", a_graph_uses_the_callers_scratch},
    {"a_captured_run_needs_no_scratch_from_its_caller",
     a_captured_run_needs_no_scratch_from_its_caller},
    {"each_graph_has_its_own_scratch", each_graph_has_its_own_scratch},
    {"capturing_again_and_again_takes_no_more_memory",
     capturing_again_and_again_takes_no_more_memory},
    {"the_runs_of_a_graph_share_one_scratch", the_runs_of_a_graph_share_one_scratch},
    {"plans_come_and_go_during_a_capture", plans_come_and_go_during_a_capture},
    {"a_graph_outlives_its_plan", a_graph_outlives_its_plan},
    {"a_graph_outlives_the_eviction_of_kernels", a_graph_outlives_the_eviction_of_kernels},
};

TEST_MAIN(tests)
