/* Boxes of indices, and the partition of an array into boxes. */
#ifndef SF_BOX_H
#define SF_BOX_H

#include "surefft.h"

#include <stdbool.h>

/* The indices from start[a] to start[a] + length[a] - 1 along each axis a. */
typedef struct {
    int rank;
    int64_t start[SUREFFT_MAX_RANK];
    int64_t length[SUREFFT_MAX_RANK];
} sf_box;

/* All the indices of an array with those lengths. */
sf_box sf_box_of(int rank, const int64_t *length);

/* Cuts one axis of a box into `count` runs, and keeps the run with that index. Where the length
 * does not divide, the first runs are one longer. */
void sf_box_cut(sf_box *box, int axis, int64_t count, int64_t index);

/* Cuts a length into the fewest even pieces of at most `most`, and returns the longest. A `most`
 * below 1 counts as 1. */
int64_t sf_even_piece(int64_t length, int64_t most);

sf_box sf_box_intersection(const sf_box *a, const sf_box *b);
int64_t sf_box_count(const sf_box *box);

#endif
