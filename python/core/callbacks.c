/* A plan's callbacks, and what a run gives them. */
#include "plan.h"

/* Any of the library's threads may be here. A run cannot be cancelled, so after an exception it
 * goes on without the function. */
static void call_python(const surefft_elements *run) {
    callback_data *own = run->data;
    const PyGILState_STATE state = PyGILState_Ensure();
    if (!own->error[0]) {
        Py_XDECREF(PyObject_CallFunction(own->function, "NLLLLN", PyLong_FromVoidPtr(run->first),
                                         (long long)run->count, (long long)run->stride,
                                         (long long)run->index, (long long)run->index_step,
                                         PyLong_FromVoidPtr(run->values)));
    }
    /* Another thread may have failed while the function ran. */
    if (!own->error[0]) {
        PyErr_Fetch(&own->error[0], &own->error[1], &own->error[2]);
    }
    PyErr_Clear();
    PyGILState_Release(state);
}

bool read_callback(PyObject *code, surefft_callback *callback, const surefft_callback **field) {
    if (code == Py_None) {
        return true;
    }
    *callback = (surefft_callback)SUREFFT_INIT(surefft_callback);
    int is_python = 0;
    const char *lto_ir = NULL;
    Py_ssize_t lto_ir_bytes = 0;
    Py_ssize_t element_bytes = 0;
    if (!PyArg_ParseTuple(code, "pzy#zn", &is_python, &callback->source, &lto_ir, &lto_ir_bytes,
                          &callback->name, &element_bytes)) {
        return false;
    }
    callback->function = is_python ? call_python : NULL;
    callback->lto_ir = lto_ir_bytes ? lto_ir : NULL;
    callback->lto_ir_bytes = (size_t)lto_ir_bytes;
    callback->element_bytes = (size_t)element_bytes;
    *field = callback;
    return true;
}

bool read_callback_data(PyObject *given, callback_data *data, const surefft_buffer **field) {
    if (given == Py_None) {
        return true;
    }
    void *address = data;
    Py_ssize_t bytes = sizeof *data;
    if (PyCallable_Check(given)) {
        data->function = given;
    } else if (!PyArg_ParseTuple(given, "O&n", read_address, &address, &bytes)) {
        return false;
    }
    data->buffer = surefft_wrap(address, (size_t)bytes);
    *field = &data->buffer;
    return true;
}

bool raise_callback_error(callback_data *data) {
    if (data->error[0]) {
        PyErr_Restore(data->error[0], data->error[1], data->error[2]);
    }
    return data->error[0];
}
