/* The way of an array through the ranks. It is pure geometry, which every rank works out alike.
 *
 * A step transforms some axes, for which each rank needs a box of whole lines. It takes that box a
 * piece at a time: gather from the ranks that hold it, transform, scatter. So the array is never
 * copied whole, and a piece stays in the cache. With the cuts of a grid of R × C ranks:
 *
 *                 the data lies   axis 2      axis 1      axis 0      the spectrum lies
 *     slabs       (R, 1, 1)       (R, 1, 1)   (R, 1, 1)   (1, R, 1)   (R, 1, 1)
 *     pencils     (R, C, 1)       (R, C, 1)   (R, 1, C)   (1, C, R)   (R, C, 1)
 *     transposed  (R, 1, C)       (R, C, 1)   (R, 1, C)   (1, R, C)   (1, R, C)
 *
 * Each exchange stays within one row or one column of the grid. In 2D there are only slabs. */
#ifndef SF_MPI_ROUTE_H
#define SF_MPI_ROUTE_H

#include "problem/problem.h"
#include "split/parts.h"

enum {
    SF_MAX_STEPS = 3
};

/* The first two are the caller's buffers. */
typedef enum {
    SF_PLACE_SIGNAL = SUREFFT_SIGNAL,
    SF_PLACE_SPECTRUM = SUREFFT_SPECTRUM,
    SF_PLACE_WORK,
    SF_PLACES
} sf_place;

enum {
    SF_FROM,
    SF_TO
};

/* A partition of the spectrum's indices among the ranks. */
typedef struct {
    sf_partition partition;
    bool swapped; /* the grid's columns cut axis 1, and its rows axis 2 */
} sf_cutting;

typedef struct {
    sf_axes axes;
    sf_cutting lines;
    sf_place place[2];              /* by SF_FROM and SF_TO */
    bool remote[2];                 /* that place is cut otherwise than the lines are */
    int64_t cuts[SUREFFT_MAX_RANK]; /* of a rank's lines into pieces, one for each round */
} sf_mpi_step;

typedef struct {
    int rank;
    int64_t shape[SUREFFT_MAX_RANK];
    uint32_t flags;
    bool real;
    int complex_bytes;
    int32_t grid[2];
    sf_cutting cutting[SF_PLACES];
    int count;
    sf_mpi_step steps[2][SF_MAX_STEPS]; /* by direction */
} sf_mpi_route;

/* A box, and where its elements lie. */
typedef struct {
    sf_box box;
    int64_t stride[SUREFFT_MAX_RANK]; /* in bytes */
    int element_bytes;
    size_t bytes;
    char *data; /* its first element, once that is known */
} sf_mpi_block;

/* Zeros in the grid are chosen. Each step starts as one piece. */
surefft_status sf_route_create(const surefft_problem *problem, int ranks, const int32_t grid[2],
                               sf_mpi_route *route);

sf_box sf_cutting_box(const sf_cutting *cutting, int rank);

/* What a rank keeps in a place. */
sf_mpi_block sf_route_block(const sf_mpi_route *route, sf_place place, int rank);

/* Row-major, with no gaps. */
sf_mpi_block sf_block_packed(const sf_box *box, int element_bytes, char *data);

/* Where the first element of a box inside the block lies. */
char *sf_block_address(const sf_mpi_block *block, const sf_box *box);

/* Cuts the lines into pieces of at most `piece_bytes`, or of one transform if that is more. */
void sf_step_cut(sf_mpi_step *step, int complex_bytes, int64_t piece_bytes);

int64_t sf_step_rounds(const sf_mpi_step *step);

/* No piece is larger than that of round 0, along any axis. */
sf_box sf_step_piece(const sf_mpi_step *step, int rank, int64_t round);

#endif
