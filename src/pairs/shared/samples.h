/* From a window's samples to the line that is transformed, on either device.
 *
 * A *group* of SF_GROUP_THREADS threads works along one line, and each thread takes a vector of
 * SF_LANES neighbouring values at a time. The CPU has one thread of many lanes, and a GPU has many
 * threads of one lane. The includer defines the vectors and the reductions over a group: see
 * pairs/vector/lanes.h and pairs/kernels/common.cuh. A GPU's block has SF_GROUPS groups. */
#ifndef SF_PAIRS_SAMPLES_H
#define SF_PAIRS_SAMPLES_H

#include "pairs/shared/scales.h"

enum {
    SF_GROUP_LANES = SF_GROUP_THREADS * SF_LANES /* the values that a group takes at a time */
};

/* The samples of one window. A missing window has none. */
typedef struct {
    const scalar *zero;
    long long stride, count;
} sf_samples;

/* Whether no sample is a NaN or an infinity. The whole group calls this. */
SF_INLINE int sf_are_finite(sf_samples samples) {
    lanes zeros = {0};
    SF_UNROLL_4
    for (long long t = thread_in_group() * SF_LANES; t < samples.count; t += SF_GROUP_LANES) {
        zeros += load_samples(samples.zero, samples.stride, t, samples.count, 0) * 0;
    }
    lane_sums sums = {0};
    add_to_sums(&sums, WIDEN(zeros));
    return group_sum(sum_of_lanes(sums)) == 0;
}

/* Finds a window by its number, counted through all the signals. The whole group calls this. */
SF_INLINE sf_samples sf_samples_of(const sf_pairs_job *job, long long window) {
    const long long signal = window / job->method.windows;
    const int other = signal >= job->first_other;
    const sf_signals array = other ? job->input[1] : job->input[0];
    const long long offset = (signal - other * job->first_other) * array.stride[0] +
                             (window - signal * job->method.windows) * array.stride[1];
    sf_samples samples = {(const scalar *)array.zero + offset, array.stride[2],
                          job->mask && job->mask[window] ? 0 : job->method.samples};
    if (job->method.masks_nan && !sf_are_finite(samples)) {
        samples.count = 0;
    }
    return samples;
}

/* What is done to a window's samples. Callers give constants where they can. */
typedef struct {
    int centres, detrends, one_bit;
    const double *taper;
} sf_steps;

/* What one sweep over a window's samples does to them. */
typedef struct {
    sf_steps steps;
    scalar factor;
    /* Centring subtracts high + low after the factor. One term would leave the rounding error of a
     * large mean in every sample. */
    double high, low;
    double slope;     /* of the trend, which passes through the mean at the window's middle */
    scalar amplitude; /* of the signs */
    scalar *line;     /* it stores the values here, unless it is a survey */
    int weighs;       /* it finds the energy of what it stores */
} sf_shaping;

/* What a survey finds. The sums are of centred values. */
typedef struct {
    scalar largest;     /* magnitude */
    double sum, moment; /* the moment is about the window's middle */
} sf_survey;

/* As numpy.sign, times the amplitude. A NaN stays NaN. */
SF_INLINE lanes sf_signs_of(lanes values, scalar amplitude) {
    const lanes zero = {0};
    return select_lanes(values > 0, zero + amplitude,
                        select_lanes(values < 0, zero - amplitude, values));
}

/* Shapes the vector of samples that starts at time t of `count`. If it centres them, it adds to
 * their sum and their moment in any `sums`. */
SF_INLINE lanes sf_shape_vector(const sf_shaping *how, lanes given, long long t, long long count,
                                lane_sums *sums) {
    const sf_steps steps = how->steps;
    const wide_lanes *weights =
        steps.taper ? (const wide_lanes *)(steps.taper + (t < count ? t : 0)) : 0;
    lanes values = given;
    if (steps.centres) {
        wide_lanes centred = WIDEN(given * how->factor) - how->high - how->low;
        const wide_lanes times = WIDEN(lane_places()) + ((double)t - (double)(count - 1) / 2);
        if (sums) {
            add_to_sums(&sums[0], centred);
        }
        if (sums && steps.detrends) {
            add_to_sums(&sums[1], centred * times);
        } else if (steps.detrends) {
            centred -= how->slope * times;
        }
        values = weights && !steps.one_bit ? NARROW(centred * *weights)
                                           : first_lanes(NARROW(centred), count - t);
    } else if (!steps.one_bit) {
        /* The factor goes into the weight, since a sample of no weight may be huge. */
        values =
            weights ? NARROW(WIDEN(given) * (*weights * (double)how->factor)) : given * how->factor;
    }
    if (steps.one_bit) {
        values = sf_signs_of(values, how->amplitude);
        values = weights ? NARROW(WIDEN(values) * *weights) : values;
    }
    return values;
}

