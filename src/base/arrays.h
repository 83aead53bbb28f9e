/* Arrays that grow. */
#ifndef SF_ARRAYS_H
#define SF_ARRAYS_H

#include "surefft.h"

/* `array` is the address of the pointer to *count elements of `bytes` bytes each, which is NULL at
 * first, and is released with free. A failure changes nothing. */
surefft_status sf_append(void *array, int *count, const void *element, size_t bytes);

#endif
