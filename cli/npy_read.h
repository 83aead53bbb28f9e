/* Reads a .npy file in two steps, so that the data can go straight to where it is transformed. */
#ifndef CLI_NPY_READ_H
#define CLI_NPY_READ_H

#include "array.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct {
    const char *path;
    FILE *stream;
    bool is_regular; /* so its size has been checked */
    off_t size;      /* of a regular file, when it was opened */
    int rate;        /* in hertz, of a sound file; otherwise 0 */
    array stored;    /* described only */
} npy_file;

/* Reads the header and checks it against the file's size. Only a success needs npy_close. */
bool npy_open(const char *path, npy_file *file);

/* The two steps of npy_open. The first takes `-` for standard input, and the file must be closed
 * whatever comes of the second. */
bool npy_open_stream(const char *path, npy_file *file);
bool npy_describe(npy_file *file);

/* Fills a zeroed array of the same rank and a promoted type. Each axis is cropped to the array's
 * length, or left padded with zeros. */
bool npy_read(const npy_file *file, const array *to);

/* Likewise, leaving out the first start[axis] elements of each axis, which must have more. */
bool npy_read_from(const npy_file *file, const int64_t *start, const array *to);

/* Refuses a file that has shrunk since it was opened. A mapping gives zeros, and no fault, for what
 * is missing from its last page. */
bool npy_check_whole(const npy_file *file);

void npy_close(npy_file *file);

#endif
