/* The children of a plan of pairs. Each transforms a batch of real lines in place, unscaled. */
#ifndef SF_BATCH_H
#define SF_BATCH_H

#include "nodes/node.h"
#include "pairs/problem.h"

/* Lines are `pitch` complex numbers apart. Destroy the node even after a failure. */
surefft_status sf_batch_create(const sf_pairs *pairs, const sf_device *device,
                               sf_direction direction, int64_t lines, int64_t pitch,
                               sf_node **batch);

surefft_status sf_batch_run(sf_node *batch, char *data, char *scratch, void *stream);

/* These three give 0 for NULL. The scratch is a multiple of SF_ALIGNMENT. */
static inline int64_t sf_batch_lines(const sf_node *batch) {
    return batch ? ((const sf_passes *)batch)->problem.length[0] : 0;
}

static inline int64_t sf_batch_table_bytes(const sf_node *batch) {
    return batch ? (int64_t)batch->table_bytes : 0;
}

static inline int64_t sf_batch_scratch_bytes(const sf_node *batch) {
    return batch ? sf_round_up((int64_t)batch->scratch_bytes, SF_ALIGNMENT) : 0;
}

#endif
