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

/* The bytes of one side, given where its element zero lies. */
static inline sf_region sf_side_region(const sf_problem *problem, surefft_side side, char *zero) {
    const int64_t below = problem->extent[side].below * sf_side_scalar_bytes(problem, side);
    const int64_t above = problem->extent[side].above * sf_side_scalar_bytes(problem, side);
    return (sf_region){zero, zero - below, (size_t)(below + above)};
}

/* Refuses a buffer whose data is NULL. */
surefft_status sf_buffer_check_data(const char *name, const surefft_buffer *buffer);

surefft_status sf_buffer_locate(const sf_problem *problem, surefft_side side,
                                const surefft_buffer *buffer, sf_region *region);

/* Checks a run's sides against each other. In place, input and output start together. Otherwise
 * what is written shares no element with another side, though they may interleave. */
surefft_status sf_regions_check_placement(const sf_problem *problem, sf_direction direction,
                                          const sf_region sides[SF_SIDES]);

bool sf_regions_overlap(sf_region a, sf_region b);

#endif
