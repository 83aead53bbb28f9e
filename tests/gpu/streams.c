/* Runs on the caller's streams: their order, the plan's scratch, and many threads at once. */
#include "job.h"
#include "process.h"

#include <errno.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    STREAMS = 4,
    SCRATCHES = 20
};

/* Too long for one block, so that its passes hand the line on through scratch. */
#define LONG_LINE "c2c:f32:65536:forward"

/* A run on any other stream would miss the input, or be missed by the copy of the output. */
static void a_run_keeps_its_place_in_the_stream(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    void *const streams[] = {new_stream(CUDA_STREAM_NON_BLOCKING), new_stream(CUDA_STREAM_BLOCKING),
                             CUDA_STREAM_PER_THREAD, NULL};
    for (int round = 0; round < 40; round++) {
        void *stream = streams[round % 4];
        CUDA(cuMemsetD8Async, work.input.data, 0, work.input.bytes, stream);
        CUDA(cuMemcpyAsync, work.input.data, work.source, work.input.bytes, stream);
        EXPECT_OK(job_run(&work, stream, NULL));
        CUDA(cuMemsetD8Async, work.input.data, 0, work.input.bytes, stream);
        EXPECT_THAT(job_is_done(&work, stream), "wrong in round %d", round);
    }
    CUDA(cuStreamDestroy, streams[0]);
    CUDA(cuStreamDestroy, streams[1]);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void run_on_several_streams(const char *token, bool with_own_scratch, int rounds) {
    use_primary_context();
    surefft_plan *plan = plan_for(token);
    EXPECT_THAT(scratch_bytes_of(plan) > 0, "%s no longer uses scratch", token);
    job jobs[STREAMS];
    void *streams[STREAMS];
    surefft_buffer scratch[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        jobs[i] = job_create(plan, token);
        streams[i] = new_stream(CUDA_STREAM_NON_BLOCKING);
        scratch[i] = device_buffer(scratch_bytes_of(plan));
    }
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < STREAMS; i++) {
            EXPECT_OK(job_run(&jobs[i], streams[i], with_own_scratch ? &scratch[i] : NULL));
        }
        for (int i = 0; i < STREAMS; i++) {
            EXPECT_THAT(job_is_done(&jobs[i], streams[i]), "%s: wrong on stream %d", token, i);
        }
    }
    for (int i = 0; i < STREAMS; i++) {
        CUDA(cuStreamDestroy, streams[i]);
        CUDA(cuMemFree, scratch[i].data);
        job_destroy(&jobs[i]);
    }
    surefft_plan_destroy(plan);
}

static void streams_take_turns_with_the_plans_scratch(void) {
    run_on_several_streams(WITH_SCRATCH, false, 50);
    run_on_several_streams(LONG_LINE, false, 10);
}

static void streams_may_bring_their_own_scratch(void) {
    run_on_several_streams(WITH_SCRATCH, true, 20);
    run_on_several_streams(WITH_SCRATCH ":scratch", true, 20);
}

/* Holds a stream up until it is opened. The deadline only turns a deadlock into a failure. */
static void wait_at_gate(void *gate) {
    const struct timespec deadline = {.tv_sec = time(NULL) + 60};
    EXPECT_THAT(TEMP_FAILURE_RETRY(sem_timedwait(gate, &deadline)) == 0,
                "the library waited for the device");
}

