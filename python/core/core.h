/* surefft._core: the C library's calls, for the package's own use. _core.pyi has their signatures.
 * Arrays are passed as the address of element zero, so the caller must keep them alive. */
#ifndef SUREFFT_PYTHON_CORE_H
#define SUREFFT_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <surefft.h>

/* A few integers, one for each axis. */
typedef struct {
    int32_t count;
    int64_t values[SUREFFT_MAX_RANK];
} numbers;

/* Converters for PyArg_ParseTuple's "O&". */
int read_numbers(PyObject *tuple, void *result);
int read_address(PyObject *integer, void *result);

PyObject *tuple_of(const int64_t *values, int count);

/* Raises the library's latest message, and returns NULL. */
PyObject *raise_status(surefft_status status);

int add_constants(PyObject *module);

PyObject *view(PyObject *module, PyObject *exporter);
PyObject *view_by_table(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
PyObject *address_of(PyObject *module, PyObject *exporter);
PyObject *plan_create(PyObject *module, PyObject *arguments);
PyObject *token(PyObject *module, PyObject *arguments);
PyObject *plan_sides(PyObject *module, PyObject *capsule);
PyObject *plan_text(PyObject *module, PyObject *capsule);
PyObject *plan_held_bytes(PyObject *module, PyObject *capsule);
PyObject *plan_is_lost(PyObject *module, PyObject *capsule);
PyObject *plan_run(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
PyObject *xla_handler(PyObject *module, PyObject *on_gpu);
PyObject *xla_plans(PyObject *module, PyObject *arguments);
PyObject *capture_id(PyObject *module, PyObject *integer);
PyObject *graph_hold(PyObject *module, PyObject *arguments);
PyObject *pairs_create(PyObject *module, PyObject *arguments);
PyObject *pairs_held_bytes(PyObject *module, PyObject *capsule);
PyObject *pairs_run(PyObject *module, PyObject *arguments);
PyObject *pairs_from_indices(PyObject *module, PyObject *arguments);
PyObject *indices_from_pairs(PyObject *module, PyObject *arguments);

#endif
