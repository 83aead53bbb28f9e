/* Results do not depend on the signals' units, keep their bounds, and owe nothing to rounding. */
#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LAGS SUREFFT_PAIRS_LAGS
#define PEAK SUREFFT_PAIRS_PEAK
#define SPECTRA SUREFFT_PAIRS_SPECTRA
#define COHERENCE SUREFFT_PAIRS_COHERENCE
#define CIRCULAR SUREFFT_PAIRS_CIRCULAR
#define MASKED SUREFFT_PAIRS_MASKED
#define NORMALISE SUREFFT_PAIRS_NORMALISE
#define REMOVE_MEAN SUREFFT_PAIRS_REMOVE_MEAN
#define WHITEN SUREFFT_PAIRS_WHITEN

#define EACH_SAMPLE(t, signal, w, s)                                                               \
    for (int64_t signal = 0; (signal) < (t)->problem.signals; (signal)++)                          \
        for (int64_t w = 0; (w) < (t)->problem.windows; (w)++)                                     \
            for (int64_t s = 0; (s) < (t)->problem.samples; (s)++)

static void with_trial(surefft_pairs_problem problem, surefft_precision precision,
                       void (*check)(const trial *t)) {
    trial t;
    problem.precision = precision;
    if (trial_open(&problem, &t)) {
        check(&t);
    }
    trial_close(&t);
}

/* Each kernel costs the emulator a compile, so it gets only f32. */
static void in_each_precision(surefft_pairs_problem problem, void (*check)(const trial *t)) {
    with_trial(problem, SUREFFT_F32, check);
    if (!test_is_emulated()) {
        with_trial(problem, SUREFFT_F64, check);
    }
}

static int64_t reals_in_row(const trial *t) {
    return (int64_t)(t->info.row_bytes / t->scalar_bytes);
}

/* A signal's unit is 2 to this power. The samples then range from denormal to nearly infinite. */
static int unit_of(const trial *t, int64_t signal) {
    static const int exponents[2][7] = {{-141, 120, -83, 83, 0, 58, -62},
                                        {-1066, 1016, -600, 600, 0, 506, -520}};
    return exponents[t->scalar_bytes == 8][signal % 7];
}

/* Units that are powers of two change no bit but the exponent. */
static void expect_exact_scaling(const trial *t) {
    EACH_SAMPLE(t, signal, w, s) {
        trial_set_sample(t, signal, w, s, round(256 * trial_sample(t, signal, w, s)) / 256);
    }
    EXPECT(trial_run(t) && trial_check(t, 1));
    const int64_t reals = reals_in_row(t);
    double *before = calloc((size_t)(t->info.pair_count * reals), sizeof *before);
    for (int64_t n = 0; n < t->info.pair_count * reals; n++) {
        before[n] = trial_result(t, n / reals, n % reals);
    }
    EACH_SAMPLE(t, signal, w, s) {
        trial_set_sample(t, signal, w, s, ldexp(trial_sample(t, signal, w, s), unit_of(t, signal)));
    }
    trial_run(t);
    const bool has_units =
        !(t->problem.flags & (NORMALISE | WHITEN)) && t->problem.output != COHERENCE;
    int wrong = 0;
    for (int64_t n = 0; n < t->info.pair_count * reals; n++) {
        int64_t pair[2];
        trial_pair(t, n / reals, pair);
        const bool scales = has_units && !(t->problem.output == PEAK && n % 2 == 0);
        double wanted = ldexp(before[n], scales ? unit_of(t, pair[0]) + unit_of(t, pair[1]) : 0);
        wanted = t->scalar_bytes == 4 ? (float)wanted : wanted;
        const double found = trial_result(t, n / reals, n % reals);
        wrong += isnan(wanted) ? !isnan(found) : found != wanted;
    }
    EXPECT_THAT(wrong == 0, "%d wrong; flags 0x%x, %s", wrong, t->problem.flags,
                surefft_pairs_text(t->plan));
    free(before);
}

