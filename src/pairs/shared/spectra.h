/* From windows of samples to the spectra that are multiplied, on either device.
 *
 * A *group* of SF_GROUP_THREADS threads works along one line, and each thread takes a vector of
 * SF_LANES neighbouring values at a time. The CPU has one thread of many lanes, and a GPU has many
 * threads of one lane. The includer defines the vectors and the reductions over a group: see
 * pairs/vector/lanes.h and pairs/kernels/common.cuh. A GPU's block has SF_GROUPS groups. */
#ifndef SF_PAIRS_SPECTRA_H
#define SF_PAIRS_SPECTRA_H

#include "pairs/shared/scales.h"

enum {
    SF_GROUP_LANES = SF_GROUP_THREADS * SF_LANES /* the values that a group takes at a time */
};

/* The squared magnitude of each bin. */
SF_INLINE lanes sf_powers_of(point bins) {
    return bins.re * bins.re + bins.im * bins.im;
}

/* The samples of one window. A missing window has none. */
typedef struct {
    const scalar *zero;
    long long stride, count;
} sf_samples;

/* Finds a window by its number, counted through all the signals. */
SF_INLINE sf_samples sf_samples_of(const sf_pairs_job *job, long long window) {
    const long long signal = window / job->method.windows;
    const int other = signal >= job->first_other;
    const sf_signals array = other ? job->input[1] : job->input[0];
    const long long offset = (signal - other * job->first_other) * array.stride[0] +
                             (window - signal * job->method.windows) * array.stride[1];
    const sf_samples samples = {(const scalar *)array.zero + offset, array.stride[2],
                                job->method.masked && job->mask[window] ? 0 : job->method.samples};
    return samples;
}

/* What one sweep over a window's samples does to them. */
typedef struct {
    scalar factor;
    int centres;      /* it subtracts high + low after the factor, and before the taper */
    double high, low; /* one term would leave the rounding error of a large mean in every sample */
    const double *taper;
    scalar *line; /* it stores the values here, unless it is a survey */
    int weighs;   /* it finds the energy of what it stores */
} sf_shaping;

/* Scales, centres and tapers a window. With `largest` this is a survey, which finds the greatest
 * magnitude and returns the sum of any centred values. Otherwise it stores the values, and returns
 * their energy if it weighs them. */
SF_INLINE double sf_shape_samples(const sf_pairs_method *method, sf_samples samples, sf_shaping how,
                                  scalar *largest) {
    const scalar fill = how.centres ? samples.zero[0] : 0;
    lanes most = {0};
    lane_sums sums = {0};
    for (long long first = thread_in_group() * SF_LANES; first < samples.count;
         first += SF_BURST * SF_GROUP_LANES) {
        lanes burst[SF_BURST];
        for (int i = 0; i < SF_BURST; i++) {
            burst[i] = load_samples(samples.zero, samples.stride, first + i * SF_GROUP_LANES,
                                    samples.count, fill);
        }
        /* A survey goes past the end, since a branch would keep its loads from overlapping. */
        for (int i = 0; i < SF_BURST && (largest || first + i * SF_GROUP_LANES < samples.count);
             i++) {
            const long long t = first + i * SF_GROUP_LANES;
            const wide_lanes *weights =
                how.taper ? (const wide_lanes *)(how.taper + (t < samples.count ? t : 0)) : 0;
            lanes values = burst[i] * how.factor;
            if (how.centres) {
                const wide_lanes centred = WIDEN(values) - how.high - how.low;
                values = weights ? NARROW(centred * *weights)
                                 : first_lanes(NARROW(centred), samples.count - t);
                if (largest) {
                    add_to_sums(&sums, centred);
                }
            } else if (weights) {
                /* The factor goes into the weight, since a sample of no weight may be huge. */
                values = NARROW(WIDEN(burst[i]) * (*weights * (double)how.factor));
            }
            if (!largest) {
                store_samples(method, how.line, t, values);
            }
            if (how.weighs) {
                add_to_sums(&sums, WIDEN(values * values));
            }
            most = larger_lanes(magnitudes_of(values), most);
        }
    }
    if (largest) {
        *largest = group_largest(largest_lane(most));
    }
    return (largest ? how.centres : how.weighs) ? group_sum(sum_of_lanes(sums)) : 0;
}

