/* Every output, set and option against direct sums, on each of the ways that a device has. */
#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LAGS SUREFFT_PAIRS_LAGS
#define PEAK SUREFFT_PAIRS_PEAK
#define SPECTRA SUREFFT_PAIRS_SPECTRA
#define COHERENCE SUREFFT_PAIRS_COHERENCE

static void a_pair_is_scipys_correlation(void) {
    static const float x[] = {1, 2, 3}, y[] = {0, 1, 0.5F}, wanted[] = {0.5F, 2, 3.5F, 3, 0};
    const surefft_pairs_problem problem = trial_problem(LAGS, 2, 1, 3, 0);
    trial t;
    if (trial_open(&problem, &t)) {
        memcpy(t.host[SUREFFT_PAIRS_SIGNALS].data, x, sizeof x);
        memcpy((float *)t.host[SUREFFT_PAIRS_SIGNALS].data + 3, y, sizeof y);
        trial_run(&t);
        EXPECT(t.info.row_length == 5 && t.info.max_lag == 2 && t.info.length == 6);
        for (int place = 0; place < 5; place++) {
            EXPECT(fabs(trial_result(&t, 0, place) - wanted[place]) < 1e-6);
        }
    }
    trial_close(&t);
}

static void every_output_and_set(void) {
    for (surefft_pairs_output output = LAGS; output <= COHERENCE; output++) {
        for (int set = 0; set < 6; set++) {
            check_problem(trial_with_set(trial_problem(output, 13, 2, 24, 0), set));
            check_problem(trial_with_set(trial_problem(output, 13, 11, 24, 0), set));
        }
    }
}

static void every_option(void) {
    static const uint32_t options[] = {SUREFFT_PAIRS_CONJUGATE_FIRST, SUREFFT_PAIRS_REMOVE_MEAN,
                                       SUREFFT_PAIRS_WHITEN, SUREFFT_PAIRS_MASKED,
                                       SUREFFT_PAIRS_NORMALISE};
    double taper[24];
    for (int s = 0; s < 24; s++) {
        taper[s] = 1 + sin(s);
    }
    for (surefft_pairs_output output = LAGS; output <= COHERENCE; output++) {
        const int count = output <= PEAK ? 5 : 4;
        for (int chosen = 0; chosen < 2 << count; chosen++) {
            surefft_pairs_problem problem = trial_problem(output, 13, 11, 24, 0);
            for (int bit = 0; bit < count; bit++) {
                problem.flags |= chosen >> bit & 1 ? options[bit] : 0;
            }
            problem.taper = chosen >> count ? taper : NULL;
            problem.taper_count = chosen >> count ? 24 : 0;
            if (!test_is_emulated() || chosen % 9 == 0) {
                check_problem(trial_with_set(problem, chosen % 5));
            }
        }
    }
}

