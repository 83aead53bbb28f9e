/* Makes plans from surefft._problem.Problem. Each is a capsule, so it outlives every run that was
 * given it. */
#include "plan.h"

#include <string.h>

static void release(held_plan *held) {
    PyThreadState *thread = PyEval_SaveThread(); /* since this waits for the GPU */
    surefft_plan_destroy(held->plan);
    PyEval_RestoreThread(thread);
    PyMem_Free(held);
}

static void release_capsule(PyObject *capsule) {
    release(PyCapsule_GetPointer(capsule, PLAN_CAPSULE));
}

/* Takes a tuple into one of the problem's arrays. */
static int read_array(PyObject *tuple, void *array) {
    numbers read;
    const int done = read_numbers(tuple, &read);
    memcpy(array, read.values, sizeof read.values);
    return done;
}

/* The device, the window and the callbacks' code point into the arguments. Strides that are left
 * empty are packed. */
static bool read_problem(PyObject *arguments, surefft_problem *problem,
                         surefft_callback callbacks[2]) {
    PyObject *fields = NULL;
    PyObject *load = Py_None;
    PyObject *store = Py_None;
    unsigned more_flags = 0;
    Py_ssize_t window_bytes = 0;
    const char *window = NULL;
    numbers shape;
    numbers axes;
    numbers strides[SUREFFT_FILTER + 1];
    int64_t kinds[SUREFFT_MAX_RANK];
    int64_t chirp[SUREFFT_MAX_RANK];
    long long threads = 0;
    Py_ssize_t memory_limit = 0;
    if (!PyArg_ParseTuple(arguments, "O!Iy#|OO", &PyTuple_Type, &fields, &more_flags, &window,
                          &window_bytes, &load, &store) ||
        !read_callback(load, &callbacks[0], &problem->load) ||
        !read_callback(store, &callbacks[1], &problem->store) ||
        !PyArg_ParseTuple(
            fields, "iiiIO&O&sLO&O&O&O&O&iiO&O&O&(ii)nO&O&O&O&(LLi)O&", &problem->kind,
            &problem->precision, &problem->norm, &problem->flags, read_numbers, &shape,
            read_numbers, &axes, &problem->device, &threads, read_numbers, &strides[SUREFFT_SIGNAL],
            read_numbers, &strides[SUREFFT_SPECTRUM], read_array, problem->lengths, read_array,
            problem->spectrum_shape, read_array, kinds, &problem->window, &problem->convolution,
            read_array, problem->filter_shape, read_numbers, &strides[SUREFFT_FILTER], read_array,
            problem->result_strides, &problem->grid[0], &problem->grid[1], &memory_limit,
            read_array, problem->result_start, read_array, problem->result_shape, read_array,
            problem->before_strides, read_array, problem->after_strides, &problem->frame,
            &problem->hop, &problem->padding, read_array, chirp)) {
        return false;
    }
    problem->flags |= more_flags | (strides[SUREFFT_SIGNAL].count ? SUREFFT_SIGNAL_STRIDED : 0) |
                      (strides[SUREFFT_SPECTRUM].count ? SUREFFT_SPECTRUM_STRIDED : 0) |
                      (strides[SUREFFT_FILTER].count ? SUREFFT_FILTER_STRIDED : 0);
    problem->threads = threads;
    problem->memory_limit = (size_t)memory_limit;
    problem->window_count = (size_t)window_bytes / sizeof(double);
    problem->window_values = window_bytes ? (const void *)window : NULL;
    int64_t *const fractions[] = {problem->chirp_start, problem->chirp_step, problem->chirp_radius,
                                  problem->chirp_growth};
    for (int i = 0; i < SUREFFT_MAX_RANK; i++) {
        fractions[i / 2][i % 2] = chirp[i];
    }
    problem->rank = shape.count;
    problem->axis_count = axes.count;
    for (int axis = 0; axis < SUREFFT_MAX_RANK; axis++) {
        problem->shape[axis] = shape.values[axis];
        problem->axes[axis] = (int32_t)axes.values[axis];
        problem->signal_strides[axis] = strides[SUREFFT_SIGNAL].values[axis];
        problem->spectrum_strides[axis] = strides[SUREFFT_SPECTRUM].values[axis];
        problem->filter_strides[axis] = strides[SUREFFT_FILTER].values[axis];
        problem->axis_kinds[axis] = (surefft_kind)kinds[axis];
    }
    return true;
}

