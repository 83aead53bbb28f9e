/* Files with no name, which hold an input whose length is known only once it has all been read. */
#ifndef CLI_SPOOL_H
#define CLI_SPOOL_H

#include "npy_read.h"

/* Writes what `source` yields to `spool`, and reports any failure. */
typedef bool spool_filler(const npy_file *file, void *source, FILE *spool);

/* Fills a spool, which then takes the place of the file's stream. */
bool spool_replace(npy_file *file, spool_filler *fill, void *source);

/* For a filler to write with. */
bool spool_write(const npy_file *file, FILE *spool, const void *data, size_t bytes);

/* Replaces a pipe or a device with a copy of the rest of it. A regular file is left as it is. */
bool spool_pipe(npy_file *file);

#endif
