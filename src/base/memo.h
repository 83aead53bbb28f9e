/* Remembers the results of costly functions for the whole process, in a fixed amount of memory.
 *
 * A result must depend on its key alone, so that what is remembered changes nothing but the time.
 * Any thread may call these functions, also after fork. They allocate nothing and cannot fail. */
#ifndef SF_MEMO_H
#define SF_MEMO_H

#include <stdbool.h>
#include <stddef.h>

/* The arguments of a function. They are compared as bytes, so they must have no padding. */
typedef struct {
    const char *topic; /* names the function; only its address is compared */
    const void *data;
    size_t bytes;
} sf_memo_key;

/* Copies a result of exactly that many bytes to `result`. Returns false if none is remembered. */
bool sf_memo_find(sf_memo_key key, void *result, size_t bytes);

/* Remembers a copy of a result, unless it has more than 1 MiB. */
void sf_memo_keep(sf_memo_key key, const void *result, size_t bytes);

#endif