static void a_run_only_queues_work(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job work = job_create(plan, WITH_SCRATCH);
    void *stream = new_stream(CUDA_STREAM_BLOCKING);
    const size_t bytes = scratch_bytes_of(plan);
    const surefft_buffer room = device_buffer(SCRATCHES * bytes);
    sem_t gate;
    sem_init(&gate, 0, 0);
    CUDA(cuLaunchHostFunc, stream, wait_at_gate, &gate);
    const emulator_counters before = read_counters();
    /* These are enough for the library to make graphs, and to replace some with others. */
    for (size_t i = 0; i < SCRATCHES * 10; i++) {
        const surefft_buffer scratch = surefft_wrap((char *)room.data + i / 10 * bytes, bytes);
        EXPECT_OK(job_run(&work, stream, &scratch));
    }
    EXPECT_OK(job_run(&work, stream, NULL));
    EXPECT_OK(job_run(&work, NULL, NULL));
    const emulator_counters after = read_counters();
    sem_post(&gate);
    EXPECT(after.synchronisations == before.synchronisations);
    EXPECT(after.compiles == before.compiles && after.module_loads == before.module_loads);
    EXPECT(after.allocations == before.allocations);
    EXPECT(job_is_done(&work, NULL));
    sem_destroy(&gate);
    CUDA(cuMemFree, room.data);
    CUDA(cuStreamDestroy, stream);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void a_copy_waits_for_every_stream(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(LONG_LINE);
    job work = job_create(plan, LONG_LINE);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    for (int round = 0; round < 8; round++) {
        float first = 0;
        const surefft_buffer to = surefft_wrap(&first, sizeof first);
        const surefft_buffer from = surefft_wrap(work.output.data, sizeof first);
        EXPECT_OK(job_run(&work, stream, NULL));
        EXPECT_OK(surefft_copy_bytes(plan, &to, &from));
        EXPECT(first == work.expected[0]);
        EXPECT(job_is_done(&work, stream));
    }
    CUDA(cuStreamDestroy, stream);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void queued_runs_outlive_their_plan(void) {
    use_primary_context();
    const emulator_counters before = read_counters();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    job jobs[2] = {job_create(plan, WITH_SCRATCH), job_create(plan, WITH_SCRATCH)};
    void *streams[2] = {new_stream(CUDA_STREAM_NON_BLOCKING), new_stream(CUDA_STREAM_NON_BLOCKING)};
    for (int i = 0; i < 400; i++) {
        EXPECT_OK(job_run(&jobs[i % 2], streams[i % 2], NULL));
    }
    surefft_plan_destroy(plan);
    /* This one is likely to get the other's memory, and to write its own tables there. */
    expect_transform(WITHOUT_SCRATCH);
    for (int i = 0; i < 2; i++) {
        EXPECT(job_is_done(&jobs[i], streams[i]));
        CUDA(cuStreamDestroy, streams[i]);
        job_destroy(&jobs[i]);
    }
    expect_no_leak(before);
}

/* Half of the threads use the per-thread stream, which has the same handle in all of them. */
static void run_many_times(void *plan, int index) {
    use_primary_context();
    job work = job_create(plan, WITH_SCRATCH);
    void *own = new_stream(CUDA_STREAM_NON_BLOCKING);
    void *stream = index % 2 ? own : CUDA_STREAM_PER_THREAD;
    int wrong = 0;
    for (int round = 0; round < 125; round++) {
        EXPECT_OK(job_run(&work, stream, NULL));
        wrong += !job_is_done(&work, stream);
    }
    EXPECT_THAT(wrong == 0, "thread %d got %d wrong results", index, wrong);
    CUDA(cuStreamDestroy, own);
    job_destroy(&work);
}

static void threads_share_a_plan(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITH_SCRATCH);
    run_in_threads(8, run_many_times, plan);
    surefft_plan_destroy(plan);
}

/* The threads meet on some lengths, both before and after those have been compiled. */
static void plan_many_times(void *unused, int index) {
    (void)unused;
    use_primary_context();
    for (int round = 0; round < 6; round++) {
        char token[64];
        snprintf(token, sizeof token, "c2c:f32:5x%d:axes=1:forward", 20 + (index + round) % 4);
        expect_transform(token);
    }
}

static void threads_plan_without_a_lock(void) {
    const emulator_counters before = read_counters();
    run_in_threads(8, plan_many_times, NULL);
    expect_no_leak(before);
}

static const test_case tests[] = {
    {"a_run_keeps_its_place_in_the_stream", a_run_keeps_its_place_in_the_stream},
    {"streams_take_turns_with_the_plans_scratch", streams_take_turns_with_the_plans_scratch},
    {"streams_may_bring_their_own_scratch", streams_may_bring_their_own_scratch},
    {"a_run_only_queues_work", a_run_only_queues_work},
    {"a_copy_waits_for_every_stream", a_copy_waits_for_every_stream},
    {"queued_runs_outlive_their_plan", queued_runs_outlive_their_plan},
    {"threads_share_a_plan", threads_share_a_plan},
    {"threads_plan_without_a_lock", threads_plan_without_a_lock},
};

TEST_MAIN(tests)
