/* Every output of one direction, from the reference transform. A function that returns false has
 * run out of memory. */
#ifndef VERIFY_EXPECTED_H
#define VERIFY_EXPECTED_H

#include "dense.h"
#include "tally.h"

typedef struct {
    const verify_geometry *geometry;
    verify_direction direction;
    surefft_side factor; /* what a convolution is defined by: the filter, or else its spectrum */
    verify_factored input[SUREFFT_MAX_RANK], filter[SUREFFT_MAX_RANK], back[SUREFFT_MAX_RANK];
    verify_dense values, spectrum;
} verify_expected;

/* Destroy it even if this fails. */
bool verify_expected_create(verify_expected *expected, const verify_geometry *geometry,
                            verify_direction direction, surefft_side factor);
void verify_expected_destroy(verify_expected *expected);

/* A convolution takes its factor, and then any direction takes its input. Gates are random, with
 * the input's seed. */
bool verify_expected_take_factor(verify_expected *expected, const void *zero);
bool verify_expected_take_input(verify_expected *expected, const void *zero, uint64_t seed);

void verify_expected_compare(const verify_expected *expected, const void *output_zero,
                             verify_tally *tally);

#endif
