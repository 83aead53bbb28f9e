/* Small arrays on the heap. */
#ifndef SF_ARRAYS_H
#define SF_ARRAYS_H

#include "base/status.h"

/* Points `pointer` at that many zeroed elements of its type, or fails for want of memory. */
#define SF_NEW(pointer, count) sf_new((void *)&(pointer), (size_t)(count) * sizeof *(pointer))
surefft_status sf_new(void *pointer, size_t bytes);

/* `array` is the address of the pointer to *count elements of `bytes` bytes each, which is NULL at
 * first, and is released with free. A failure changes nothing. */
surefft_status sf_append(void *array, int *count, const void *element, size_t bytes);

#endif
