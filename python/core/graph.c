/* Keeps Python objects alive for as long as a CUDA graph, whose kernels use their memory. The graph
 * owns a user object. The driver ends that on a thread that may neither call CUDA nor wait for the
 * GIL, so ended holds wait in a list until the package is next called. */
#include "core.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

/* The driver's own values. */
enum {
    CAPTURE_ACTIVE = 1,
    USER_OBJECT_WITHOUT_SYNC = 1,
    GRAPH_TAKES_REFERENCE = 1
};

static struct {
    int (*capture_info)(void *stream, int *state, uint64_t *id, void **graph, void *, size_t *);
    int (*create)(void **object, void *subject, void (*end)(void *), unsigned count, unsigned how);
    int (*retain)(void *graph, void *object, unsigned count, unsigned how);
    int (*release)(void *object, unsigned count);
} driver;

typedef struct hold {
    PyObject *held;
    struct hold *next;
} hold;

static hold *_Atomic ended;

/* Whoever made a stream has loaded the driver, so this never loads one. */
static bool find_driver(void) {
    void *library = driver.capture_info ? NULL : dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (library) {
        *(void **)&driver.create = dlsym(library, "cuUserObjectCreate");
        *(void **)&driver.retain = dlsym(library, "cuGraphRetainUserObject");
        *(void **)&driver.release = dlsym(library, "cuUserObjectRelease");
        *(void **)&driver.capture_info = dlsym(library, "cuStreamGetCaptureInfo_v2");
    }
    return driver.capture_info && driver.create && driver.retain && driver.release;
}

/* The default stream cannot be captured. If the driver fails, so will the run, and say why. */
static bool find_capture(void *stream, uint64_t *id, void **graph) {
    int state = 0;
    return stream && find_driver() &&
           driver.capture_info(stream, &state, id, graph, NULL, NULL) == 0 &&
           state == CAPTURE_ACTIVE;
}

static void end_hold(void *subject) {
    hold *over = subject;
    over->next = ended;
    while (!atomic_compare_exchange_weak(&ended, &over->next, over)) {
    }
}

static void release_ended(void) {
    for (hold *over = ended ? atomic_exchange(&ended, NULL) : NULL; over;) {
        hold *next = over->next;
        Py_DECREF(over->held);
        free(over);
        over = next;
    }
}

PyObject *capture_id(PyObject *Py_UNUSED(module), PyObject *integer) {
    void *stream = NULL;
    if (!read_address(integer, (void *)&stream)) {
        return NULL;
    }
    release_ended();
    uint64_t id = 0;
    void *graph = NULL;
    return find_capture(stream, &id, &graph) ? PyLong_FromUnsignedLongLong(id) : Py_NewRef(Py_None);
}

PyObject *graph_hold(PyObject *Py_UNUSED(module), PyObject *arguments) {
    void *stream = NULL;
    PyObject *held = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O", read_address, &stream, &held)) {
        return NULL;
    }
    uint64_t id = 0;
    void *graph = NULL;
    if (!find_capture(stream, &id, &graph)) {
        return PyErr_Format(PyExc_RuntimeError, "the stream's capture ended during the call");
    }
    hold *made = malloc(sizeof *made);
    if (!made) {
        return PyErr_NoMemory();
    }
    *made = (hold){.held = Py_NewRef(held)};
    void *object = NULL;
    int failure = driver.create(&object, made, end_hold, 1, USER_OBJECT_WITHOUT_SYNC);
    if (failure) {
        end_hold(made);
    } else if ((failure = driver.retain(graph, object, 1, GRAPH_TAKES_REFERENCE))) {
        driver.release(object, 1);
    }
    return failure ? PyErr_Format(PyExc_RuntimeError,
                                  "the graph cannot keep the call's arrays: CUDA error %d", failure)
                   : Py_NewRef(Py_None);
}
