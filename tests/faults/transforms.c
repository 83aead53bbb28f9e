/* Failures from planning a transform to the copy of its result: on the CPU, on one GPU and on
 * several, in the device's memory and in the host's. */
#include "../split/support.h"
#include "process.h"
#include "sweep.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    surefft_problem problem;
    surefft_side from;
    sample values;
    const char *text; /* of the plan, when nothing fails */
    bool on_host, general;
    const folder *cache; /* if set, it is emptied first */
} task;

static surefft_status run_on_devices(const task *work, const surefft_plan *plan,
                                     const surefft_buffer *input, const surefft_buffer *output) {
    const sample *values = &work->values;
    surefft_status status =
        surefft_copy_in(plan, work->from, input, values->input, values->input_bytes);
    status = status ? status : run_from(plan, work->from, input, output, NULL);
    return status ? status
                  : surefft_copy_out(plan, (surefft_side)!work->from, output, values->output,
                                     values->output_bytes);
}

static void through_buffers(const task *work, const surefft_plan *plan) {
    surefft_buffer input = SUREFFT_INIT(surefft_buffer);
    surefft_buffer output = SUREFFT_INIT(surefft_buffer);
    const bool in_place = work->problem.flags & SUREFFT_IN_PLACE;
    STEP(surefft_allocate(plan, work->from, &input));
    STEP(in_place ? SUREFFT_OK : surefft_allocate(plan, (surefft_side)!work->from, &output));
    STEP(run_on_devices(work, plan, &input, in_place ? &input : &output));
    surefft_free(&input);
    surefft_free(&output);
}

static surefft_status plan_checked(const task *work, surefft_plan **plan) {
    const surefft_status status = surefft_plan_create(&work->problem, plan);
    EXPECT((status == SUREFFT_OK) == (*plan != NULL));
    EXPECT(!*plan || strcmp(surefft_plan_text(*plan), work->text) == 0);
    return status;
}

static void transform(void *subject) {
    const task *work = subject;
    if (work->cache) {
        folder_empty(work->cache);
    }
    surefft_plan *plan = NULL;
    STEP(plan_checked(work, &plan));
    if (work->on_host) {
        const surefft_buffer input = host_buffer(work->values.input, work->values.input_bytes);
        const surefft_buffer output = host_buffer(work->values.output, work->values.output_bytes);
        STEP(run_from(plan, work->from, &input, &output, NULL));
    } else {
        through_buffers(work, plan);
    }
    expect_sample(&work->values);
    surefft_plan_destroy(plan);
}

/* Runs the inverse if the token says so. */
static void sweep_task(const char *token, const char *devices, task work, scenario played) {
    work.problem = test_problem("%s", token);
    work.problem.device = devices;
    work.problem.flags |= work.general ? SUREFFT_COMPILE_NEVER : 0;
    work.from = work.problem.flags & SUREFFT_INVERSE_ONLY ? SUREFFT_SPECTRUM : SUREFFT_SIGNAL;
    work.values = sample_create(token, work.from);
    /* A window that changes nothing, but that the plan has to keep. */
    static const double ones[] = {1, 1, 1, 1, 1, 1, 1, 1};
    if (work.problem.window == SUREFFT_CUSTOM_WINDOW) {
        work.problem.window_values = ones;
        work.problem.window_count = sizeof ones / sizeof *ones;
    }
    surefft_plan *usual = NULL;
    EXPECT_OK(surefft_plan_create(&work.problem, &usual));
    char *text = strdup(surefft_plan_text(usual));
    surefft_plan_destroy(usual);
    work.text = text;
    played.name = token;
    played.play = transform;
    played.subject = &work;
    sweep(played);
    free(text);
    sample_destroy(&work.values);
}

