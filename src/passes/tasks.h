/* One direction of a problem as a series of tasks, and where the data waits between them. */
#ifndef SF_ITINERARY_H
#define SF_ITINERARY_H

#include "passes/builder.h"

enum {
    SF_MAX_TASKS = 2 * SUREFFT_MAX_RANK /* a convolution does each axis both ways */
};

typedef struct {
    int count;
    sf_task task[SF_MAX_TASKS]; /* without their views */
    /* The data's lengths before each task, and after the last. A padded axis is short until its
     * turn, so that no pass works on lines that are known to be zero, or are not wanted. */
    int64_t length[SF_MAX_TASKS + 1][SUREFFT_MAX_RANK];
    bool inner_first, inner_last; /* where the innermost axes come, which a chain can take */
    sf_view ends[2];
    /* In one of the caller's arrays. If `staged`, only the lengths that staging needs. */
    sf_view between;
    bool in_place, staged;
} sf_itinerary;

void sf_itinerary_create(const sf_builder *builder, sf_direction direction, sf_itinerary *way);

/* Gives a view the lengths that `axes` have before a task. */
sf_view sf_itinerary_view(const sf_itinerary *way, int task, sf_axes axes, sf_view view);

/* Gives a layout the most that `axes` have between the tasks from `first` up to `end`. */
void sf_itinerary_hull(const sf_itinerary *way, int first, int end, sf_axes axes,
                       sf_layout *layout);

/* ---- cosine.c ---- */

/* Turns a complex task, whose maps say how many samples there are, into its axis's kind. */
void sf_make_cosine_task(const sf_problem *problem, sf_direction direction, sf_task *task);

#endif
