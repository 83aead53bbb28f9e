/* Arithmetic on vectors of whole complex numbers, each real part before its imaginary one. */
#ifndef SF_NUMBERS_H
#define SF_NUMBERS_H

#include "device/cpu/kernels/gather.h"

#if defined(__FMA__) && SF_LANES * SF_SCALAR_BYTES == 32
#include <immintrin.h>
#define SF_HAS_AVX2 1
#endif

enum {
    NUMBERS = SF_LANES / 2, /* in a vector */
    NUMBER_BYTES = sizeof(number),
    VECTOR_BYTES = sizeof(lanes)
};

#define SF_OTHER_PART(i) ((i) ^ 1)
#define SF_REAL_PART(i) ((i) & ~1)
#define SF_IMAGINARY_PART(i) ((i) | 1)
#define SF_MIRROR(i) ((i) ^ (SF_LANES - 2))
#define SF_EITHER(i) ((i) % 2 ? im : re)

SF_INLINE lanes each(scalar re, scalar im) {
    return (lanes){SF_JOIN(SF_FROM_, SF_LANES)(SF_EITHER, 0)};
}

SF_INLINE lanes broadcast_number(const void *address) {
#if defined(SF_HAS_AVX2) && SF_SCALAR_BYTES == 8
    return _mm256_broadcast_pd(address);
#else
    char *at[NUMBERS];
    space_evenly(at, address, 0);
    return load_numbers(at);
#endif
}

/* Returns the first or the second of the two numbers at each address. In f32 the two share
 * their loads. */
SF_INLINE lanes load_one_of_two(char *const at[NUMBERS], int which) {
#if defined(SF_HAS_AVX2) && SF_SCALAR_BYTES == 4
    const __m256d even = _mm256_loadu2_m128d((const double *)at[2], (const double *)at[0]);
    const __m256d odd = _mm256_loadu2_m128d((const double *)at[3], (const double *)at[1]);
    return (lanes)(which ? _mm256_unpackhi_pd(even, odd) : _mm256_unpacklo_pd(even, odd));
#else
    char *chosen[NUMBERS];
    SF_UNROLL
    for (int i = 0; i < NUMBERS; i++) {
        chosen[i] = at[i] + which * NUMBER_BYTES;
    }
    return load_numbers(chosen);
#endif
}

SF_INLINE lanes swapped(lanes a) {
    return SF_SHUFFLE(a, a, SF_OTHER_PART);
}

/* Sets the imaginary parts to zero. */
SF_INLINE lanes real_parts(lanes a) {
    return SF_SHUFFLE(a, (lanes){0}, SF_IN_TURN);
}

/* The numbers in reverse order. */
SF_INLINE lanes mirrored(lanes a) {
    return SF_SHUFFLE(a, a, SF_MIRROR);
}

/* a + i c b */
SF_INLINE lanes plus_imaginary(lanes a, scalar c, lanes b) {
    return c < 0 ? a - each(c, -c) * swapped(b) : a + each(-c, c) * swapped(b);
}

/* Loads each number's real part twice over, and its imaginary part likewise. With AVX2 the loads do
 * that themselves, but in f64 they read one scalar past the vector. */
SF_INLINE point load_parts(const char *address) {
#if defined(SF_HAS_AVX2) && SF_SCALAR_BYTES == 8
    return (point){{_mm256_movedup_pd(load_lanes(address)),
                    _mm256_movedup_pd(load_lanes(address + sizeof(scalar)))}};
#elif defined(SF_HAS_AVX2)
    /* The compiler would otherwise load once, and shuffle twice. */
    const char *again = address;
    SF_CONCEAL(again);
    return (point){
        {_mm256_moveldup_ps(load_lanes(address)), _mm256_movehdup_ps(load_lanes(again))}};
#else
    const lanes value = load_lanes(address);
    return (point){
        {SF_SHUFFLE(value, value, SF_REAL_PART), SF_SHUFFLE(value, value, SF_IMAGINARY_PART)}};
#endif
}

/* The products of a's numbers and those that load_parts has loaded. */
SF_INLINE lanes times_parts(lanes a, point b) {
#if defined(SF_HAS_AVX2) && SF_SCALAR_BYTES == 8
    return _mm256_fmaddsub_pd(a, b.re, swapped(a) * b.im);
#elif defined(SF_HAS_AVX2)
    return _mm256_fmaddsub_ps(a, b.re, swapped(a) * b.im);
#else
    return a * b.re + swapped(a) * (b.im * each(-1, 1));
#endif
}

/* As `unpack` in shuffles.h, for bins k and n - k, which it returns as its two parts. `root` has
 * the parts of -i w(k, 2 n). The bins are multiplied by `loaded` before, and by `stored` after. */
SF_INLINE point unpack_numbers(lanes low, lanes high, point root, lanes loaded, lanes stored) {
    const lanes conjugating = each(1, -1);
    low *= loaded;
    high *= loaded * conjugating;
    const lanes odd = times_parts(low - high, root);
    return (point){{(low + high + odd) * stored, (low + high - odd) * (stored * conjugating)}};
}

/* Returns a pass's three factors: see sf_arguments. */
SF_INLINE const scalar *factors_of(const sf_arguments *arguments) {
    return _Generic((scalar)0, float : arguments->factors_f32, double : arguments->factors_f64);
}

#endif