static void on_the_cpu(void) {
    static const char *const tokens[] = {
        "c2c:f32:60",                               /* one pass */
        "r2c:f32:3x8:axes=1:window=custom:forward", /* the caller's table */
        "r2c:f32:67x9x10:inverse:threads=2",        /* convolutions, staging and threads */
        "c2c:f32:6x97:signal=-1,12:forward",        /* a copy through a buffer */
        "r2c:f32:40009:forward:limit=90000000", /* a filter that is transformed while planning */
    };
    for (size_t i = 0; i < sizeof tokens / sizeof *tokens; i++) {
        sweep_task(tokens[i], "cpu", (task){0}, (scenario){0});
    }
}

static void on_one_gpu(void) {
    sweep_task(WITH_SCRATCH, "cuda:0", (task){0},
               (scenario){.landmark = "cuModuleLoadData", .cold = true});
    sweep_task("c2c:f32:6x4:signal=-1,12:forward", "cuda:0", (task){0},
               (scenario){.landmark = "cuCtxPushCurrent_v2", .without_context = true});
}

static void on_the_general_kernel(void) {
    sweep_task("r2c:f32:2x3x8:inverse", "cuda:0", (task){.general = true},
               (scenario){.landmark = "cuLaunchKernelEx"});
}

/* The GPU computes this window. */
static void with_a_long_table(void) {
    sweep_task("r2c:f32:8200:window=hann:forward", "cuda:0", (task){0},
               (scenario){.landmark = "cuLaunchKernelEx"});
}

static void with_an_empty_cache(void) {
    const own_cache cache = own_cache_begin();
    sweep_task("c2c:f32:67:forward", "cuda:0", (task){.cache = &cache.home},
               (scenario){.landmark = "nvrtcGetCUBIN", .cold = true});
    own_cache_end(&cache);
}

static void on_several_gpus(void) {
    sweep_task("c2c:4x4:inplace:forward", "cuda:0,cuda:1", (task){0},
               (scenario){.landmark = "cuMemcpy3DPeerAsync", .without_context = true});
    sweep_task("r2c:4x4:inverse:transposed", "cuda:2,cuda:0", (task){0},
               (scenario){.landmark = "cuDeviceCanAccessPeer"});
    sweep_task("r2c:4x4:kinds=dct2,-:centered:forward", "cuda:0,cuda:1", (task){0},
               (scenario){.landmark = "cuMemcpy3DPeerAsync"});
    sweep_task("c2c:2x2x2:grid=2x2:forward", "cuda:0,cuda:1,cuda:2,cuda:0", (task){0},
               (scenario){.landmark = "cuLaunchKernelEx"});
}

static void on_host_arrays(void) {
    sweep_task(
        "c2c:4x4:axes=1:forward", "cuda:0,cuda:1", (task){.on_host = true},
        (scenario){.landmark = "cuEventSynchronize", .without_context = true, .frees = true});
    sweep_task("r2c:16x16:inverse:memory=2800", "cuda:0", (task){.on_host = true},
               (scenario){.landmark = "cuMemHostAlloc", .frees = true});
    sweep_task("dct2:4x4:axes=1:forward:memory=100000", "cuda:0", (task){.on_host = true},
               (scenario){.landmark = "cuMemcpyAsync", .frees = true});
    sweep_task("r2c:24x16:axes=1:window=hann:forward:memory=2800", "cuda:0",
               (task){.on_host = true}, (scenario){.landmark = "cuMemHostAlloc", .frees = true});
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        {"on_the_cpu", on_the_cpu},
        {"on_one_gpu", on_one_gpu},
        {"on_the_general_kernel", on_the_general_kernel},
        {"with_a_long_table", with_a_long_table},
        {"with_an_empty_cache", with_an_empty_cache},
        {"on_several_gpus", on_several_gpus},
        {"on_host_arrays", on_host_arrays},
    };
    const bool on_cpu = strcmp(test_device(), "cpu") == 0;
    return test_main(argc, argv, tests + !on_cpu, on_cpu ? 1 : sizeof tests / sizeof *tests - 1);
}
