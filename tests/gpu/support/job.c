/* Makes, runs and checks jobs. */
#include "job.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    POISON = 0xff
};

surefft_plan *plan_for(const char *token) {
    const surefft_problem problem = test_problem("%s", token);
    surefft_plan *plan = NULL;
    if (!EXPECT_OK(surefft_plan_create(&problem, &plan))) {
        printf("cannot go on without a plan for %s\n", token);
        exit(1);
    }
    return plan;
}

size_t scratch_bytes_of(const surefft_plan *plan) {
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_plan_get_info(plan, &info));
    return info.scratch_bytes;
}

surefft_buffer device_buffer(size_t bytes) {
    void *memory = NULL;
    CUDA(cuMemAlloc, &memory, bytes);
    return surefft_wrap(memory, bytes);
}

void fill_randomly(float *values, size_t count, uint64_t seed) {
    uint64_t state = seed * 0x9e3779b97f4a7c15;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        values[i] = (float)(state >> 40) * 0x1p-23F - 1;
    }
}

static bool is_inverse(const job *work) {
    return work->problem.flags & SUREFFT_INVERSE_ONLY;
}

static surefft_buffer buffer_for(const surefft_plan *plan, surefft_side side) {
    surefft_layout layout = SUREFFT_INIT(surefft_layout);
    EXPECT_OK(surefft_plan_get_layout(plan, side, &layout));
    return device_buffer(layout.bytes);
}

surefft_status job_run(const job *work, void *stream, const surefft_buffer *scratch) {
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.stream = stream;
    options.scratch = scratch;
    if (work->problem.convolution) {
        return surefft_convolve(work->plan, &work->input, &work->factor, &work->output, &options);
    }
    return is_inverse(work) ? surefft_inverse(work->plan, &work->input, &work->output, &options)
                            : surefft_forward(work->plan, &work->input, &work->output, &options);
}

/* The caller frees the result. */
static float *take_output(const job *work, void *stream) {
    float *values = calloc(1, work->output.bytes);
    CUDA(cuMemcpyAsync, values, work->output.data, work->output.bytes, stream);
    CUDA(cuMemsetD8Async, work->output.data, POISON, work->output.bytes, stream);
    CUDA(cuStreamSynchronize, stream);
    return values;
}

/* Relative, in the L2 norm. */
static double distance_from_cpu(const job *work) {
    float *wanted = calloc(1, work->output.bytes);
    job on_cpu = *work;
    on_cpu.problem.device = "cpu";
    on_cpu.problem.flags &= ~(uint32_t)SUREFFT_CALLER_SCRATCH;
    on_cpu.input.data = work->source;
    on_cpu.factor.data = work->factor_source;
    on_cpu.output.data = wanted;
    surefft_plan *plan = NULL;
    EXPECT_OK(surefft_plan_create(&on_cpu.problem, &plan));
    on_cpu.plan = plan;
    EXPECT_OK(job_run(&on_cpu, NULL, NULL));
    surefft_plan_destroy(plan);
    double error = 0;
    double norm = 0;
    for (size_t i = 0; i < work->output.bytes / sizeof *wanted; i++) {
        error += pow(work->expected[i] - wanted[i], 2);
        norm += pow(wanted[i], 2);
    }
    free(wanted);
    return sqrt(error / norm);
}

static void run_alone(job *work) {
    const bool brings_scratch = work->problem.flags & SUREFFT_CALLER_SCRATCH;
    const surefft_buffer scratch =
        brings_scratch ? device_buffer(scratch_bytes_of(work->plan)) : surefft_wrap(NULL, 0);
    CUDA(cuMemcpyAsync, work->input.data, work->source, work->input.bytes, NULL);
    EXPECT_OK(job_run(work, NULL, brings_scratch ? &scratch : NULL));
    work->expected = take_output(work, NULL);
    if (brings_scratch) {
        CUDA(cuMemFree, scratch.data);
    }
}

static void add_factor(job *work, uint64_t seed) {
    work->factor = buffer_for(work->plan, SUREFFT_SPECTRUM);
    work->factor_source = malloc(work->factor.bytes);
    fill_randomly(work->factor_source, work->factor.bytes / sizeof(float), seed);
    CUDA(cuMemcpyAsync, work->factor.data, work->factor_source, work->factor.bytes, NULL);
}

job job_create(const surefft_plan *plan, const char *token) {
    static atomic_uint jobs;
    const unsigned seed = ++jobs;
    job work = {.plan = plan, .problem = test_problem("%s", token)};
    work.input = buffer_for(plan, is_inverse(&work) ? SUREFFT_SPECTRUM : SUREFFT_SIGNAL);
    work.output = buffer_for(plan, work.problem.convolution ? SUREFFT_RESULT
                                   : is_inverse(&work)      ? SUREFFT_SIGNAL
                                                            : SUREFFT_SPECTRUM);
    if (work.problem.convolution) {
        add_factor(&work, ~seed);
    }
    work.source = malloc(work.input.bytes);
    fill_randomly(work.source, work.input.bytes / sizeof(float), seed);
    run_alone(&work);
    const double distance = distance_from_cpu(&work);
    EXPECT_THAT(distance < 1e-6, "%s, seed %u: differs from the CPU by %g", token, seed, distance);
    return work;
}

void job_destroy(job *work) {
    CUDA(cuMemFree, work->input.data);
    CUDA(cuMemFree, work->output.data);
    if (work->factor.data) {
        CUDA(cuMemFree, work->factor.data);
    }
    free(work->factor_source);
    free(work->source);
    free(work->expected);
}

bool job_is_done(const job *work, void *stream) {
    float *values = take_output(work, stream);
    const bool same = memcmp(values, work->expected, work->output.bytes) == 0;
    free(values);
    return same;
}

bool job_is_untouched(const job *work, void *stream) {
    unsigned char *bytes = (unsigned char *)take_output(work, stream);
    const bool poisoned =
        bytes[0] == POISON && memcmp(bytes, bytes + 1, work->output.bytes - 1) == 0;
    free(bytes);
    return poisoned;
}

void expect_transform(const char *token) {
    surefft_plan *plan = plan_for(token);
    job work = job_create(plan, token);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

void *end_capture(void *stream) {
    void *graph = NULL;
    void *executable = NULL;
    if (CUDA(cuStreamEndCapture, stream, &graph)) {
        CUDA(cuGraphInstantiateWithFlags, &executable, graph, 0);
        CUDA(cuGraphDestroy, graph);
    }
    return executable;
}
