/* Plans of transforms. Each is a capsule, so it outlives every run that was given it. */
#include "core.h"

static const char capsule_name[] = "surefft.plan";

typedef struct {
    surefft_plan *plan;
    surefft_plan_info info;
    surefft_layout sides[2];
} held_plan;

static void release(held_plan *held) {
    PyThreadState *thread = PyEval_SaveThread(); /* since this waits for the GPU */
    surefft_plan_destroy(held->plan);
    PyEval_RestoreThread(thread);
    PyMem_Free(held);
}

static void release_capsule(PyObject *capsule) {
    release(PyCapsule_GetPointer(capsule, capsule_name));
}

static bool read_problem(PyObject *arguments, surefft_problem *problem) {
    numbers shape;
    numbers axes;
    numbers strides[2];
    long long threads = 0;
    if (!PyArg_ParseTuple(arguments, "ppiIO&O&O&O&sL", &problem->kind, &problem->precision,
                          &problem->norm, &problem->flags, read_numbers, &shape, read_numbers,
                          &axes, read_numbers, &strides[0], read_numbers, &strides[1],
                          &problem->device, &threads)) {
        return false;
    }
    problem->threads = threads;
    problem->rank = shape.count;
    problem->axis_count = axes.count;
    problem->flags |= (strides[0].count ? SUREFFT_SIGNAL_STRIDED : 0U) |
                      (strides[1].count ? SUREFFT_SPECTRUM_STRIDED : 0U);
    for (int axis = 0; axis < SUREFFT_MAX_RANK; axis++) {
        problem->shape[axis] = shape.values[axis];
        problem->axes[axis] = (int32_t)axes.values[axis];
        problem->signal_strides[axis] = strides[0].values[axis];
        problem->spectrum_strides[axis] = strides[1].values[axis];
    }
    return true;
}

static surefft_status create(const surefft_problem *problem, held_plan *held) {
    *held = (held_plan){.info = SUREFFT_INIT(surefft_plan_info),
                        .sides = {SUREFFT_INIT(surefft_layout), SUREFFT_INIT(surefft_layout)}};
    surefft_status status = surefft_plan_create(problem, &held->plan);
    status = status ? status : surefft_plan_get_info(held->plan, &held->info);
    for (int side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM && !status; side++) {
        status = surefft_plan_get_layout(held->plan, (surefft_side)side, &held->sides[side]);
    }
    return status;
}

static PyObject *describe_side(const surefft_layout *side) {
    return Py_BuildValue("NN", tuple_of(side->shape, side->rank),
                         tuple_of(side->strides, side->rank));
}

PyObject *plan_create(PyObject *Py_UNUSED(module), PyObject *arguments) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    if (!read_problem(arguments, &problem)) {
        return NULL;
    }
    held_plan *held = PyMem_Malloc(sizeof *held);
    if (!held) {
        return PyErr_NoMemory();
    }
    PyThreadState *thread = PyEval_SaveThread();
    const surefft_status status = create(&problem, held);
    PyEval_RestoreThread(thread);
    PyObject *capsule =
        status ? raise_status(status) : PyCapsule_New(held, capsule_name, release_capsule);
    if (!capsule) {
        release(held);
        return NULL;
    }
    return Py_BuildValue("NnnssNN", capsule, (Py_ssize_t)held->info.table_bytes,
                         (Py_ssize_t)held->info.scratch_bytes, held->info.device,
                         surefft_plan_text(held->plan), describe_side(&held->sides[0]),
                         describe_side(&held->sides[1]));
}

static surefft_buffer wrap_side(const surefft_layout *side, char *zero, bool on_gpu) {
    surefft_buffer buffer = surefft_wrap(zero ? zero - side->offset : NULL, side->bytes);
    buffer.offset = side->offset;
    buffer.memory = on_gpu ? SUREFFT_MEMORY_CUDA : SUREFFT_MEMORY_HOST;
    return buffer;
}

PyObject *plan_run(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule = NULL;
    int inverse = 0;
    int on_gpu = 0;
    int waits = 0;
    void *from = NULL;
    void *to = NULL;
    surefft_buffer scratch = SUREFFT_INIT(surefft_buffer);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    if (!PyArg_ParseTuple(arguments, "OppO&O&O&O&p", &capsule, &inverse, &on_gpu, read_address,
                          &from, read_address, &to, read_address, &scratch.data, read_address,
                          &options.stream, &waits)) {
        return NULL;
    }
    const held_plan *held = PyCapsule_GetPointer(capsule, capsule_name);
    if (!held) {
        return NULL;
    }
    scratch.bytes = held->info.scratch_bytes;
    options.scratch = scratch.data ? &scratch : NULL;
    const surefft_buffer input = wrap_side(&held->sides[inverse], from, on_gpu);
    const surefft_buffer output = wrap_side(&held->sides[!inverse], to, on_gpu);
    PyThreadState *thread = PyEval_SaveThread();
    surefft_status status =
        (inverse ? surefft_inverse : surefft_forward)(held->plan, &input, &output, &options);
    status = status || !waits ? status : surefft_wait(held->plan);
    PyEval_RestoreThread(thread);
    return status ? raise_status(status) : Py_NewRef(Py_None);
}
