/* How a run on a list of GPUs is ordered with the caller's streams, and with other runs. */
#include "support.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define TOKEN "c2c:10x8:inplace"

/* Slabs of this problem lie in the packed array one after another. */
static void queue_copies(const surefft_buffer *data, char *pinned, bool inward, void *stream) {
    const surefft_buffer *parts = data->data;
    for (size_t i = 0; i < data->bytes / sizeof *parts; pinned += parts[i++].bytes) {
        CUDA(cuMemcpyAsync, inward ? parts[i].data : pinned, inward ? pinned : parts[i].data,
             parts[i].bytes, stream);
    }
}

/* Copies in, transforms and copies out on one stream, and waits for nothing else. */
static bool is_right_on(const surefft_plan *plan, const sample *values, void *stream) {
    surefft_buffer data = allocated(plan, SUREFFT_SIGNAL);
    void *pinned = NULL;
    CUDA(cuMemHostAlloc, &pinned, values->input_bytes, 0);
    memcpy(pinned, values->input, values->input_bytes);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.stream = stream;
    queue_copies(&data, pinned, true, stream);
    EXPECT_OK(surefft_forward(plan, &data, &data, &options));
    queue_copies(&data, pinned, false, stream);
    CUDA(cuStreamSynchronize, stream);
    memcpy(values->output, pinned, values->output_bytes);
    EXPECT_OK(surefft_wait(plan));
    CUDA(cuMemFreeHost, pinned);
    surefft_free(&data);
    return sample_error(values) <= values->bound;
}

/* The stream is cuda:0's, which is not the first in the list if there are several. */
static void one_stream_orders_every_device(void) {
    void *context = use_primary_context();
    void *streams[] = {new_stream(CUDA_STREAM_NON_BLOCKING), NULL, CUDA_STREAM_PER_THREAD};
    surefft_plan *plan = plan_on(device_list(3), TOKEN);
    sample values = sample_create(TOKEN, SUREFFT_SIGNAL);
    for (int i = 0; i < 30; i++) {
        EXPECT(is_right_on(plan, &values, streams[i % 3]));
    }
    EXPECT(current_context() == context);
    if (test_is_emulated()) {
        emulator()->sabotage(0, 1);
        EXPECT(!is_right_on(plan, &values, streams[0]));
        emulator()->sabotage(0, 0);
    }
    sample_destroy(&values);
    surefft_plan_destroy(plan);
    CUDA(cuStreamDestroy, streams[0]);
}

static void a_run_does_not_block_and_outlives_its_plan(void) {
    surefft_plan *plan = plan_on(device_list(3), TOKEN ":transposed");
    surefft_plan *twin = plan_on(device_list(3), TOKEN ":transposed");
    sample values = sample_create(TOKEN, SUREFFT_SIGNAL);
    surefft_buffer data = allocated(plan, SUREFFT_SIGNAL);
    EXPECT_OK(surefft_copy_in(plan, SUREFFT_SIGNAL, &data, values.input, values.input_bytes));
    const emulator_counters before = read_counters();
    EXPECT_OK(surefft_forward(plan, &data, &data, NULL));
    EXPECT(read_counters().synchronisations == before.synchronisations);
    surefft_plan_destroy(plan);
    EXPECT_OK(surefft_copy_out(twin, SUREFFT_SPECTRUM, &data, values.output, values.output_bytes));
    expect_sample(&values);
    /* Freeing one part must wait for the other GPUs, which read it. */
    EXPECT_OK(surefft_inverse(twin, &data, &data, NULL));
    surefft_free(&data);
    surefft_plan_destroy(twin);
    sample_destroy(&values);
}

typedef struct {
    const surefft_plan *plan;
    sample values;
} errand;

static void *run_errand(void *argument) {
    const errand *task = argument;
    const sample *values = &task->values;
    use_primary_context();
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    for (int i = 0; i < 5; i++) {
        EXPECT(is_right_on(task->plan, values, stream));
        memcpy(values->output, values->input, values->input_bytes);
        const surefft_buffer data = host_buffer(values->output, values->output_bytes);
        EXPECT_OK(surefft_forward(task->plan, &data, &data, NULL));
        expect_sample(values);
    }
    CUDA(cuStreamDestroy, stream);
    return NULL;
}

