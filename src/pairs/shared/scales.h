/* Keeps the arithmetic of pairs within the range of the type `scalar`, which the includer defines.
 *
 * Before its transform, each window is divided by a power of two that brings its largest sample
 * near 2^headroom. The windows of a signal are then brought to the scale of the loudest one, so
 * that they can be summed. Each row is finally multiplied by the powers of two of its two signals.
 * These steps are exact, so a result overflows or underflows only if its true value does. */
#ifndef SF_PAIRS_SCALES_H
#define SF_PAIRS_SCALES_H

#include "pairs/shared/job.h"

enum {
    SF_MOST_EXPONENT = sizeof(scalar) == 4 ? 126 : 1022, /* 2 to this and its inverse are normal */
    SF_ZERO_EXPONENT = -(1 << 20)                        /* of a window that is all zero */
};

static inline int sf_clamp_exponent(int exponent, int most) {
    return exponent < -most ? -most : exponent > most ? most : exponent;
}

/* A double and its bits. */
typedef union {
    unsigned long long bits;
    double value;
} sf_double_bits;

/* 2^exponent, or 0 for an exponent below those of normal doubles. */
static inline double sf_power_of_two(int exponent) {
    const sf_double_bits power = {(unsigned long long)(exponent < -1022 ? 0 : exponent + 1023)
                                  << 52};
    return power.value;
}

/* 2^exponent as a scalar, for an exponent within SF_MOST_EXPONENT. */
static inline scalar sf_scalar_power_of_two(int exponent) {
    if (sizeof(scalar) == 8) {
        return (scalar)sf_power_of_two(exponent);
    }
    const union {
        unsigned bits;
        float value;
    } power = {(unsigned)(exponent + 127) << 23};
    return power.value;
}

/* The floor of the binary logarithm: -1023 for a denormal double, and 1024 for an infinity. */
static inline int sf_exponent_of(double value) {
    sf_double_bits given;
    given.value = value;
    return (int)(given.bits >> 52 & 0x7ff) - 1023;
}

/* Records the scale of a window, and gives the factor for its samples. `largest` is the greatest
 * magnitude of a tapered sample, or of a sample less the first one if the mean is removed. */
static inline scalar sf_choose_scale(const sf_pairs_method *method, double largest,
                                     sf_window_scale *scale) {
    /* Steps of 2^8 give most windows of a signal the same scale, which saves rescaling them. */
    const int above = sf_clamp_exponent(sf_exponent_of(largest), SF_MOST_EXPONENT + 2) + 1;
    const int step = ((above + 3) & ~7) + 4;
    const int exponent = sf_clamp_exponent(step - method->headroom, SF_MOST_EXPONENT);
    scale->exponent = largest > 0 ? exponent + method->taper_exponent : SF_ZERO_EXPONENT;
    scale->signal_exponent = scale->exponent;
    return largest > 0 ? sf_scalar_power_of_two(-exponent) : 0;
}

/* Whitening and coherence magnify weak bins, so they take a bin of less power than this for zero.
 * A transform spreads some of its rounding error evenly, and that of a strong bin over few others.
 */
static inline double sf_noise_power(const sf_pairs_method *method, double largest_power,
                                    double mean_power) {
    const double unit = sizeof(scalar) == 4 ? 0x1p-24 : 0x1p-53;
    return 16 * unit * unit * largest_power + 4 * method->rounding * method->rounding * mean_power;
}

/* The norm to which a rescaled signal, or each bin of it for coherence, is brought. With a mask it
 * is large, since the windows that a pair has in common may be far weaker than the others. */
static inline double sf_rescaled_norm(const sf_pairs_method *method) {
    const int exponent = method->output == SF_COHERENCE ? SF_MOST_EXPONENT / 2 : method->headroom;
    return sf_power_of_two(method->masked ? exponent : 0);
}

#endif
