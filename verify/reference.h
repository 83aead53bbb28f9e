/* The reference transform: X[k] = sum of x[j] exp(-2 pi i j k / n), in long double, for any n. */
#ifndef VERIFY_REFERENCE_H
#define VERIFY_REFERENCE_H

#include "wide.h"

#include <stdbool.h>

typedef struct {
    int64_t length;
    int64_t padded; /* the power of two that is transformed; 0 if the length is summed directly */
    wide *roots;
    wide *chirp, *filter; /* NULL unless the algorithm is Bluestein's */
} verify_reference;

/* Returns false if memory runs out. Destroy it either way. */
bool verify_reference_create(verify_reference *reference, int64_t length);
void verify_reference_destroy(verify_reference *reference);

/* Transforms, along the axis whose stride is given, a packed array of `count` elements. Returns
 * false if memory runs out. */
bool verify_reference_run(const verify_reference *reference, wide *data, int64_t count,
                          int64_t stride);

#endif
