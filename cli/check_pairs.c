/* Compares the pairs of a few random signals with their definitions, summed in double. */
#include "check_pairs.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIGNALS = 9,
    MAX_LAG = 15,
    SMOOTHING = 2
};

/* With limits that equal it, the band has no taper. */
static const double band[2] = {0.11, 0.41};

typedef struct {
    const pairs_case *chosen;
    surefft_pairs_info info;
    float *signals, *result;
    double error, energy;
    const char *failure; /* if it is not the library's */
} trial;

static float *window_of(const trial *t, int signal, int window) {
    return t->signals + ((size_t)signal * (size_t)t->chosen->windows + (size_t)window) *
                            (size_t)t->chosen->samples;
}

static double correlation(const trial *t, int i, int j, int lag) {
    const int end = t->chosen->samples - (lag > 0 ? lag : 0);
    double sum = 0;
    for (int window = 0; window < t->chosen->windows; window++) {
        const float *x = window_of(t, i, window), *y = window_of(t, j, window);
        for (int time = lag < 0 ? -lag : 0; time < end; time++) {
            sum += (double)x[time + lag] * y[time];
        }
    }
    return sum;
}

/* Replaces a window by the signs of what its least-squares line leaves. */
static void keep_signs(float *x, int samples) {
    const double middle = (samples - 1) / 2.0;
    double mean = 0, moment = 0, spread = 0;
    for (int time = 0; time < samples; time++) {
        mean += (double)x[time] / samples;
        moment += x[time] * (time - middle);
        spread += (time - middle) * (time - middle);
    }
    for (int time = 0; time < samples; time++) {
        x[time] = x[time] > mean + moment / spread * (time - middle) ? 1 : -1;
    }
}

static double complex plain_bin(const trial *t, const float *x, int bin) {
    const double complex turn = cexp(-2 * M_PI * I * bin / (double)t->info.length);
    double complex sum = 0;
    for (int time = t->chosen->samples - 1; time >= 0; time--) {
        sum = sum * turn + x[time];
    }
    return sum;
}

static double complex bin_of(const trial *t, const float *x, int bin) {
    if (!t->chosen->whitened) {
        return plain_bin(t, x, bin);
    }
    double sum = 0;
    for (int near = bin - SMOOTHING; near <= bin + SMOOTHING; near++) {
        sum += cabs(plain_bin(t, x, near));
    }
    const double frequency = bin / (double)t->info.length;
    return frequency < band[0] || frequency > band[1]
               ? 0
               : plain_bin(t, x, bin) * (2 * SMOOTHING + 1) / sum;
}

static double complex cross_spectrum(const trial *t, int i, int j, int bin) {
    double complex sum = 0;
    for (int window = 0; window < t->chosen->windows; window++) {
        sum +=
            bin_of(t, window_of(t, i, window), bin) * conj(bin_of(t, window_of(t, j, window), bin));
    }
    return sum;
}

static void compare(trial *t, double found, double expected) {
    t->error += (found - expected) * (found - expected);
    t->energy += expected * expected;
}

static void compare_lags(trial *t, int i, int j, const float *row) {
    double peak = -INFINITY;
    for (int lag = -MAX_LAG; lag <= MAX_LAG; lag++) {
        const double expected = correlation(t, i, j, lag);
        peak = fmax(peak, expected);
        if (t->chosen->output == SUREFFT_PAIRS_LAGS) {
            compare(t, row[MAX_LAG + lag], expected);
        }
    }
    if (t->chosen->output == SUREFFT_PAIRS_PEAK) {
        compare(t, row[1], peak);
    }
}

static void compare_bins(trial *t, int i, int j, const float *row) {
    for (int bin = 0; bin < t->info.row_length; bin++) {
        const double complex cross = cross_spectrum(t, i, j, bin);
        if (t->chosen->output == SUREFFT_PAIRS_SPECTRA) {
            compare(t, row[2 * bin], creal(cross));
            compare(t, row[2 * bin + 1], cimag(cross));
        } else {
            const double complex powers =
                cross_spectrum(t, i, i, bin) * cross_spectrum(t, j, j, bin);
            compare(t, row[bin], creal(cross * conj(cross)) / creal(powers));
        }
    }
}

