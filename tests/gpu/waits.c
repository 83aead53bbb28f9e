/* Blocks of a chain through the cache wait for one another. They must finish, with the same bits,
 * whatever order they start in, however few of them fit, and whatever else is running. */
#include "job.h"

#include <stdio.h>
#include <string.h>

enum {
    STREAMS = 4,
    SEEDS = 12
};

typedef struct {
    char token[128];
    surefft_plan *plan;
} chain;

/* Planes that stay where they are, and long lines in a ring that goes round several times. For the
 * emulator's few lines that takes a limit. */
static chain plan_chain(int which) {
    /* On a real GPU the units must also be too large for a cluster. */
    const bool emulated = test_is_emulated();
    const int members = emulated ? 9 : 60;
    const int points = emulated ? 32768 : 196608;
    const bool ring = which == 1;
    chain made;
    snprintf(made.token, sizeof made.token,
             ring ? "c2c:f32:%dx%d:axes=1:forward%s" : "r2c:f32:%dx%dx210:axes=1,2:forward%s",
             members,
             ring       ? points
             : emulated ? 180
                        : 1440,
             ring && emulated ? ":limit=600000" : "");
    use_primary_context();
    made.plan = plan_for(made.token);
    EXPECT_THAT(strstr(surefft_plan_text(made.plan), "through the cache"),
                "%s is no longer a chain", made.token);
    EXPECT_THAT(!ring ||
                    2 * scratch_bytes_of(made.plan) < (size_t)(members * points) * sizeof(float[2]),
                "the ring of %s no longer goes round", made.token);
    return made;
}

static void for_each_chain(void (*test)(const chain *)) {
    for (int which = 0; which < 2; which++) {
        const chain made = plan_chain(which);
        test(&made);
        surefft_plan_destroy(made.plan);
    }
}

static void run_in_many_orders(const chain *made) {
    job work = job_create(made->plan, made->token);
    for (int seed = 1; seed <= SEEDS; seed++) {
        if (test_is_emulated()) {
            emulator()->seed((uint64_t)seed);
        }
        EXPECT_OK(job_run(&work, NULL, NULL));
        EXPECT_THAT(job_is_done(&work, NULL), "%s: wrong with seed %d", made->token, seed);
    }
    job_destroy(&work);
}

static void in_any_order(void) {
    for_each_chain(run_in_many_orders);
}

/* Half of the streams bring scratch, and so run beside the others, which take turns. */
static void run_on_streams(const chain *made) {
    job jobs[STREAMS];
    void *streams[STREAMS];
    surefft_buffer scratch[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        jobs[i] = job_create(made->plan, made->token);
        streams[i] = new_stream(CUDA_STREAM_NON_BLOCKING);
        scratch[i] = device_buffer(scratch_bytes_of(made->plan));
        CUDA(cuMemsetD8Async, scratch[i].data, 0xa5, scratch[i].bytes, streams[i]);
    }
    for (int run = 0; run < STREAMS * (test_is_emulated() ? 2 : 50); run++) {
        const int i = run % STREAMS;
        EXPECT_OK(job_run(&jobs[i], streams[i], i % 2 ? &scratch[i] : NULL));
    }
    for (int i = 0; i < STREAMS; i++) {
        EXPECT_THAT(job_is_done(&jobs[i], streams[i]), "%s: wrong on stream %d", made->token, i);
        CUDA(cuStreamDestroy, streams[i]);
        CUDA(cuMemFree, scratch[i].data);
        job_destroy(&jobs[i]);
    }
}

static void one_plan_on_several_streams(void) {
    for_each_chain(run_on_streams);
}

/* The counters must be cleared by the graph itself, each time. */
static void run_as_graph(const chain *made) {
    job work = job_create(made->plan, made->token);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    EXPECT_OK(job_run(&work, stream, NULL));
    void *graph = end_capture(stream);
    for (int launch = 0; launch < 2; launch++) {
        CUDA(cuGraphLaunch, graph, stream);
        EXPECT_THAT(job_is_done(&work, stream), "%s: wrong in launch %d", made->token, launch);
    }
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuStreamDestroy, stream);
    job_destroy(&work);
}

