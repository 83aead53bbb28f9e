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

/* The arrays of a run. Only a convolution has the last. */
enum {
    OUTPUT,
    INPUT,
    FACTORS,
    MOST_ARRAYS
};

/* Neither of these needs the GIL. The plan is the caller's to destroy, even after a failure. */
surefft_status create_held_plan(const surefft_problem *problem, held_plan *held);
surefft_status run_operation(const surefft_plan *plan, operation asked,
                             const surefft_buffer *arrays, const surefft_run_options *options);

#endif
