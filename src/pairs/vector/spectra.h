/* From windows to the spectra that are multiplied. It mirrors pairs/kernels/prepare.cuh,
 * pairs_weigh.cuh and pairs_rescale.cuh. */
#ifndef SF_VECTOR_SPECTRA_H
#define SF_VECTOR_SPECTRA_H

#include "base/integers.h"
#include "device/cpu/vector.h"
#include "pairs/cpu.h"

#include <math.h>

#include "pairs/shared/scales.h"

typedef double wide_lanes __attribute__((vector_size(SF_LANES * sizeof(double))));

typedef __typeof__((lanes){0} > (lanes){1}) lane_mask;

#define WIDEN(vector) __builtin_convertvector(vector, wide_lanes)
#define NARROW(vector) __builtin_convertvector(vector, lanes)

/* A signal's windows, for the bins of one chunk. */
SF_INLINE point *chunk_of(const sf_job *job, int64_t signal, int64_t chunk) {
    return (point *)job->spectra +
           (signal * (job->method.pitch / SF_LANES) + chunk) * job->method.windows;
}

SF_INLINE lanes select_lanes(lane_mask condition, lanes chosen, lanes otherwise) {
    return (lanes)(((lane_mask)chosen & condition) | ((lane_mask)otherwise & ~condition));
}

/* A NaN in `next` is passed over. */
SF_INLINE lanes larger_lanes(lanes next, lanes most) {
    return select_lanes(next > most, next, most);
}

SF_INLINE scalar largest_lane(lanes values, scalar least) {
    for (int lane = 0; lane < SF_LANES; lane++) {
        least = values[lane] > least ? values[lane] : least;
    }
    return least;
}

SF_INLINE lanes roots_of(lanes values) {
    for (int lane = 0; lane < SF_LANES; lane++) {
        values[lane] = _Generic(values[0], float : sqrtf, double : sqrt)(values[lane]);
    }
    return values;
}

/* Copies samples, and gives their greatest distance from `origin`, weighted by any taper. */
SF_INLINE double copy_samples(scalar *to, const scalar *from, int64_t count, scalar origin,
                              const double *taper) {
    const lane_mask sign = (lane_mask)(-(lanes){0});
    lanes most = {0};
    int64_t t = 0;
    for (; t + SF_LANES <= count; t += SF_LANES) {
        lanes next = load_lanes((const char *)(from + t));
        store_lanes((char *)(to + t), next);
        if (taper) {
            wide_lanes weights;
            memcpy(&weights, taper + t, sizeof weights);
            next = NARROW(WIDEN(next) * weights);
        }
        most = larger_lanes((lanes)((lane_mask)(next - origin) & ~sign), most);
    }
    double reach = largest_lane(most, 0);
    for (; t < count; t++) {
        to[t] = from[t];
        const double next = fabs(from[t] * (taper ? taper[t] : 1) - origin);
        reach = next > reach ? next : reach;
    }
    return reach;
}

static void multiply_samples(scalar *samples, int64_t count, scalar factor) {
    int64_t t = 0;
    for (; t + SF_LANES <= count; t += SF_LANES) {
        store_lanes((char *)(samples + t), load_lanes((char *)(samples + t)) * factor);
    }
    for (; t < count; t++) {
        samples[t] *= factor;
    }
}

static sf_mean mean_of(const scalar *samples, int64_t count) {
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
    return sf_mean_about(first, sum, count);
}

