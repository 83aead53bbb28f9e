/* Files of numbers with no header, which --dtype and --shape describe. */
#ifndef CLI_RAW_H
#define CLI_RAW_H

#include "npy_read.h"
#include "options.h"

typedef struct {
    element_type type;
    integer_list shape; /* row-major; one length may be -1 */
} raw_format;

/* A NULL shape is one line of any length. */
bool raw_read_options(const char *dtype, const char *shape, raw_format *format);

/* Describes a regular file from its position to its end, all of which the shape must cover. */
bool raw_describe(const raw_format *format, npy_file *file);

#endif
