/* Reads and writes the caller's structs, whichever release they come from. */
#include "api/structs.h"

#include "base/status.h"

enum {
    LARGEST_STRUCT = 4096
};

surefft_status sf_require(const void *pointer, const char *argument) {
    return pointer ? SUREFFT_OK : SF_FAIL(SUREFFT_ERROR_ARGUMENT, "%s is NULL; pass one", argument);
}

surefft_status sf_struct_check(sf_struct type, const char *argument, const void *given) {
    SF_TRY(sf_require(given, argument));
    const size_t size = *(const size_t *)given;
    if (size < type.first_size || size > LARGEST_STRUCT) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the size field of %s is %zu, not %zu; start it as SUREFFT_INIT(%s)",
                       argument, size, type.size, type.name);
    }
    return SUREFFT_OK;
}

surefft_status sf_struct_convert(sf_struct type, const char *argument, const void *given,
                                 void *ours) {
    SF_TRY(sf_struct_check(type, argument, given));
    const size_t size = *(const size_t *)given;
    for (size_t i = type.size; i < size; i++) {
        if (((const char *)given)[i] != 0) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "%s sets a field that surefft %s does not have; use a newer release",
                           argument, surefft_version());
        }
    }
    memset(ours, 0, type.size);
    memcpy(ours, given, size < type.size ? size : type.size);
    return SUREFFT_OK;
}

void sf_struct_write(sf_struct type, void *given, const void *ours) {
    const size_t size = *(const size_t *)given;
    memset(given, 0, size);
    memcpy(given, ours, size < type.size ? size : type.size);
    *(size_t *)given = size;
}