/* Sweeps over a window. With `survey` it only fills that in. Otherwise it stores the values, and
 * returns their energy if it weighs them. */
SF_INLINE double sf_shape_samples(const sf_pairs_method *method, sf_samples samples, sf_shaping how,
                                  sf_survey *survey) {
    const scalar fill = how.steps.centres ? samples.zero[0] : 0;
    lanes most = {0};
    lane_sums sums[2] = {0};
    for (long long first = thread_in_group() * SF_LANES; first < samples.count;
         first += SF_BURST * SF_GROUP_LANES) {
        lanes burst[SF_BURST];
        for (int i = 0; i < SF_BURST; i++) {
            burst[i] = load_samples(samples.zero, samples.stride, first + i * SF_GROUP_LANES,
                                    samples.count, fill);
        }
        /* A survey goes past the end, since a branch would keep its loads from overlapping. */
        for (int i = 0; i < SF_BURST && (survey || first + i * SF_GROUP_LANES < samples.count);
             i++) {
            const long long t = first + i * SF_GROUP_LANES;
            const lanes values =
                sf_shape_vector(&how, burst[i], t, samples.count, survey ? sums : 0);
            if (!survey) {
                store_samples(method, how.line, t, values);
            }
            if (how.weighs) {
                add_to_sums(&sums[0], WIDEN(values * values));
            }
            most = larger_lanes(magnitudes_of(values), most);
        }
    }
    if (survey) {
        survey->largest = group_largest(largest_lane(most));
        survey->sum = how.steps.centres ? group_sum(sum_of_lanes(sums[0])) : 0;
        survey->moment = how.steps.detrends ? group_sum(sum_of_lanes(sums[1])) : 0;
    }
    return how.weighs ? group_sum(sum_of_lanes(sums[0])) : 0;
}

/* Writes a window to the line in which it is transformed, scaled and after the steps. It records
 * the window's scale. The caller pads the line. */
SF_INLINE void sf_prepare_window(const sf_pairs_job *job, long long window, sf_samples samples,
                                 sf_steps steps, scalar *line) {
    const sf_pairs_method *method = &job->method;
    /* The mean is taken about the first sample, so that a constant window becomes exactly zero. */
    const scalar origin = steps.centres ? samples.zero[0] : 0;
    const sf_steps surveyed = {steps.centres, steps.detrends, 0,
                               steps.centres || steps.one_bit ? 0 : steps.taper};
    sf_shaping how = {surveyed, 1, origin, 0, 0, 0, line, 0};
    sf_survey found;
    sf_shape_samples(method, samples, how, &found);
    sf_window_scale scale;
    how.factor = sf_choose_scale(method, found.largest, &scale);
    how.amplitude = steps.one_bit ? sf_choose_scale(method, found.largest > 0, &scale) : 0;
    how.high = origin * how.factor;
    found.sum *= how.factor;
    found.moment *= how.factor;
    if (steps.centres && sizeof(scalar) == 8 && !(found.sum * 0 + found.moment * 0 == 0)) {
        /* The sums of the unscaled samples may have overflowed. */
        sf_shape_samples(method, samples, how, &found);
    }
    const double count = (double)samples.count;
    const double offset = steps.centres ? found.sum / count : 0;
    const double first = how.high;
    how.high = first + offset;
    how.low = (first - how.high) + offset;
    how.slope = steps.detrends ? found.moment / (count * (count * count - 1) / 12) : 0;
    how.steps = steps;
    how.weighs = method->whitens || method->rescales || method->output == SF_PEAK;
    const double energy = sf_shape_samples(method, samples, how, 0);
    scale.energy = samples.count > 0 ? energy : -1;
    scale.norm = how.weighs ? sqrt(energy) : 0;
    if (thread_in_group() == 0) {
        job->scales[window] = scale;
    }
}

#endif
