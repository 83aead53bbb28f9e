/* Host memory for arrays. */
#ifndef SF_PAGES_H
#define SF_PAGES_H

#include <stddef.h>

/* NULL if there is too little; release it with free. `alignment` is 2^k, from 8 to 2 MiB. */
void *sf_pages_allocate(size_t bytes, size_t alignment);

/* All that the host has, with its swap space. */
size_t sf_host_memory_bytes(void);

#endif
