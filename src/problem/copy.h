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

/* `near` has the strides of copy->packed. It is quickest as a box within a row-major array. */
surefft_status sf_copy_run(const sf_copy *copy, const sf_layout *near);

/* Runs of `bytes` bytes in nested loops, in the near array's order from the fastest, with strides
 * in bytes for the far array and the near one. */
typedef struct {
    int64_t bytes;
    int count;
    int64_t length[SUREFFT_MAX_RANK];
    int64_t stride[SUREFFT_MAX_RANK][2];
} sf_nest;

sf_nest sf_nest_create(const sf_layout *far, const sf_layout *near, int64_t scalar);

/* Hands the copier the rows as they lie, whatever their order and the signs of their pitches. */
surefft_status sf_nest_copy(const sf_nest *nest, char *far, char *near, bool to_far,
                            sf_row_copier *copier, void *context);

#endif
