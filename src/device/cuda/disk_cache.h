/* Compiled kernels on disk, under XDG_CACHE_HOME/surefft. Nothing here can fail: a cache that is
 * missing, damaged, full, read-only or open to other users' writing is not used, and the log says
 * so. */
#ifndef SF_DISK_CACHE_H
#define SF_DISK_CACHE_H

#include "surefft.h"

#include <stdbool.h>

typedef struct {
    char *data;
    size_t bytes;
} sf_blob;

/* Empty on a miss. The caller frees the data, which is followed by a zero byte. */
sf_blob sf_disk_cache_read(const char *key);

void sf_disk_cache_write(const char *key, sf_blob value);

#endif
