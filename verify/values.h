/* Random input and poison. Both are functions of a scalar's place, so no second copy of an array
 * is ever kept, and an input that overlaps itself agrees with itself. */
#ifndef VERIFY_VALUES_H
#define VERIFY_VALUES_H

#include "array.h"
#include "wide.h"

/* The SplitMix64 generator (Steele, Lea and Flood), at any place in its sequence. */
static inline uint64_t verify_hash(uint64_t seed, int64_t counter) {
    uint64_t bits = seed + (uint64_t)counter * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* Uniform from -1 to 1, and exact in the scalar type. */
static inline double verify_random(uint64_t seed, int64_t offset, int scalar_bytes) {
    const double value = (double)(int64_t)verify_hash(seed, offset) * 0x1p-63;
    return scalar_bytes == 4 ? (float)value : value;
}

#define VERIFY_RANDOM_VARIANCE (1.0 / 3)

static inline double verify_load(const void *zero, int64_t offset, int scalar_bytes) {
    return scalar_bytes == 4 ? ((const float *)zero)[offset] : ((const double *)zero)[offset];
}

static inline wide verify_load_element(const void *zero, int64_t offset, int width,
                                       int scalar_bytes) {
    return (wide){verify_load(zero, offset, scalar_bytes),
                  width == 2 ? verify_load(zero, offset + 1, scalar_bytes) : 0};
}

void verify_fill_random(const verify_array *array, void *zero, uint64_t seed);

/* The relative L2 distance of the array from `factor` times its random input; NaN if any is. */
double verify_distance(const verify_array *array, const void *zero, uint64_t seed,
                       long double factor);

/* Poison is a NaN, different from one scalar to the next, so that moving it shows too. */
void verify_fill_poison(const verify_array *array, void *zero);

/* Whether any scalar differs from its poison, and if so the offset of the first. */
bool verify_find_damage(const verify_array *array, const void *zero, int64_t *offset);

#endif
