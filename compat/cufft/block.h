/* A box of an array's indices, and where its elements lie: on the host or on a GPU. */
#ifndef DROPIN_BLOCK_H
#define DROPIN_BLOCK_H

#include "transform.h"

typedef struct {
    int rank;
    int64_t element_bytes;
    int64_t start[MOST_AXES], shape[MOST_AXES];
    int64_t strides[MOST_AXES]; /* in elements, and never negative */
    char *first;
} block;

/* Sets the strides to row-major ones. */
void block_pack(block *subject);

/* From its first element to the end of its last. */
size_t block_bytes(const block *subject);

/* Whether they hold the same elements at the same offsets. */
bool blocks_are_alike(const block *a, const block *b);

/* Copies the elements that both hold, and touches nothing between them. */
result block_copy(int gpu, const block *to, const block *from);

#endif
