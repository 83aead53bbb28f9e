/* Where an array's elements lie, from DLPack or the buffer protocol. */
#include "core.h"

#include <string.h>

/* The start of what a capsule named "dltensor" points to. DLPack keeps this layout fixed. */
typedef struct {
    char *data;
    int32_t device_type, device_number;
    int32_t rank;
    uint8_t type_code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides; /* in elements; no strides means packed */
    uint64_t byte_offset;
} dlpack_tensor;

/* The start of a class's `__dlpack_c_exchange_api__`, in major version 1. */
typedef struct {
    uint32_t major, minor;
    void *older;
    void *unused[3];
    int (*describe)(PyObject *array, dlpack_tensor *tensor); /* raises if it returns other than 0 */
} dlpack_table;

enum {
    DLPACK_CPU = 1,
    DLPACK_CUDA = 2,
    DLPACK_PINNED = 3,
    DLPACK_MANAGED = 13,
    DLPACK_SIGNED = 0,
    DLPACK_UNSIGNED = 1,
    DLPACK_REAL = 2,
    DLPACK_BFLOAT = 4,
    DLPACK_COMPLEX = 5,
    MOST_AXES = 64 /* as in NumPy */
};

typedef struct {
    const char *name, *format;
    int type_code, bytes, alignment;
} element;

static const element elements[] = {
    {"float32", "f", DLPACK_REAL, 4, 4},
    {"float64", "d", DLPACK_REAL, 8, 8},
    {"complex64", "Zf", DLPACK_COMPLEX, 8, 4},
    {"complex128", "Zd", DLPACK_COMPLEX, 16, 8},
    {"float16", "e", DLPACK_REAL, 2, 2},
    {"complex32", "Ze", DLPACK_COMPLEX, 4, 2},
    {"bfloat16", "", DLPACK_BFLOAT, 2, 2},
    /* Only callbacks read and write integers. */
    {"int8", "b", DLPACK_SIGNED, 1, 1},
    {"int16", "h", DLPACK_SIGNED, 2, 2},
    {"int32", "i", DLPACK_SIGNED, 4, 4},
    {"int64", "l", DLPACK_SIGNED, 8, 8},
    {"int64", "q", DLPACK_SIGNED, 8, 8},
    {"uint8", "B", DLPACK_UNSIGNED, 1, 1},
    {"uint16", "H", DLPACK_UNSIGNED, 2, 2},
    {"uint32", "I", DLPACK_UNSIGNED, 4, 4},
    {"uint64", "L", DLPACK_UNSIGNED, 8, 8},
    {"uint64", "Q", DLPACK_UNSIGNED, 8, 8},
    {"", "", 0, 1, 1}, /* any that the library cannot read as it lies */
};
static const element *const unusable = &elements[sizeof elements / sizeof *elements - 1];

/* Each name is made once. Making and hashing it in every call would show in a small one's time. */
static PyObject *name_of(const element *type) {
    static PyObject *names[sizeof elements / sizeof *elements];
    PyObject **name = &names[type - elements];
    *name = *name ? *name : PyUnicode_InternFromString(type->name);
    return *name;
}

/* The stride of an axis of one element means nothing, so it is given as zero. */
static PyObject *describe(const char *address, const element *type, int gpu, int rank,
                          const int64_t *shape, int64_t *strides, bool writable) {
    for (int axis = 0; axis < rank; axis++) {
        strides[axis] = shape[axis] == 1 ? 0 : strides[axis];
    }
    type = (uintptr_t)address % (uintptr_t)type->alignment == 0 ? type : unusable;
    return Py_BuildValue("NOiNNO", PyLong_FromVoidPtr((void *)address), name_of(type), gpu,
                         tuple_of(shape, rank), tuple_of(strides, rank),
                         writable ? Py_True : Py_False);
}

static PyObject *view_tensor(const dlpack_tensor *tensor) {
    const bool gpu = tensor->device_type == DLPACK_CUDA || tensor->device_type == DLPACK_MANAGED;
    if (!gpu && tensor->device_type != DLPACK_CPU && tensor->device_type != DLPACK_PINNED) {
        return PyErr_Format(PyExc_TypeError, "the array is on neither the CPU nor an NVIDIA GPU");
    }
    if (tensor->rank > MOST_AXES) {
        return PyErr_Format(PyExc_ValueError, "the array has %d axes; reshape it to at most %d",
                            tensor->rank, SUREFFT_MAX_RANK);
    }
    const element *type = elements;
    while (type != unusable && (type->type_code != tensor->type_code ||
                                type->bytes * 8 != tensor->bits || tensor->lanes != 1)) {
        type++;
    }
    int64_t strides[MOST_AXES];
    int64_t packed = 1;
    for (int axis = tensor->rank; axis-- > 0; packed *= tensor->shape[axis]) {
        strides[axis] = tensor->strides ? tensor->strides[axis] : packed;
    }
    return describe(tensor->data + tensor->byte_offset, type, gpu ? tensor->device_number : -1,
                    tensor->rank, tensor->shape, strides, true);
}

static PyObject *view_buffer(const Py_buffer *buffer) {
    /* The machine's own byte order may be spelt out, as in the arrays that h5py gives. */
    const char *format = buffer->format + strspn(buffer->format, PY_LITTLE_ENDIAN ? "@=<" : "@=>");
    const element *type = elements;
    while (type != unusable &&
           (strcmp(type->format, format) != 0 || type->bytes != buffer->itemsize)) {
        type++;
    }
    int64_t shape[MOST_AXES];
    int64_t strides[MOST_AXES];
    for (int axis = 0; axis < buffer->ndim; axis++) {
        shape[axis] = buffer->shape[axis];
        strides[axis] = buffer->strides[axis] / type->bytes;
        if (shape[axis] > 1 && buffer->strides[axis] % type->bytes != 0) {
            type = unusable;
        }
    }
    return describe(buffer->buf, type, -1, buffer->ndim, shape, strides, !buffer->readonly);
}

/* A capsule is only read, so its own destructor still releases it. */
PyObject *view(PyObject *Py_UNUSED(module), PyObject *exporter) {
    if (PyCapsule_CheckExact(exporter)) {
        const dlpack_tensor *tensor = PyCapsule_GetPointer(exporter, "dltensor");
        return tensor ? view_tensor(tensor) : NULL;
    }
    Py_buffer buffer;
    if (PyObject_GetBuffer(exporter, &buffer, PyBUF_RECORDS_RO) != 0) {
        return NULL;
    }
    PyObject *result = view_buffer(&buffer);
    PyBuffer_Release(&buffer);
    return result;
}

/* The arguments are the table of the array's class, and the array. */
PyObject *view_by_table(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    if (count != 2) {
        return PyErr_Format(PyExc_TypeError, "view_by_table takes 2 arguments");
    }
    const dlpack_table *table = PyCapsule_GetPointer(arguments[0], "dlpack_exchange_api");
    while (table && table->major > 1) {
        table = table->older;
    }
    if (!table || !table->describe) {
        return PyErr_Format(PyExc_TypeError, "the array's library lacks version 1 of DLPack");
    }
    dlpack_tensor tensor;
    return table->describe(arguments[1], &tensor) == 0 ? view_tensor(&tensor) : NULL;
}

PyObject *address_of(PyObject *Py_UNUSED(module), PyObject *exporter) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(exporter, &buffer, PyBUF_STRIDES) != 0) {
        return NULL;
    }
    PyObject *result = PyLong_FromVoidPtr(buffer.buf);
    PyBuffer_Release(&buffer);
    return result;
}
