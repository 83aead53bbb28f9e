/* Complex numbers in long double. C's own would call the runtime for every product. */
#ifndef VERIFY_WIDE_H
#define VERIFY_WIDE_H

#include <math.h>
#include <stdint.h>

typedef struct {
    long double re, im;
} wide;

static inline wide wide_add(wide a, wide b) {
    return (wide){a.re + b.re, a.im + b.im};
}

static inline wide wide_subtract(wide a, wide b) {
    return (wide){a.re - b.re, a.im - b.im};
}

static inline wide wide_multiply(wide a, wide b) {
    return (wide){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline wide wide_scale(wide a, long double factor) {
    return (wide){a.re * factor, a.im * factor};
}

static inline wide wide_conjugate(wide a) {
    return (wide){a.re, -a.im};
}

static inline long double wide_energy(wide a) {
    return a.re * a.re + a.im * a.im;
}

/* exp(-2 pi i k / n), for 0 <= k <= n. The nearest quarter turn is taken out in integers. */
static inline wide wide_root(int64_t k, int64_t n) {
    const int64_t quarters = (4 * k + n / 2) / n;
    const long double angle = M_PI_2l * (long double)(4 * k - quarters * n) / (long double)n;
    static const wide turns[4] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
    return wide_multiply(turns[quarters % 4], (wide){cosl(angle), -sinl(angle)});
}

#endif
