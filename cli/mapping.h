/* Arrays that lie in their files, so that the system can page them in and out. */
#ifndef CLI_MAPPING_H
#define CLI_MAPPING_H

#include "npy_read.h"
#include "output.h"

typedef struct {
    char *start; /* NULL if nothing is mapped */
    size_t bytes;
} mapping;

/* Points `wanted` at the file's data, to be read only, if that has its type and shape. Otherwise
 * it maps nothing, which is no failure. */
mapping mapping_of_input(const npy_file *file, array *wanted);

/* Likewise for a packed result, which is all zeros at first. False if the file cannot be written.
 */
bool mapping_of_output(const output *file, array *result, mapping *mapped);

void mapping_close(mapping *mapped);

#endif
