/* A program that links this has allocators of its own, which stand in front of the C library's for
 * the whole process, so that a test can count, follow and refuse allocations. */
#ifndef ALLOCATOR_H
#define ALLOCATOR_H

#include <stdbool.h>

/* Any thread may call these, and they may not allocate. */
typedef struct {
    bool (*allows)(const void *caller);
    void (*given)(const void *block);
    void (*taken_back)(const void *block);
} allocator_watcher;

/* NULL stops it. Where the allocator cannot be watched, this skips the test and returns false. */
bool allocator_watch(const allocator_watcher *watcher);

#endif
