/* From a pair's line of products, which for lags has been transformed back, to its row. */
#ifndef SF_PAIRS_VECTOR_ROWS_H
#define SF_PAIRS_VECTOR_ROWS_H

#include "pairs/vector/lanes.h"

/* Clamps each lane to 1. A NaN stays NaN. */
SF_INLINE lanes at_most_one(lanes values) {
    return select_lanes(values > 1, (lanes){0} + 1, values);
}

/* Takes `count` values to the caller's units, and stores them or adds them to the result. `bounded`
 * values are coefficients. */
SF_INLINE void write_values(const sf_pairs_job *job, scalar *to, const scalar *from, int64_t count,
                            sf_row_scale scale, bool bounded) {
    const bool adds = job->accumulates;
    int64_t i = 0;
    for (; i + SF_LANES <= count; i += SF_LANES) {
        lanes value = SF_IN_UNITS(scale, load_lanes((const char *)(from + i)));
        value = bounded ? -at_most_one(-at_most_one(value)) : value;
        store_lanes((char *)(to + i), adds ? value + load_lanes((char *)(to + i)) : value);
    }
    for (; i < count; i++) {
        const scalar value = sf_finish_lag(scale, from[i], bounded);
        to[i] = adds ? value + to[i] : value;
    }
}

/* The largest of `least` and the values, or their magnitudes. It passes over NaN. */
static scalar largest_of(const scalar *values, int64_t count, scalar least, bool absolute) {
    lanes most = (lanes){0} + least;
    for (int64_t i = 0; i < count; i += SF_LANES) {
        const lanes next = load_samples(values, 1, i, count, values[0]);
        most = larger_lanes(absolute ? magnitudes_of(next) : next, most);
    }
    return largest_lane(most);
}

/* Finds the best block of lags, and then the first place of the largest value within it. A later
 * block is better only if its value is larger by more than the margin of a tie. */
static void find_peak(const sf_pairs_method *method, const scalar *line, scalar margin,
                      sf_row_scale scale, scalar *row) {
    scalar peak = -INFINITY;
    int64_t lag = 0;
    for (int64_t first = -method->max_lag, count; first <= method->max_lag; first += count) {
        count = sf_min(256, first < 0 ? -first : method->max_lag + 1 - first);
        const scalar most =
            largest_of(line + first + (first < 0) * method->length, count, peak, method->absolute);
        if (most > peak + margin) {
            lag = first;
            peak = most;
        }
    }
    if (peak == -INFINITY || margin == 0) {
        sf_write_no_peak(margin, scale, row);
        return;
    }
    for (const scalar *value = line + lag + (lag < 0) * method->length;
         !(*value >= peak - margin || (method->absolute && -*value >= peak - margin)); value++) {
        lag++;
    }
    sf_write_peak(method, line, lag, margin, scale, row);
}

static void write_row(const sf_pairs_job *job, const sf_cell *cell, void *memory) {
    const sf_pairs_method *method = &job->method;
    const scalar *line = memory;
    scalar *result = job->result;
    if (method->output == SF_COHERENCE) {
        /* The coherences replace half of the line first, since the row has no room to spare. */
        for (int64_t k = 0; k < job->pitch; k += SF_LANES) {
            const lanes powers = sf_powers_of(load_bins((number *)memory + k));
            store_lanes((char *)((scalar *)memory + k), at_most_one(powers));
        }
        memcpy(result + cell->row * method->bins, line, (size_t)method->bins * sizeof *line);
        return;
    }
    if (method->output == SF_SPECTRA) {
        write_values(job, result + 2 * cell->row * method->bins, line, 2 * method->bins,
                     sf_scale_of_pair(job, cell, 1), false);
        return;
    }
    scalar margin;
    const sf_row_scale scale = sf_scale_of_lags(job, cell, &margin);
    if (method->output == SF_PEAK) {
        find_peak(method, line, margin, scale, result + 2 * cell->row);
        return;
    }
    const int64_t lag = method->max_lag;
    scalar *row = result + cell->row * (2 * lag + 1);
    write_values(job, row, line + method->length - lag, lag, scale, method->rescales);
    write_values(job, row + lag, line, lag + 1, scale, method->rescales);
}

#endif
