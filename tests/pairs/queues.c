/* Pairs on a GPU's streams and in its graphs. */
#include "job.h"
#include "trial.h"

#include <string.h>

#define SIGNALS SUREFFT_PAIRS_SIGNALS
#define RESULT SUREFFT_PAIRS_RESULT

static surefft_pairs_problem stacked(void) {
    return trial_problem(SUREFFT_PAIRS_LAGS, 13, 11, 24, 0);
}

static surefft_status run_on(const trial *t, const surefft_buffer *arrays, void *stream) {
    surefft_pairs_run_options options = trial_options(t, arrays);
    options.stream = stream;
    return surefft_pairs_run(t->plan, &arrays[SIGNALS], &arrays[RESULT], &options);
}

static void expect_done(const trial *t, void *stream) {
    trial_poison(t);
    CUDA(cuMemcpyAsync, t->host[RESULT].data, t->device[RESULT].data, t->host[RESULT].bytes,
         stream);
    CUDA(cuStreamSynchronize, stream);
    trial_check(t, 1);
}

/* The second has other data, and borrows the first one's plan and so its scratch. */
static void two_streams_share_a_plan_without_waiting(void) {
    void *context = use_primary_context();
    const surefft_pairs_problem problem = stacked();
    trial t[2];
    void *streams[2];
    for (int i = 0; i < 2; i++) {
        if (!trial_open(&problem, &t[i])) {
            return;
        }
        trial_set_sample(&t[i], 3, 3, 3, 5 * i);
        trial_upload(&t[i]);
        streams[i] = new_stream(CUDA_STREAM_NON_BLOCKING);
    }
    const emulator_counters before = read_counters();
    for (int run = 0; run < 6; run++) {
        EXPECT_OK(run_on(&t[0], t[run % 2].device, streams[run % 2]));
    }
    EXPECT(read_counters().synchronisations == before.synchronisations);
    EXPECT(read_counters().compiles == before.compiles && current_context() == context);
    for (int i = 1; i >= 0; i--) {
        expect_done(&t[i], streams[i]);
        CUDA(cuStreamDestroy, streams[i]);
        trial_close(&t[i]);
    }
}

static void a_graph_outlives_its_plan(void) {
    use_primary_context();
    const emulator_counters before = read_counters();
    const surefft_pairs_problem problem = stacked();
    trial t;
    if (!trial_open(&problem, &t)) {
        return;
    }
    trial_upload(&t);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    EXPECT_ERROR(run_on(&t, t.host, stream), SUREFFT_ERROR_ARGUMENT, "capturing a graph");
    EXPECT_OK(run_on(&t, t.device, stream));
    void *graph = end_capture(stream);
    surefft_pairs_destroy(t.plan);
    t.plan = NULL;
    CUDA(cuGraphLaunch, graph, stream);
    expect_done(&t, stream);
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuStreamDestroy, stream);
    trial_close(&t);
    /* This frees what the graph held. */
    check_problem(problem);
    expect_no_leak(before);
}

static const test_case tests[] = {
    {"two_streams_share_a_plan_without_waiting", two_streams_share_a_plan_without_waiting},
    {"a_graph_outlives_its_plan", a_graph_outlives_its_plan},
};

TEST_MAIN(tests)
