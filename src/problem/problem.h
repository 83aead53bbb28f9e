/* A caller's description, checked, with its defaults filled in. */
#ifndef SF_PROBLEM_H
#define SF_PROBLEM_H

#include "problem/layout.h"

/* The most bytes in any array. It leaves room for every later product to fit in 64 bits. */
#define SF_MAX_BYTES ((int64_t)1 << 56)

/* A direction reads the side with its own number, and writes the other. */
typedef enum {
    SF_FORWARD = SUREFFT_SIGNAL,
    SF_INVERSE = SUREFFT_SPECTRUM
} sf_direction;

typedef struct {
    surefft_problem given; /* without its device, whose text belongs to the caller */
    int scalar_bytes;
    sf_axes transformed;
    int real_axis; /* -1 for a complex problem */
    bool in_place;
    bool empty;
    sf_layout side[2];
    sf_extent extent[2];
    bool overlaps[2]; /* that side overlaps itself, so it can only be read */
    bool runs[2];     /* by direction */
    double scale[2];  /* by direction */
} sf_problem;

surefft_status sf_problem_create(const surefft_problem *given, sf_problem *problem);

/* Says why a direction is not among those that the problem runs. */
surefft_status sf_problem_check_direction(const sf_problem *problem, sf_direction direction);

/* What a buffer for one side should hold: in place, both sides. */
sf_extent sf_problem_buffer_extent(const sf_problem *problem, surefft_side side);

/* Checks the fields that a token needs, which is less than a plan does. */
surefft_status sf_problem_check_fields(const surefft_problem *given);

bool sf_problem_is_strided(const surefft_problem *given, surefft_side side);

const char *sf_side_name(surefft_side side);

/* Such as "in-place real transform of 8×8×8". */
typedef struct {
    char text[256];
} sf_title;

sf_title sf_problem_title(const sf_problem *problem);

#endif
