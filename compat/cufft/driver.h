/* The little that the drop-in asks of the CUDA driver itself. */
#ifndef DROPIN_DRIVER_H
#define DROPIN_DRIVER_H

#include "types.h"

#include <stdbool.h>

/* Call this before any of the others. */
result driver_load(void);

/* The GPU of this thread's context, or 0 if it has none: the CUDA runtime's current device. */
int driver_current_gpu(void);

/* The most bytes that an array at that address can have; no limit if the driver does not know. */
size_t driver_bytes_from(const void *pointer);

/* Whether it is pinned or managed memory. */
bool driver_is_open_to_host(const void *pointer);

result driver_allocate(int gpu, size_t bytes, void **memory);
result driver_free(int gpu, void *memory);

typedef struct {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, bytes, count;
} rows;

/* Copies between any two memories, in a context of that GPU, and returns when that is done. */
result driver_copy(int gpu, const rows *copy);

/* Queues a copy of bytes on a stream, in a context of that GPU. */
result driver_queue_copy(int gpu, void *to, const void *from, size_t bytes, void *stream);

#endif
