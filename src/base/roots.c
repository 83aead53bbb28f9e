/* Roots of unity: single ones in long double, and tables of them as products of a few of those. */
#include "base/roots.h"

#include "base/integers.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>

sf_wide sf_root(int64_t k, int64_t n) {
    /* Fold the angle into the first octant in integers, where a whole turn is 8 n. */
    int64_t angle = k % n * 8;
    const bool lower_half = angle > 4 * n;
    angle = lower_half ? 8 * n - angle : angle;
    const bool left_half = angle > 2 * n;
    angle = left_half ? 4 * n - angle : angle;
    const bool steep = angle > n;
    angle = steep ? 2 * n - angle : angle;

    const long double radians = 0.785398163397448309615660845819875721L * angle / n;
    const long double near = cosl(radians);
    const long double far = angle == n ? near : sinl(radians);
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

/* Sets table[k] to w(k step, n). A sine takes as long as fifty products, so there is only one for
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
