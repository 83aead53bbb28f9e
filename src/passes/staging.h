/* When members have to be staged, how many can be at a time, and where. */
#ifndef SF_STAGING_H
#define SF_STAGING_H

#include "passes/tasks.h"

/* In place, whether every line lies where its own transform will, clear of all other lines. */
bool sf_lines_up(const sf_problem *problem, const sf_itinerary *way);

/* Takes the output, or an input that may be overwritten, if it can hold the data between all of the
 * tasks. If lines are `misplaced`, neither can. */
void sf_choose_between(const sf_problem *problem, sf_direction direction, bool misplaced,
                       sf_itinerary *way);

/* The batch axes along which members can be staged a few at a time: in place, only those along
 * which one member's output cannot land on another's input. */
sf_axes sf_separable_axes(const sf_problem *problem, const sf_itinerary *way);

/* A real output's indices from `first` on along a batch axis, as staging for the others. */
typedef struct {
    int axis;
    int64_t first;
    int64_t budget; /* in bytes; there is room for one member more */
} sf_loan;

/* The staging that the contract allows is too little to fill a GPU. False if the output has none to
 * spare, or has gaps, which must not be touched. */
bool sf_find_loan(const sf_builder *builder, sf_loan *loan);

#endif
