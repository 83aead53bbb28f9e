/* A pair's cross-spectrum, summed over its windows, and the units of its row, on either device. */
#ifndef SF_PAIRS_SUMS_H
#define SF_PAIRS_SUMS_H

#include "pairs/shared/spectra.h"

/* Adds a times the conjugate of b. Each statement is one multiply-add instruction. */
SF_INLINE void sf_add_product(point *sum, point a, point b) {
    sum->re += a.re * b.re;
    sum->im += a.im * b.re;
    sum->re += a.im * b.im;
    sum->im -= a.re * b.im;
}

/* Whether both of a pair's signals have window w. */
SF_INLINE int sf_is_common(const sf_pairs_job *job, const sf_cell *cell, long long w) {
    return !(job->scales[cell->first * job->method.windows + w].energy < 0) &&
           !(job->scales[cell->second * job->method.windows + w].energy < 0);
}

/* Sums a pair's products over its windows, for the vector that starts at bin k. For `masked`
 * coherence it divides them by the norms over the windows that both signals have. That gives NaN if
 * there are fewer than two. */
SF_INLINE point sf_sum_windows(const sf_pairs_job *job, const sf_cell *cell, long long k,
                               int masked) {
    const long long windows = job->method.windows;
    const point *a = bins_of(job, cell->first, k);
    const point *b = bins_of(job, cell->second, k);
    point sum = {0};
    point powers = {0}; /* those of the two signals, in its two parts */
    long long common = 0;
    for (long long first = 0; first < windows; first += SF_PARTIAL_WINDOWS) {
        const long long end =
            windows < first + SF_PARTIAL_WINDOWS ? windows : first + SF_PARTIAL_WINDOWS;
        point partial = {0};
        point partial_powers = {0};
        SF_UNROLL_4
        for (long long w = first; w < end; w++) {
            const point x = read_constant(a + w * window_step(job));
            const point y = read_constant(b + w * window_step(job));
            sf_add_product(&partial, x, y);
            if (masked && sf_is_common(job, cell, w)) {
                partial_powers.re += sf_powers_of(x);
                partial_powers.im += sf_powers_of(y);
                common++;
            }
        }
        sum = first > 0 ? plus(sum, partial) : partial;
        powers = plus(powers, partial_powers);
    }
    if (masked) {
        const scalar enough = common >= 2;
        const lanes factors = enough / (enough * roots_of(powers.re) * roots_of(powers.im));
        sum.re *= factors;
        sum.im *= factors;
    }
    return sum;
}

/* Stores the number of windows that both of a pair's signals have, or adds it to the counts. */
SF_INLINE void sf_count_windows(const sf_pairs_job *job, const sf_cell *cell) {
    const long long windows = job->method.windows;
    long long count = job->accumulates ? job->counts[cell->row] : 0;
    for (long long w = 0; w < windows; w++) {
        count += sf_is_common(job, cell, w);
    }
    job->counts[cell->row] = count;
}

/* The factors that take a row to the caller's units. One scalar could not hold their product. */
typedef struct {
    scalar factor, power[2];
} sf_row_scale;

/* Takes a scalar or a vector to the caller's units. */
#define SF_IN_UNITS(scale, value) ((value) * (scale).factor * (scale).power[0] * (scale).power[1])

/* The scale that multiplies by factor × 2^exponent. */
SF_INLINE sf_row_scale sf_row_scale_of(scalar factor, int exponent) {
    const int whole = sf_clamp_exponent(exponent, 2 * SF_MOST_EXPONENT);
    const int half = whole >> 1;
    const sf_row_scale scale = {
        factor, {sf_scalar_power_of_two(half), sf_scalar_power_of_two(whole - half)}};
    return scale;
}

/* The scale of a pair whose signals are not rescaled. */
SF_INLINE sf_row_scale sf_scale_of_pair(const sf_pairs_job *job, const sf_cell *cell,
                                        scalar factor) {
    const int first = job->scales[cell->first * job->method.windows].signal_exponent;
    const int second = job->scales[cell->second * job->method.windows].signal_exponent;
    return sf_row_scale_of(factor, first + second);
}

/* Clamps a coefficient or a coherence that rounding has taken just beyond ±1. A NaN stays NaN. */
SF_INLINE scalar sf_within_one(scalar value) {
    const scalar below = value > 1 ? 1 : value;
    return below < -1 ? -1 : below;
}

/* Takes a value of a correlation to the caller's units, and clamps it if it is a coefficient. */
SF_INLINE scalar sf_finish_lag(sf_row_scale scale, scalar value, int is_coefficient) {
    return is_coefficient ? sf_within_one(SF_IN_UNITS(scale, value)) : SF_IN_UNITS(scale, value);
}

#endif
