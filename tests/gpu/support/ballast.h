/* Fills the device of the current context with plain allocations. */
#ifndef BALLAST_H
#define BALLAST_H

#include <stddef.h>

typedef struct {
    int count;
    void *pieces[64];
} ballast;

size_t free_device_bytes(void);

/* Leaves at most `bytes` free, and less than 2 MiB below that. */
ballast ballast_create(size_t bytes);
void ballast_destroy(ballast *filling);

#endif
