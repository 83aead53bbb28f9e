/* Roots of unity: single ones in long double, and tables of them as products of a few of those. */
#include "base/roots.h"

#include "base/integers.h"
#include "base/status.h"

#include <stdlib.h>

/* Returns cos x + i sin x for 0 <= x <= pi / 4, by Taylor's series. Its last terms are below 2^-68.
 * The C library's cosl and sinl take several times as long. */
static sf_wide sum_series(long double x) {
#define TERMS(k)                                                                                   \
    { 1.0L / (((k)-1) * (k)), 1.0L / ((k) * ((k) + 1)) }
    static const sf_wide ratios[] = {TERMS(20), TERMS(18), TERMS(16), TERMS(14), TERMS(12),
                                     TERMS(10), TERMS(8),  TERMS(6),  TERMS(4),  TERMS(2)};
#undef TERMS
    sf_wide tail = {0, 0}; /* what the cosine, and the sine over x, lack of 1 */
    for (int i = 0; i < SF_COUNT(ratios); i++) {
        tail.re = x * x * ratios[i].re * (1 - tail.re);
        tail.im = x * x * ratios[i].im * (1 - tail.im);
    }
    return (sf_wide){1 - tail.re, x - x * tail.im};
}

sf_wide sf_root(int64_t k, int64_t n) {
    /* Fold the angle into the first octant in integers, where a whole turn is 8 n. */
    int64_t angle = k % n * 8;
    const bool lower_half = angle > 4 * n;
    angle = lower_half ? 8 * n - angle : angle;
    const bool left_half = angle > 2 * n;
    angle = left_half ? 4 * n - angle : angle;
    const bool steep = angle > n;
    angle = steep ? 2 * n - angle : angle;

    const sf_wide folded = sum_series(0.785398163397448309615660845819875721L * angle / n);
    const long double near = folded.re;
    const long double far = angle == n ? near : folded.im;
    const long double cosine = steep ? far : near;
    const long double sine = steep ? near : far;
    return (sf_wide){left_half ? -cosine : cosine, lower_half ? sine : -sine};
}

int sf_roots_shift(int64_t n) {
    int shift = 0;
    while (((int64_t)1 << 2 * shift) < n) {
        shift++;
    }
    return shift;
}

static sf_twofold twofold_of(sf_wide a) {
    const sf_complex high = {(double)a.re, (double)a.im};
    const sf_complex low = {(double)(a.re - high[0]), (double)(a.im - high[1])};
    return sf_twofold_normalise((sf_twofold){high, low});
}

/* Sets table[k] to w(k step, n). A sine takes as long as twenty products, so there is only one for
 * each bit of k. */
static void fill_by_doubling(sf_twofold *table, int64_t count, int64_t step, int64_t n) {
    table[0] = (sf_twofold){.high = {1, 0}};
    for (int64_t known = 1; known < count; known *= 2) {
        const sf_twofold factor = twofold_of(sf_root(known * step, n));
        for (int64_t k = 0; k < sf_min(known, count - known); k++) {
            table[known + k] = sf_twofold_normalise(sf_twofold_multiply(table[k], factor));
        }
    }
}

surefft_status sf_roots_create(sf_roots *roots, int64_t n) {
    roots->shift = sf_roots_shift(n);
    const int64_t fine_count = (int64_t)1 << roots->shift;
    const int64_t coarse_count = sf_divide_up(n, fine_count);
    const size_t bytes = (size_t)(fine_count + coarse_count) * sizeof(sf_twofold);
    roots->fine = malloc(bytes);
    if (!roots->fine) {
        return SF_OUT_OF_MEMORY(bytes, "roots of unity");
    }
    roots->coarse = roots->fine + fine_count;
    fill_by_doubling(roots->fine, fine_count, 1, n);
    fill_by_doubling(roots->coarse, coarse_count, fine_count, n);
    return SUREFFT_OK;
}

void sf_roots_destroy(sf_roots *roots) {
    free(roots->fine);
}
