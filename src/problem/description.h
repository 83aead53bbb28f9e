/* The steps by which sf_problem_create reads a caller's description, which is named `given`. */
#ifndef SF_DESCRIPTION_H
#define SF_DESCRIPTION_H

#include "problem/problem.h"

/* How many axes a description lists, and the one at a place in that list, counted from 0. */
static inline int sf_listed_count(const surefft_problem *given) {
    return given->axis_count ? given->axis_count : given->rank;
}

static inline int sf_listed_axis(const surefft_problem *given, int place) {
    return given->axis_count ? (given->axes[place] + given->rank) % given->rank : place;
}

static inline bool sf_any_is_set(const int64_t *values, int count) {
    bool set = false;
    for (int i = 0; i < count; i++) {
        set |= values[i] != 0;
    }
    return set;
}

static inline bool sf_has_chirp(const surefft_problem *given) {
    return sf_any_is_set(given->chirp_start, 2) || sf_any_is_set(given->chirp_step, 2) ||
           sf_any_is_set(given->chirp_radius, 2) || sf_any_is_set(given->chirp_growth, 2);
}

/* ---- description.c ---- */

/* Checks the fields that a token needs, which is less than a plan does. */
surefft_status sf_problem_check_fields(const surefft_problem *given);

/* Refuses a field that is out of range. `where` is empty, or a condition that ends in a space. */
surefft_status sf_check_range(const char *field, int64_t value, int64_t least, int64_t most,
                              const char *where);

/* Refuses a field that is out of range on an axis. 0 is always allowed. */
surefft_status sf_check_length(const char *field, int axis, int64_t value, int64_t least,
                               int64_t most, const char *reason);

/* ---- options.c ---- */

/* Refuses options that do not go together. */
surefft_status sf_problem_check_options(const surefft_problem *given, const sf_problem *problem);

/* Sets the lengths of a transform's two sides, and the options of each of its axes. */
surefft_status sf_problem_measure_transform(const surefft_problem *given, sf_problem *problem);

/* ---- convolution.c and blocks.c ---- */

/* Sets the lengths of the transform and of all the sides of a convolution. */
surefft_status sf_problem_measure_convolution(const surefft_problem *given, sf_problem *problem);

/* Chooses the axes that are convolved in blocks, among those that have no length from the caller.
 * Every axis must have been measured as a whole. */
void sf_problem_choose_blocks(const surefft_problem *given, sf_problem *problem);

/* ---- frames.c and chirp.c ---- */

/* Each of these reads the fields of its own kind of transform. It then describes an ordinary
 * transform, from which the problem takes its lengths and its window. */
surefft_status sf_problem_describe_frames(const surefft_problem *given, sf_problem *problem,
                                          surefft_problem *frames);
surefft_status sf_problem_describe_chirp(const surefft_problem *given, sf_problem *problem,
                                         surefft_problem *line);

/* Each of these gives the sides their true lengths, once the ordinary transform is measured. */
void sf_problem_finish_frames(const surefft_problem *given, sf_problem *problem);
void sf_problem_finish_chirp(const surefft_problem *given, sf_problem *problem);

/* ---- sides.c ---- */

/* Returns the description's strides for a side. */
int64_t *sf_given_strides(surefft_problem *given, surefft_side side);

/* Returns the flag which says that a side's strides are meant even if all are 0, or else 0. */
uint32_t sf_strided_flag(surefft_side side);

bool sf_problem_is_strided(const surefft_problem *given, surefft_side side);

/* Completes sides that have only their lengths, with the description's types and strides. */
surefft_status sf_problem_read_sides(const surefft_problem *given, sf_problem *problem);

/* ---- callbacks.c ---- */

/* Gives the description's callbacks to their sides, which have their lengths and types. */
surefft_status sf_problem_read_callbacks(const surefft_problem *given, sf_problem *problem);

#endif
