/* Whether a caller's buffers can hold a problem. Nothing here reads or writes them. */
#ifndef SF_BUFFERS_H
#define SF_BUFFERS_H

#include "problem/problem.h"

/* The bytes that a layout touches in a buffer. */
typedef struct {
    char *zero; /* element zero */
    char *begin;
    size_t bytes;
} sf_region;

/* The bytes from the lowest that a side touches to the highest. */
static inline size_t sf_side_bytes(const sf_problem *problem, surefft_side side) {
    const sf_extent extent = problem->extent[side];
    return (size_t)((extent.below + extent.above) * sf_side_scalar_bytes(problem, side));
}

/* Refuses a buffer whose data is NULL. */
surefft_status sf_buffer_check_data(const char *name, const surefft_buffer *buffer);

/* Refuses a buffer that cannot hold a side, and otherwise finds the side's region in it. */
surefft_status sf_buffer_locate(const sf_problem *problem, surefft_side side,
                                const surefft_buffer *buffer, sf_region *region);

/* Checks a run's sides against each other. In place, input and output start together. Otherwise
 * what is written shares no element with another side, though they may interleave. */
surefft_status sf_regions_check_placement(const sf_problem *problem, sf_direction direction,
                                          const sf_region sides[SF_SIDES]);

bool sf_regions_overlap(sf_region a, sf_region b);

#endif
