/* A file of real numbers, seen by its user's axes whatever its order and its type. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "input.h"
#include "mapping.h"

/* One that is all zero has no file, and may be loaded and closed. */
typedef struct {
    npy_file file;
    array values; /* of floats or doubles; described only, until it is loaded */
    mapping mapped;
} table;

/* Refuses complex numbers, and any other rank. `what` says what is wanted, such as
 * "channels × samples". A NULL path opens nothing. Close the table even after a failure. */
bool table_open(const char *path, int rank, const char *what, table *opened);

/* Likewise for channels of samples, with 2 or 3 dimensions, in any format that input_open reads.
 * An array of one dimension is one channel, if it is a sound file or with `takes_line`. */
bool table_open_signals(const char *path, const input_format *format, bool takes_line,
                        const char *what, table *opened);

/* Sets the type of the values, which is at first the one that SciPy would compute in. */
bool table_set_type(table *self, size_t scalar_bytes);

/* Maps the file if it has that type, and else reads it. */
bool table_load(table *self);
void table_close(table *self);

int64_t table_length(const table *self, int axis);

/* In elements. */
int64_t table_stride(const table *self, int axis);
double table_value(const table *self, int64_t offset);

#endif
