/* A plan of a transform or a convolution, as its capsule holds it. */
#ifndef SUREFFT_PYTHON_PLAN_H
#define SUREFFT_PYTHON_PLAN_H

#include "core.h"

#define PLAN_CAPSULE "surefft.plan"

typedef struct {
    surefft_plan *plan;
    surefft_plan_info info;
    int side_count;
    surefft_layout sides[SUREFFT_RESULT + 1];
    bool in_place;
    bool copies_host_arrays; /* it runs on a GPU, and cannot stream them */
} held_plan;

#endif
