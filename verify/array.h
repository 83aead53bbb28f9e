/* Strided arrays. Strides and offsets count scalars, and offsets start from element zero. */
#ifndef VERIFY_ARRAY_H
#define VERIFY_ARRAY_H

#include "scalar.h"

#include <stdbool.h>
#include <surefft.h>

typedef struct {
    int rank;
    int width;      /* scalars in an element: 1 or 2 */
    int64_t planar; /* if not 0, how far imaginary parts lie from the real ones */
    verify_scalar scalar;
    int64_t count; /* of elements */
    int64_t shape[SUREFFT_MAX_RANK];
    int64_t strides[SUREFFT_MAX_RANK];
} verify_array;

/* Where the real (0) or imaginary (1) part of an element lies within it. */
static inline int64_t verify_part(const verify_array *of, int part) {
    return of->planar ? part * of->planar : part;
}

/* `count` scalars, `step` apart. */
typedef struct {
    int64_t offset, count, step;
} verify_row;

typedef void verify_row_task(void *context, int worker, verify_row row);

/* A contiguous array of real numbers. */
verify_array verify_array_flat(int64_t count, verify_scalar scalar);

int64_t verify_array_offset(const verify_array *array, const int64_t *index);

/* The index of the element at a position in row-major order. */
void verify_array_index(const verify_array *array, int64_t position, int64_t *index);

/* Steps an index in row-major order. After the last one it returns false. */
bool verify_array_next(const verify_array *array, int64_t *index);

/* Visits every scalar, in the order of memory, from several threads. */
void verify_array_visit(const verify_array *array, verify_row_task *task, void *context);

/* Finds whether two elements share an address. Returns false if memory runs out. */
bool verify_array_overlaps(const verify_array *array, bool *overlaps);

#endif
