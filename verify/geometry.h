/* What a problem means: its arrays, its axes, its scales and the error that it is allowed. */
#ifndef VERIFY_GEOMETRY_H
#define VERIFY_GEOMETRY_H

#include "array.h"
#include "direction.h"

typedef struct {
    surefft_problem problem;
    int side_count; /* without the gates */
    verify_array side[VERIFY_SIDES];
    surefft_layout layout[VERIFY_SIDES];
    bool transformed[SUREFFT_MAX_RANK];
    int64_t lengths[SUREFFT_MAX_RANK]; /* the transform's; 1 on a batch axis */
    int real_axis;                     /* the halved one, or -1 */
    int64_t points;                    /* in one transform */
    verify_array terms;     /* the members that one result sums, as an array of their indices */
    long double round_trip; /* what forward and inverse multiply by together */
    long double scale[VERIFY_DIRECTIONS]; /* of the sums that define each direction */
    double bound;                         /* on the relative L2 error of one direction */
} verify_geometry;

/* Whether an axis is among the problem's axes, and how many values a custom window has. The problem
 * need not be valid. */
bool verify_is_listed(const surefft_problem *problem, int axis);
size_t verify_window_count(const surefft_problem *problem);

bool verify_has_side(const surefft_problem *problem, int side);

/* The first side after this one that the problem has, or else VERIFY_SIDES. */
int verify_next_side(const surefft_problem *problem, int side);

/* NOLINTBEGIN(bugprone-macro-parentheses): `side` is being declared */
#define VERIFY_FOR_SIDES(side, problem)                                                            \
    for (int side = 0; (side) < VERIFY_SIDES; (side) = verify_next_side(problem, side))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The field of the problem that has a side's strides. */
int64_t *verify_strides(surefft_problem *problem, surefft_side side);

/* The side that surefft_convolve is given between the signal and the result. */
static inline surefft_side verify_factor(const surefft_problem *problem) {
    return problem->flags & SUREFFT_FILTER_GIVEN ? SUREFFT_FILTER : SUREFFT_SPECTRUM;
}

/* How many members a convolution has along a batch axis, before any sum. */
int64_t verify_batch_length(const surefft_problem *problem, int axis);

/* The seed of a gate's random values, given that of the signal's. */
static inline uint64_t verify_gate_seed(uint64_t seed, int gate) {
    return seed ^ (uint64_t)gate << 60;
}

/* The samples of a convolution's mode along a listed axis, before any of them are left out. */
int64_t verify_mode_length(const surefft_problem *problem, int axis);

/* Whether a convolution may keep only the weak samples at one edge of its full result. */
bool verify_keeps_part(const surefft_problem *problem);

/* A listed axis is transformed, unless a convolution only multiplies along it. */
bool verify_is_transformed(const surefft_problem *problem, int axis);

/* Whether a convolution's transform is shorter than its signal needs, so that it goes in blocks. */
bool verify_has_blocks(const surefft_problem *problem, const int64_t *lengths);

/* The kind of a listed axis, and whether some listed axis is, or is not, a cosine or sine one. */
surefft_kind verify_kind(const surefft_problem *problem, int axis);
bool verify_has_kind(const surefft_problem *problem, bool cosine_or_sine);

/* The halved axis, or -1. */
int verify_real_axis(const surefft_problem *problem);

/* That of a linear convolution's spectrum is known only if the problem states its lengths. */
void verify_shape(const surefft_problem *problem, surefft_side side, int64_t *shape);

/* `plan` is the problem's plan, which tells the default strides and a linear convolution's lengths.
 */
surefft_status verify_geometry_create(const surefft_problem *problem, const surefft_plan *plan,
                                      verify_geometry *geometry);

/* The signal, and the padding of its rows if a convolution in place works there. */
verify_array verify_room(const verify_geometry *geometry);

/* After how many samples a transformed axis repeats, with the mirror image that a cosine or sine
 * transform implies. */
int64_t verify_period(const verify_geometry *geometry, int axis);

/* result[t] is the sum over j of filter[j] signal[t + lag - j], or for a correlation that of
 * conj(filter[j]) signal[t + lag + j]. This gives the lag; it is 0 on a batch axis. */
int64_t verify_lag(const verify_geometry *geometry, int axis);

/* Gives the index of the filter that the result at `index` is made with, along the batch axes. The
 * other axes keep their indices. */
void verify_filter_index(const verify_geometry *geometry, const int64_t *index, int64_t *filter);

/* How many members one side has. */
int64_t verify_members(const verify_geometry *geometry, surefft_side side);

/* Whether the problem has a direction at all. */
bool verify_is_allowed(const verify_geometry *geometry, verify_direction direction);

/* Whether the inverse gives the signal back. */
bool verify_is_reversible(const verify_geometry *geometry);

/* Where in one side the member starts that `index`, which may be another side's, belongs to. */
int64_t verify_member_offset(const verify_geometry *geometry, surefft_side side,
                             const int64_t *index);

/* An index of one side along the transformed axes, or along the others, and 0 along the rest.
 * Choice 0 is the first, choice 1 the last, and any other is random. */
void verify_choose_index(const verify_geometry *geometry, surefft_side side, bool transformed,
                         uint64_t seed, int choice, int64_t *index);

#endif
