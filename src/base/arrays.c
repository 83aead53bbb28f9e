/* Arrays that grow. They stay short, so each new element may cost a realloc. */
#include "base/arrays.h"

#include "base/status.h"

#include <stdlib.h>
#include <string.h>

surefft_status sf_append(void *array, int *count, const void *element, size_t bytes) {
    char *elements;
    memcpy((void *)&elements, array, sizeof elements);
    elements = realloc(elements, ((size_t)*count + 1) * bytes);
    if (!elements) {
        return SF_OUT_OF_MEMORY(((size_t)*count + 1) * bytes, "the plan");
    }
    memcpy(array, (void *)&elements, sizeof elements);
    memcpy(elements + (size_t)(*count)++ * bytes, element, bytes);
    return SUREFFT_OK;
}