static void in_a_graph(void) {
    for_each_chain(run_as_graph);
}

/* Each block counts itself in flags[1], and stays until flags[0] is set. After 10 s it gives up,
 * and sets flags[2]. */
static const char squatter[] = ".version 7.0\n.target sm_70\n.address_size 64\n"
                               ".visible .entry squat(.param .u64 flags) {\n"
                               "  .reg .u64 at, start, now; .reg .u32 flag, thread; .reg .pred p;\n"
                               "  ld.param.u64 at, [flags];\n"
                               "  mov.u32 thread, %tid.x;\n"
                               "  setp.eq.u32 p, thread, 0;\n"
                               "  @!p bra leave;\n"
                               "  red.sys.add.u32 [at + 4], 1;\n"
                               "  mov.u64 start, %globaltimer;\n"
                               "stay:\n"
                               "  nanosleep.u32 100000;\n"
                               "  ld.volatile.u32 flag, [at];\n"
                               "  setp.ne.u32 p, flag, 0;\n"
                               "  @p bra leave;\n"
                               "  mov.u64 now, %globaltimer;\n"
                               "  sub.u64 now, now, start;\n"
                               "  setp.lt.u64 p, now, 10000000000;\n"
                               "  @p bra stay;\n"
                               "  st.volatile.u32 [at + 8], 1;\n"
                               "leave:\n"
                               "  bar.sync 0;\n"
                               "}\n";

static void run_beside_squatters(const chain *made) {
    int processors = 0;
    int shared_bytes = 0;
    CUDA(cuDeviceGetAttribute, &processors, CUDA_DEVICE_PROCESSORS, 0);
    CUDA(cuDeviceGetAttribute, &shared_bytes, CUDA_DEVICE_BLOCK_SHARED_BYTES, 0);
    job work = job_create(made->plan, made->token);
    void *const streams[] = {new_stream(CUDA_STREAM_NON_BLOCKING),
                             new_stream(CUDA_STREAM_NON_BLOCKING)};
    void *module = NULL;
    void *function = NULL;
    void *memory = NULL;
    CUDA(cuModuleLoadData, &module, squatter);
    CUDA(cuModuleGetFunction, &function, module, "squat");
    CUDA(cuMemHostAlloc, &memory, 3 * sizeof(unsigned), 0);
    volatile unsigned *flags = memset(memory, 0, 3 * sizeof(unsigned));
    /* Each block takes all of a multiprocessor's shared memory, and only one is left free. */
    CUDA(cuFuncSetAttribute, function, CUDA_FUNCTION_DYNAMIC_SHARED_BYTES, shared_bytes);
    if (CUDA(cuLaunchKernel, function, (unsigned)processors - 1, 1, 1, 32, 1, 1,
             (unsigned)shared_bytes, streams[0], &(void *){&memory}, NULL)) {
        while (flags[1] == 0) {
        }
        EXPECT_OK(job_run(&work, streams[1], NULL));
        CUDA(cuStreamSynchronize, streams[1]);
        EXPECT_THAT(flags[2] == 0, "%s waited for the other kernel to end", made->token);
        flags[0] = 1;
        EXPECT_THAT(job_is_done(&work, streams[1]), "%s: wrong", made->token);
    }
    CUDA(cuCtxSynchronize, );
    CUDA(cuMemFreeHost, memory);
    CUDA(cuModuleUnload, module);
    CUDA(cuStreamDestroy, streams[0]);
    CUDA(cuStreamDestroy, streams[1]);
    job_destroy(&work);
}

static void on_a_gpu_that_is_nearly_full(void) {
    if (test_is_emulated()) {
        test_skip("the emulator runs one kernel at a time; in_any_order has it hold few blocks");
        return;
    }
    for_each_chain(run_beside_squatters);
}

static const test_case tests[] = {
    {"in_any_order", in_any_order},
    {"one_plan_on_several_streams", one_plan_on_several_streams},
    {"in_a_graph", in_a_graph},
    {"on_a_gpu_that_is_nearly_full", on_a_gpu_that_is_nearly_full},
};
TEST_MAIN(tests)
