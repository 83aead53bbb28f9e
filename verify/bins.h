/* A few outputs of one member's transform, from its definition. */
#ifndef VERIFY_BINS_H
#define VERIFY_BINS_H

#include "geometry.h"

enum {
    VERIFY_SAMPLED_BINS = 16
};

typedef struct {
    int64_t index[VERIFY_SAMPLED_BINS][SUREFFT_MAX_RANK]; /* 0 on a batch axis */
} verify_places;

/* For the input that verify_fill_random() makes from `seed`. Returns false if memory runs out. */
bool verify_sum_bins(const verify_geometry *geometry, verify_direction direction, uint64_t seed,
                     const int64_t *member, const verify_places *places,
                     wide outputs[VERIFY_SAMPLED_BINS]);

#endif
