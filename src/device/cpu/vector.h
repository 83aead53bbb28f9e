/* The vectors of one build of the CPU's kernels. The build compiles them for each precision
 * and each instruction set, and sets SF_KERNEL, SF_SCALAR, SF_SCALAR_BYTES and SF_LANES. */
#ifndef SF_VECTOR_H
#define SF_VECTOR_H

#include <string.h>

#ifndef SF_INLINE
#define SF_INLINE static inline __attribute__((always_inline))
#endif

typedef SF_SCALAR scalar;
typedef scalar lanes __attribute__((vector_size(SF_LANES * sizeof(scalar))));

/* One point of each line. */
typedef union {
    struct {
        lanes re, im;
    };
    lanes part[2];
} point;

/* An entry of a table. */
typedef struct {
    scalar re, im;
} number;

SF_INLINE point plus(point a, point b) {
    return (point){{a.re + b.re, a.im + b.im}};
}

SF_INLINE point minus(point a, point b) {
    return (point){{a.re - b.re, a.im - b.im}};
}

SF_INLINE point times(point a, number b) {
    return (point){{a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}};
}

SF_INLINE point times_each(point a, point b) {
    return (point){{a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}};
}

/* Each part by its own factor. */
SF_INLINE point scaled(point a, number factors) {
    return (point){{a.re * factors.re, a.im * factors.im}};
}

SF_INLINE point conjugate(point a) {
    return (point){{a.re, -a.im}};
}

SF_INLINE point times_minus_i(point a) {
    return (point){{a.im, -a.re}};
}

SF_INLINE lanes load_lanes(const char *address) {
    lanes value;
    memcpy(&value, address, sizeof value);
    return value;
}

SF_INLINE void store_lanes(char *address, lanes value) {
    memcpy(address, &value, sizeof value);
}

#define SF_FROM_2(f, i) f(i), f((i) + 1)
#define SF_FROM_4(f, i) SF_FROM_2(f, i), SF_FROM_2(f, (i) + 2)
#define SF_FROM_8(f, i) SF_FROM_4(f, i), SF_FROM_4(f, (i) + 4)
#define SF_FROM_16(f, i) SF_FROM_8(f, i), SF_FROM_8(f, (i) + 8)
#define SF_JOIN(a, b) SF_JOIN_EXPANDED(a, b)
#define SF_JOIN_EXPANDED(a, b) a##b

/* What a function of this build is called outside its file. */
#define SF_NAME(name) SF_JOIN(SF_KERNEL, _##name)

/* Lane i of the result is lane f(i) of a and b laid end to end. */
#ifdef __clang__
#define SF_SHUFFLE(a, b, f) __builtin_shufflevector(a, b, SF_JOIN(SF_FROM_, SF_LANES)(f, 0))
#else
typedef __typeof__(_Generic((scalar)0, float : 0, double : 0LL)) lane_number;
typedef lane_number lane_numbers __attribute__((vector_size(sizeof(lanes))));
#define SF_SHUFFLE(a, b, f)                                                                        \
    __builtin_shuffle(a, b, (lane_numbers){SF_JOIN(SF_FROM_, SF_LANES)(f, 0)})
#endif

#define SF_EVEN(i) (2 * (i))
#define SF_ODD(i) (2 * (i) + 1)
#define SF_LOW(i) ((i) / 2 + (i) % 2 * SF_LANES)
#define SF_HIGH(i) (SF_LOW(i) + SF_LANES / 2)

/* From interleaved scalars to real and imaginary parts, and back. */
SF_INLINE point unzip(lanes a, lanes b) {
    return (point){{SF_SHUFFLE(a, b, SF_EVEN), SF_SHUFFLE(a, b, SF_ODD)}};
}

SF_INLINE point zip(lanes a, lanes b) {
    return (point){{SF_SHUFFLE(a, b, SF_LOW), SF_SHUFFLE(a, b, SF_HIGH)}};
}

#endif
