/* Text of any length, written with fprintf. The stream is our own, because glibc's open_memstream
 * drops what it has no memory for, and reports no error. */
#include "base/text.h"

#include "base/status.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *text;
    size_t length, room;
    bool failed;
} sink;

static ssize_t append(void *cookie, const char *data, size_t bytes) {
    sink *to = cookie;
    if (!to->failed && to->length + bytes >= to->room) {
        to->room = 2 * to->length + bytes + 1;
        char *grown = realloc(to->text, to->room);
        to->text = grown ? grown : to->text;
        to->failed = !grown;
    }
    if (!to->failed) {
        memcpy(to->text + to->length, data, bytes);
        to->length += bytes;
        to->text[to->length] = '\0';
    }
    return (ssize_t)bytes;
}

surefft_status sf_text_create(sf_printer *print, const void *subject, char **text) {
    sink to = {0};
    *text = NULL;
    FILE *out = fopencookie(&to, "w", (cookie_io_functions_t){.write = append});
    if (!out) {
        return SF_OUT_OF_MEMORY(BUFSIZ, "text");
    }
    print(out, subject);
    const bool misprinted = ferror(out);
    fclose(out);
    append(&to, "", 0); /* in case nothing was printed */
    if (misprinted || to.failed) {
        free(to.text);
        return SF_OUT_OF_MEMORY(to.room, "text");
    }
    *text = to.text;
    return SUREFFT_OK;
}
