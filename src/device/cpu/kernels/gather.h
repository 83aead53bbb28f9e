/* Loads and stores a point whose lines lie anywhere, a whole complex number at a time. */
#ifndef SF_GATHER_H
#define SF_GATHER_H

#include "device/cpu/kernels/shuffles.h"

/* SF_LANES / 2 numbers are one vector. Compilers do not see that two doubles are a piece of one,
 * unless it is spelt out. */
#if SF_LANES * SF_SCALAR_BYTES > 16 && SF_SCALAR_BYTES == 8
#include <immintrin.h>

SF_INLINE __m256d load_two(char *const at[2]) {
    return _mm256_loadu2_m128d((const double *)at[1], (const double *)at[0]);
}

SF_INLINE void store_two(char *const at[2], __m256d value) {
    _mm256_storeu2_m128d((double *)at[1], (double *)at[0], value);
}
#endif

#if SF_SCALAR_BYTES == 4
typedef double numbers __attribute__((vector_size(sizeof(lanes))));
#define SF_NUMBER_AT(i) number_at(at[i])

SF_INLINE double number_at(const char *address) {
    double value;
    memcpy(&value, address, sizeof value);
    return value;
}
#endif

SF_INLINE lanes load_numbers(char *const at[SF_LANES / 2]) {
#if SF_SCALAR_BYTES == 4 && SF_LANES == 4
    return (lanes)(numbers){SF_FROM_2(SF_NUMBER_AT, 0)};
#elif SF_SCALAR_BYTES == 4 && SF_LANES == 8
    return (lanes)(numbers){SF_FROM_4(SF_NUMBER_AT, 0)};
#elif SF_SCALAR_BYTES == 4
    return (lanes)(numbers){SF_FROM_8(SF_NUMBER_AT, 0)};
#elif SF_LANES == 2
    return load_lanes(at[0]);
#elif SF_LANES == 4
    return load_two(at);
#else
    return _mm512_insertf64x4(_mm512_castpd256_pd512(load_two(at)), load_two(at + 2), 1);
#endif
}

SF_INLINE void store_numbers(char *const at[SF_LANES / 2], lanes value) {
#if SF_SCALAR_BYTES == 4
    SF_UNROLL
    for (int i = 0; i < SF_LANES / 2; i++) {
        const double each = ((numbers)value)[i];
        memcpy(at[i], &each, sizeof each);
    }
#elif SF_LANES == 2
    store_lanes(at[0], value);
#elif SF_LANES == 4
    store_two(at, value);
#else
    store_two(at, _mm512_castpd512_pd256(value));
    store_two(at + 2, _mm512_extractf64x4_pd(value, 1));
#endif
}

/* `at` is by line, not by lane. */
SF_INLINE point gather_point(char *const at[SF_LANES]) {
    return take_apart(load_numbers(at), load_numbers(at + SF_LANES / 2));
}

SF_INLINE void scatter_point(char *const at[SF_LANES], point value) {
    const point halves = interleave(value.re, value.im);
    store_numbers(at, halves.part[0]);
    store_numbers(at + SF_LANES / 2, halves.part[1]);
}

SF_INLINE void space_evenly(char *at[SF_LANES / 2], const char *first, int64_t step) {
    SF_UNROLL
    for (int line = 0; line < SF_LANES / 2; line++) {
        at[line] = (char *)first + line * step;
    }
}

#endif
