/* Roots of unity, w(k, n) = exp(-2 pi i k / n), in more precision than any transform uses. */
#ifndef SF_ROOTS_H
#define SF_ROOTS_H

#include "base/twofold.h"
#include "surefft.h"

typedef struct {
    long double re, im;
} sf_wide;

static inline sf_wide sf_wide_of(sf_twofold a) {
    return (sf_wide){(long double)a.high[0] + a.low[0], (long double)a.high[1] + a.low[1]};
}

/* w(k, n) for k >= 0. It is exact on the axes, and has equal parts on the diagonals. */
sf_wide sf_root(int64_t k, int64_t n);

/* Tables that give any w(k, n) by one product: w(k) = coarse[k >> shift] * fine[k mod 2^shift]. */
typedef struct {
    int shift;
    sf_twofold *coarse, *fine;
} sf_roots;

/* The shift that makes the two tables of an sf_roots about equally long. */
int sf_roots_shift(int64_t n);

surefft_status sf_roots_create(sf_roots *roots, int64_t n);
void sf_roots_destroy(sf_roots *roots);

/* Looks up w(k, n) for 0 <= k < n. The result is not normalised. */
static inline sf_twofold sf_roots_twofold(const sf_roots *roots, int64_t k) {
    const int64_t low = k & (((int64_t)1 << roots->shift) - 1);
    return sf_twofold_multiply(roots->coarse[k >> roots->shift], roots->fine[low]);
}

/* Looks up w(k, n) for 0 <= k < n, with enough precision to be rounded to scalars of that size. */
static inline sf_complex sf_roots_at(const sf_roots *roots, int64_t k, size_t scalar_bytes) {
    const int64_t low = k & (((int64_t)1 << roots->shift) - 1);
    return scalar_bytes == sizeof(float)
               ? sf_complex_multiply(sf_twofold_round(roots->coarse[k >> roots->shift]),
                                     sf_twofold_round(roots->fine[low]))
               : sf_twofold_round(sf_roots_twofold(roots, k));
}

#endif
