/* From a pair's spectra to its sums, and from its correlation to its row, on either device.
 *
 * Beyond what spectra.h needs, the includer defines the type sf_correlation, which holds a pair's
 * circular correlation times its length; real_at(line, t), which reads it; and the signed type
 * sf_lag, which can count its reals. */
#ifndef SF_PAIRS_ROWS_H
#define SF_PAIRS_ROWS_H

#include "pairs/shared/sums.h"

/* The correlation at a lag from -length to length. */
SF_INLINE scalar sf_at_lag(const sf_pairs_method *method, sf_correlation line, sf_lag lag) {
    const sf_lag length = (sf_lag)method->length;
    return real_at(line, lag < 0 ? lag + length : lag == length ? 0 : lag);
}

/* Gives the scale of a pair's lags. For a peak it also finds the margin of a tie: values that
 * differ by no more may differ by rounding alone. The whole group calls this. */
SF_INLINE sf_row_scale sf_scale_of_lags(const sf_pairs_job *job, const sf_cell *cell,
                                        scalar *margin) {
    const sf_pairs_method *method = &job->method;
    const sf_window_scale *first = job->scales + cell->first * method->windows;
    const sf_window_scale *second = job->scales + cell->second * method->windows;
    const int peak = method->output == SF_PEAK;
    const int masked = method->masked && method->rescales;
    /* Each thread sums a few windows for itself, and the group shares many. */
    const int shares = method->windows > 8;
    double norms = 0;
    double energies[2] = {0, 0}; /* over the windows that both signals have */
    for (long long w = shares ? thread_in_group() : 0; (peak || masked) && w < method->windows;
         w += shares ? SF_GROUP_THREADS : 1) {
        norms += first[w].norm * second[w].norm;
        if (masked && sf_is_common(job, cell, w)) {
            energies[0] += first[w].norm * first[w].norm;
            energies[1] += second[w].norm * second[w].norm;
        }
    }
    *margin = (scalar)((shares && peak ? group_sum(norms) : norms) * method->tie_margin);
    const scalar factor = 1 / (scalar)method->length;
    if (!masked) {
        return method->rescales ? sf_row_scale_of(factor, 0) : sf_scale_of_pair(job, cell, factor);
    }
    /* Coefficients are NaN if the common windows are so weak that their products have underflowed.
     */
    const double norm = sqrt(shares ? group_sum(energies[0]) : energies[0]) *
                        sqrt(shares ? group_sum(energies[1]) : energies[1]);
    const int exponent = sf_clamp_exponent(sf_exponent_of(norm), SF_MOST_EXPONENT);
    const double kept = exponent > -SF_MOST_EXPONENT;
    return sf_row_scale_of((scalar)(factor * kept / (kept * norm * sf_power_of_two(-exponent))),
                           -exponent);
}

/* Writes the row of a correlation that is zero or NaN throughout, and so has no best lag. */
SF_INLINE void sf_write_no_peak(scalar margin, sf_row_scale scale, scalar *row) {
    row[0] = 0 / (scalar)0;
    row[1] = SF_IN_UNITS(scale, margin == 0 ? 0 : row[0]);
}

/* Writes a peak's lag and value, given the lowest lag whose value ties with the largest. */
SF_INLINE void sf_write_peak(const sf_pairs_method *method, sf_correlation line, sf_lag lag,
                             scalar margin, sf_row_scale scale, scalar *row) {
    const sf_lag most = (sf_lag)method->max_lag;
    /* A trough that wins by its magnitude is refined upside down. */
    const scalar sign = method->absolute && sf_at_lag(method, line, lag) < 0 ? -1 : 1;
    scalar before = sign * sf_at_lag(method, line, lag - 1);
    scalar peak = sign * sf_at_lag(method, line, lag);
    scalar after = sign * sf_at_lag(method, line, lag + 1);
    /* The top of a broad peak has several values within the margin. The lowest lag of those lies on
     * a gentle flank, from which the search climbs. A plateau starts with a steeper rise. */
    const int climbs = lag > -most && peak - before <= 8 * margin;
    while (climbs && after > peak && lag < most) {
        lag++;
        before = peak;
        peak = after;
        after = sign * sf_at_lag(method, line, lag + 1);
    }
    /* The lag moves to the vertex of the parabola through the three values, by at most half a
     * sample. It stays at an end of the range of lags, where one neighbour is unknown, and at the
     * lowest lag of a flat circle. */
    const scalar bend = (peak - before) + (peak - after);
    const int at_end = !method->wraps && (lag == -most || lag == most);
    const int stays = at_end || bend <= (lag == -most ? 2 * margin : 0);
    row[0] = (scalar)lag + (stays ? 0 : sf_within_one((after - before) / bend) / 2);
    row[1] = sf_finish_lag(scale, sign * peak, method->rescales);
}

#endif
