/* Runs plans on arrays that are given by their addresses. */
#include "plan.h"

static const surefft_side sides_of[][MOST_ARRAYS] = {
    [FORWARD] = {SUREFFT_SPECTRUM, SUREFFT_SIGNAL},
    [INVERSE] = {SUREFFT_SIGNAL, SUREFFT_SPECTRUM},
    [TRANSFORM_FILTER] = {SUREFFT_SPECTRUM, SUREFFT_FILTER},
    [CONVOLVE] = {SUREFFT_RESULT, SUREFFT_SIGNAL, SUREFFT_SPECTRUM, SUREFFT_BEFORE, SUREFFT_AFTER},
};

surefft_status run_operation(const surefft_plan *plan, operation asked,
                             const surefft_buffer *arrays, surefft_run_options *options) {
    switch (asked) {
    case FORWARD:
        return surefft_forward(plan, &arrays[INPUT], &arrays[OUTPUT], options);
    case INVERSE:
        return surefft_inverse(plan, &arrays[INPUT], &arrays[OUTPUT], options);
    case TRANSFORM_FILTER:
        return surefft_transform_filter(plan, &arrays[INPUT], &arrays[OUTPUT], options);
    default:
        options->before = arrays[BEFORE].data ? &arrays[BEFORE] : NULL;
        options->after = arrays[AFTER].data ? &arrays[AFTER] : NULL;
        return surefft_convolve(plan, &arrays[INPUT], &arrays[FACTORS], &arrays[OUTPUT], options);
    }
}

static surefft_buffer wrap_side(const surefft_layout *side, char *zero, bool on_gpu) {
    surefft_buffer buffer = surefft_wrap(zero ? zero - side->offset : NULL, side->bytes);
    buffer.offset = side->offset;
    buffer.memory = on_gpu ? SUREFFT_MEMORY_CUDA : SUREFFT_MEMORY_HOST;
    return buffer;
}

/* The arguments of plan_run that follow the plan, all of which are integers. The data of both
 * callbacks may follow them. */
enum {
    OPERATION,
    ON_GPU,
    ARRAYS, /* their addresses: the output first */
    SCRATCH = ARRAYS + MOST_ARRAYS,
    STREAM,
    WAITS,
    NUMBERS
};

/* PyArg_ParseTuple would show in the time of a short call. */
PyObject *plan_run(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    if (count != 1 + NUMBERS && count != 3 + NUMBERS) {
        return PyErr_Format(PyExc_TypeError, "plan_run takes %d arguments, or two more",
                            1 + NUMBERS);
    }
    void *given[NUMBERS];
    for (int i = 0; i < NUMBERS; i++) {
        given[i] = PyLong_AsVoidPtr(arguments[1 + i]);
    }
    const held_plan *held = PyCapsule_GetPointer(arguments[0], PLAN_CAPSULE);
    if (PyErr_Occurred()) {
        return NULL;
    }
    const operation asked = (operation)(uintptr_t)given[OPERATION];
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.stream = given[STREAM];
    const surefft_buffer scratch = surefft_wrap(given[SCRATCH], held->info.scratch_bytes);
    options.scratch = scratch.data ? &scratch : NULL;
    callback_data load = {0};
    callback_data store = {0};
    if (count > 1 + NUMBERS &&
        (!read_callback_data(arguments[1 + NUMBERS], &load, &options.load_data) ||
         !read_callback_data(arguments[2 + NUMBERS], &store, &options.store_data))) {
        return NULL;
    }
    surefft_buffer arrays[MOST_ARRAYS];
    for (int i = 0; i < MOST_ARRAYS; i++) {
        const bool is_filter = i == FACTORS && held->flags & SUREFFT_FILTER_GIVEN;
        const surefft_side side = is_filter ? SUREFFT_FILTER : sides_of[asked][i];
        arrays[i] = wrap_side(&held->sides[side], given[ARRAYS + i], given[ON_GPU]);
    }
    PyThreadState *thread = PyEval_SaveThread();
    surefft_status status = run_operation(held->plan, asked, arrays, &options);
    status = status || !given[WAITS] ? status : surefft_wait(held->plan);
    PyEval_RestoreThread(thread);
    /* The load's exception replaces the store's, of which it may be the cause. */
    const bool store_raised = raise_callback_error(&store);
    if (raise_callback_error(&load) || store_raised) {
        return NULL;
    }
    return status ? raise_status(status) : Py_NewRef(Py_None);
}
