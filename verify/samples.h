/* A few outputs of a run on random input, each summed directly in higher precision. */
#ifndef VERIFY_SAMPLES_H
#define VERIFY_SAMPLES_H

#include "bins.h"

enum {
    VERIFY_SAMPLED_MEMBERS = 16
};

typedef struct {
    int count;
    verify_array output;
    long double typical_energy; /* the mean square of an output */
    int64_t offsets[VERIFY_SAMPLED_BINS * VERIFY_SAMPLED_MEMBERS]; /* in scalars */
    wide expected[VERIFY_SAMPLED_BINS * VERIFY_SAMPLED_MEMBERS];
} verify_samples;

/* For the input that verify_fill_random() makes from `seed`, which must not be empty, and for a
 * convolution the filter that it makes from ~seed. The first and last outputs of the first and last
 * members are always taken. Returns false if memory runs out. */
bool verify_samples_draw(const verify_geometry *geometry, verify_direction direction, uint64_t seed,
                         verify_samples *samples);

/* The root mean square error, relative to a typical output. Reads only the sampled elements. */
double verify_samples_error(const verify_samples *samples, const void *output_zero);

#endif
