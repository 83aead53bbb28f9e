/* An array that grows has room up to the next power of two, so its count tells when it is full. */
#include "base/arrays.h"

#include <stdlib.h>
#include <string.h>

/* An array of small elements starts with room for several, which spares a plan most of its moves.
 */
enum {
    SMALL_BYTES = 512,
    LEAST_SMALL_ELEMENTS = 16
};

surefft_status sf_new(void *pointer, size_t bytes) {
    void *memory = calloc(1, bytes ? bytes : 1);
    memcpy(pointer, (void *)&memory, sizeof memory);
    return memory ? SUREFFT_OK : SF_OUT_OF_MEMORY(bytes, "the plan");
}

surefft_status sf_append(void *array, int *count, const void *element, size_t bytes) {
    char *elements;
    memcpy((void *)&elements, array, sizeof elements);
    const size_t least = bytes <= SMALL_BYTES ? LEAST_SMALL_ELEMENTS : 1;
    if (*count == 0 || ((size_t)*count >= least && (*count & (*count - 1)) == 0)) {
        const size_t room = (*count > 0 ? 2 * (size_t)*count : least) * bytes;
        elements = realloc(elements, room);
        if (!elements) {
            return SF_OUT_OF_MEMORY(room, "the plan");
        }
        memcpy(array, (void *)&elements, sizeof elements);
    }
    memcpy(elements + (size_t)(*count)++ * bytes, element, bytes);
    return SUREFFT_OK;
}
