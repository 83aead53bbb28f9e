/* Threads of the library's own, and the clock that they go by. */
#ifndef SF_THREADS_H
#define SF_THREADS_H

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that may use all of the process's cores, and takes none of its signals. Returns
 * false if the system refuses. */
bool sf_thread_start(pthread_t *thread, void *(*body)(void *), void *argument);

/* Keeps the library's code in memory after dlclose of a plugin that has the static library in it.
 */
void sf_stay_loaded(void);

/* Returns the seconds since some fixed moment. */
double sf_seconds(void);

#endif
