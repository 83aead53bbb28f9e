/* Device lists, and samples. */
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <verify.h>

const char *device_list(int count) {
    static char list[256];
    const int gpus = surefft_gpu_count();
    char *end = list;
    for (int i = 0; i < count; i++) {
        end += sprintf(end, "%scuda:%d", i ? "," : "", (count - 1 - i) % gpus);
    }
    return list;
}

surefft_plan *plan_on(const char *devices, const char *token) {
    surefft_problem problem = test_problem("%s", token);
    problem.device = devices;
    surefft_plan *plan = NULL;
    if (!EXPECT_OK(surefft_plan_create(&problem, &plan))) {
        printf("that was %s on %s\n", token, devices);
        exit(1);
    }
    return plan;
}

surefft_buffer host_buffer(void *data, size_t bytes) {
    surefft_buffer buffer = surefft_wrap(data, bytes);
    buffer.memory = SUREFFT_MEMORY_HOST;
    return buffer;
}

surefft_buffer allocated(const surefft_plan *plan, surefft_side side) {
    surefft_buffer buffer = SUREFFT_INIT(surefft_buffer);
    EXPECT_OK(surefft_allocate(plan, side, &buffer));
    return buffer;
}

surefft_part part_of(const surefft_plan *plan, surefft_side side, int index) {
    surefft_part part = SUREFFT_INIT(surefft_part);
    EXPECT_OK(surefft_plan_get_part(plan, side, index, &part));
    return part;
}

surefft_status run_from(const surefft_plan *plan, surefft_side side, const surefft_buffer *from,
                        const surefft_buffer *to, const surefft_run_options *options) {
    return (side == SUREFFT_SIGNAL ? surefft_forward : surefft_inverse)(plan, from, to, options);
}

static double bound_of(const surefft_problem *problem) {
    double points = 1;
    for (int i = 0; i < (problem->axis_count ? problem->axis_count : problem->rank); i++) {
        points *= (double)problem->shape[problem->axis_count ? problem->axes[i] : i];
    }
    return 0x1p-23 * sqrt(1 + log2(points));
}

sample sample_create(const char *token, surefft_side side) {
    static uint64_t seed;
    const surefft_problem given = test_problem("%s", token);
    surefft_problem problem = surefft_describe(given.kind, SUREFFT_F64, given.rank, given.shape, 0);
    problem.device = "cpu";
    problem.norm = given.norm;
    problem.axis_count = given.axis_count;
    memcpy(problem.axes, given.axes, sizeof given.axes);
    memcpy(problem.axis_kinds, given.axis_kinds, sizeof given.axis_kinds);
    problem.flags |= given.flags & (SUREFFT_CENTERED | SUREFFT_FORWARD_ONLY);
    problem.window = given.window == SUREFFT_CUSTOM_WINDOW ? SUREFFT_NO_WINDOW : given.window;
    surefft_plan *plan = NULL;
    EXPECT_OK(surefft_plan_create(&problem, &plan));
    surefft_buffer from = allocated(plan, side);
    const size_t to_bytes = part_of(plan, (surefft_side)!side, 0).bytes;
    const sample values = {token,
                           from.bytes / 2,
                           to_bytes / 2,
                           malloc(from.bytes / 2),
                           malloc(to_bytes / 2),
                           malloc(to_bytes),
                           bound_of(&problem)};
    fill_randomly(values.input, from.bytes / sizeof(double), ++seed);
    for (size_t i = 0; i < from.bytes / sizeof(double); i++) {
        ((double *)from.data)[i] = values.input[i];
    }
    const surefft_buffer to = surefft_wrap(values.wanted, to_bytes);
    EXPECT_OK(run_from(plan, side, &from, &to, NULL));
    memset(values.output, 0xff, values.output_bytes);
    surefft_free(&from);
    surefft_plan_destroy(plan);
    return values;
}

void sample_destroy(sample *values) {
    free(values->input);
    free(values->output);
    free(values->wanted);
}

double sample_error(const sample *values) {
    double error = 0;
    double norm = 0;
    for (size_t i = 0; i < values->output_bytes / sizeof(float); i++) {
        const double difference = values->output[i] - values->wanted[i];
        error += difference * difference;
        norm += values->wanted[i] * values->wanted[i];
    }
    memset(values->output, 0xff, values->output_bytes);
    return sqrt(error / norm);
}

bool expect_sample(const sample *values) {
    const double error = sample_error(values);
    return EXPECT_THAT(error <= values->bound, "%s is off by %g, and the bound is %g",
                       values->token, error, values->bound);
}

void expect_on_host(const char *devices, const char *token) {
    surefft_problem problem = test_problem("%s", token);
    problem.device = devices;
    const verify_result result =
        verify_problem(&problem, (verify_options){.seed = 1, .misaligned = true, .on_host = true});
    EXPECT_THAT(result.passed, "%s on %s, seed 1: %s", token, devices, result.message);
}
