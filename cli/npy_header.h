/* The start of a .npy file: a magic string, a version, a length, and a Python dictionary such as
 * {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }. */
#ifndef CLI_NPY_HEADER_H
#define CLI_NPY_HEADER_H

#include "array.h"

#include <stdio.h>

#define NPY_MAGIC "\x93NUMPY"

/* Describes the stored array and leaves the stream at its data, or says what the file is. */
bool npy_header_read(FILE *stream, const char *path, array *stored);

#endif
