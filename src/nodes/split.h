/* How a problem is split among *holders*, which are the GPUs of a list or the ranks of MPI. This is
 * pure geometry, so every rank works out the same.
 *
 * The holders form a grid of R rows and C columns, and each of its two dimensions cuts one axis. If
 * both cut batch axes, every holder transforms its own members. Otherwise the axes fall into
 * groups. For each group the grid cuts other axes, so that a holder has whole lines. For a volume:
 *
 *                 the signal   axis 2      axis 1      axis 0      the spectrum
 *     slabs       (R, 1, 1)    (R, 1, 1)   (R, 1, 1)   (1, R, 1)   (R, 1, 1)
 *     pencils     (R, C, 1)    (R, C, 1)   (R, 1, C)   (1, C, R)   (R, C, 1)
 *     transposed  (R, C, 1)    (R, C, 1)   (R, 1, C)   (1, R, C)   (1, R, C)
 *
 * Data then moves only within one row or one column of the grid. */
#ifndef SF_SPLIT_H
#define SF_SPLIT_H

#include "problem/problem.h"

#include <stdio.h>

/* The axis that the grid's rows cut, and the one that its columns cut. With -1, the first row or
 * column has everything. */
typedef struct {
    int axis[2];
} sf_cuts;

typedef struct {
    const sf_problem *problem;
    int64_t grid[2];
    sf_cuts signal, spectrum; /* a convolution's filter and result are cut as its signal is */
    sf_cuts between;          /* of the data between two groups */
    int group_count;
    sf_axes group[SUREFFT_MAX_RANK + 1];
    sf_cuts lines[SUREFFT_MAX_RANK + 1]; /* by group */
    bool packs;      /* parts are no batches of members, so they are packed whatever the strides */
    bool transposed; /* the spectrum stays where the last group was transformed */
    bool over_ranks; /* a transposed spectrum then has axis 1 slowest in memory */
} sf_split;

/* What one holder has of each side. The problem gives its layouts and extents. */
typedef struct {
    sf_problem problem;
    sf_box box[SF_SIDES];
} sf_part;

/* Completes a split that has `problem`, `transposed` and `over_ranks`. It chooses any zero in
 * `grid`. */
surefft_status sf_split_create(sf_split *split, int holders, const int32_t grid[2]);

/* Adds a group, whose lines are cut as given. */
void sf_split_add_group(sf_split *split, sf_axes axes, sf_cuts lines);

static inline int64_t sf_split_holders(const sf_split *split) {
    return split->grid[0] * split->grid[1];
}

/* The axes that are cut into more than one run. */
sf_axes sf_split_axes(const sf_split *split, sf_cuts cuts);

bool sf_split_same_cuts(const sf_split *split, sf_cuts a, sf_cuts b);

/* One holder's box of an array with those lengths. */
sf_box sf_split_box(const sf_split *split, sf_cuts cuts, const int64_t *length, int64_t holder);

/* The most bins of all the members, stored or not, that a holder has if they are cut as given. */
int64_t sf_split_most_bins(const sf_split *split, sf_cuts cuts);

void sf_split_part(const sf_split *split, int64_t holder, sf_part *part);

void sf_split_print(FILE *out, const sf_split *split);

#endif
