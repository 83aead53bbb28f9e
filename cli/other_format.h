/* Says what a file is, when it is not a .npy file. */
#ifndef CLI_OTHER_FORMAT_H
#define CLI_OTHER_FORMAT_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *name; /* such as "a FITS file"; NULL if the format is unknown */
    bool is_text, is_sound;
} other_format;

/* Looks at a regular file from its position, and leaves it there. */
other_format other_format_of(FILE *stream);

/* Reports the refusal and returns false. The first few `bytes` have been read into `start`. */
bool other_format_refuse(FILE *stream, const char *path, const char *start, size_t bytes);

#endif
