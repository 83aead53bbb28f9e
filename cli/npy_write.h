/* Writes an array of a promoted type as a version 1 .npy file. */
#ifndef CLI_NPY_WRITE_H
#define CLI_NPY_WRITE_H

#include "array.h"
#include "output.h"

bool npy_write(const output *file, const array *values);

/* The same in pieces: what comes before the data, and then packed data. */
bool npy_write_header(const output *file, const array *values);
bool npy_write_bytes(const output *file, const char *data, size_t bytes);

#endif