/* Draws the options of ambient-noise work, among the others. */
static void random_preparations(void) {
    static const uint32_t options[] = {SUREFFT_PAIRS_DETREND,     SUREFFT_PAIRS_ONE_BIT,
                                       SUREFFT_PAIRS_WHITEN,      SUREFFT_PAIRS_MASK_NAN,
                                       SUREFFT_PAIRS_COUNTED,     SUREFFT_PAIRS_MASKED,
                                       SUREFFT_PAIRS_REMOVE_MEAN, SUREFFT_PAIRS_CONJUGATE_FIRST};
    unsigned short state[3] = {7, 8 ^ trial_seed(), 9};
    double weights[80];
    for (int i = 0; i < 80; i++) {
        weights[i] = 100 * (2 + sin(i));
    }
    const bool compiles = strcmp(test_device(), "cpu") != 0;
    for (int round = 0; round < (test_is_emulated() ? 4 : compiles ? 16 : 200); round++) {
        const surefft_pairs_output output = (surefft_pairs_output)(round % 4);
        surefft_pairs_problem problem =
            trial_problem(output, 13, 11, compiles ? 24 : 24 + round % 11, 0);
        for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
            problem.flags |= erand48(state) < 0.5 ? options[i] : 0;
        }
        problem.flags |= output <= PEAK && erand48(state) < 0.5 ? SUREFFT_PAIRS_NORMALISE : 0;
        problem.flags |= output == PEAK && erand48(state) < 0.7 ? SUREFFT_PAIRS_ABSOLUTE_PEAK : 0;
        problem.precision = round % 12 < 8 ? SUREFFT_F32 : SUREFFT_F64;
        problem.length = output <= PEAK ? 2 * problem.samples : problem.samples;
        problem.smoothing =
            problem.flags & SUREFFT_PAIRS_WHITEN ? (int64_t)pow(40, erand48(state)) - 1 : 0;
        /* The lags of bare signs are integers, whose peaks tie. */
        if (erand48(state) < 0.5 || (output == PEAK && problem.flags & SUREFFT_PAIRS_ONE_BIT)) {
            problem.taper = weights;
            problem.taper_count = problem.samples;
        }
        if (erand48(state) < 0.5) {
            problem.bin_weights = weights + 5;
            problem.bin_weight_count = problem.length / 2 + 1;
        }
        if (erand48(state) < 0.5) {
            problem.band[0] = 0.2 * erand48(state);
            problem.band[1] = 0.5 - 0.2 * erand48(state);
            problem.band_limits[1] = round % 3 ? 0 : 0.55;
        }
        check_problem(trial_with_set(problem, round % 5));
    }
}

/* Under the limit, each spare line of a GPU serves several windows. */
static void a_banded_one_bit_stack_with_smoothing(void) {
    surefft_pairs_problem problem =
        trial_problem(LAGS, 5, 3, 600,
                      SUREFFT_PAIRS_DETREND | SUREFFT_PAIRS_ONE_BIT | SUREFFT_PAIRS_WHITEN |
                          SUREFFT_PAIRS_MASK_NAN | SUREFFT_PAIRS_COUNTED);
    problem.max_lag = 40;
    problem.smoothing = 3;
    problem.band[0] = 0.05;
    problem.band[1] = 0.3;
    trial t;
    if (trial_open(&problem, &t) && trial_run(&t) && trial_check(&t, 1)) {
        surefft_pairs_run_options options = trial_options(&t, t.host);
        options.flags = SUREFFT_PAIRS_ACCUMULATE;
        EXPECT_OK(surefft_pairs_run(t.plan, &t.host[SUREFFT_PAIRS_SIGNALS],
                                    &t.host[SUREFFT_PAIRS_RESULT], &options));
        trial_check(&t, 2);
        problem.workspace_limit = t.info.table_bytes + t.info.scratch_bytes - 1;
    }
    trial_close(&t);
    if (strcmp(test_device(), "cpu") != 0) {
        check_problem(problem);
    }
}

static void pairs_with_too_few_windows_in_common(void) {
    check_problem(trial_problem(COHERENCE, 13, 2, 24, SUREFFT_PAIRS_MASKED));
    check_problem(trial_problem(PEAK, 13, 2, 24, SUREFFT_PAIRS_MASKED | SUREFFT_PAIRS_NORMALISE));
}

static void odd_circular_and_limited_lags(void) {
    surefft_pairs_problem problem = trial_problem(PEAK, 12, 1, 67, SUREFFT_PAIRS_CIRCULAR);
    problem.precision = SUREFFT_F64;
    check_problem(problem);
    problem = trial_problem(LAGS, 48, 7, 20, SUREFFT_PAIRS_LIMIT_LAG | SUREFFT_PAIRS_NORMALISE);
    check_problem(problem);
    problem = trial_problem(PEAK, 9, 9, 1500, SUREFFT_PAIRS_MASKED | SUREFFT_PAIRS_NORMALISE);
    problem.precision = SUREFFT_F64;
    problem.max_lag = 37;
    check_problem(problem);
}