static void every_output_in_any_units(void) {
    static const uint32_t options[] = {0,      REMOVE_MEAN, WHITEN,
                                       MASKED, NORMALISE,   NORMALISE | MASKED};
    for (surefft_pairs_output output = LAGS; output <= COHERENCE; output++) {
        for (int chosen = 0; chosen < (output <= PEAK ? 6 : 4); chosen++) {
            in_each_precision(trial_problem(output, 13, 11, 24, options[chosen]),
                              expect_exact_scaling);
        }
        in_each_precision(trial_problem(output, 13, 2, 24, 0), expect_exact_scaling);
    }
    if (!test_is_emulated()) {
        surefft_pairs_problem problem = trial_problem(PEAK, 7, 1, 65537, CIRCULAR);
        problem.max_lag = 3;
        in_each_precision(problem, expect_exact_scaling);
        /* The loudest signal's samples now have a sum that overflows. */
        problem.flags |= REMOVE_MEAN;
        in_each_precision(problem, expect_exact_scaling);
    }
}

static void expect_direct_sums(const trial *t) {
    EXPECT(trial_run(t) && trial_check(t, 1));
}

/* Sample 0 has no weight, so its size must not matter. */
static void expect_taper_to_undo_units(const trial *t) {
    EACH_SAMPLE(t, signal, w, s) {
        const double sample = trial_sample(t, signal, w, s) / t->problem.taper[1];
        trial_set_sample(t, signal, w, s, s == 0 ? 1e37 : sample);
    }
    expect_direct_sums(t);
}

static void a_taper_in_any_units(void) {
    for (int variant = 0; variant < 4; variant++) {
        double taper[24] = {0};
        for (int s = 1; s < 24; s++) {
            taper[s] = (2 + sin(s)) * (const double[]){1e-35, 1e35, 1e-300, 1e300}[variant];
        }
        surefft_pairs_problem problem = trial_problem(LAGS, 13, 2, 24, 0);
        problem.taper = taper;
        problem.taper_count = 24;
        if (variant < 2 || !test_is_emulated()) {
            with_trial(problem, variant < 2 ? SUREFFT_F32 : SUREFFT_F64,
                       expect_taper_to_undo_units);
        }
    }
}

/* Only signal 0 has its first window, which is very loud and counts in none of the pairs. */
static void expect_lone_window_ignored(const trial *t) {
    unsigned char *mask = t->host[SUREFFT_PAIRS_MASK].data;
    for (int64_t signal = 0; signal < t->problem.signals; signal++) {
        mask[signal * t->problem.windows] = signal > 0;
    }
    for (int64_t s = 0; s < t->problem.samples; s++) {
        trial_set_sample(t, 0, 0, s, sin((double)(s * s)) * (t->scalar_bytes == 4 ? 1e30 : 1e250));
    }
    expect_direct_sums(t);
}

/* The windows of the signals rise, and those of the others fall, so that every product counts. */
static void expect_all_windows_counted(const trial *t) {
    for (int64_t signal = 0; signal < t->problem.signals + t->problem.others; signal++) {
        for (int64_t n = 0; n < t->problem.windows * t->problem.samples; n++) {
            const int64_t w = n / t->problem.samples, s = n % t->problem.samples;
            const int exponent = (signal < t->problem.signals ? 12 : -12) * ((int)w - 5);
            trial_set_sample(t, signal, w, s, ldexp(trial_sample(t, signal, w, s), exponent));
        }
    }
    expect_direct_sums(t);
}

static void expect_filled_gap_ignored(const trial *t) {
    EACH_SAMPLE(t, signal, w, s) {
        trial_set_sample(t, signal, w, s, w == 1 ? 1e37 : trial_sample(t, signal, w, s));
    }
    expect_direct_sums(t);
}

static void windows_of_very_different_sizes(void) {
    for (surefft_pairs_output output = LAGS; output <= COHERENCE; output++) {
        in_each_precision(trial_problem(output, 13, 11, 24, MASKED | (output <= PEAK) * NORMALISE),
                          expect_lone_window_ignored);
        in_each_precision(trial_problem(output, 13, 11, 24, REMOVE_MEAN),
                          expect_filled_gap_ignored);
    }
    in_each_precision(trial_problem(PEAK, 13, 11, 24, MASKED), expect_lone_window_ignored);
    in_each_precision(trial_with_set(trial_problem(PEAK, 13, 11, 24, 0), 4),
                      expect_all_windows_counted);
}

