/* A plan of a transform or a convolution, as its capsule holds it. */
#ifndef SUREFFT_PYTHON_PLAN_H
#define SUREFFT_PYTHON_PLAN_H

#include "core.h"

#define PLAN_CAPSULE "surefft.plan"

typedef enum {
    FORWARD,
    INVERSE,
    TRANSFORM_FILTER,
    CONVOLVE
} operation;

typedef struct {
    surefft_plan *plan;
    surefft_plan_info info;
    int side_count;
    surefft_layout sides[SUREFFT_RESULT + 1];
} held_plan;

#endif