/* Writes a window to the line in which it is transformed: scaled, less its mean if it `centres`,
 * and tapered. It records the window's scale. The caller pads the line. */
SF_INLINE void sf_prepare_window(const sf_pairs_job *job, long long window, sf_samples samples,
                                 int centres, const double *taper, scalar *line) {
    const sf_pairs_method *method = &job->method;
    /* The mean is taken about the first sample, so that a constant window becomes exactly zero. */
    const scalar origin = centres ? samples.zero[0] : 0;
    sf_shaping how = {1, centres, origin, 0, centres ? 0 : taper, line, 0};
    scalar largest;
    double sum = sf_shape_samples(method, samples, how, &largest);
    sf_window_scale scale;
    how.factor = sf_choose_scale(method, largest, &scale);
    how.high = origin * how.factor;
    sum *= how.factor;
    if (centres && sizeof(scalar) == 8 && !(sum * 0 == 0)) {
        /* The sum of the unscaled samples may have overflowed. */
        sum = sf_shape_samples(method, samples, how, &largest);
    }
    const double offset = centres ? sum / (double)samples.count : 0;
    const double first = how.high;
    how.high = first + offset;
    how.low = (first - how.high) + offset;
    how.taper = taper;
    how.weighs = method->whitens || method->rescales || method->output == SF_PEAK;
    const double energy = sf_shape_samples(method, samples, how, 0);
    scale.energy = samples.count > 0 ? energy : -1;
    scale.norm = how.weighs ? sqrt(energy) : 0;
    if (thread_in_group() == 0) {
        job->scales[window] = scale;
    }
}

/* Clears the bins of a window's spectrum that hold only rounding error, and whitens the others if
 * that is wanted. */
SF_INLINE void sf_clear_noise(const sf_pairs_job *job, long long window, number *spectrum) {
    const sf_pairs_method *method = &job->method;
    sf_window_scale *scale = &job->scales[window];
    /* Once the mean is gone bin 0 is rounding error, which must not be scaled up. */
    if (thread_in_group() == 0 && method->removes_mean && !job->taper) {
        spectrum[0].re *= 0;
    }
    const lanes zero = {0};
    lanes most = zero;
    lanes least = zero + sf_scalar_power_of_two(SF_MOST_EXPONENT); /* of the bins that are not 0 */
    for (long long k = thread_in_group() * SF_LANES; k < method->bins; k += SF_GROUP_LANES) {
        const point bins = load_bins(spectrum + k);
        const lanes powers = sf_powers_of(bins);
        most = larger_lanes(powers, most);
        least = select_lanes(((bins.re != 0) | (bins.im != 0)) & (powers < least), powers, least);
    }
    /* By Parseval's theorem the window's energy is the mean power of its bins. */
    const scalar noise = (scalar)sf_noise_power(method, group_largest(largest_lane(most)),
                                                scale->norm * scale->norm);
    if (!method->whitens && -largest_lane(-least) > noise) {
        return;
    }
    lane_sums energies = {0};
    for (long long k = thread_in_group() * SF_LANES; k < method->bins; k += SF_GROUP_LANES) {
        point bins = load_bins(spectrum + k);
        const lanes powers = sf_powers_of(bins);
        const lanes kept = method->whitens ? 1 / roots_of(powers) : zero + 1;
        bins.re *= select_lanes(powers <= noise, zero, kept);
        bins.im *= select_lanes(powers <= noise, zero, kept);
        store_bins(spectrum + k, bins);
        /* The bins above 0 and below length / 2 stand for their mirror images too. */
        const lanes own = sf_powers_of(bins);
        const lanes mirrored =
            first_lanes(own, (method->length + 1) / 2 - k) - first_lanes(own, 1 - k);
        add_to_sums(&energies, WIDEN(own + mirrored));
    }
    const double energy =
        method->whitens ? group_sum(sum_of_lanes(energies)) / (double)method->length : 0;
    if (method->whitens && thread_in_group() == 0) {
        const sf_window_scale white = {scale->energy < 0 ? -1 : energy, sqrt(energy), 0, 0};
        *scale = white;
    }
}

