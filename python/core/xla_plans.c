#include "xla_plans.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Charged for each plan's own structures and kernels, as in _cache.py. */
enum {
    PLAN_BYTES = 1 << 17
};

typedef struct entry {
    held_plan held; /* first, so that a plan's address is its entry's */
    struct entry *older;
    size_t charged;
    int borrowers;
    int gpu;
    size_t name_bytes;
    char name[];
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *newest;
static size_t limit = 256 << 20; /* until _cache.py sets it */

static void destroy(entry *list) {
    while (list) {
        entry *older = list->older;
        surefft_plan_destroy(list->held.plan);
        free(list);
        list = older;
    }
}

/* Keeps the newest plans that fit in `room`, and any that are running. Destroying a plan waits for
 * its GPU, so that comes after this has released the lock, which the caller took. */
static void shrink_and_unlock(size_t room, size_t *count, size_t *bytes) {
    entry *dropped = NULL;
    *count = *bytes = 0;
    for (entry **link = &newest; *link;) {
        entry *one = *link;
        if (one->borrowers > 0 || *bytes + one->charged <= room) {
            *count += 1;
            *bytes += one->charged;
            link = &one->older;
        } else {
            *link = one->older;
            one->older = dropped;
            dropped = one;
        }
    }
    pthread_mutex_unlock(&lock);
    destroy(dropped);
}

static entry *borrow_kept(const char *name, size_t bytes, int gpu) {
    pthread_mutex_lock(&lock);
    entry **link = &newest;
    while (*link && ((*link)->gpu != gpu || (*link)->name_bytes != bytes ||
                     memcmp((*link)->name, name, bytes) != 0)) {
        link = &(*link)->older;
    }
    entry *found = *link;
    if (found) {
        *link = found->older;
        found->older = newest;
        found->borrowers++;
        newest = found;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

/* `weights` has room for any window, which is copied there to be aligned. */
static surefft_status make_plan(entry *made, double *weights) {
    const char *device = made->name + strlen(made->name) + 1;
    const char *window = device + strlen(device) + 1;
    const char *end = made->name + made->name_bytes;
    char gpu[32];
    snprintf(gpu, sizeof gpu, "cuda:%d", made->gpu);
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.device = made->gpu < 0 ? device : gpu;
    const surefft_status status = surefft_token_parse(made->name, &problem);
    if (window < end) {
        problem.window_values = memcpy(weights, window, (size_t)(end - window));
        problem.window_count = (size_t)(end - window) / sizeof *weights;
    }
    problem.flags |= SUREFFT_COMPILE_AS_NEEDED;
    return status ? status : create_held_plan(&problem, &made->held);
}

surefft_status xla_plan_borrow(const char *name, size_t bytes, int gpu, const held_plan **plan,
                               const char **message) {
    entry *found = borrow_kept(name, bytes, gpu);
    if (found) {
        *plan = &found->held;
        return SUREFFT_OK;
    }
    entry *made = calloc(1, sizeof *made + bytes + 2); /* Two zeros end even a damaged name. */
    double *weights = malloc(bytes + 1);
    surefft_status status = SUREFFT_ERROR_MEMORY;
    *message = "the host has no memory for a plan of surefft";
    if (made && weights) {
        made->borrowers = 1;
        made->gpu = gpu;
        made->name_bytes = bytes;
        memcpy(made->name, name, bytes);
        status = make_plan(made, weights);
        *message = surefft_last_error();
    }
    free(weights);
    if (status) {
        destroy(made);
        return status;
    }
    pthread_mutex_lock(&lock);
    made->older = newest;
    newest = made;
    pthread_mutex_unlock(&lock);
    *plan = &made->held;
    return SUREFFT_OK;
}

/* A plan is charged after each run, since a GPU's run on host arrays may raise what it holds. */
void xla_plan_return(const held_plan *plan) {
    entry *returned = (entry *)plan;
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    const size_t held = surefft_plan_get_info(plan->plan, &info) ? 0 : info.held_bytes;
    pthread_mutex_lock(&lock);
    returned->charged = PLAN_BYTES + returned->name_bytes + held;
    returned->borrowers--;
    size_t count = 0;
    size_t bytes = 0;
    shrink_and_unlock(limit, &count, &bytes);
}

PyObject *xla_plans(PyObject *Py_UNUSED(module), PyObject *arguments) {
    unsigned long long new_limit = 0;
    int clears = 0;
    if (!PyArg_ParseTuple(arguments, "Kp", &new_limit, &clears)) {
        return NULL;
    }
    size_t count = 0;
    size_t bytes = 0;
    PyThreadState *thread = PyEval_SaveThread();
    pthread_mutex_lock(&lock);
    limit = new_limit;
    shrink_and_unlock(clears ? 0 : limit, &count, &bytes);
    PyEval_RestoreThread(thread);
    return Py_BuildValue("nn", (Py_ssize_t)count, (Py_ssize_t)bytes);
}
