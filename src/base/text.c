/* Text of any length, written with fprintf. The stream is our own, because glibc's open_memstream
 * drops what it has no memory for, and reports no error. */
#include "base/text.h"

#include "base/status.h"

#include <inttypes.h>
#include <stdarg.h>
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

/* This is how glibc takes a stream off its list of the open ones. */
void _IO_un_link(FILE *stream);

void sf_stream_make_private(FILE *stream) {
    _IO_un_link(stream);
}

surefft_status sf_text_create(sf_printer *print, const void *subject, char **text) {
    sink to = {0};
    *text = NULL;
    FILE *out = fopencookie(&to, "w", (cookie_io_functions_t){.write = append});
    if (!out) {
        return SF_OUT_OF_MEMORY(BUFSIZ, "text");
    }
    sf_stream_make_private(out);
    char buffer[1024]; /* spares the stream an allocation */
    setvbuf(out, buffer, _IOFBF, sizeof buffer);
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

char *sf_write_integer(char *text, int64_t value) {
    char digits[21] = "";
    char *first = digits + sizeof digits - 1;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0) {
        *--first = '-';
    }
    return stpcpy(text, first);
}

void sf_print(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    flockfile(out);
    while (*format) {
        char digits[21];
        const char *piece = digits;
        if (*format != '%') {
            putc_unlocked(*format++, out);
            continue;
        }
        if (format[1] == 's') {
            piece = va_arg(arguments, const char *);
        } else if (format[1] == 'd') {
            sf_write_integer(digits, va_arg(arguments, int));
        } else if (strncmp(format + 1, PRId64, strlen(PRId64)) == 0) {
            sf_write_integer(digits, va_arg(arguments, int64_t));
            format += strlen(PRId64) - 1;
        } else {
            vfprintf(out, format, arguments);
            break;
        }
        for (format += 2; *piece; piece++) {
            putc_unlocked(*piece, out);
        }
    }
    funlockfile(out);
    va_end(arguments);
}
