/* Noise is a hash of its place, so that any of it can be had in any order. */
#include "pairs/data.h"

#include <math.h>
#include <surefft_index.h>

enum {
    CHECKED_VALUES = 1024
};

/* From 0 up to 1. The constants are SplitMix64's. */
static double noise(uint64_t place) {
    uint64_t bits = (place + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (double)(int64_t)(bits >> 11) * 0x1p-53;
}

static int delay_of(const pairs_task *task, int64_t signal) {
    return (int)(noise(~(uint64_t)signal) * fmin(task->max_lag, task->samples / 4.0));
}

void data_fill(const pairs_task *task, float *signals) {
    const int64_t count = (int64_t)task->windows * task->samples;
    for (int64_t signal = 0; signal < task->signals; signal++) {
        const int delay = delay_of(task, signal);
        for (int64_t t = 0; t < count; t++) {
            const double own = noise((uint64_t)((signal + 2) * count + t)) - 0.5;
            *signals++ = (float)(noise((uint64_t)(count + t - delay)) - 0.5 + own / 2);
        }
    }
}

static double best_lag(const pairs_task *task, const float *result, int64_t pair) {
    if (task->windows == 1) {
        return result[2 * pair];
    }
    const float *zero = result + pair * (2 * task->max_lag + 1) + task->max_lag;
    int best = 0;
    float most = -INFINITY;
    bool complete = true;
    for (int lag = -task->max_lag; lag <= task->max_lag; lag++) {
        complete &= !isnan(zero[lag]);
        if (zero[lag] > most) {
            most = zero[lag];
            best = lag;
        }
    }
    return complete ? (double)best : NAN;
}

int64_t data_count_wrong(const pairs_task *task, const float *result) {
    int64_t wrong = 0;
    int64_t pair = 0;
    for (int i = 0; i < task->signals; i++) {
        for (int j = i + 1; j < task->signals; j++) {
            const int planted = delay_of(task, i) - delay_of(task, j);
            wrong += !(fabs(best_lag(task, result, pair++) - planted) < 0.25);
        }
    }
    return wrong;
}

static double direct_sum(const pairs_task *task, const float *x, const float *y, int lag) {
    double sum = 0;
    for (int w = 0; w < task->windows; w++, x += task->samples, y += task->samples) {
        for (int t = lag < 0 ? -lag : 0; t < task->samples - (lag > 0 ? lag : 0); t++) {
            sum += (double)x[t + lag] * y[t];
        }
    }
    return sum;
}

/* A row of lags has much of its energy at the delay, so that counts as it would in the whole. */
double data_error(const pairs_task *task, const float *signals, const float *result) {
    const int64_t count = (int64_t)task->windows * task->samples;
    const int lags = 2 * task->max_lag + 1;
    double error = 0;
    double size = 0;
    for (uint64_t n = 0; n < CHECKED_VALUES; n++) {
        const int64_t pair = (int64_t)(noise(2 * n) * task->signals * (task->signals - 1) / 2);
        surefft_index i = 0, j = 0;
        if (surefft_pair_from_index(SUREFFT_UPPER, (surefft_index)task->signals,
                                    (surefft_index)pair, &i, &j) != SUREFFT_INDEX_OK) {
            return NAN;
        }
        const bool at_delay = task->windows == 1 || n % (uint64_t)lags == 0;
        const int lag = at_delay ? delay_of(task, (int64_t)i) - delay_of(task, (int64_t)j)
                                 : (int)(noise(2 * n + 1) * lags) - task->max_lag;
        const double wanted =
            direct_sum(task, signals + (int64_t)i * count, signals + (int64_t)j * count, lag);
        const double found =
            result[task->windows == 1 ? 2 * pair + 1 : pair * lags + task->max_lag + lag];
        error += (found - wanted) * (found - wanted);
        size += wanted * wanted;
    }
    return sqrt(error / size);
}
