/* The module's table, and the conversions that its functions share. */
#include "core.h"

int read_numbers(PyObject *tuple, void *result) {
    numbers *read = result;
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count > SUREFFT_MAX_RANK) {
        PyErr_Format(PyExc_ValueError, "the array has %zd axes; reshape it to at most %d", count,
                     SUREFFT_MAX_RANK);
    }
    *read = (numbers){0};
    for (; read->count < count && !PyErr_Occurred(); read->count++) {
        read->values[read->count] = PyLong_AsLongLong(PyTuple_GetItem(tuple, read->count));
    }
    return !PyErr_Occurred();
}

int read_address(PyObject *integer, void *result) {
    *(void **)result = PyLong_AsVoidPtr(integer);
    return !PyErr_Occurred();
}

PyObject *tuple_of(const int64_t *values, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *value = PyLong_FromLongLong(values[i]);
        if (!value || PyTuple_SetItem(tuple, i, value) != 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

PyObject *raise_status(surefft_status status) {
    PyObject *type = PyExc_ValueError;
    if (status == SUREFFT_ERROR_MEMORY || status == SUREFFT_ERROR_WORKSPACE_LIMIT) {
        type = PyExc_MemoryError;
    } else if (status == SUREFFT_ERROR_NO_DEVICE || status == SUREFFT_ERROR_DEVICE) {
        type = PyExc_RuntimeError;
    }
    return PyErr_Format(type, "%s", surefft_last_error());
}

static PyObject *version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    return PyUnicode_FromString(surefft_version());
}

static PyMethodDef functions[] = {
    {"version", version, METH_NOARGS, NULL},
    {"view", view, METH_O, NULL},
    {"view_by_table", (PyCFunction)(void (*)(void))view_by_table, METH_FASTCALL, NULL},
    {"address", address_of, METH_O, NULL},
    {"plan_create", plan_create, METH_VARARGS, NULL},
    {"token", token, METH_VARARGS, NULL},
    {"plan_sides", plan_sides, METH_O, NULL},
    {"plan_text", plan_text, METH_O, NULL},
    {"plan_held_bytes", plan_held_bytes, METH_O, NULL},
    {"plan_is_lost", plan_is_lost, METH_O, NULL},
    {"plan_run", (PyCFunction)(void (*)(void))plan_run, METH_FASTCALL, NULL},
    {"xla_handler", xla_handler, METH_O, NULL},
    {"xla_plans", xla_plans, METH_VARARGS, NULL},
    {"capture_id", capture_id, METH_O, NULL},
    {"graph_hold", graph_hold, METH_VARARGS, NULL},
    {"pairs_create", pairs_create, METH_VARARGS, NULL},
    {"pairs_held_bytes", pairs_held_bytes, METH_O, NULL},
    {"pairs_run", pairs_run, METH_VARARGS, NULL},
    {"pairs_from_indices", pairs_from_indices, METH_VARARGS, NULL},
    {"indices_from_pairs", indices_from_pairs, METH_VARARGS, NULL},
    {0},
};

PyMODINIT_FUNC PyInit__core(void) {
    /* ISO C has no cast from a function to the slot's `void *`, although POSIX allows it. */
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, __extension__(void *) add_constants}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "surefft._core",
                                 .m_methods = functions, .m_slots = slots};
    return PyModuleDef_Init(&module);
}
