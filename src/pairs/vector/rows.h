/* From a line of the tile to a row of the result. It mirrors pairs/kernels/row.cuh and
 * pairs_bins.cuh. */
#ifndef SF_VECTOR_ROWS_H
#define SF_VECTOR_ROWS_H

#include "pairs/vector/spectra.h"

#include "pairs/shared/peak.h"

SF_INLINE lanes within_one(lanes values) {
    const lanes one = (lanes){0} + 1;
    return larger_lanes(-one, select_lanes(values > one, one, values));
}

/* `bounded` values are coefficients. */
SF_INLINE void put_scaled(scalar *to, const scalar *from, int64_t count, sf_row_scale scale,
                          bool bounded, bool adds) {
    int64_t i = 0;
    for (; i + SF_LANES <= count; i += SF_LANES) {
        lanes value =
            load_lanes((const char *)(from + i)) * scale.factor * scale.power[0] * scale.power[1];
        value = bounded ? within_one(value) : value;
        store_lanes((char *)(to + i), adds ? value + load_lanes((char *)(to + i)) : value);
    }
    for (; i < count; i++) {
        scalar value = sf_in_units(scale, from[i]);
        value = bounded ? sf_within_one(value) : value;
        to[i] = adds ? value + to[i] : value;
    }
}

/* The scales of the windows of a pair's two signals. */
typedef struct {
    const sf_window_scale *first, *second;
} pair_scales;

SF_INLINE bool is_common(pair_scales pair, int64_t window) {
    return !(pair.first[window].energy < 0) && !(pair.second[window].energy < 0);
}

static sf_row_scale scale_of_lags(const sf_method_of_pairs *method, pair_scales pair) {
    const scalar factor = 1 / (scalar)method->length;
    if (!method->rescales) {
        return sf_scale_of_pair(factor, pair.first, pair.second);
    }
    if (!method->masked) {
        return sf_row_scale_of(factor, 0);
    }
    double energies[2] = {0, 0};
    for (int64_t w = 0; w < method->windows; w++) {
        energies[0] += is_common(pair, w) ? pair.first[w].norm * pair.first[w].norm : 0;
        energies[1] += is_common(pair, w) ? pair.second[w].norm * pair.second[w].norm : 0;
    }
    return sf_scale_of_energies(factor, energies[0], energies[1]);
}

static scalar tie_margin_of(const sf_method_of_pairs *method, pair_scales pair) {
    double norms = 0;
    for (int64_t w = 0; w < method->windows; w++) {
        norms += pair.first[w].norm * pair.second[w].norm;
    }
    return sf_tie_margin(method, norms);
}

/* The largest value that is not NaN, or else `least`. */
static scalar largest_of(const scalar *values, int64_t count, scalar least) {
    lanes most = (lanes){0} + least;
    int64_t i = 0;
    for (; i + SF_LANES <= count; i += SF_LANES) {
        most = larger_lanes(load_lanes((const char *)(values + i)), most);
    }
    least = largest_lane(most, least);
    for (; i < count; i++) {
        least = values[i] > least ? values[i] : least;
    }
    return least;
}

SF_INLINE scalar value_at(const sf_method_of_pairs *method, const scalar *line, int64_t lag) {
    return line[lag < 0 ? lag + method->length : lag == method->length ? 0 : lag];
}

/* Looks at a block at a time, and then for the first place of the largest within the best block. A
 * later value is better only if it is larger by more than the margin of a tie. */
