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
    uint32_t flags;
    int side_count; /* without the gates, whose layouts are empty unless the plan has them */
    surefft_layout sides[SUREFFT_AFTER + 1];
} held_plan;

/* The arrays of a run. Only a convolution has the last three, and its gates may be null. */
enum {
    OUTPUT,
    INPUT,
    FACTORS,
    BEFORE,
    AFTER,
    MOST_ARRAYS
};

/* Neither of these needs the GIL. The plan is the caller's to destroy, even after a failure. */
surefft_status create_held_plan(const surefft_problem *problem, held_plan *held);
surefft_status run_operation(const surefft_plan *plan, operation asked,
                             const surefft_buffer *arrays, surefft_run_options *options);

/* What one callback is given in a run. It starts as zeros. */
typedef struct {
    surefft_buffer buffer;
    PyObject *function; /* on the CPU; borrowed */
    PyObject *error[3]; /* the function's first exception, as PyErr_Fetch gives it */
} callback_data;

/* Unless they are given None, these fill the second argument and point `field` at it. The first
 * reads a surefft._callbacks.Code, and the second a function, or an address and a size. */
bool read_callback(PyObject *code, surefft_callback *callback, const surefft_callback **field);
bool read_callback_data(PyObject *given, callback_data *data, const surefft_buffer **field);

/* Raises the function's exception, if it had one. */
bool raise_callback_error(callback_data *data);

#endif
