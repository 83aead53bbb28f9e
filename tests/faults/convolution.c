/* Failures from planning a convolution to the copy of its result. */
#include "job.h"
#include "sweep.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLES = 20,
    TAPS = 5,
    ROWS = 2,
    RESULTS = SAMPLES + TAPS - 1
};

/* Within the contract's bound for the 32 points that such a transform has at most. */
static void expect_direct_sums(const float *signal, const float *filter, const float *result) {
    double error = 0;
    double norm = 0;
    for (int i = 0; i < RESULTS; i++) {
        double sum = 0;
        for (int tap = 0; tap < TAPS; tap++) {
            sum += i >= tap && i - tap < SAMPLES ? (double)filter[tap] * signal[i - tap] : 0;
        }
        error += (result[i] - sum) * (result[i] - sum);
        norm += sum * sum;
    }
    EXPECT(sqrt(error / norm) <= 4 * 0x1p-24 * sqrt(1 + log2(32)));
}

static void convolve(void *subject) {
    float signal[ROWS][SAMPLES], filter[TAPS], result[ROWS][RESULTS];
    for (int row = 0; row < ROWS; row++) {
        fill_randomly(signal[row], SAMPLES, 3 + (uint64_t)row);
    }
    fill_randomly(filter, TAPS, 2);
    memset(result, 0xff, sizeof result);
    surefft_plan *plan = NULL;
    STEP(surefft_plan_create(subject, &plan));
    surefft_buffer at[SUREFFT_RESULT + 1];
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_RESULT; side++) {
        at[side] = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
        STEP(surefft_allocate(plan, side, &at[side]));
    }
    STEP(surefft_copy_in(plan, SUREFFT_SIGNAL, &at[SUREFFT_SIGNAL], signal, sizeof signal));
    STEP(surefft_copy_in(plan, SUREFFT_FILTER, &at[SUREFFT_FILTER], filter, sizeof filter));
    STEP(surefft_transform_filter(plan, &at[SUREFFT_FILTER], &at[SUREFFT_SPECTRUM], NULL));
    STEP(surefft_convolve(plan, &at[SUREFFT_SIGNAL], &at[SUREFFT_SPECTRUM], &at[SUREFFT_RESULT],
                          NULL));
    STEP(surefft_copy_out(plan, SUREFFT_RESULT, &at[SUREFFT_RESULT], result, sizeof result));
    for (int row = 0; row < ROWS; row++) {
        expect_direct_sums(signal[row], filter, result[row]);
    }
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_RESULT; side++) {
        surefft_free(&at[side]);
    }
    surefft_plan_destroy(plan);
}

/* The rows' results are summed. The signal is its own gate, and the filter is given as it is. */
static void sum_squares(void *subject) {
    float signal[ROWS][SAMPLES], squares[SAMPLES] = {0}, filter[TAPS], result[RESULTS];
    for (int row = 0; row < ROWS; row++) {
        fill_randomly(signal[row], SAMPLES, 3 + (uint64_t)row);
    }
    fill_randomly(filter, TAPS, 2);
    for (int i = 0; i < ROWS * SAMPLES; i++) {
        squares[i % SAMPLES] += signal[i / SAMPLES][i % SAMPLES] * signal[i / SAMPLES][i % SAMPLES];
    }
    memset(result, 0xff, sizeof result);
    surefft_plan *plan = NULL;
    STEP(surefft_plan_create(subject, &plan));
    static const surefft_side sides[] = {SUREFFT_SIGNAL, SUREFFT_FILTER, SUREFFT_RESULT};
    surefft_buffer at[3];
    for (int i = 0; i < 3; i++) {
        at[i] = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
        STEP(surefft_allocate(plan, sides[i], &at[i]));
    }
    STEP(surefft_copy_in(plan, SUREFFT_SIGNAL, &at[0], signal, sizeof signal));
    STEP(surefft_copy_in(plan, SUREFFT_FILTER, &at[1], filter, sizeof filter));
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.before = &at[0];
    STEP(surefft_convolve(plan, &at[0], &at[1], &at[2], &options));
    STEP(surefft_copy_out(plan, SUREFFT_RESULT, &at[2], result, sizeof result));
    expect_direct_sums(squares, filter, result);
    for (int i = 0; i < 3; i++) {
        surefft_free(&at[i]);
    }
    surefft_plan_destroy(plan);
}

static void sweep_on(const char *devices, const char *options, void (*play)(void *)) {
    surefft_problem problem = test_problem("r2c:f32:%dx%d:axes=1:convolve=full:filter=1,%d%s", ROWS,
                                           SAMPLES, TAPS, options);
    problem.device = devices;
    sweep((scenario){.name = devices,
                     .play = play,
                     .subject = &problem,
                     .landmark = strcmp(devices, "cpu") == 0 ? NULL : "cuLaunchKernelEx"});
}

static void with_a_real_filter(void) {
    sweep_on(test_device(), "", convolve);
    if (strcmp(test_device(), "cpu") != 0) {
        sweep_on("cuda:0,cuda:0", "", convolve);
    }
}

static void with_a_gate_and_a_sum(void) {
    sweep_on(test_device(), ":before:keep=1,0:filter-given", sum_squares);
}

static const test_case tests[] = {
    {"with_a_gate_and_a_sum", with_a_gate_and_a_sum},
    {"with_a_real_filter", with_a_real_filter},
};

TEST_MAIN(tests)