/* Multiplies one vector of bins in each window of a signal by `factor`, and takes it to the scale
 * 2^loudest. For coherence each bin has its own factor instead. The groups share the windows. */
SF_INLINE void sf_rescale_bins(const sf_pairs_job *job, long long signal, long long k, int loudest,
                               double factor) {
    const sf_pairs_method *method = &job->method;
    const sf_window_scale *scales = job->scales + signal * method->windows;
    const long long windows = k < method->bins ? method->windows : 0;
    point *bins = bins_of(job, signal, k);
    wide_lanes factors = {0};
    if (method->output == SF_COHERENCE) {
        lane_sums powers = {0};
        SF_UNROLL_4
        for (long long w = group_number(); w < windows; w += SF_GROUPS) {
            const double share = sf_power_of_two(scales[w].exponent - loudest);
            const wide_lanes re = WIDEN(bins[w * window_step(job)].re) * share;
            const wide_lanes im = WIDEN(bins[w * window_step(job)].im) * share;
            add_to_sums(&powers, re * re + im * im);
        }
        root_of_sum_over_groups(powers, &factors);
        factors = sf_rescaled_norm(method) / factors;
    } else {
        factors += factor;
    }
    SF_UNROLL_4
    for (long long w = group_number(); w < windows; w += SF_GROUPS) {
        const wide_lanes own = factors * sf_power_of_two(scales[w].exponent - loudest);
        point value = bins[w * window_step(job)];
        value.re = NARROW(WIDEN(value.re) * own);
        value.im = NARROW(WIDEN(value.im) * own);
        bins[w * window_step(job)] = value;
    }
}

/* Brings the windows of a signal to the scale of its loudest one. For coefficients it also gives
 * the signal a fixed energy, and for coherence each of its bins. The bins are dealt out to `parts`
 * calls, which may run at once. */
SF_INLINE void sf_join_windows(const sf_pairs_job *job, long long signal, long long part,
                               long long parts) {
    const sf_pairs_method *method = &job->method;
    sf_window_scale *scales = job->scales + signal * method->windows;
    int most = SF_ZERO_EXPONENT;
    int least = -SF_ZERO_EXPONENT; /* of the windows that are not zero */
    for (long long w = thread_in_group(); w < method->windows; w += SF_GROUP_THREADS) {
        const int own = scales[w].exponent;
        most = own > most ? own : most;
        least = own < least && own != SF_ZERO_EXPONENT ? own : least;
    }
    const int loudest = (int)group_largest((scalar)most);
    const int differ = -group_largest((scalar)-least) < (scalar)loudest;
    double factor = 1;
    if (method->rescales && method->output != SF_COHERENCE) {
        double energy = 0;
        for (long long w = thread_in_group(); w < method->windows; w += SF_GROUP_THREADS) {
            const double share = sf_power_of_two(scales[w].exponent - loudest);
            energy += scales[w].energy < 0 ? 0 : scales[w].energy * share * share;
        }
        factor = sf_rescaled_norm(method) / sqrt(group_sum(energy));
    }
    for (long long w = group_number() * SF_GROUP_THREADS + thread_in_group();
         part == 0 && w < method->windows; w += SF_GROUPS * SF_GROUP_THREADS) {
        scales[w].norm *= factor * sf_power_of_two(scales[w].exponent - loudest);
        scales[w].signal_exponent = loudest;
    }
    for (long long first = part * SF_GROUP_LANES;
         (method->rescales || differ) && first < method->bins; first += parts * SF_GROUP_LANES) {
        sf_rescale_bins(job, signal, first + thread_in_group() * SF_LANES, loudest, factor);
    }
}

#endif
