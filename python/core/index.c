/* surefft_index.h over packed arrays of 64-bit numbers. Each function returns how many it did,
 * which is fewer than `count` if the next is out of range. */
#include "core.h"

#include <surefft_index.h>

static PyObject *convert(PyObject *arguments, bool to_pairs) {
    surefft_pair_order order = SUREFFT_UPPER;
    surefft_index n = 0;
    Py_ssize_t count = 0;
    surefft_index *i = NULL;
    surefft_index *j = NULL;
    surefft_index *k = NULL;
    if (!PyArg_ParseTuple(arguments, "iKnO&O&O&", &order, &n, &count, read_address, &i,
                          read_address, &j, read_address, &k)) {
        return NULL;
    }
    surefft_index pairs = 0;
    if (surefft_pair_count(order, n, &pairs) != SUREFFT_INDEX_OK) {
        return PyErr_Format(PyExc_ValueError, "%llu items have 2**64 pairs or more", n);
    }
    PyThreadState *thread = PyEval_SaveThread();
    Py_ssize_t done = 0;
    while (done < count &&
           !(to_pairs ? surefft_pair_from_index(order, n, k[done], &i[done], &j[done])
                      : surefft_index_from_pair(order, n, i[done], j[done], &k[done]))) {
        done++;
    }
    PyEval_RestoreThread(thread);
    return PyLong_FromSsize_t(done);
}

PyObject *pairs_from_indices(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return convert(arguments, true);
}

PyObject *indices_from_pairs(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return convert(arguments, false);
}
