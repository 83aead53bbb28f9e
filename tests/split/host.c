/* GPU plans run on host memory. The limits are small enough for several steps and many pieces. */
#include "ballast.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void every_layout_streams(void) {
    static const char *const tokens[] = {
        "r2c:10x12x14",
        "r2c:10x12x14:memory=8000",
        "r2c:10x12x14:inplace:memory=8000:norm=ortho",
        "r2c:10x12x14:overwrite:memory=3500:norm=forward",
        "r2c:10x12x14:inplace:signal=168,14,1:memory=8000", /* the sides do not line up */
        "r2c:10x12x14:signal=-400,30,-2:spectrum=1,-10,130:memory=8000",
        "r2c:10x12x14:signal=5,1,1:memory=8000", /* windows */
        "r2c:10x12x14:spectrum=0,8,1:overwrite:memory=8000",
        "r2c:200x8x8:axes=1,2:inplace:signal=64,8,1:memory=9000",
        "c2c:10x12x14:inplace:spectrum=1,10,120:memory=5000",
        "c2c:10x12x14:axes=0,2:memory=5000",
        "c2c:f64:1x8x200:axes=0,1:memory=9000",
    };
    for (size_t i = 0; i < sizeof tokens / sizeof *tokens; i++) {
        expect_on_host("cuda:0", tokens[i]);
    }
}

/* More than one task of packing in a strip, and a last one that is short. */
static void threads_pack_the_strips(void) {
    expect_on_host("cuda:0", "r2c:1001x12x14:axes=1,2:inplace:threads=3:forward");
}

static void lists_share_the_pieces(void) {
    static const int counts[] = {2, 3, 8};
    for (int i = 0; i < 3; i++) {
        char token[64];
        const int repeats = (counts[i] - 1) / surefft_gpu_count() + 1;
        snprintf(token, sizeof token, "r2c:10x12x14:inplace:memory=%d", 8000 * repeats);
        expect_on_host(device_list(counts[i]), token);
        expect_on_host(device_list(counts[i]), "r2c:7x8x8:axes=1,2");
    }
}

static void note_progress(void *context, double fraction) {
    double *seen = context;
    EXPECT(fraction > seen[0] && fraction <= 1);
    seen[0] = fraction;
    seen[1]++;
}

static void expect_run(const surefft_plan *plan, const sample *values, void *input, void *output) {
    const surefft_buffer from = host_buffer(input, values->input_bytes);
    const surefft_buffer to = host_buffer(output, values->output_bytes);
    double seen[2] = {0, 0};
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.progress = note_progress;
    options.progress_context = seen;
    EXPECT_OK(surefft_forward(plan, &from, &to, &options));
    EXPECT(seen[0] == 1 && seen[1] > 2);
    memmove(values->output, output, values->output_bytes);
    expect_sample(values);
}

static void the_need_that_is_named_is_enough_and_is_kept_to(void) {
    surefft_problem problem = test_problem("r2c:10x12x14:memory=100");
    surefft_plan *plan = NULL;
    EXPECT_ERROR(surefft_plan_create(&problem, &plan), SUREFFT_ERROR_WORKSPACE_LIMIT,
                 "memory_limit is 100");
    const size_t needed = test_needed_bytes();
    problem.memory_limit = needed - 1;
    EXPECT_ERROR(surefft_plan_create(&problem, &plan), SUREFFT_ERROR_WORKSPACE_LIMIT,
                 "a line at a time");
    sample values = sample_create("r2c:10x12x14", SUREFFT_SIGNAL);
    for (problem.memory_limit = needed; problem.memory_limit < 9000; problem.memory_limit *= 2) {
        const emulator_counters before = read_counters();
        EXPECT_OK(surefft_plan_create(&problem, &plan));
        expect_run(plan, &values, values.input, values.output);
        EXPECT(read_counters().peak_bytes - before.allocated_bytes <=
               (int64_t)problem.memory_limit);
        surefft_plan_destroy(plan);
        expect_no_leak(before);
    }
    sample_destroy(&values);
}

