/* An array of as many axes as NumPy allows. Axes are always held slowest first, so those of a
 * column-major array are the reverse of what its user sees, and nothing is ever transposed. */
#ifndef CLI_ARRAY_H
#define CLI_ARRAY_H

#include "element.h"

#include <stdint.h>

enum {
    ARRAY_MAX_RANK = 64
};

typedef struct {
    element_type type;
    bool column_major;
    int rank;
    int64_t shape[ARRAY_MAX_RANK];
    size_t strides[ARRAY_MAX_RANK]; /* in bytes */
    size_t bytes;
    char *data; /* NULL for an array that is only described */
} array;

/* Sets the strides and bytes of a packed array. False if they would overflow. */
bool array_pack(array *values);

/* Turns the user's number for an axis into its place in `shape`, or back. */
int array_axis(const array *values, int axis);

/* The length of the axis that the user knows by this number. */
int64_t array_length(const array *values, int64_t axis);

/* Points a described array at zeroed memory, which the caller frees. */
bool array_allocate(array *values);

#endif
