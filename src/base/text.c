/* Text of any length, written with fprintf. */
#include "base/text.h"

#include "base/status.h"

#include <stdbool.h>
#include <stdlib.h>

surefft_status sf_text_create(sf_printer *print, const void *subject, char **text) {
    size_t length = 0;
    *text = NULL;
    FILE *out = open_memstream(text, &length);
    if (!out) {
        return SF_OUT_OF_MEMORY(BUFSIZ, "text");
    }
    print(out, subject);
    const bool failed = ferror(out);
    if (fclose(out) != 0 || failed || !*text) {
        free(*text);
        *text = NULL;
        return SF_OUT_OF_MEMORY(length + BUFSIZ, "text");
    }
    return SUREFFT_OK;
}
