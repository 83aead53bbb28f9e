/* Narrows blocks to boxes, and copies between them. */
#include "nodes/blocks.h"

#include "base/pool.h"

#include <string.h>

/* This takes about as long to copy as a thread takes to wake. */
enum {
    SHARE_BYTES = 256 << 10
};

sf_block sf_block_of_side(const sf_problem *problem, surefft_side side, const sf_box *box,
                          char *first) {
    return (sf_block){*box, problem->side[side], sf_side_scalar_bytes(problem, side), first, NULL};
}

sf_block sf_block_of_bytes(char *first, size_t bytes) {
    const int64_t count = (int64_t)bytes;
    return (sf_block){sf_box_of(1, &count), {1, 1, {count}, {1}}, 1, first, NULL};
}

sf_block sf_block_within(const sf_block *block, const sf_box *box) {
    sf_block inner = *block;
    inner.box = sf_box_intersection(&block->box, box);
    const bool moves = block->first && sf_box_count(&inner.box) > 0;
    for (int axis = 0; axis < box->rank; axis++) {
        inner.layout.length[axis] = inner.box.length[axis];
        if (moves) {
            const int64_t steps = inner.box.start[axis] - block->box.start[axis];
            inner.first += steps * block->layout.stride[axis] * block->scalar_bytes;
        }
    }
    return inner;
}

int64_t sf_block_bytes(const sf_block *block) {
    return sf_box_count(&block->box) * block->layout.width * block->scalar_bytes;
}

/* An axis along which both blocks stand still is copied once, and one along which both go backwards
 * is copied from its other end. */
sf_transfer sf_transfer_create(const sf_block *far, const sf_block *near, bool to_near) {
    sf_block ends[2] = {sf_block_within(far, &near->box), sf_block_within(near, &far->box)};
    if (sf_box_count(&ends[0].box) == 0) {
        return (sf_transfer){0};
    }
    for (int axis = 0; axis < far->box.rank; axis++) {
        const bool still = far->layout.stride[axis] == 0 && near->layout.stride[axis] == 0;
        const bool backwards = far->layout.stride[axis] < 0 && near->layout.stride[axis] < 0;
        for (sf_block *end = ends; end < ends + 2 && (still || backwards); end++) {
            int64_t *stride = &end->layout.stride[axis];
            end->first += (end->layout.length[axis] - 1) * *stride * end->scalar_bytes;
            *stride = -*stride;
            end->layout.length[axis] = end->box.length[axis] = still ? 1 : end->box.length[axis];
        }
    }
    return (sf_transfer){sf_nest_create(&ends[0].layout, &ends[1].layout, far->scalar_bytes),
                         ends[0].first, ends[1].first, sf_block_bytes(&ends[0]), to_near};
}

typedef struct {
    const sf_transfer *transfer;
    int64_t first, bytes;
    char *strip;
} stretch;

/* Each share finds its place in the nest from its first byte, and steps on from there. */
static void copy_share(void *context, int64_t share, int worker) {
    (void)worker;
    const stretch *s = context;
    const sf_transfer *transfer = s->transfer;
    const sf_nest *nest = &transfer->nest;
    int64_t done = share * SHARE_BYTES;
    const int64_t end = sf_min(done + SHARE_BYTES, s->bytes);
    int64_t within = (s->first + done) % nest->bytes;
    int64_t run = (s->first + done) / nest->bytes;
    int64_t index[SUREFFT_MAX_RANK];
    int64_t offset[2] = {0, 0};
    for (int loop = 0; loop < nest->count; run /= nest->length[loop++]) {
        index[loop] = run % nest->length[loop];
        offset[0] += index[loop] * nest->stride[loop][0];
        offset[1] += index[loop] * nest->stride[loop][1];
    }
    while (done < end) {
        const int64_t bytes = sf_min(nest->bytes - within, end - done);
        char *far = transfer->far + offset[0] + within;
        char *near = s->strip ? s->strip + done : transfer->near + offset[1] + within;
        memcpy(transfer->to_near ? near : far, transfer->to_near ? far : near, (size_t)bytes);
        done += bytes;
        within = 0;
        for (int loop = 0; loop < nest->count; loop++) {
            const bool wraps = ++index[loop] == nest->length[loop];
            const int64_t steps = wraps ? 1 - nest->length[loop] : 1;
            offset[0] += steps * nest->stride[loop][0];
            offset[1] += steps * nest->stride[loop][1];
            if (!wraps) {
                break;
            }
            index[loop] = 0;
        }
    }
}

void sf_transfer_on_host(const sf_transfer *transfer, int64_t first, int64_t bytes, char *strip,
                         int threads) {
    sf_parallel_for(sf_divide_up(bytes, SHARE_BYTES), threads, copy_share,
                    &(stretch){transfer, first, bytes, strip});
}

surefft_status sf_block_copy(const sf_block *to, const sf_block *from, const sf_device *device,
                             void *stream) {
    const sf_transfer transfer = sf_transfer_create(to, from, false);
    if (transfer.bytes == 0 || !device->backend->queue_copy) {
        sf_transfer_on_host(&transfer, 0, transfer.bytes, NULL, device->target.threads);
        return SUREFFT_OK;
    }
    return sf_nest_copy(&transfer.nest, transfer.far, transfer.near, true,
                        device->backend->queue_copy,
                        &(sf_copy_path){device, stream, to->device, from->device});
}
