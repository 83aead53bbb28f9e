/* Random input and poison. Both are functions of a scalar's place, so no second copy of an array
 * is ever kept, and an input that overlaps itself agrees with itself. */
#ifndef VERIFY_VALUES_H
#define VERIFY_VALUES_H

#include "array.h"

/* The SplitMix64 generator (Steele, Lea and Flood), at any place in its sequence. */
static inline uint64_t verify_hash(uint64_t seed, int64_t counter) {
    uint64_t bits = seed + (uint64_t)counter * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* Uniform from -1 to 1, and exact in the scalar type. */
static inline double verify_random(uint64_t seed, int64_t offset, verify_scalar scalar) {
    return verify_round((double)(int64_t)verify_hash(seed, offset) * 0x1p-63, scalar);
}

#define VERIFY_RANDOM_VARIANCE (1.0 / 3)

static inline wide verify_random_element(const verify_array *array, uint64_t seed, int64_t offset) {
    return (wide){
        verify_random(seed, offset, array->scalar),
        array->width == 2 ? verify_random(seed, offset + verify_part(array, 1), array->scalar) : 0};
}

void verify_fill_random(const verify_array *array, void *zero, uint64_t seed);

/* Random weights for a custom window, which stay away from zero so that every sample counts. The
 * caller frees them. NULL if memory runs out. */
double *verify_random_window(size_t count, uint64_t seed);

/* The relative L2 distance of the array from `factor` times its random input; NaN if any is. */
double verify_distance(const verify_array *array, const void *zero, uint64_t seed,
                       long double factor);

/* A hash of the bits of every scalar, and of their places. */
uint64_t verify_checksum(const verify_array *array, const void *zero);

/* Poison is a NaN, different from one scalar to the next, so that moving it shows too. */
void verify_fill_poison(const verify_array *array, void *zero);

/* Whether any scalar differs from its poison, and if so the offset of the first. */
bool verify_find_damage(const verify_array *array, const void *zero, int64_t *offset);

#endif
