/* Plans of all pairs, as capsules. */
#include "core.h"

#include <surefft_pairs.h>

static const char capsule_name[] = "surefft.pairs";

static void release(surefft_pairs_plan *plan) {
    PyThreadState *thread = PyEval_SaveThread(); /* since this waits for the GPU */
    surefft_pairs_destroy(plan);
    PyEval_RestoreThread(thread);
}

static void release_capsule(PyObject *capsule) {
    release(PyCapsule_GetPointer(capsule, capsule_name));
}

_Static_assert(sizeof(long long) == sizeof(int64_t), "the format L fills an int64_t");

static bool read_problem(PyObject *arguments, surefft_pairs_problem *problem) {
    double *band = problem->band;
    double *limits = problem->band_limits;
    int64_t *strides = problem->signal_strides;
    int64_t *others = problem->other_strides;
    return PyArg_ParseTuple(
        arguments, "ipiiI(LLL)L(LLL)(LLL)LLL(dddd)sL(O&L)(O&L)(O&L)", &problem->output,
        &problem->precision, &problem->set, &problem->order, &problem->flags, &problem->signals,
        &problem->windows, &problem->samples, &problem->others, &strides[0], &strides[1],
        &strides[2], &others[0], &others[1], &others[2], &problem->max_lag, &problem->length,
        &problem->smoothing, &limits[0], &band[0], &band[1], &limits[1], &problem->device,
        &problem->threads, read_address, &problem->taper, &problem->taper_count, read_address,
        &problem->bin_weights, &problem->bin_weight_count, read_address, &problem->list,
        &problem->list_count);
}

PyObject *pairs_create(PyObject *Py_UNUSED(module), PyObject *arguments) {
    surefft_pairs_problem problem = SUREFFT_INIT(surefft_pairs_problem);
    if (!read_problem(arguments, &problem)) {
        return NULL;
    }
    surefft_pairs_plan *plan = NULL;
    surefft_pairs_info info = SUREFFT_INIT(surefft_pairs_info);
    PyThreadState *thread = PyEval_SaveThread();
    surefft_status status = surefft_pairs_create(&problem, &plan);
    status = status ? status : surefft_pairs_get_info(plan, &info);
    PyEval_RestoreThread(thread);
    PyObject *capsule =
        status ? raise_status(status) : PyCapsule_New(plan, capsule_name, release_capsule);
    if (!capsule) {
        release(plan);
        return NULL;
    }
    return Py_BuildValue("NLLnns", capsule, (long long)info.pair_count, (long long)info.row_length,
                         (Py_ssize_t)info.table_bytes, (Py_ssize_t)info.scratch_bytes, info.device);
}

PyObject *pairs_held_bytes(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const surefft_pairs_plan *plan = PyCapsule_GetPointer(capsule, capsule_name);
    if (!plan) {
        return NULL;
    }
    surefft_pairs_info info = SUREFFT_INIT(surefft_pairs_info);
    const surefft_status status = surefft_pairs_get_info(plan, &info);
    return status ? raise_status(status) : PyLong_FromSize_t(info.held_bytes);
}

/* From (lowest address, bytes, offset, whether on a GPU). */
static int read_buffer(PyObject *tuple, void *result) {
    surefft_buffer *buffer = result;
    *buffer = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
    int on_gpu = 0;
    const int read = PyArg_ParseTuple(tuple, "O&nnp", read_address, &buffer->data, &buffer->bytes,
                                      &buffer->offset, &on_gpu);
    buffer->memory = on_gpu ? SUREFFT_MEMORY_CUDA : SUREFFT_MEMORY_HOST;
    return read;
}

PyObject *pairs_run(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule = NULL;
    surefft_buffer signals;
    surefft_buffer others;
    surefft_buffer mask;
    surefft_buffer scratch;
    surefft_buffer result;
    surefft_buffer counts;
    surefft_pairs_run_options options = SUREFFT_INIT(surefft_pairs_run_options);
    int reuse = 0;
    int waits = 0;
    if (!PyArg_ParseTuple(arguments, "O(O&O&O&O&O&O&)LLpO&p", &capsule, read_buffer, &signals,
                          read_buffer, &others, read_buffer, &mask, read_buffer, &scratch,
                          read_buffer, &result, read_buffer, &counts, &options.first,
                          &options.count, &reuse, read_address, &options.stream, &waits)) {
        return NULL;
    }
    const surefft_pairs_plan *plan = PyCapsule_GetPointer(capsule, capsule_name);
    if (!plan) {
        return NULL;
    }
    options.others = others.data ? &others : NULL;
    options.mask = mask.data ? &mask : NULL;
    options.counts = counts.data ? &counts : NULL;
    options.scratch = scratch.data ? &scratch : NULL;
    options.flags = reuse ? SUREFFT_PAIRS_REUSE_SPECTRA : 0;
    PyThreadState *thread = PyEval_SaveThread();
    surefft_status status = surefft_pairs_run(plan, &signals, &result, &options);
    status = status || !waits ? status : surefft_pairs_wait(plan);
    PyEval_RestoreThread(thread);
    return status ? raise_status(status) : Py_NewRef(Py_None);
}
