/* From windows to the spectra that are multiplied. It mirrors cuda/kernels/pairs_prepare.cuh,
 * pairs_weigh.cuh and pairs_rescale.cuh. */
#ifndef SF_VECTOR_SPECTRA_H
#define SF_VECTOR_SPECTRA_H

#include "base/integers.h"
#include "cpu/vector.h"
#include "pairs/cpu.h"

#include <math.h>

typedef double wide_lanes __attribute__((vector_size(SF_LANES * sizeof(double))));

#define WIDEN(vector) __builtin_convertvector(vector, wide_lanes)
#define NARROW(vector) __builtin_convertvector(vector, lanes)

/* A signal's windows, for the bins of one chunk. */
SF_INLINE point *chunk_of(const sf_job *job, int64_t signal, int64_t chunk) {
    return (point *)job->spectra +
           (signal * (job->method.pitch / SF_LANES) + chunk) * job->method.windows;
}

/* Taken about the first sample, so that a constant window becomes exactly zero. */
static double mean_of(const scalar *samples, int64_t count) {
    const double first = samples[0];
    wide_lanes sums = {0};
    int64_t t = 0;
    for (; t + SF_LANES <= count; t += SF_LANES) {
        sums += WIDEN(load_lanes((const char *)(samples + t))) - first;
    }
    double sum = 0;
    for (int lane = 0; lane < SF_LANES; lane++) {
        sum += sums[lane] + (t + lane < count ? samples[t + lane] - first : 0);
    }
    return first + sum / (double)count;
}

static void shape_window(scalar *samples, int64_t count, double mean, const double *taper) {
    int64_t t = 0;
    for (; t + SF_LANES <= count; t += SF_LANES) {
        wide_lanes weights = (wide_lanes){0} + 1;
        if (taper) {
            memcpy(&weights, taper + t, sizeof weights);
        }
        char *place = (char *)(samples + t);
        store_lanes(place, NARROW((WIDEN(load_lanes(place)) - mean) * weights));
    }
    for (; t < count; t++) {
        samples[t] = (scalar)((samples[t] - mean) * (taper ? taper[t] : 1));
    }
}

static void prepare(const sf_job *job, int64_t window, void *memory) {
    const sf_method_of_pairs *method = &job->method;
    scalar *line = memory;
    int array;
    const int64_t offset = sf_window_offset(job, window, &array);
    const scalar *samples = (const scalar *)job->input[array].zero + offset;
    const int64_t stride = job->input[array].stride[2];
    const int64_t count = method->masked && job->mask[window] ? 0 : method->samples;
    if (stride == 1) {
        memcpy(line, samples, (size_t)count * sizeof *line);
    }
    for (int64_t t = 0; stride != 1 && t < count; t++) {
        line[t] = samples[t * stride];
    }
    memset(line + count, 0, (size_t)(2 * method->pitch - count) * sizeof *line);
    if (count > 0 && (method->removes_mean || job->taper)) {
        shape_window(line, count, method->removes_mean ? mean_of(line, count) : 0, job->taper);
    }
}

/* Whitens the spectrum if that is wanted, and gives its energy. Coherence needs no energy. */
static double weigh(const sf_method_of_pairs *method, number *bins) {
    const bool needed = method->whitens || method->output != SF_COHERENCE;
    double energy = 0;
    for (int64_t k = 0; needed && k < method->bins; k++) {
        double power = (double)bins[k].re * bins[k].re + (double)bins[k].im * bins[k].im;
        if (method->whitens && power != 0) {
            const double factor = 1 / sqrt(power);
            bins[k] = (number){(scalar)(bins[k].re * factor), (scalar)(bins[k].im * factor)};
            power = 1;
        }
        energy += power * sf_bin_weight(method, k);
    }
    return energy / (double)method->length;
}

static void keep(const sf_job *job, int64_t window, void *memory) {
    const sf_method_of_pairs *method = &job->method;
    if (sf_conditions(method)) {
        number *bins = memory;
        /* Once the mean is gone bin 0 is rounding error, which must not be scaled up. */
        if (method->removes_mean && !job->taper) {
            bins[0].re *= 0;
        }
        job->energies[window] = method->masked && job->mask[window] ? -1 : weigh(method, bins);
    }
    const char *line = memory;
    point *to = chunk_of(job, window / method->windows, 0) + window % method->windows;
    for (int64_t k = 0; k < method->pitch; k += SF_LANES, line += sizeof(point)) {
        const point bins = unzip(load_lanes(line), load_lanes(line + sizeof(lanes)));
        *to = method->reverses ? conjugate(bins) : bins;
        to += method->windows;
    }
}

static void rescale(const sf_job *job, int64_t signal) {
    const sf_method_of_pairs *method = &job->method;
    const bool each_bin = method->output == SF_COHERENCE;
    double energy = 0;
    for (int64_t w = 0; w < method->windows; w++) {
        const double own = job->energies[signal * method->windows + w];
        energy += own < 0 ? 0 : own;
    }
    wide_lanes factors = (wide_lanes){0} + 1 / sqrt(energy);
    for (int64_t chunk = 0; chunk < method->pitch / SF_LANES; chunk++) {
        point *bins = chunk_of(job, signal, chunk);
        wide_lanes powers = {0};
        for (int64_t w = 0; each_bin && w < method->windows; w++) {
            powers += WIDEN(bins[w].re) * WIDEN(bins[w].re) + WIDEN(bins[w].im) * WIDEN(bins[w].im);
        }
        for (int lane = 0; each_bin && lane < SF_LANES; lane++) {
            factors[lane] = 1 / sqrt(powers[lane]);
        }
        for (int64_t w = 0; w < method->windows; w++) {
            bins[w].re = NARROW(WIDEN(bins[w].re) * factors);
            bins[w].im = NARROW(WIDEN(bins[w].im) * factors);
        }
    }
}

#endif
