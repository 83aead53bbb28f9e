/* The node for one of several processes, each of which holds a part of the arrays. It knows nothing
 * of MPI: libsurefft_mpi gives it the functions that carry its messages. */
#ifndef SF_RANKS_H
#define SF_RANKS_H

#include "nodes/exchange.h"

typedef struct {
    int rank, size;
    bool takes_device_memory; /* messages may lie on a GPU */
    /* These are the same on every rank. If piece_bytes is 0, a piece has about preferred_bytes, and
     * no more than allowed_bytes. */
    int64_t piece_bytes, preferred_bytes, allowed_bytes;
    /* Messages of one tag between two ranks keep their order. `finish` waits for all of a tag. */
    surefft_status (*post)(void *context, int tag, bool sends, char *data, int bytes, int peer);
    surefft_status (*finish)(void *context, int tag);
    /* Collective. It returns the same status on every rank, which is a failure if any had one. */
    surefft_status (*agree)(void *context, surefft_status own);
    void *context;
    int64_t most_messages; /* of one tag at a time; the node sets this */
} sf_messenger;

/* Plans for one rank. The split's problem, the part, the device and the messenger must outlive the
 * node. Destroy the node even after a failure. Its runs return when they are done. */
surefft_status sf_ranks_create(const sf_split *split, const sf_part *part, const sf_device *device,
                               sf_messenger *messenger, bool measures, sf_node **node);

#endif
