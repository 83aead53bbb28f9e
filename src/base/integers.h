/* Integer arithmetic: products that cannot overflow unseen, and the number theory of lengths. */
#ifndef SF_INTEGERS_H
#define SF_INTEGERS_H

#include <stdbool.h>
#include <stdint.h>

#define SF_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t sf_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t sf_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* The magnitude saturates: INT64_MAX stands for "too large" until a limit is checked. */
static inline int64_t sf_abs(int64_t a) {
    return a >= 0 ? a : a == INT64_MIN ? INT64_MAX : -a;
}

/* The product of a, b >= 0, or INT64_MAX if it is too large. */
static inline int64_t sf_product(int64_t a, int64_t b) {
    int64_t result;
    return __builtin_mul_overflow(a, b, &result) ? INT64_MAX : result;
}

/* The sum of a, b >= 0, or INT64_MAX if it is too large. */
static inline int64_t sf_sum(int64_t a, int64_t b) {
    int64_t result;
    return __builtin_add_overflow(a, b, &result) ? INT64_MAX : result;
}

static inline int64_t sf_divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t sf_round_up(int64_t a, int64_t multiple) {
    return sf_divide_up(a, multiple) * multiple;
}

int64_t sf_gcd(int64_t a, int64_t b);

/* The smallest prime factor of n >= 2. */
int sf_smallest_factor(int n);

/* What is left of n without its prime factors up to `largest`; 1 if n is smooth. */
int64_t sf_rough_part(int64_t n, int largest);

/* The least multiple of `unit` from `least` on whose other prime factors are at most `largest`,
 * which is itself a prime. */
int64_t sf_smooth_multiple(int64_t least, int64_t unit, int largest);

/* The smallest g whose powers reach every non-zero residue of a prime. */
int sf_primitive_root(int prime);

/* Reads a whole decimal number at *cursor and moves past it. False if there is none in range. */
bool sf_read_integer(const char **cursor, int64_t *value);

#endif
