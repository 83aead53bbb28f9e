/* Roots of unity in long double, and the slow transform that makes convolution filters. */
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

surefft_status sf_roots_create(sf_roots *roots, int64_t n) {
    roots->shift = sf_roots_shift(n);
    const int64_t fine_count = (int64_t)1 << roots->shift;
    const int64_t coarse_count = sf_divide_up(n, fine_count);
    const size_t bytes = (size_t)(fine_count + coarse_count) * sizeof(sf_wide);
    roots->fine = calloc(1, bytes);
    if (!roots->fine) {
        return SF_OUT_OF_MEMORY(bytes, "roots of unity");
    }
    roots->coarse = roots->fine + fine_count;
    for (int64_t k = 0; k < fine_count; k++) {
        roots->fine[k] = sf_root(k, n);
    }
    for (int64_t k = 0; k < coarse_count; k++) {
        roots->coarse[k] = sf_root(k * fine_count, n);
    }
    return SUREFFT_OK;
}

void sf_roots_destroy(sf_roots *roots) {
    free(roots->fine);
}

/* Decimation in time by the smallest prime. `spare` is as long as `out`; the sub-transforms are
 * left there, and use `out` as their own spare. circle[k * step] is w(k, n). */
static void transform(const sf_wide *in, sf_wide *out, sf_wide *spare, int n, int64_t step,
                      const sf_wide *circle) {
    if (n == 1) {
        *out = *in;
        return;
    }
    const int radix = sf_smallest_factor(n);
    const int span = n / radix;
    for (int64_t i = 0; i < radix; i++) {
        transform(in + i * step, spare + i * span, out + i * span, span, step * radix, circle);
    }
    for (int k = 0; k < n; k++) {
        const sf_wide *column = spare + k % span;
        sf_wide sum = *column;
        int turn = 0;
        for (int64_t i = 1; i < radix; i++) {
            turn += turn + k < n ? k : k - n;
            const sf_wide term = sf_wide_multiply(column[i * span], circle[turn * step]);
            sum.re += term.re;
            sum.im += term.im;
        }
        out[k] = sum;
    }
}

surefft_status sf_wide_transform(const sf_wide *signal, sf_wide *spectrum, int n) {
    const size_t bytes = 2 * (size_t)n * sizeof(sf_wide);
    sf_wide *circle = calloc(1, bytes);
    if (!circle) {
        return SF_OUT_OF_MEMORY(bytes, "a filter's spectrum");
    }
    sf_roots roots;
    const surefft_status status = sf_roots_create(&roots, n);
    if (status == SUREFFT_OK) {
        for (int k = 0; k < n; k++) {
            circle[k] = sf_roots_at(&roots, k);
        }
        transform(signal, spectrum, circle + n, n, 1, circle);
        sf_roots_destroy(&roots);
    }
    free(circle);
    return status;
}