static bool is_in_time(const pairs_case *chosen) {
    return chosen->output == SUREFFT_PAIRS_LAGS || chosen->output == SUREFFT_PAIRS_PEAK;
}

static bool run(trial *t, const surefft_pairs_plan *plan, uint64_t seed) {
    const size_t count = SIGNALS * (size_t)t->chosen->windows * (size_t)t->chosen->samples;
    const size_t result_bytes = (size_t)t->info.pair_count * t->info.row_bytes;
    t->signals = calloc(count, sizeof(float));
    t->result = calloc(1, result_bytes);
    if (!t->signals || !t->result) {
        t->failure = "the host has too little memory";
        return false;
    }
    unsigned short state[3] = {(unsigned short)(seed >> 32), (unsigned short)(seed >> 16),
                               (unsigned short)seed};
    for (size_t i = 0; i < count; i++) {
        t->signals[i] = (float)(erand48(state) - 0.5);
    }
    surefft_buffer signals = surefft_wrap(t->signals, count * sizeof(float));
    surefft_buffer result = surefft_wrap(t->result, result_bytes);
    signals.memory = result.memory = SUREFFT_MEMORY_HOST;
    return surefft_pairs_run(plan, &signals, &result, NULL) == SUREFFT_OK;
}

/* The bounds are those of docs/reference/pairs.md. */
static verify_result judge(trial *t) {
    for (int n = 0; t->chosen->whitened && n < SIGNALS * t->chosen->windows; n++) {
        keep_signs(window_of(t, 0, n), t->chosen->samples);
    }
    const float *row = t->result;
    for (int i = 0; i < SIGNALS; i++) {
        for (int j = i + 1; j < SIGNALS; j++, row += t->info.row_bytes / sizeof *row) {
            (is_in_time(t->chosen) ? compare_lags : compare_bins)(t, i, j, row);
        }
    }
    const double transforms = t->chosen->output == SUREFFT_PAIRS_COHERENCE ? 4 : 2;
    verify_result result = {.error = sqrt(t->error / t->energy),
                            .bound = transforms * 0x1p-23 * sqrt(1 + log2((double)t->info.length))};
    result.passed = result.error <= result.bound;
    snprintf(result.message, sizeof result.message, "the error is %.2e; the bound is %.2e",
             result.error, result.bound);
    return result;
}

verify_result check_pairs(const pairs_case *chosen, const char *device, uint64_t seed) {
    surefft_pairs_problem problem = surefft_pairs_describe(chosen->output, SUREFFT_F32, SIGNALS,
                                                           chosen->windows, chosen->samples);
    problem.max_lag = is_in_time(chosen) ? MAX_LAG : 0;
    problem.device = device;
    if (chosen->whitened) {
        problem.flags = SUREFFT_PAIRS_DETREND | SUREFFT_PAIRS_ONE_BIT | SUREFFT_PAIRS_WHITEN;
        problem.smoothing = SMOOTHING;
        memcpy(problem.band, band, sizeof band);
        memcpy(problem.band_limits, band, sizeof band);
    }
    surefft_pairs_plan *plan = NULL;
    trial t = {.chosen = chosen, .info = SUREFFT_INIT(surefft_pairs_info)};
    verify_result result = {0};
    if (surefft_pairs_create(&problem, &plan) == SUREFFT_OK &&
        surefft_pairs_get_info(plan, &t.info) == SUREFFT_OK && run(&t, plan, seed)) {
        result = judge(&t);
    } else {
        snprintf(result.message, sizeof result.message, "%s",
                 t.failure ? t.failure : surefft_last_error());
    }
    surefft_pairs_destroy(plan);
    free(t.signals);
    free(t.result);
    return result;
}