/* All the signals are multiples of the first, so every coherence and peak is 1 but for rounding. */
static void expect_within_one(const trial *t) {
    EACH_SAMPLE(t, signal, w, s) {
        const double multiple = (double)(2 * signal + 1) * (signal % 4 == 3 ? -1 : 1);
        trial_set_sample(t, signal, w, s, multiple * sin((double)(s * s + 7 * w * s + w)));
    }
    trial_run(t);
    const bool peak = t->problem.output == PEAK;
    double largest = 0;
    for (int64_t row = 0; row < t->info.pair_count; row++) {
        for (int64_t i = peak; i < reals_in_row(t); i++) {
            const double size = fabs(trial_result(t, row, i));
            largest = size > largest || isnan(size) ? size : largest;
        }
    }
    EXPECT_THAT(largest <= 1 && largest > 1 - 1e-6, "1 + %g; %s", largest - 1,
                surefft_pairs_text(t->plan));
}

static void coefficients_and_coherences_are_at_most_one(void) {
    for (uint32_t mask = 0; mask <= MASKED; mask += MASKED) {
        in_each_precision(trial_problem(COHERENCE, 13, 11, 24, mask), expect_within_one);
        in_each_precision(trial_problem(LAGS, 13, 11, 24, NORMALISE | mask), expect_within_one);
        in_each_precision(trial_problem(PEAK, 13, 11, 24, NORMALISE | mask), expect_within_one);
    }
}

/* Calls `run` for lengths that take each of the device's algorithms. */
static void for_lengths(void (*run)(int64_t samples)) {
    static const int64_t few[] = {100, 11, 2998, 214, 1009, 1000, 65537, 70000};
    const bool cpu = strcmp(test_device(), "cpu") == 0;
    for (int i = 0; i < (test_is_emulated() ? 3 : 8); i++) {
        run(few[i]);
    }
    for (int64_t samples = 7; cpu && samples < 300; samples++) {
        run(samples);
    }
}

/* Only bin 0 of a constant holds anything. */
static void expect_only_the_mean(const trial *t) {
    EACH_SAMPLE(t, signal, w, s) {
        trial_set_sample(t, signal, w, s, 0.1 + 0.6 * (double)signal);
    }
    trial_run(t);
    int wrong = 0;
    for (int64_t row = 0; row < t->info.pair_count; row++) {
        for (int64_t i = 0; i < reals_in_row(t); i++) {
            const double found = trial_result(t, row, i);
            wrong +=
                t->problem.output == COHERENCE && i > 0 ? !isnan(found) : !(fabs(found - 1) < 2e-6);
        }
    }
    EXPECT_THAT(wrong == 0, "%d wrong; %s", wrong, surefft_pairs_text(t->plan));
}

static void constants_of_length(int64_t samples) {
    in_each_precision(trial_problem(LAGS, 4, 1, samples, WHITEN | NORMALISE | CIRCULAR),
                      expect_only_the_mean);
    in_each_precision(trial_problem(COHERENCE, 4, 2, samples, 0), expect_only_the_mean);
}

/* The impulse's bins are 100 times the rounding error of the constant's. */
static void expect_weak_bins_whitened(const trial *t) {
    const double impulse = 2400 * (t->scalar_bytes == 4 ? 0x1p-24 : 0x1p-53);
    EACH_SAMPLE(t, signal, w, s) {
        trial_set_sample(t, signal, w, s, 1 + (s == 0) * impulse);
    }
    trial_run(t);
    for (int64_t k = 0; k < t->info.row_length; k++) {
        EXPECT(fabs(trial_result(t, 0, 2 * k) - 2) < 1e-5);
    }
}

static void rounding_error_is_not_magnified(void) {
    for_lengths(constants_of_length);
    in_each_precision(trial_problem(SPECTRA, 13, 2, 24, WHITEN), expect_weak_bins_whitened);
}

static void expect_peak(const trial *t, double lag, double value) {
    EXPECT_THAT(fabs(trial_result(t, 0, 0) - lag) < 1e-5 * (1 + fabs(lag)) &&
                    fabs(trial_result(t, 0, 1) - value) < 1e-5 * (1 + value),
                "%g at lag %g, not %g at %g; %s", trial_result(t, 0, 1), trial_result(t, 0, 0),
                value, lag, surefft_pairs_text(t->plan));
}

