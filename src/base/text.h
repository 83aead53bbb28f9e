/* Text of any length, written with fprintf. */
#ifndef SF_TEXT_H
#define SF_TEXT_H

#include "surefft.h"

#include <stdio.h>

typedef void sf_printer(FILE *out, const void *subject);

/* Sets *text to what `print` writes about `subject`. The caller frees it. */
surefft_status sf_text_create(sf_printer *print, const void *subject, char **text);

/* Keeps exit() from flushing a new stream. It takes no lock to do so, and would meet a stream that
 * another thread is writing, or in the child of a fork was writing. */
void sf_stream_make_private(FILE *stream);

/* As fprintf, but several times as fast up to the first conversion that is not %s, %d or PRId64.
 * Every plan prints its text, and with fprintf that is a third of a small plan's time. */
void sf_print(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes at most 21 bytes: the value in decimal, and a null. Returns the address of the null. */
char *sf_write_integer(char *text, int64_t value);

#endif
