/* From a window's transform to the spectrum that is multiplied, on either device. samples.h says
 * what a group is. */
#ifndef SF_PAIRS_SPECTRA_H
#define SF_PAIRS_SPECTRA_H

#include "pairs/shared/samples.h"

/* The squared magnitude of each bin. */
SF_INLINE lanes sf_powers_of(point bins) {
    return bins.re * bins.re + bins.im * bins.im;
}

/* The power up to which a window's bin holds only rounding error. `clears` says whether any of this
 * thread's bins are so weak, and not yet zero. */
SF_INLINE scalar sf_find_noise(const sf_pairs_job *job, long long window, number *spectrum,
                               int *clears) {
    const sf_pairs_method *method = &job->method;
    /* Once the mean is gone bin 0 is rounding error, which must not be scaled up. */
    if (thread_in_group() == 0 && method->removes_mean && !method->one_bit && !job->taper) {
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
    const double norm = job->scales[window].norm;
    const scalar noise =
        (scalar)sf_noise_power(method, group_largest(largest_lane(most)), norm * norm);
    *clears = !(-largest_lane(-least) > noise);
    return noise;
}

/* Finds the mean of the magnitudes from k - h to k + h, for the 2 h + 1 bins k from `first` on.
 * Each of those ranges holds bin first + h, so it is the sum of a part that grows downward from
 * there and of one that grows upward. That takes two additions for each bin whatever h is, and no
 * subtraction, which would lose a weak bin beside a strong one. */
SF_INLINE void sf_average_block(const sf_pairs_method *method, long long first,
                                const scalar *__restrict magnitudes, scalar *__restrict means) {
    const long long h = method->smoothing;
    const long long bins = method->bins;
    double sum = 0;
    SF_UNROLL_4
    for (long long k = first + 2 * h; k >= first; k--) {
        sum += k >= h && k - h < bins ? magnitudes[k - h] : 0;
        if (k < bins) {
            means[k] = (scalar)sum;
        }
    }
    sum = 0;
    const long long end = first + 2 * h < bins ? first + 2 * h + 1 : bins;
    SF_UNROLL_4
    for (long long k = first; k < end; k++) {
        sum += k > first && k + h < bins ? magnitudes[k + h] : 0;
        const long long count = (k + h < bins ? k + h + 1 : bins) - (k > h ? k - h : 0);
        means[k] = (scalar)(means[k] + sum) / (scalar)count;
    }
}

/* Gives the smoothed magnitudes of a spectrum, which it makes in a spare line. */
SF_INLINE const scalar *sf_smooth_magnitudes(const sf_pairs_job *job, const number *spectrum,
                                             scalar noise, number *spare) {
    const sf_pairs_method *method = &job->method;
    scalar *magnitudes = (scalar *)spare;
    scalar *means = magnitudes + job->pitch;
    const lanes zero = {0};
    for (long long k = thread_in_group() * SF_LANES; k < method->bins; k += SF_GROUP_LANES) {
        const lanes powers = sf_powers_of(load_bins(spectrum + k));
        store_reals(magnitudes + k, select_lanes(powers <= noise, zero, roots_of(powers)));
    }
    group_barrier();
    const long long width = 2 * method->smoothing + 1;
    for (long long first = thread_in_group() * width; first < method->bins;
         first += SF_GROUP_THREADS * width) {
        sf_average_block(method, first, magnitudes, means);
    }
    group_barrier();
    return means;
}

/* Clears the bins of a window's spectrum that hold only rounding error, whitens the others and
 * weights them, as far as each is wanted. Only smoothing uses the spare line. */
SF_INLINE void sf_shape_spectrum(const sf_pairs_job *job, long long window, number *spectrum,
                                 number *spare) {
    const sf_pairs_method *method = &job->method;
    const int changes_energy = method->whitens || method->weights_bins;
    int clears = 0;
    const scalar noise =
        sf_clears_noise(method) ? sf_find_noise(job, window, spectrum, &clears) : -1;
    if (!changes_energy && !clears) {
        return;
    }
    const scalar *means =
        method->smoothing > 0 ? sf_smooth_magnitudes(job, spectrum, noise, spare) : 0;
    const lanes zero = {0};
    lane_sums energies = {0};
    for (long long k = thread_in_group() * SF_LANES; k < method->bins; k += SF_GROUP_LANES) {
        point bins = load_bins(spectrum + k);
        const lanes powers = sf_powers_of(bins);
        const lanes weights =
            method->weights_bins ? NARROW(*(const wide_lanes *)(job->bin_weights + k)) : zero + 1;
        const lanes kept = means             ? weights / load_samples(means, 1, k, method->bins, 1)
                           : method->whitens ? weights / roots_of(powers)
                                             : weights;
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
        changes_energy ? group_sum(sum_of_lanes(energies)) / (double)method->length : 0;
    if (changes_energy && thread_in_group() == 0) {
        sf_window_scale *scale = &job->scales[window];
        const int before = method->whitens ? 0 : scale->exponent;
        const int exponent = before + (before == SF_ZERO_EXPONENT ? 0 : method->weight_exponent);
        const sf_window_scale shaped = {scale->energy < 0 ? -1 : energy, sqrt(energy), exponent,
                                        exponent};
        *scale = shaped;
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
