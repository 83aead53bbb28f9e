/* Who holds which part of an array. Several GPUs, the pieces of a host array and MPI ranks are all
 * described this way: a grid of holders over some of the axes, each with a box of indices. Moving
 * from one grid to another is copying the intersections of their boxes. */
#ifndef SF_PARTS_H
#define SF_PARTS_H

#include "surefft.h"

#include <stdbool.h>

/* The indices from start[a] to start[a] + length[a] - 1 along each axis. */
typedef struct {
    int rank;
    int64_t start[SUREFFT_MAX_RANK];
    int64_t length[SUREFFT_MAX_RANK];
} sf_box;

/* Axis a is cut into cuts[a] >= 1 runs, of which the first are one longer where it does not divide.
 * Holders are numbered row-major over the grid. Some may hold nothing. */
typedef struct {
    int rank;
    int64_t length[SUREFFT_MAX_RANK];
    int64_t cuts[SUREFFT_MAX_RANK];
} sf_partition;

int64_t sf_partition_holders(const sf_partition *partition);
sf_box sf_partition_box(const sf_partition *partition, int64_t holder);

sf_box sf_box_intersection(const sf_box *a, const sf_box *b);
int64_t sf_box_count(const sf_box *box);

#endif
