/* A loop shared among the host's cores. */
#ifndef VERIFY_PARALLEL_H
#define VERIFY_PARALLEL_H

#include <stdint.h>

enum {
    VERIFY_MAX_WORKERS = 64
};

/* Handles the items from `begin` to before `end`. No two calls of one loop have the same worker. */
typedef void verify_task(void *context, int worker, int64_t begin, int64_t end);

/* Splits `count` items into equal ranges of at least `grain`, and returns when all are done. */
void verify_parallel(int64_t count, int64_t grain, verify_task *task, void *context);

#endif
