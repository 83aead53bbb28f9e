/* The _threads and _omp companions, which are the same. Plans run on the library's own threads. */
#include "precision.h"

int API(init_threads)(void) {
    return 1;
}

void API(plan_with_nthreads)(int nthreads) {
    API(surefft_threads) = nthreads > 1 ? nthreads : 1;
}

int API(planner_nthreads)(void) {
    return API(surefft_threads);
}

void API(cleanup_threads)(void) {
    API(cleanup)();
}

/* Planning is always safe from any thread. */
void API(make_planner_thread_safe)(void) {
}

/* The library cannot run on the program's threads, so the loop is never called. */
void API(threads_set_callback)(void (*parallel_loop)(void *(*work)(char *), char *jobdata,
                                                     size_t elsize, int njobs, void *data),
                               void *data) {
    (void)parallel_loop;
    (void)data;
}

LEGACY(init_threads, int *success) {
    *success = API(init_threads)();
}

LEGACY(plan_with_nthreads, const int *nthreads) {
    API(plan_with_nthreads)(*nthreads);
}

LEGACY(planner_nthreads, int *nthreads) {
    *nthreads = API(planner_nthreads)();
}

LEGACY(cleanup_threads, void) {
    API(cleanup_threads)();
}
