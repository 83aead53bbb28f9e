/* Roots of unity, w(k, n) = exp(-2 pi i k / n), in more precision than any transform uses. */
#ifndef SF_ROOTS_H
#define SF_ROOTS_H

#include "surefft.h"

typedef struct {
    long double re, im;
} sf_wide;

static inline sf_wide sf_wide_multiply(sf_wide a, sf_wide b) {
    return (sf_wide){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* w(k, n) for k >= 0. It is exact on the axes, and has equal parts on the diagonals. */
sf_wide sf_root(int64_t k, int64_t n);

/* Tables that give any w(k, n) by one product: w(k) = coarse[k >> shift] * fine[k mod 2^shift]. */
typedef struct {
    int shift;
    sf_wide *coarse, *fine;
} sf_roots;

/* The shift that makes the two tables of an sf_roots about equally long. */
int sf_roots_shift(int64_t n);

surefft_status sf_roots_create(sf_roots *roots, int64_t n);
void sf_roots_destroy(sf_roots *roots);

/* Looks up w(k, n) for 0 <= k < n. */
static inline sf_wide sf_roots_at(const sf_roots *roots, int64_t k) {
    const int64_t low = k & (((int64_t)1 << roots->shift) - 1);
    return sf_wide_multiply(roots->coarse[k >> roots->shift], roots->fine[low]);
}

/* The forward transform of n values, out of place, in time n times the sum of n's primes. */
surefft_status sf_wide_transform(const sf_wide *signal, sf_wide *spectrum, int n);

#endif
