/* Calls that wait for the GPU, made while another thread captures a graph. Both must work, in every
 * mode of capture and on every kind of stream, and the calls must still wait for earlier runs. */
#include "job.h"
#include "process.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const job *work; /* with no part in the capture */
    void *stream;    /* for its runs */
} bystander;

typedef void action(void *subject, int index);

static const char *busy_token(void) {
    return test_is_emulated() ? WITH_SCRATCH : "r2c:f32:32x64x64x64:inverse";
}

static void during_each_capture(action *act) {
    use_primary_context();
    surefft_plan *plan = plan_for(busy_token());
    job jobs[2] = {job_create(plan, busy_token()), job_create(plan, busy_token())};
    bystander other = {&jobs[1], new_stream(CUDA_STREAM_NON_BLOCKING)};
    void *const streams[] = {new_stream(CUDA_STREAM_BLOCKING), new_stream(CUDA_STREAM_NON_BLOCKING),
                             CUDA_STREAM_PER_THREAD};
    for (int mode = CUDA_CAPTURE_GLOBAL; mode <= CUDA_CAPTURE_RELAXED; mode++) {
        for (int i = 0; i < 3; i++) {
            CUDA(cuStreamBeginCapture, streams[i], mode);
            EXPECT_OK(job_run(&jobs[0], streams[i], NULL));
            run_in_threads(1, act, &other);
            void *graph = end_capture(streams[i]);
            EXPECT(job_is_untouched(&jobs[0], streams[i]));
            CUDA(cuGraphLaunch, graph, streams[i]);
            EXPECT_THAT(job_is_done(&jobs[0], streams[i]), "in mode %d on stream %d", mode, i);
            CUDA(cuGraphExecDestroy, graph);
        }
    }
    CUDA(cuStreamDestroy, streams[0]);
    CUDA(cuStreamDestroy, streams[1]);
    CUDA(cuStreamDestroy, other.stream);
    job_destroy(&jobs[0]);
    job_destroy(&jobs[1]);
    surefft_plan_destroy(plan);
}

static void set_flag(void *flag) {
    *(_Atomic bool *)flag = true;
}

static void wait_and_copy(void *subject, int index) {
    (void)index;
    const bystander *self = subject;
    const job *work = self->work;
    use_primary_context();
    _Atomic bool done = false;
    for (int run = 0; run < (test_is_emulated() ? 1 : 50); run++) {
        EXPECT_OK(job_run(work, self->stream, NULL));
    }
    CUDA(cuLaunchHostFunc, self->stream, set_flag, (void *)&done);
    EXPECT_OK(surefft_wait(work->plan));
    EXPECT(done);

    const size_t bytes = work->output.bytes;
    const surefft_buffer host = surefft_wrap(calloc(1, bytes), bytes);
    EXPECT_OK(surefft_copy_bytes(work->plan, &work->output, &host));
    EXPECT_OK(surefft_copy_in(work->plan, SUREFFT_SPECTRUM, &work->input, work->source,
                              work->input.bytes));
    EXPECT_OK(job_run(work, self->stream, NULL));
    EXPECT_OK(surefft_copy_out(work->plan, SUREFFT_SIGNAL, &work->output, host.data, bytes));
    EXPECT(memcmp(host.data, work->expected, bytes) == 0);
    free(host.data);
}

/* The rows of a real signal in place are padded, so these copies have a pitch. */
static void live_and_die(void *subject, int index) {
    (void)subject;
    (void)index;
    surefft_plan *plan = plan_for("r2c:f32:6x48:inplace:forward:measure");
    float values[2][6 * 48];
    fill_randomly(values[0], sizeof values[0] / sizeof(float), 1);
    surefft_buffer data = SUREFFT_INIT(surefft_buffer);
    EXPECT_OK(surefft_allocate(plan, SUREFFT_SIGNAL, &data));
    EXPECT_OK(surefft_copy_in(plan, SUREFFT_SIGNAL, &data, values[0], sizeof values[0]));
    EXPECT_OK(surefft_copy_out(plan, SUREFFT_SIGNAL, &data, values[1], sizeof values[1]));
    EXPECT(memcmp((char *)values[0], (char *)values[1], sizeof values[0]) == 0);
    surefft_free(&data);
    surefft_plan_destroy(plan);
}

static void waits_and_copies(void) {
    during_each_capture(wait_and_copy);
}

static void tuning_allocating_and_freeing(void) {
    during_each_capture(live_and_die);
}

static const test_case tests[] = {
    {"waits_and_copies", waits_and_copies},
    {"tuning_allocating_and_freeing", tuning_allocating_and_freeing},
};

TEST_MAIN(tests)
