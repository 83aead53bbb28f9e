/* Blocks, which are boxes of an array in memory, and the copies between them. */
#ifndef SF_BLOCKS_H
#define SF_BLOCKS_H

#include "device/device.h"

typedef struct {
    sf_box box;
    sf_layout layout; /* its lengths are those of the box */
    int scalar_bytes;
    char *first;             /* the box's first element */
    const sf_device *device; /* NULL on the host */
} sf_block;

/* A box with the layout of one side of a problem. */
sf_block sf_block_of_side(const sf_problem *problem, surefft_side side, const sf_box *box,
                          char *first);

/* A plain run of bytes. */
sf_block sf_block_of_bytes(char *first, size_t bytes);

/* What a block holds of a box, which may be nothing. */
sf_block sf_block_within(const sf_block *block, const sf_box *box);

/* The bytes of its elements, without any gaps. */
int64_t sf_block_bytes(const sf_block *block);

/* A copy of what two blocks have in common, as nested loops in the order of the `near` block. */
typedef struct {
    sf_nest nest;
    char *far, *near;
    int64_t bytes; /* in all */
    bool to_near;
} sf_transfer;

sf_transfer sf_transfer_create(const sf_block *far, const sf_block *near, bool to_near);

/* Copies `bytes` bytes of a transfer within the host, from byte `first` on. It uses several
 * threads, since one core moves only a fraction of what the link to a GPU can take. If `strip` is
 * not NULL, those bytes lie packed there, in place of the near block. */
void sf_transfer_on_host(const sf_transfer *transfer, int64_t first, int64_t bytes, char *strip,
                         int threads);

/* Copies what two blocks have in common. A GPU queues that on a stream; the CPU does it at once. */
surefft_status sf_block_copy(const sf_block *to, const sf_block *from, const sf_device *device,
                             void *stream);

#endif
