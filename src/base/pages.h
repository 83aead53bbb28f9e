/* Host memory for arrays. */
#ifndef SF_PAGES_H
#define SF_PAGES_H

#include <stddef.h>

/* Returns memory to release with free, or NULL. `alignment` is a power of two from 8 to 2 MiB. */
void *sf_pages_allocate(size_t bytes, size_t alignment);

/* All the memory that the host has, with its swap space. */
size_t sf_host_memory_bytes(void);

#endif
