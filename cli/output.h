/* An output file that appears whole or not at all. Two may be open at a time. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *path; /* as the user gave it */
    FILE *stream;
    char target[PATH_MAX]; /* where the result goes; empty if the stream is no temporary file */
    int existing;          /* the descriptor of the file that is there already, or -1 */
    bool renames;          /* else the result is copied into that file */
} output;

/* The path `-` is standard output. */
bool output_open(const char *path, output *file);

/* Whether one output would replace the other, or be mixed with it, however the two are spelt. */
bool output_is_same(const output *first, const output *second);

/* Refuses a result that the file's disk has no room for. */
bool output_check_space(const output *file, size_t bytes);

/* Hands all that has been written to the system. */
bool output_flush(const output *file);

/* Puts a complete file in place, or removes an incomplete one. True if it is in place. */
bool output_close(output *file, bool complete);

#endif
