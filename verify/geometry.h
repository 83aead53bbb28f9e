/* What a problem means: its arrays, its axes, its scales and the error that it is allowed. */
#ifndef VERIFY_GEOMETRY_H
#define VERIFY_GEOMETRY_H

#include "array.h"

/* A direction has the number of the side that it reads; it writes the side `!direction`. */
typedef enum {
    VERIFY_FORWARD = SUREFFT_SIGNAL,
    VERIFY_INVERSE = SUREFFT_SPECTRUM
} verify_direction;

typedef struct {
    verify_array side[2];
    surefft_layout layout[2];
    bool transformed[SUREFFT_MAX_RANK];
    int real_axis;        /* -1 for a complex transform */
    int64_t points;       /* in one transform */
    long double scale[2]; /* by direction */
    double bound;         /* on the relative L2 error of one direction */
} verify_geometry;

/* `plan` is the problem's plan, which tells the default strides. */
surefft_status verify_geometry_create(const surefft_problem *problem, const surefft_plan *plan,
                                      verify_geometry *geometry);

/* How often the input at `index` along `axis` counts. A complex-to-real transform is the real part
 * of a complex one over the stored bins, with those doubled that stand for their mirror image too.
 * That is also NumPy's result when the input is not Hermitian. */
int verify_weight(const verify_geometry *geometry, verify_direction direction, int axis,
                  int64_t index);

#endif