/* The input is still on its way, on the default stream, when the run is asked for. */
static void expect_pinned(const char *token) {
    use_primary_context();
    surefft_plan *plan = plan_on("cuda:0", token);
    sample values = sample_create(token, SUREFFT_SIGNAL);
    void *pinned[2];
    CUDA(cuMemHostAlloc, &pinned[0], values.input_bytes, 0);
    CUDA(cuMemHostAlloc, &pinned[1], values.output_bytes, 0);
    const surefft_buffer source = device_buffer(values.input_bytes);
    CUDA(cuMemcpyAsync, source.data, values.input, values.input_bytes, NULL);
    CUDA(cuMemcpyAsync, pinned[0], source.data, values.input_bytes, NULL);
    expect_run(plan, &values, pinned[0], pinned[1]);
    CUDA(cuMemFree, source.data);
    CUDA(cuMemFreeHost, pinned[0]);
    CUDA(cuMemFreeHost, pinned[1]);
    sample_destroy(&values);
    surefft_plan_destroy(plan);
}

/* Rows of the first two are long enough to go directly. */
static void pinned_arrays(void) {
    expect_pinned("c2c:10x8x64:memory=30000");
    expect_pinned("r2c:10x8x160:memory=40000");
    expect_pinned("r2c:10x12x14:memory=8000");
}

/* Its inverse would need 4 TB of scratch on the device. */
static void a_plan_may_exceed_the_gpu(void) {
    surefft_plan *plan = plan_on("cuda:0", "r2c:1024x1024x1024x1024:inverse");
    EXPECT(scratch_bytes_of(plan) > (size_t)1 << 41);
    surefft_plan_destroy(plan);
}

static void the_limit_is_found(void) {
    if (!needs_emulator("a real GPU cannot be filled to the byte")) {
        return;
    }
    use_primary_context();
    surefft_plan *plan = plan_on("cuda:0", "r2c:10x12x14:forward");
    sample values = sample_create("r2c:10x12x14", SUREFFT_SIGNAL);
    const surefft_buffer from = host_buffer(values.input, values.input_bytes);
    const surefft_buffer to = host_buffer(values.output, values.output_bytes);
    EXPECT_OK(surefft_forward(plan, &from, &to, NULL));
    expect_sample(&values);
    const surefft_buffer most = device_buffer(free_device_bytes() - 8000);
    expect_run(plan, &values, values.input, values.output);
    const surefft_buffer rest = device_buffer(free_device_bytes());
    EXPECT_ERROR(surefft_forward(plan, &from, &to, NULL), SUREFFT_ERROR_MEMORY, "0 are free");
    CUDA(cuMemFree, rest.data);
    expect_run(plan, &values, values.input, values.output);
    CUDA(cuMemFree, most.data);
    sample_destroy(&values);
    surefft_plan_destroy(plan);
}

static void device_memory_is_told_apart(void) {
    surefft_plan *plan = plan_on("cuda:0", "r2c:5x2x12x14:memory=8000");
    surefft_buffer signal = allocated(plan, SUREFFT_SIGNAL);
    surefft_buffer spectrum = allocated(plan, SUREFFT_SPECTRUM);
    const surefft_buffer from = host_buffer(signal.data, signal.bytes);
    const surefft_buffer to = host_buffer(spectrum.data, spectrum.bytes);
    EXPECT_ERROR(surefft_forward(plan, &from, &to, NULL), SUREFFT_ERROR_POINTER, "is on cuda:0");
    EXPECT_ERROR(surefft_inverse(plan, &spectrum, &signal, NULL), SUREFFT_ERROR_ARGUMENT,
                 "memory_limit");
    surefft_free(&signal);
    surefft_free(&spectrum);
    surefft_plan_destroy(plan);
}

static const test_case tests[] = {
    {"every_layout_streams", every_layout_streams},
    {"threads_pack_the_strips", threads_pack_the_strips},
    {"lists_share_the_pieces", lists_share_the_pieces},
    {"the_need_that_is_named_is_enough_and_is_kept_to",
     the_need_that_is_named_is_enough_and_is_kept_to},
    {"pinned_arrays", pinned_arrays},
    {"a_plan_may_exceed_the_gpu", a_plan_may_exceed_the_gpu},
    {"the_limit_is_found", the_limit_is_found},
    {"device_memory_is_told_apart", device_memory_is_told_apart},
};

TEST_MAIN(tests)
