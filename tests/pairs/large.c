/* Whole runs of many patches on a GPU, some with results past 2^32 reals. They are too large to sum
 * directly, so rows from all over them are compared with the CPU's. */
#include "trial.h"

#include <math.h>
#include <stdlib.h>

enum {
    CHECKED_ROWS = 200
};

static void compare_rows(const surefft_pairs_plan *cpu, const surefft_pairs_plan *gpu,
                         const surefft_buffer *signals, const surefft_buffer *result) {
    surefft_pairs_info info = SUREFFT_INIT(surefft_pairs_info);
    surefft_buffer scratch = SUREFFT_INIT(surefft_buffer);
    EXPECT_OK(surefft_pairs_get_info(cpu, &info));
    EXPECT_OK(surefft_pairs_allocate_bytes(cpu, info.scratch_bytes, &scratch));
    float *wanted = malloc(2 * info.row_bytes), *found = wanted + info.row_bytes / sizeof(float);
    const surefft_buffer rows[] = {surefft_wrap(wanted, info.row_bytes),
                                   surefft_wrap(found, info.row_bytes)};
    surefft_pairs_run_options options = {.size = sizeof options, .scratch = &scratch, .count = 1};
    for (int64_t n = 0; n < CHECKED_ROWS; n++) {
        options.first = (info.pair_count - 1) * n / (CHECKED_ROWS - 1);
        options.flags = n > 0 ? SUREFFT_PAIRS_REUSE_SPECTRA : 0;
        const surefft_buffer row = surefft_wrap(
            (char *)result->data + (size_t)options.first * info.row_bytes, info.row_bytes);
        EXPECT_OK(surefft_pairs_run(cpu, signals, &rows[0], &options));
        EXPECT_OK(surefft_pairs_copy_bytes(gpu, &rows[1], &row));
        double error = 0, size = 0;
        for (size_t i = 0; i < info.row_bytes / sizeof(float); i++) {
            error += pow(found[i] - wanted[i], 2);
            size += pow(wanted[i], 2);
        }
        /* Each device has the contract's bound. */
        EXPECT_THAT(sqrt(error / size) <= 8 * 0x1p-24 * sqrt(1 + log2((double)info.length)),
                    "row %lld of %s", (long long)options.first, surefft_pairs_text(gpu));
    }
    free(wanted);
    surefft_free(&scratch);
}

static void compare_with_cpu(surefft_pairs_problem problem) {
    surefft_pairs_plan *cpu = NULL, *gpu = NULL;
    surefft_buffer signals = SUREFFT_INIT(surefft_buffer), result = SUREFFT_INIT(surefft_buffer);
    problem.device = "cpu";
    EXPECT_OK(surefft_pairs_create(&problem, &cpu));
    problem.device = test_device();
    surefft_status status = surefft_pairs_create(&problem, &gpu);
    status = status ? status : surefft_pairs_allocate(gpu, SUREFFT_PAIRS_RESULT, &result);
    if (status == SUREFFT_ERROR_MEMORY) {
        test_skip(surefft_last_error());
    } else if (EXPECT_OK(status) &&
               EXPECT_OK(surefft_pairs_allocate(cpu, SUREFFT_PAIRS_SIGNALS, &signals))) {
        unsigned short state[3] = {4, 5, 6};
        for (size_t i = 0; i < signals.bytes / sizeof(float); i++) {
            ((float *)signals.data)[i] = (float)(erand48(state) - 0.5);
        }
        EXPECT_OK(surefft_pairs_run(gpu, &signals, &result, NULL));
        compare_rows(cpu, gpu, &signals, &result);
    }
    surefft_free(&signals);
    surefft_free(&result);
    surefft_pairs_destroy(cpu);
    surefft_pairs_destroy(gpu);
}

static void few_windows(void) {
    compare_with_cpu(
        trial_with_set(trial_problem(SUREFFT_PAIRS_LAGS, 2101, 3, 1024, 0), SUREFFT_LOWER));
}

static void many_windows(void) {
    compare_with_cpu(trial_problem(SUREFFT_PAIRS_COHERENCE, 701, 21, 2000, 0));
    surefft_pairs_problem problem =
        trial_problem(SUREFFT_PAIRS_LAGS, 501, 301, 500, SUREFFT_PAIRS_NORMALISE);
    problem.max_lag = 100;
    compare_with_cpu(trial_with_set(problem, SUREFFT_UPPER_DIAG));
}

static void long_lines(void) {
    surefft_pairs_problem problem = trial_problem(SUREFFT_PAIRS_LAGS, 70, 5, 100000, 0);
    problem.max_lag = 3000;
    compare_with_cpu(problem);
    compare_with_cpu(trial_problem(SUREFFT_PAIRS_LAGS, 50, 1, 100003, SUREFFT_PAIRS_CIRCULAR));
}

static const test_case tests[] = {
    {"few_windows", few_windows},
    {"many_windows", many_windows},
    {"long_lines", long_lines},
};

TEST_MAIN(tests)