static void every_small_length(void) {
    if (test_is_emulated()) {
        test_skip("each length would be another compile");
        return;
    }
    const int most = strcmp(test_device(), "cpu") == 0 ? 140 : 5;
    for (int samples = 1; samples <= most; samples++) {
        for (surefft_pairs_output output = LAGS; output <= COHERENCE; output++) {
            const bool circular = output <= PEAK && samples / 2 % 2 == 1;
            surefft_pairs_problem problem =
                trial_problem(output, 12 + 60 / samples, 2 + samples % 4, samples,
                              circular ? SUREFFT_PAIRS_CIRCULAR : 0);
            problem.precision = samples % 3 ? SUREFFT_F32 : SUREFFT_F64;
            check_problem(trial_with_set(problem, samples % 5));
        }
    }
}

/* Rader's and Bluestein's lines, and one that takes a whole block. */
static void awkward_lengths(void) {
    if (test_is_emulated()) {
        test_skip("each length would be another compile");
        return;
    }
    static const int lengths[] = {214, 1009, 2998, 24000};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        surefft_pairs_problem problem =
            trial_problem(i % 2 ? PEAK : LAGS, 8, 1, lengths[i], SUREFFT_PAIRS_CIRCULAR);
        problem.max_lag = 40;
        check_problem(problem);
    }
    surefft_pairs_problem problem = trial_problem(SPECTRA, 6, 3, 500, 0);
    problem.length = 777;
    check_problem(problem);
}

static void lines_too_long_for_a_block(void) {
    surefft_pairs_problem problem = trial_problem(LAGS, 3, 1, 32700, 0);
    problem.precision = SUREFFT_F64;
    problem.max_lag = 68;
    check_problem(problem);
    problem.output = PEAK;
    check_problem(problem);
    if (!test_is_emulated()) {
        problem.flags = SUREFFT_PAIRS_ABSOLUTE_PEAK | SUREFFT_PAIRS_DETREND;
        check_problem(problem);
        problem = trial_problem(LAGS, 5, 5, 70001, SUREFFT_PAIRS_MASKED | SUREFFT_PAIRS_NORMALISE);
        problem.max_lag = 20;
        check_problem(problem);
        problem = trial_problem(PEAK, 5, 1, 65537, SUREFFT_PAIRS_CIRCULAR);
        problem.max_lag = 30;
        check_problem(trial_with_set(problem, 5));
    }
}

static void thousands_of_windows(void) {
    const int windows = test_is_emulated() ? 131 : 4001;
    check_problem(trial_problem(SPECTRA, 13, windows, 24, 0));
    check_problem(trial_with_set(trial_problem(SPECTRA, 5, windows, 24, 0), 5));
}

/* The least workspace has patches of one pair, and a little more has ragged patches. */
static void many_patches(void) {
    for (int set = 0; set < 5; set++) {
        surefft_pairs_problem problem =
            trial_with_set(trial_problem(LAGS, test_is_emulated() ? 45 : 150, 11, 24, 0), set);
        surefft_pairs_info info = SUREFFT_INIT(surefft_pairs_info);
        surefft_pairs_plan *plan = NULL;
        problem.device = test_device();
        problem.flags = SUREFFT_DRY_RUN;
        problem.threads = 4;
        EXPECT_OK(surefft_pairs_create(&problem, &plan));
        EXPECT_OK(surefft_pairs_get_info(plan, &info));
        surefft_pairs_destroy(plan);
        problem.flags = 0;
        problem.workspace_limit = info.table_bytes + info.scratch_bytes - 1;
        check_problem(problem);
    }
}

