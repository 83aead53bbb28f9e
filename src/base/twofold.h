/* Complex numbers with about 70 bits after the point, from the arithmetic of doubles alone.
 *
 * A number is high + low, where high is a multiple of 2^-18 and low is about 2^-19. Below a
 * magnitude of 2^17, the sums and products of the high parts are exact, so only the terms with a
 * low part are rounded. That is several times as fast as long double, and far faster on Arm. */
#ifndef SF_TWOFOLD_H
#define SF_TWOFOLD_H

/* The real part, then the imaginary part. Operators work on each part separately. */
typedef double sf_complex __attribute__((vector_size(2 * sizeof(double))));

typedef struct {
    sf_complex high, low;
} sf_twofold;

static inline sf_complex sf_complex_times_i(sf_complex a) {
    return (sf_complex){a[1], a[0]} * (sf_complex){-1, 1};
}

static inline sf_complex sf_complex_multiply(sf_complex a, sf_complex b) {
    return a * b[0] + sf_complex_times_i(a) * b[1];
}

static inline sf_complex sf_twofold_round(sf_twofold a) {
    return a.high + a.low;
}

/* Makes the high part a multiple of 2^-18 again, and keeps the value. */
static inline sf_twofold sf_twofold_normalise(sf_twofold a) {
    const double rounder = 0x1.8p34; /* its last bit is worth 2^-18 */
    const sf_complex high = a.high + a.low + rounder - rounder;
    return (sf_twofold){high, a.high - high + a.low};
}

static inline sf_twofold sf_twofold_add(sf_twofold a, sf_twofold b) {
    return (sf_twofold){a.high + b.high, a.low + b.low};
}

static inline sf_twofold sf_twofold_subtract(sf_twofold a, sf_twofold b) {
    return (sf_twofold){a.high - b.high, a.low - b.low};
}

static inline sf_twofold sf_twofold_times_i(sf_twofold a) {
    return (sf_twofold){sf_complex_times_i(a.high), sf_complex_times_i(a.low)};
}

/* Multiplies by one part of b: 0 for the real part, 1 for the imaginary. The result can be added
 * and rounded, but must be normalised before it is multiplied again. */
static inline sf_twofold sf_twofold_scale(sf_twofold a, sf_twofold b, int part) {
    return (sf_twofold){a.high * b.high[part],
                        a.high * b.low[part] + a.low * sf_twofold_round(b)[part]};
}

/* This result too must be normalised before it is multiplied again. */
static inline sf_twofold sf_twofold_multiply(sf_twofold a, sf_twofold b) {
    return sf_twofold_add(sf_twofold_scale(a, b, 0), sf_twofold_scale(sf_twofold_times_i(a), b, 1));
}

#endif