/* Each sample becomes (sample - mean) times its weight, which is `factor` times the taper's. */
static void shape_window(scalar *samples, int64_t count, sf_mean mean, double factor,
                         const double *taper) {
    int64_t t = 0;
    for (; t + SF_LANES <= count; t += SF_LANES) {
        wide_lanes weights = (wide_lanes){0} + 1;
        if (taper) {
            memcpy(&weights, taper + t, sizeof weights);
        }
        char *place = (char *)(samples + t);
        store_lanes(place,
                    NARROW((WIDEN(load_lanes(place)) - mean.high - mean.low) * (weights * factor)));
    }
    for (; t < count; t++) {
        samples[t] =
            (scalar)((samples[t] - mean.high - mean.low) * (taper ? taper[t] * factor : factor));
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
    for (int64_t t = 0; stride != 1 && t < count; t++) {
        line[t] = samples[t * stride];
    }
    memset(line + count, 0, (size_t)(2 * method->pitch - count) * sizeof *line);
    const bool centres = method->removes_mean && count > 0;
    const double *only_taper = centres ? NULL : job->taper;
    const double reach = copy_samples(line, stride == 1 ? samples : line, count,
                                      centres ? samples[0] : 0, only_taper);
    const scalar factor = sf_choose_scale(method, reach, &job->scales[window]);
    if (only_taper) {
        shape_window(line, count, (sf_mean){0, 0}, factor, only_taper);
    } else {
        multiply_samples(line, count, factor);
    }
    if (centres) {
        shape_window(line, count, mean_of(line, count), 1, job->taper);
    }
}

SF_INLINE point load_bins(const number *bins) {
    return unzip(load_lanes((const char *)bins), load_lanes((const char *)bins + sizeof(lanes)));
}

SF_INLINE lanes powers_of(point bins) {
    return bins.re * bins.re + bins.im * bins.im;
}

/* Gives a window's energy, and the power of its strongest bin. The line ends in zeros. */
static double energy_of(const sf_method_of_pairs *method, const number *bins, double *largest) {
    wide_lanes sums = {0};
    lanes most = {0};
    for (int64_t k = 0; k < method->pitch; k += SF_LANES) {
        const lanes powers = powers_of(load_bins(bins + k));
        sums += WIDEN(powers);
        most = larger_lanes(powers, most);
    }
    *largest = largest_lane(most, 0);
    /* Every bin stands for two, except bin 0 and the last bin of an even length. */
    const scalar last = method->length % 2 ? 0 : bins[method->bins - 1].re;
    double sum = -(double)(bins[0].re * bins[0].re) - (double)(last * last);
    for (int lane = 0; lane < SF_LANES; lane++) {
        sum += 2 * sums[lane];
    }
    return sum / (double)method->length;
}

/* Clears the bins that hold only rounding error, and whitens the others if that is wanted. */
static void clear_and_whiten(const sf_method_of_pairs *method, number *bins, scalar noise) {
    for (int64_t k = 0; k < method->pitch; k += SF_LANES) {
        const point given = load_bins(bins + k);
        const lanes powers = powers_of(given);
        const lanes kept = method->whitens ? 1 / roots_of(powers) : (lanes){0} + 1;
        const lanes factors = select_lanes(powers <= noise, (lanes){0}, kept);
        const point result = zip(given.re * factors, given.im * factors);
        store_lanes((char *)(bins + k), result.re);
        store_lanes((char *)(bins + k) + sizeof(lanes), result.im);
    }
}

static void weigh(const sf_job *job, int64_t window, number *bins) {
    const sf_method_of_pairs *method = &job->method;
    sf_window_scale *scale = &job->scales[window];
    /* Once the mean is gone bin 0 is rounding error, which must not be scaled up. */
    if (method->removes_mean && !job->taper) {
        bins[0].re *= 0;
    }
    double largest;
    double energy = energy_of(method, bins, &largest);
    if (sf_clears_noise(method)) {
        clear_and_whiten(method, bins, (scalar)sf_noise_power(method, largest, energy));
    }
    if (method->whitens) {
        energy = energy_of(method, bins, &largest);
        scale->exponent = scale->signal_exponent = 0;
    }
    scale->energy = method->masked && job->mask[window] ? -1 : energy;
    scale->norm = sqrt(energy);
}

static void keep(const sf_job *job, int64_t window, void *memory) {
    const sf_method_of_pairs *method = &job->method;
    if (sf_conditions(method)) {
        weigh(job, window, memory);
    }
    const number *line = memory;
    point *to = chunk_of(job, window / method->windows, 0) + window % method->windows;
    for (int64_t k = 0; k < method->pitch; k += SF_LANES) {
        const point bins = load_bins(line + k);
        *to = method->reverses ? conjugate(bins) : bins;
        to += method->windows;
    }
}

/* The factor that takes a window to the scale of its signal's loudest one. */
SF_INLINE double share_of(const sf_window_scale *scale) {
    return sf_power_of_two(scale->exponent - scale->signal_exponent);
}

/* For coherence: the factors that give each bin of a chunk its norm. */
SF_INLINE void find_bin_factors(const sf_method_of_pairs *method, const sf_window_scale *scales,
                                const point *bins, wide_lanes *factors) {
    wide_lanes powers = {0};
    for (int64_t w = 0; w < method->windows; w++) {
        const wide_lanes re = WIDEN(bins[w].re) * share_of(&scales[w]);
        const wide_lanes im = WIDEN(bins[w].im) * share_of(&scales[w]);
        powers += re * re + im * im;
    }
    for (int lane = 0; lane < SF_LANES; lane++) {
        (*factors)[lane] = sf_rescaled_norm(method) / sqrt(powers[lane]);
    }
}

/* Sets the signal's exponent in each of its windows. False if they all have that scale already. */
static bool join_scales(sf_window_scale *scales, int64_t windows) {
    int loudest = SF_ZERO_EXPONENT;
    for (int64_t w = 0; w < windows; w++) {
        loudest = scales[w].exponent > loudest ? scales[w].exponent : loudest;
    }
    bool differ = false;
    for (int64_t w = 0; w < windows; w++) {
        scales[w].signal_exponent = loudest;
        differ |= scales[w].exponent != loudest && scales[w].exponent != SF_ZERO_EXPONENT;
    }
    return differ;
}

static void rescale(const sf_job *job, int64_t signal) {
    const sf_method_of_pairs *method = &job->method;
    sf_window_scale *scales = job->scales + signal * method->windows;
    if (!join_scales(scales, method->windows) && !method->rescales) {
        return;
    }
    double energy = 0;
    for (int64_t w = 0; method->rescales && w < method->windows; w++) {
        const double norm = scales[w].norm * share_of(&scales[w]);
        energy += norm * norm;
    }
    const double factor = method->rescales ? sf_rescaled_norm(method) / sqrt(energy) : 1;
    for (int64_t w = 0; sf_conditions(method) && w < method->windows; w++) {
        scales[w].norm *= share_of(&scales[w]) * factor;
    }
    wide_lanes factors = (wide_lanes){0} + factor;
    for (int64_t chunk = 0; chunk < method->pitch / SF_LANES; chunk++) {
        point *bins = chunk_of(job, signal, chunk);
        if (method->output == SF_COHERENCE) {
            find_bin_factors(method, scales, bins, &factors);
        }
        for (int64_t w = 0; w < method->windows; w++) {
            const wide_lanes own = factors * share_of(&scales[w]);
            bins[w].re = NARROW(WIDEN(bins[w].re) * own);
            bins[w].im = NARROW(WIDEN(bins[w].im) * own);
        }
    }
}

#endif
