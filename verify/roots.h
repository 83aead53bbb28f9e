/* Every root exp(-2 pi i k / n) of one n, as the product of two from short tables. */
#ifndef VERIFY_ROOTS_H
#define VERIFY_ROOTS_H

#include "wide.h"

#include <stdbool.h>

typedef struct {
    int bits;
    wide *coarse, *fine;
} verify_roots;

/* Returns false if memory runs out. Destroy them either way. */
bool verify_roots_create(verify_roots *roots, int64_t n);
void verify_roots_destroy(verify_roots *roots);

/* For 0 <= k < n. */
static inline wide verify_root(const verify_roots *roots, int64_t k) {
    const int64_t high = k >> roots->bits;
    return wide_multiply(roots->coarse[high], roots->fine[k - (high << roots->bits)]);
}

#endif
