/* Arrays of a size that only a real GPU gets through. */
#include "ballast.h"
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <verify.h>

#define VOLUME "r2c:1499x329x225:inplace"

static void transform(const char *devices, const char *token, const sample *values,
                      surefft_side side) {
    surefft_plan *plan = plan_on(devices, token);
    surefft_buffer data = allocated(plan, side);
    EXPECT_OK(surefft_copy_in(plan, side, &data, values->input, values->input_bytes));
    EXPECT_OK(run_from(plan, side, &data, &data, NULL));
    EXPECT_OK(
        surefft_copy_out(plan, (surefft_side)!side, &data, values->output, values->output_bytes));
    surefft_free(&data);
    surefft_plan_destroy(plan);
}

static double distance(const float *values, const float *from, size_t count) {
    double error = 0;
    double norm = 0;
    for (size_t i = 0; i < count; i++) {
        error += ((double)values[i] - from[i]) * ((double)values[i] - from[i]);
        norm += (double)from[i] * from[i];
    }
    return sqrt(error / norm);
}

static void a_split_volume_equals_a_whole_one(void) {
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        sample values = sample_create(VOLUME, side);
        float *whole = malloc(values.output_bytes);
        transform("cuda:0", VOLUME, &values, side);
        memcpy(whole, values.output, values.output_bytes);
        expect_sample(&values);
        for (int i = 0; i < 3; i++) {
            const char *token = i < 2 ? VOLUME : VOLUME ":transposed";
            const char *devices = device_list(i == 0 ? 2 : 3);
            transform(devices, token, &values, side);
            const double apart =
                distance(values.output, whole, values.output_bytes / sizeof *whole);
            const double error = sample_error(&values);
            printf("%s from side %d on %s: %.2e from one device, error %.2e, bound %.2e\n", token,
                   side, devices, apart, error, values.bound);
            EXPECT(apart <= values.bound && error <= values.bound);
        }
        free(whole);
        sample_destroy(&values);
    }
}

/* With only the limit free on the GPU, a plan that overran it would fail. */
static void four_gigabytes_pass_through_half_of_one(void) {
    if ((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) < 16e9) {
        test_skip("the host has less than 16 GB");
        return;
    }
    use_primary_context();
    ballast filling = ballast_create(512 << 20);
    const surefft_problem problem = test_problem("r2c:2700x700x560:inplace:memory=%d", 512 << 20);
    const verify_result result = verify_problem(&problem, (verify_options){.seed = 1});
    printf("error %.2e, bound %.2e\n", result.error, result.bound);
    EXPECT_THAT(result.passed, "%s", result.message);
    ballast_destroy(&filling);
}

static void long_lines_stream(void) {
    expect_on_host("cuda:0", "r2c:12x1000003:axes=1:memory=268435456");
    expect_on_host(device_list(2), "c2c:f64:131072x48:inplace:memory=67108864");
}

static const test_case tests[] = {
    {"a_split_volume_equals_a_whole_one", a_split_volume_equals_a_whole_one},
    {"four_gigabytes_pass_through_half_of_one", four_gigabytes_pass_through_half_of_one},
    {"long_lines_stream", long_lines_stream},
};

TEST_MAIN(tests)
