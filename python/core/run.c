/* Runs plans on arrays that are given by their addresses. */
#include "plan.h"

static const surefft_side sides_of[][MOST_ARRAYS] = {
    [FORWARD] = {SUREFFT_SPECTRUM, SUREFFT_SIGNAL},
    [INVERSE] = {SUREFFT_SIGNAL, SUREFFT_SPECTRUM},
    [TRANSFORM_FILTER] = {SUREFFT_SPECTRUM, SUREFFT_FILTER},
    [CONVOLVE] = {SUREFFT_RESULT, SUREFFT_SIGNAL, SUREFFT_SPECTRUM},
};

surefft_status run_operation(const surefft_plan *plan, operation asked,
                             const surefft_buffer *arrays, const surefft_run_options *options) {
    switch (asked) {
    case FORWARD:
        return surefft_forward(plan, &arrays[INPUT], &arrays[OUTPUT], options);
    case INVERSE:
        return surefft_inverse(plan, &arrays[INPUT], &arrays[OUTPUT], options);
    case TRANSFORM_FILTER:
        return surefft_transform_filter(plan, &arrays[INPUT], &arrays[OUTPUT], options);
    default:
        return surefft_convolve(plan, &arrays[INPUT], &arrays[FACTORS], &arrays[OUTPUT], options);
    }
}

static surefft_buffer wrap_side(const surefft_layout *side, char *zero, bool on_gpu) {
    surefft_buffer buffer = surefft_wrap(zero ? zero - side->offset : NULL, side->bytes);
    buffer.offset = side->offset;
    buffer.memory = on_gpu ? SUREFFT_MEMORY_CUDA : SUREFFT_MEMORY_HOST;
    return buffer;
}

PyObject *plan_run(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule = NULL;
    operation asked = FORWARD;
    int on_gpu = 0;
    int waits = 0;
    void *zeros[MOST_ARRAYS];
    surefft_buffer scratch = SUREFFT_INIT(surefft_buffer);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    if (!PyArg_ParseTuple(arguments, "OipO&O&O&O&O&p", &capsule, &asked, &on_gpu, read_address,
                          &zeros[INPUT], read_address, &zeros[OUTPUT], read_address,
                          &zeros[FACTORS], read_address, &scratch.data, read_address,
                          &options.stream, &waits)) {
        return NULL;
    }
    const held_plan *held = PyCapsule_GetPointer(capsule, PLAN_CAPSULE);
    if (!held) {
        return NULL;
    }
    scratch.bytes = held->info.scratch_bytes;
    options.scratch = scratch.data ? &scratch : NULL;
    surefft_buffer arrays[MOST_ARRAYS];
    for (int i = 0; i < MOST_ARRAYS; i++) {
        arrays[i] = wrap_side(&held->sides[sides_of[asked][i]], zeros[i], on_gpu);
    }
    PyThreadState *thread = PyEval_SaveThread();
    surefft_status status = run_operation(held->plan, asked, arrays, &options);
    status = status || !waits ? status : surefft_wait(held->plan);
    PyEval_RestoreThread(thread);
    return status ? raise_status(status) : Py_NewRef(Py_None);
}
