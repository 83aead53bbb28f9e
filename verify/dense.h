/* Packed arrays in long double, and the matrices of matrix.h applied to them. A function that
 * returns false has run out of memory; what it was given must still be destroyed. */
#ifndef VERIFY_DENSE_H
#define VERIFY_DENSE_H

#include "matrix.h"
#include "reference.h"

typedef struct {
    verify_array array; /* row-major, with strides in elements */
    wide *data;
} verify_dense;

/* A matrix as three steps: factors, the reference transform of its period, and factors. */
typedef struct {
    verify_matrix matrix;
    verify_reference reference;
    wide *before, *after;
} verify_factored;

bool verify_factored_create(verify_factored *factored, verify_matrix matrix);
void verify_factored_destroy(verify_factored *factored);

/* Replaces what `dense` held, which is nothing if it is all zero. */
bool verify_dense_load(verify_dense *dense, const verify_array *array, const void *zero);
void verify_dense_destroy(verify_dense *dense);

/* `axes` has a matrix for each axis; those that were never created are left out. */
bool verify_dense_transform(verify_dense *dense, const verify_factored axes[SUREFFT_MAX_RANK]);

#endif
