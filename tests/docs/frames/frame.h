/* What a fragment of the manual may take for granted, and what its frame checks it with. */
#ifndef FRAME_H
#define FRAME_H

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <surefft.h>
#include <surefft_pairs.h>

static inline void check(surefft_status status) {
    if (status != SUREFFT_OK) {
        fprintf(stderr, "%s\n", surefft_last_error());
        exit(1);
    }
}

/* Zeros after a first value of one: a signal whose every bin is one. */
static inline float *impulse(size_t bytes) {
    float *values = calloc(1, bytes);
    assert(values);
    values[0] = 1;
    return values;
}

static inline void expect_ones(const float *bins, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof *bins; i += 2) {
        assert(fabsf(bins[i] - 1) < 1e-5F && fabsf(bins[i + 1]) < 1e-5F);
    }
}

#endif