surefft_status create_held_plan(const surefft_problem *problem, held_plan *held) {
    *held = (held_plan){.info = SUREFFT_INIT(surefft_plan_info),
                        .flags = problem->flags,
                        .side_count = problem->convolution ? 4 : 2};
    surefft_status status = surefft_plan_create(problem, &held->plan);
    status = status ? status : surefft_plan_get_info(held->plan, &held->info);
    for (int side = 0; side <= SUREFFT_AFTER && !status; side++) {
        held->sides[side] = (surefft_layout)SUREFFT_INIT(surefft_layout);
        if (side < held->side_count ||
            (side == SUREFFT_BEFORE && problem->flags & SUREFFT_GATE_BEFORE) ||
            (side == SUREFFT_AFTER && problem->flags & SUREFFT_GATE_AFTER)) {
            status = surefft_plan_get_layout(held->plan, (surefft_side)side, &held->sides[side]);
        }
    }
    return status;
}

PyObject *plan_sides(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const held_plan *held = PyCapsule_GetPointer(capsule, PLAN_CAPSULE);
    PyObject *sides = held ? PyTuple_New(held->side_count) : NULL;
    for (int i = 0; sides && i < held->side_count; i++) {
        const surefft_layout *side = &held->sides[i];
        PyObject *one = Py_BuildValue("NNn", tuple_of(side->shape, side->rank),
                                      tuple_of(side->strides, side->rank), (Py_ssize_t)side->bytes);
        if (!one || PyTuple_SetItem(sides, i, one) != 0) {
            Py_CLEAR(sides);
        }
    }
    return sides;
}

PyObject *plan_create(PyObject *Py_UNUSED(module), PyObject *arguments) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    surefft_callback callbacks[2];
    if (!read_problem(arguments, &problem, callbacks)) {
        return NULL;
    }
    held_plan *held = PyMem_Malloc(sizeof *held);
    if (!held) {
        return PyErr_NoMemory();
    }
    PyThreadState *thread = PyEval_SaveThread();
    const surefft_status status = create_held_plan(&problem, held);
    PyEval_RestoreThread(thread);
    PyObject *capsule =
        status ? raise_status(status) : PyCapsule_New(held, PLAN_CAPSULE, release_capsule);
    if (!capsule) {
        release(held);
        return NULL;
    }
    return Py_BuildValue("NnnsN", capsule, (Py_ssize_t)held->info.table_bytes,
                         (Py_ssize_t)held->info.scratch_bytes, held->info.device,
                         tuple_of(held->info.lengths, problem.rank));
}

PyObject *token(PyObject *Py_UNUSED(module), PyObject *arguments) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    surefft_callback callbacks[2];
    if (!read_problem(arguments, &problem, callbacks)) {
        return NULL;
    }
    char text[SUREFFT_TOKEN_BYTES];
    const surefft_status status = surefft_token_format(&problem, text, sizeof text);
    return status ? raise_status(status) : PyUnicode_FromString(text);
}

PyObject *plan_text(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const held_plan *held = PyCapsule_GetPointer(capsule, PLAN_CAPSULE);
    return held ? PyUnicode_FromString(surefft_plan_text(held->plan)) : NULL;
}

PyObject *plan_held_bytes(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const held_plan *held = PyCapsule_GetPointer(capsule, PLAN_CAPSULE);
    if (!held) {
        return NULL;
    }
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    const surefft_status status = surefft_plan_get_info(held->plan, &info);
    return status ? raise_status(status) : PyLong_FromSize_t(info.held_bytes);
}

/* Whether the plan's device no longer serves it at all, as after a reset. */
PyObject *plan_is_lost(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const held_plan *held = PyCapsule_GetPointer(capsule, PLAN_CAPSULE);
    if (!held) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    const surefft_status status = surefft_wait(held->plan);
    PyEval_RestoreThread(thread);
    return PyBool_FromLong(status == SUREFFT_ERROR_DEVICE);
}
