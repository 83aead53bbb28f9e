/* One small pool of threads for the whole process. It survives fork, and carries on with fewer
 * threads when the system refuses to start more. Its threads end when the code is unloaded. */
#ifndef SF_POOL_H
#define SF_POOL_H

#include "base/cores.h"

#include <stdint.h>

enum {
    SF_MAX_THREADS = 1024
};

/* `worker` is below the number of threads asked for, and no two threads share one at a time. */
typedef void sf_loop_body(void *context, int64_t index, int worker);

/* Runs body(context, index, worker) for every index below `count`, on at most `threads` threads,
 * of which the caller is one. Any number of callers may be in here at once. */
void sf_parallel_for(int64_t count, int threads, sf_loop_body *body, void *context);

/* Starts the threads now, so that sf_parallel_for need not, and so allocates nothing. */
void sf_pool_prepare(int threads);

#endif
