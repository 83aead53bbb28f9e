/* Copies between a packed row-major array on the host and an array of any layout, anywhere. */
#ifndef SF_COPY_H
#define SF_COPY_H

#include "problem/buffers.h"

/* A copy of `count` rows of `bytes` bytes. */
typedef struct {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, bytes, count;
} sf_rows;

typedef surefft_status sf_row_copier(void *context, const sf_rows *rows);

sf_row_copier sf_copy_host_rows;

typedef struct {
    sf_layout layout;
    int scalar_bytes;
    char *zero; /* element zero of the array with that layout */
    char *packed;
    bool inward; /* from the packed array */
    /* What reaches the array. It has finished with the host's memory when it returns. */
    sf_row_copier *copier;
    void *context;
} sf_copy;

surefft_status sf_copy_run(const sf_copy *copy);

#endif
