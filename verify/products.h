/* A convolution from its definition, for the random signal of a seed and the random filter of that
 * seed's complement. */
#ifndef VERIFY_PRODUCTS_H
#define VERIFY_PRODUCTS_H

#include "geometry.h"

typedef struct {
    const verify_geometry *geometry;
    uint64_t seed;
    int64_t lags[SUREFFT_MAX_RANK];
} verify_products;

verify_products verify_products_of(const verify_geometry *geometry, uint64_t seed);

/* What one tap adds to the result at `index`. The tap's index is 0 on a batch axis. */
wide verify_product(const verify_products *products, const int64_t *index, const int64_t *tap);

/* The result at `index`. */
wide verify_sum_products(const verify_products *products, const int64_t *index);

/* A gate's element at an index, or 1 if there is no such gate. `seed` is the signal's. */
wide verify_gate(const verify_geometry *geometry, surefft_side gate, uint64_t seed,
                 const int64_t *index);

#endif
