/* Failures where work outlives the call that queued it: in a capture, in the library's own
 * graphs, and in destroying a plan. */
#include "../split/support.h"
#include "sweep.h"

typedef struct {
    const char *token, *devices;
    surefft_side from;
    sample values;
} task;

typedef struct {
    surefft_plan *plan;
    surefft_buffer input, output;
} ready;

static ready make_ready(const task *work) {
    ready made = {.plan = plan_on(work->devices, work->token)};
    made.input = allocated(made.plan, work->from);
    made.output = allocated(made.plan, (surefft_side)!work->from);
    EXPECT_OK(surefft_copy_in(made.plan, work->from, &made.input, work->values.input,
                              work->values.input_bytes));
    return made;
}

/* The plan is gone by now. Making another also frees what ended graphs held. */
static void finish(const task *work, ready *made) {
    surefft_plan *plan = plan_on(work->devices, work->token);
    EXPECT_OK(surefft_copy_out(plan, (surefft_side)!work->from, &made->output, work->values.output,
                               work->values.output_bytes));
    expect_sample(&work->values);
    surefft_free(&made->input);
    surefft_free(&made->output);
    surefft_plan_destroy(plan);
}

static void run_in_capture(void *subject) {
    const task *work = subject;
    ready made = make_ready(work);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    CUDA(cuStreamBeginCapture, options.stream, CUDA_CAPTURE_GLOBAL);
    STEP(run_from(made.plan, work->from, &made.input, &made.output, &options));
    void *graph = end_capture(options.stream);
    surefft_plan_destroy(made.plan);
    CUDA(cuGraphLaunch, graph, options.stream);
    CUDA(cuStreamSynchronize, options.stream);
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuStreamDestroy, options.stream);
    finish(work, &made);
}

static surefft_status destroy(surefft_plan *plan) {
    surefft_plan_destroy(plan);
    return SUREFFT_OK;
}

/* Nothing can be reported from here, but the queued run must be safe. */
static void destroy_under_a_run(void *subject) {
    const task *work = subject;
    ready made = make_ready(work);
    EXPECT_OK(run_from(made.plan, work->from, &made.input, &made.output, NULL));
    STEP(destroy(made.plan));
    finish(work, &made);
}

static void run_often(void *subject) {
    const task *work = subject;
    ready made = make_ready(work);
    for (int round = 0; round < 9; round++) {
        STEP(run_from(made.plan, work->from, &made.input, &made.output, NULL));
    }
    surefft_plan_destroy(made.plan);
    finish(work, &made);
}

static void sweep_tasks(scenario played) {
    task tasks[] = {
        {.token = WITH_SCRATCH, .devices = "cuda:0", .from = SUREFFT_SPECTRUM},
        {.token = "c2c:4x4:forward", .devices = "cuda:0,cuda:1", .from = SUREFFT_SIGNAL},
    };
    for (int i = 0; i < 2; i++) {
        tasks[i].values = sample_create(tasks[i].token, tasks[i].from);
        played.name = tasks[i].devices;
        played.subject = &tasks[i];
        sweep(played);
        sample_destroy(&tasks[i].values);
    }
}

static void while_capturing(void) {
    sweep_tasks((scenario){.play = run_in_capture, .landmark = "cuGraphRetainUserObject"});
}

static void while_making_a_graph(void) {
    task work = {.token = WITH_SCRATCH, .devices = "cuda:0", .from = SUREFFT_SPECTRUM};
    work.values = sample_create(work.token, work.from);
    sweep((scenario){.name = work.token,
                     .play = run_often,
                     .subject = &work,
                     .landmark = "cuGraphInstantiateWithFlags"});
    sample_destroy(&work.values);
}

static void while_destroying(void) {
    sweep_tasks((scenario){.play = destroy_under_a_run, .landmark = "cuMemFree_v2", .frees = true});
}

static const test_case tests[] = {
    {"while_capturing", while_capturing},
    {"while_making_a_graph", while_making_a_graph},
    {"while_destroying", while_destroying},
};

TEST_MAIN(tests)