/* Signal 1 is a one at 3. The correlation is then signal 0, moved back by 3. */
static void run_against_impulse(const trial *t, double height, int64_t first, int64_t second) {
    EACH_SAMPLE(t, signal, w, s) {
        trial_set_sample(t, signal, w, s, signal ? s == 3 : height * (s == first || s == second));
    }
    trial_run(t);
}

static void expect_lowest_of_equal_peaks(const trial *t) {
    run_against_impulse(t, 1, 2, 5);
    expect_peak(t, -1, 1);
    run_against_impulse(t, 0.3, 3, t->problem.samples - 1);
    expect_peak(t, 0, 0.3);
    run_against_impulse(t, 1, 5, 6);
    expect_peak(t, 2.5, 1);
    /* The largest value is the zero that nearly every lag has. */
    run_against_impulse(t, -1, 2, 5);
    expect_peak(t, -(double)t->info.max_lag, 0);
}

static void expect_lowest_of_flat_circle(const trial *t) {
    EACH_SAMPLE(t, signal, w, s) {
        trial_set_sample(t, signal, w, s, signal ? 0.7 : 1 + sin((double)(s * s)));
    }
    trial_run(t);
    EXPECT_THAT(trial_result(t, 0, 0) == -(double)t->info.max_lag, "lag %g; %s",
                trial_result(t, 0, 0), surefft_pairs_text(t->plan));
}

static void ties_of_length(int64_t samples) {
    in_each_precision(trial_problem(PEAK, 2, 1, samples + 1, 0), expect_lowest_of_equal_peaks);
    in_each_precision(trial_problem(PEAK, 2, 1, samples, CIRCULAR), expect_lowest_of_flat_circle);
}

static void of_equal_peaks_the_lowest_lag_wins(void) {
    in_each_precision(trial_problem(PEAK, 2, 1, 11, 0), expect_lowest_of_equal_peaks);
    for_lengths(ties_of_length);
}

/* Several lags around the top of these pulses' correlation differ by less than a tie's margin. */
static void expect_top_of_broad_peak(const trial *t) {
    EACH_SAMPLE(t, signal, w, s) {
        const double distance = ((double)s - 12000 - 37.25 * (double)signal) / 1500;
        trial_set_sample(t, signal, w, s, exp(-distance * distance / 2));
    }
    trial_run(t);
    EXPECT_THAT(fabs(trial_result(t, 0, 0) + 37.25) < 1, "lag %g", trial_result(t, 0, 0));
}

static void a_broad_peak_is_no_tie(void) {
    in_each_precision(trial_problem(PEAK, 2, 1, 24000, CIRCULAR), expect_top_of_broad_peak);
}

static void lags_that_f32_cannot_hold_are_refused(void) {
    surefft_pairs_problem problem = trial_problem(PEAK, 2, 1, (1 << 24) + 2, SUREFFT_DRY_RUN);
    surefft_pairs_plan *plan = NULL;
    problem.device = test_device();
    EXPECT_ERROR(surefft_pairs_create(&problem, &plan), SUREFFT_ERROR_ARGUMENT, "f64");
    problem.max_lag = 1 << 24;
    EXPECT_OK(surefft_pairs_create(&problem, &plan));
    surefft_pairs_destroy(plan);
    problem.max_lag = 0;
    problem.precision = SUREFFT_F64;
    EXPECT_OK(surefft_pairs_create(&problem, &plan));
    surefft_pairs_destroy(plan);
}

static const test_case tests[] = {
    {"every_output_in_any_units", every_output_in_any_units},
    {"a_taper_in_any_units", a_taper_in_any_units},
    {"windows_of_very_different_sizes", windows_of_very_different_sizes},
    {"coefficients_and_coherences_are_at_most_one", coefficients_and_coherences_are_at_most_one},
    {"rounding_error_is_not_magnified", rounding_error_is_not_magnified},
    {"of_equal_peaks_the_lowest_lag_wins", of_equal_peaks_the_lowest_lag_wins},
    {"a_broad_peak_is_no_tie", a_broad_peak_is_no_tie},
    {"lags_that_f32_cannot_hold_are_refused", lags_that_f32_cannot_hold_are_refused},
};

TEST_MAIN(tests)