static void write_peak(const sf_method_of_pairs *method, const scalar *line, scalar margin,
                       sf_row_scale scale, scalar *row) {
    const int64_t block = 256;
    const int64_t halves[2][2] = {{method->length - method->max_lag, method->length},
                                  {0, method->max_lag + 1}};
    scalar peak = -INFINITY;
    int64_t t = -1;
    int64_t zero_lag = 0;
    for (int half = 0; half < 2; half++) {
        for (int64_t first = halves[half][0]; first < halves[half][1]; first += block) {
            const scalar most =
                largest_of(line + first, sf_min(block, halves[half][1] - first), peak);
            if (most > peak + margin) {
                t = first;
                zero_lag = (half == 0) * method->length;
                peak = most;
            }
        }
    }
    /* A correlation that is zero or NaN throughout has no best lag. */
    if (t < 0 || margin == 0) {
        row[0] = NAN;
        row[1] = sf_in_units(scale, margin == 0 ? 0 : NAN);
        return;
    }
    while (!(line[t] >= peak - margin)) {
        t++;
    }
    int64_t lag = t - zero_lag;
    if (lag > -method->max_lag && sf_is_flank(value_at(method, line, lag - 1), line[t], margin)) {
        while (lag < method->max_lag &&
               value_at(method, line, lag + 1) > value_at(method, line, lag)) {
            lag++;
        }
    }
    peak = value_at(method, line, lag);
    row[0] = sf_refine_lag((scalar)lag, value_at(method, line, lag - 1), peak,
                           value_at(method, line, lag + 1), lag == -method->max_lag ? margin : 0,
                           !method->wraps && sf_abs(lag) == method->max_lag);
    const scalar value = sf_in_units(scale, peak);
    row[1] = method->rescales ? sf_within_one(value) : value;
}

/* The coherences of one chunk over the windows that both signals have. One window has none. */
static lanes masked_coherence(const sf_job *job, const sf_cell *cell, pair_scales pair,
                              int64_t chunk, point sums) {
    const point *a = chunk_of(job, cell->first, chunk);
    const point *b = chunk_of(job, cell->second, chunk);
    wide_lanes powers[2] = {{0}, {0}};
    int64_t common = 0;
    for (int64_t w = 0; w < job->method.windows; w++) {
        if (is_common(pair, w)) {
            powers[0] += WIDEN(powers_of(a[w]));
            powers[1] += WIDEN(powers_of(b[w]));
            common++;
        }
    }
    /* The sums are divided by the norms first, since their squares could overflow. */
    const lanes norms = roots_of(NARROW(powers[0])) * roots_of(NARROW(powers[1]));
    const lanes factors = (common < 2 ? (scalar)NAN : 1) / norms;
    return powers_of((point){.re = sums.re * factors, .im = sums.im * factors});
}

/* In place: the coherences take the first half of the line. */
static void square(const sf_job *job, const sf_cell *cell, pair_scales pair, lanes *line) {
    for (int64_t chunk = 0; chunk < job->method.pitch / SF_LANES; chunk++) {
        const point sums = unzip(line[2 * chunk], line[2 * chunk + 1]);
        line[chunk] = within_one(job->method.masked ? masked_coherence(job, cell, pair, chunk, sums)
                                                    : powers_of(sums));
    }
}

static void write_row(const sf_job *job, const sf_cell *cell, void *memory) {
    const sf_method_of_pairs *method = &job->method;
    const pair_scales pair = {job->scales + cell->first * method->windows,
                              job->scales + cell->second * method->windows};
    const scalar *line = memory;
    scalar *result = job->result;
    if (method->output == SF_COHERENCE) {
        square(job, cell, pair, memory);
        memcpy(result + cell->row * method->bins, line, (size_t)method->bins * sizeof *line);
        return;
    }
    if (method->output == SF_SPECTRA) {
        put_scaled(result + 2 * cell->row * method->bins, line, 2 * method->bins,
                   sf_scale_of_pair(1, pair.first, pair.second), false, job->accumulates);
        return;
    }
    const sf_row_scale scale = scale_of_lags(method, pair);
    if (method->output == SF_PEAK) {
        write_peak(method, line, tie_margin_of(method, pair), scale, result + 2 * cell->row);
        return;
    }
    const int64_t lag = method->max_lag;
    scalar *row = result + cell->row * (2 * lag + 1);
    put_scaled(row, line + method->length - lag, lag, scale, method->rescales, job->accumulates);
    put_scaled(row + lag, line, lag + 1, scale, method->rescales, job->accumulates);
}

#endif
