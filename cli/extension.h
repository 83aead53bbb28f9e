/* Keeps a result from being written under the name of a format that it is not in. */
#ifndef CLI_EXTENSION_H
#define CLI_EXTENSION_H

#include <stdbool.h>

/* Refuses a path that ends as a known format does, other than `own`, which is ".npy" or ".png". */
bool extension_check(const char *path, const char *own);

#endif