static void threads_share_a_plan(void) {
    surefft_plan *plan = plan_on(device_list(2), TOKEN);
    errand tasks[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        tasks[i] = (errand){plan, sample_create(TOKEN, SUREFFT_SIGNAL)};
        EXPECT(pthread_create(&threads[i], NULL, run_errand, &tasks[i]) == 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        sample_destroy(&tasks[i].values);
    }
    surefft_plan_destroy(plan);
}

/* The graph holds a forward, an inverse and a forward run, and is launched after its plan's end. */
static void capture_and_replay(const char *token, const char *flags) {
    use_primary_context();
    const emulator_counters before = read_counters();
    char flagged[SUREFFT_TOKEN_BYTES];
    snprintf(flagged, sizeof flagged, "%s%s", token, flags);
    surefft_plan *plan = plan_on(device_list(3), flagged);
    surefft_plan *twin = plan_on(device_list(3), flagged);
    sample values = sample_create(token, SUREFFT_SIGNAL);
    surefft_buffer data = allocated(plan, SUREFFT_SIGNAL);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    CUDA(cuStreamBeginCapture, options.stream, CUDA_CAPTURE_GLOBAL);
    for (int i = 0; i < 3; i++) {
        EXPECT_OK(run_from(plan, (surefft_side)(i % 2), &data, &data, &options));
    }
    void *graph = end_capture(options.stream);
    surefft_plan_destroy(plan);
    values.bound *= 2;
    for (int round = 0; graph && round < 5; round++) {
        EXPECT_OK(surefft_copy_in(twin, SUREFFT_SIGNAL, &data, values.input, values.input_bytes));
        CUDA(cuGraphLaunch, graph, options.stream);
        CUDA(cuStreamSynchronize, options.stream);
        EXPECT_OK(
            surefft_copy_out(twin, SUREFFT_SPECTRUM, &data, values.output, values.output_bytes));
        expect_sample(&values);
    }
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuStreamDestroy, options.stream);
    surefft_free(&data);
    surefft_plan_destroy(twin);
    sample_destroy(&values);
    expect_no_leak(before);
}

static void a_run_is_captured(void) {
    capture_and_replay(TOKEN, "");
    capture_and_replay(TOKEN, ":transposed");
    capture_and_replay("c2c:10x8:axes=1:inplace", "");
}

static void host_captures_and_strange_streams_are_refused(void) {
    use_primary_context();
    surefft_plan *plan = plan_on(device_list(2), TOKEN);
    surefft_buffer data = allocated(plan, SUREFFT_SIGNAL);
    float values[160] = {0};
    const surefft_buffer on_host = host_buffer(values, sizeof values);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    CUDA(cuStreamBeginCapture, options.stream, CUDA_CAPTURE_GLOBAL);
    EXPECT_ERROR(surefft_forward(plan, &on_host, &on_host, &options), SUREFFT_ERROR_ARGUMENT,
                 "capturing");
    void *graph = NULL;
    CUDA(cuStreamEndCapture, options.stream, &graph);
    CUDA(cuGraphDestroy, graph);
    CUDA(cuStreamDestroy, options.stream);

    void *context = NULL;
    CUDA(cuCtxCreate, &context, 0, 0);
    options.stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    EXPECT_ERROR(surefft_forward(plan, &data, &data, &options), SUREFFT_ERROR_ARGUMENT, "none of");
    CUDA(cuCtxDestroy, context);
    surefft_free(&data);
    surefft_plan_destroy(plan);
}

static const test_case tests[] = {
    {"one_stream_orders_every_device", one_stream_orders_every_device},
    {"a_run_does_not_block_and_outlives_its_plan", a_run_does_not_block_and_outlives_its_plan},
    {"threads_share_a_plan", threads_share_a_plan},
    {"a_run_is_captured", a_run_is_captured},
    {"host_captures_and_strange_streams_are_refused",
     host_captures_and_strange_streams_are_refused},
};

TEST_MAIN(tests)