static void any_strides(void) {
    static const int64_t strides[][3] = {
        {1, 13 * 24, 13}, {100, 9, 1}, {-400, -50, -2}, {30, 0, 1}};
    for (size_t i = 0; i < sizeof strides / sizeof *strides; i++) {
        surefft_pairs_problem problem = trial_with_set(trial_problem(LAGS, 13, 2, 24, 0), 4);
        memcpy(problem.signal_strides, strides[i], sizeof *strides);
        memcpy(problem.other_strides, strides[(i + 1) % 4], sizeof *strides);
        check_problem(problem);
    }
}

static void expect_only_own_pairs_change(const trial *t, double sample) {
    const surefft_buffer *result = &t->host[SUREFFT_PAIRS_RESULT];
    trial_run(t);
    char *before = memcpy(malloc(result->bytes), result->data, result->bytes);
    for (int64_t n = 0; n < t->problem.windows * t->problem.samples; n++) {
        if (sample == 0 || n == 30) {
            trial_set_sample(t, 5, n / t->problem.samples, n % t->problem.samples, sample);
        }
    }
    trial_run(t);
    for (int64_t row = 0; row < t->info.pair_count; row++) {
        const size_t offset = (size_t)row * t->info.row_bytes;
        const double first = trial_result(t, row, 0);
        int64_t pair[2];
        trial_pair(t, row, pair);
        if (pair[0] != 5 && pair[1] != 5) {
            EXPECT(memcmp(before + offset, (char *)result->data + offset, t->info.row_bytes) == 0);
        } else if (sample == 0 && (t->problem.output == LAGS || t->problem.output == SPECTRA)) {
            EXPECT(first == 0);
        } else {
            EXPECT(isnan(first));
        }
    }
    free(before);
}

static void a_bad_channel_affects_its_own_pairs_only(void) {
    for (int variant = 0; variant < 16; variant++) {
        const surefft_pairs_problem problem =
            trial_problem((surefft_pairs_output)(variant % 4), 13, variant & 4 ? 2 : 11, 24, 0);
        trial t;
        if (trial_open(&problem, &t)) {
            expect_only_own_pairs_change(&t, variant & 8 ? NAN : 0);
        }
        trial_close(&t);
    }
}

/* Their products would leave the range of a float. */
static void coefficients_do_not_depend_on_units(void) {
    for (int variant = 0; variant < 2; variant++) {
        const surefft_pairs_problem problem =
            variant ? trial_problem(LAGS, 13, 11, 24, SUREFFT_PAIRS_NORMALISE)
                    : trial_problem(COHERENCE, 13, 11, 24, 0);
        trial t;
        if (trial_open(&problem, &t)) {
            float *samples = t.host[SUREFFT_PAIRS_SIGNALS].data;
            for (int n = 0; n < 13 * 11 * 24; n++) {
                samples[n] *= n < 6 * 11 * 24 ? 1e-25F : 1e25F;
            }
            EXPECT(trial_run(&t) && trial_check(&t, 1));
        }
        trial_close(&t);
    }
}

static const test_case tests[] = {
    {"a_pair_is_scipys_correlation", a_pair_is_scipys_correlation},
    {"every_output_and_set", every_output_and_set},
    {"every_option", every_option},
    {"random_preparations", random_preparations},
    {"a_banded_one_bit_stack_with_smoothing", a_banded_one_bit_stack_with_smoothing},
    {"pairs_with_too_few_windows_in_common", pairs_with_too_few_windows_in_common},
    {"odd_circular_and_limited_lags", odd_circular_and_limited_lags},
    {"every_small_length", every_small_length},
    {"awkward_lengths", awkward_lengths},
    {"lines_too_long_for_a_block", lines_too_long_for_a_block},
    {"thousands_of_windows", thousands_of_windows},
    {"many_patches", many_patches},
    {"any_strides", any_strides},
    {"a_bad_channel_affects_its_own_pairs_only", a_bad_channel_affects_its_own_pairs_only},
    {"coefficients_do_not_depend_on_units", coefficients_do_not_depend_on_units},
};

TEST_MAIN(tests)
