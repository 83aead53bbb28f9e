/* One direction of a problem as a list of tasks, and where the data waits between them. */
#ifndef SF_TASKS_H
#define SF_TASKS_H

#include "passes/builder.h"

enum {
    SF_MAX_TASKS = 2 * SUREFFT_MAX_RANK /* a convolution does each axis both ways */
};

typedef struct {
    const sf_problem *problem;
    sf_direction direction;
    sf_axes open; /* the axes along which the signal's maps are open */
    int count;
    sf_task task[SF_MAX_TASKS]; /* they have no views yet */
    /* The data's lengths before each task, and after the last. A padded axis is short until its
     * task, so that no pass works on lines that are known to be zero, or are not wanted. */
    int64_t length[SF_MAX_TASKS + 1][SUREFFT_MAX_RANK];
    bool inner_first, inner_last; /* the innermost axes, which may be chained, come first or last */
    sf_view ends[2];              /* the input and the output */
    sf_view between; /* one of the caller's arrays; with `uses_staging`, only the lengths needed */
    bool in_place, uses_staging;
    bool repacked; /* an end does not have its true strides: see passes/numbering.h */
} sf_task_list;

/* Returns the whole of what a direction of the builder's problem reads or writes. */
sf_view sf_builder_view(const sf_builder *builder, sf_direction direction, int end);

void sf_tasks_create(const sf_builder *builder, sf_direction direction, sf_task_list *tasks);

/* Returns the view with the lengths that `axes` have just before a task. */
sf_view sf_tasks_view(const sf_task_list *tasks, int task, sf_axes axes, sf_view view);

/* Gives a layout the greatest lengths that `axes` have between the tasks `first` up to `end`. */
void sf_tasks_hull(const sf_task_list *tasks, int first, int end, sf_axes axes, sf_layout *layout);

/* ---- cosine.c ---- */

/* Makes a real-to-real task of a complex one whose maps say how many samples there are. */
void sf_make_cosine_task(const sf_problem *problem, sf_direction direction, sf_task *task);

#endif
