/* From a line of the tile to a row of the result. It mirrors cuda/kernels/pairs_row.cuh and
 * pairs_bins.cuh. */
#ifndef SF_VECTOR_ROWS_H
#define SF_VECTOR_ROWS_H

#include "pairs/vector/spectra.h"

#include "pairs/shared/peak.h"

typedef __typeof__((lanes){0} > (lanes){1}) peak_mask;

SF_INLINE void put_scaled(scalar *to, const scalar *from, int64_t count, scalar factor, bool adds) {
    int64_t i = 0;
    for (; i + SF_LANES <= count; i += SF_LANES) {
        const lanes value = load_lanes((const char *)(from + i)) * factor;
        store_lanes((char *)(to + i), adds ? value + load_lanes((char *)(to + i)) : value);
    }
    for (; i < count; i++) {
        to[i] = adds ? from[i] * factor + to[i] : from[i] * factor;
    }
}

/* Each signal was scaled by the energy of all its windows, but the pair has only those in common.
 */
static scalar common_factor(const sf_job *job, const sf_cell *cell) {
    const int64_t windows = job->method.windows;
    const double *energies[] = {job->energies + cell->first * windows,
                                job->energies + cell->second * windows};
    double all[2] = {0, 0};
    double common[2] = {0, 0};
    for (int64_t w = 0; w < windows; w++) {
        for (int side = 0; side < 2; side++) {
            all[side] += energies[side][w] < 0 ? 0 : energies[side][w];
            common[side] += energies[0][w] < 0 || energies[1][w] < 0 ? 0 : energies[side][w];
        }
    }
    return (scalar)sqrt(all[0] / common[0] * (all[1] / common[1]));
}

/* The largest value that is not NaN, or else `least`. */
static scalar largest_of(const scalar *values, int64_t count, scalar least) {
    lanes most = (lanes){0} + least;
    int64_t i = 0;
    for (; i + SF_LANES <= count; i += SF_LANES) {
        const lanes next = load_lanes((const char *)(values + i));
        const peak_mask larger = next > most;
        most = (lanes)(((peak_mask)next & larger) | ((peak_mask)most & ~larger));
    }
    for (int lane = 0; lane < SF_LANES; lane++) {
        least = most[lane] > least ? most[lane] : least;
    }
    for (; i < count; i++) {
        least = values[i] > least ? values[i] : least;
    }
    return least;
}

/* Looks at a block at a time, and then for the first place of the largest within the best block. */
static void write_peak(const sf_method_of_pairs *method, const scalar *line, scalar factor,
                       scalar *row) {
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
            t = most > peak ? first : t;
            zero_lag = most > peak ? (half == 0) * method->length : zero_lag;
            peak = most;
        }
    }
    if (t < 0) {
        row[0] = row[1] = NAN;
        return;
    }
    while (line[t] != peak) {
        t++;
    }
    row[0] = sf_refine_lag((scalar)(t - zero_lag), line[t == 0 ? method->length - 1 : t - 1], peak,
                           line[t + 1 == method->length ? 0 : t + 1],
                           !method->wraps && sf_abs(t - zero_lag) == method->max_lag);
    row[1] = peak * factor;
}

/* The product of the two signals' powers, over the windows that both have. One window has no
 * coherence. */
static lanes common_powers(const sf_job *job, const sf_cell *cell, int64_t chunk) {
    const int64_t windows = job->method.windows;
    const point *a = chunk_of(job, cell->first, chunk);
    const point *b = chunk_of(job, cell->second, chunk);
    wide_lanes powers[2] = {{0}, {0}};
    int64_t common = 0;
    for (int64_t w = 0; w < windows; w++) {
        if (!(job->energies[cell->first * windows + w] < 0) &&
            !(job->energies[cell->second * windows + w] < 0)) {
            powers[0] += WIDEN(a[w].re * a[w].re + a[w].im * a[w].im);
            powers[1] += WIDEN(b[w].re * b[w].re + b[w].im * b[w].im);
            common++;
        }
    }
    return NARROW(powers[0] * powers[1]) + (common < 2 ? (scalar)NAN : 0);
}

/* In place: the coherences take the first half of the line. */
static void square(const sf_job *job, const sf_cell *cell, lanes *line) {
    for (int64_t chunk = 0; chunk < job->method.pitch / SF_LANES; chunk++) {
        const point bins = unzip(line[2 * chunk], line[2 * chunk + 1]);
        line[chunk] = bins.re * bins.re + bins.im * bins.im;
        if (job->method.masked) {
            line[chunk] /= common_powers(job, cell, chunk);
        }
    }
}

static void write_row(const sf_job *job, const sf_cell *cell, void *memory) {
    const sf_method_of_pairs *method = &job->method;
    const scalar *line = memory;
    scalar *result = job->result;
    if (method->output == SF_COHERENCE) {
        square(job, cell, memory);
        memcpy(result + cell->row * method->bins, line, (size_t)method->bins * sizeof *line);
        return;
    }
    if (method->output == SF_SPECTRA) {
        put_scaled(result + 2 * cell->row * method->bins, line, 2 * method->bins, 1,
                   job->accumulates);
        return;
    }
    const scalar factor = 1 / (scalar)method->length *
                          (method->masked && method->rescales ? common_factor(job, cell) : 1);
    if (method->output == SF_PEAK) {
        write_peak(method, line, factor, result + 2 * cell->row);
        return;
    }
    const int64_t lag = method->max_lag;
    scalar *row = result + cell->row * (2 * lag + 1);
    put_scaled(row, line + method->length - lag, lag, factor, job->accumulates);
    put_scaled(row + lag, line, lag + 1, factor, job->accumulates);
}

#endif
