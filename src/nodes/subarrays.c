/* Narrows subarrays to boxes, and copies between them. */
#include "nodes/subarrays.h"

#include "base/pool.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

/* This takes about as long to copy as a thread takes to wake. */
enum {
    SHARE_BYTES = 256 << 10
};

sf_subarray sf_subarray_of_side(const sf_problem *problem, surefft_side side, const sf_box *box,
                                char *first) {
    return (sf_subarray){*box, problem->side[side], sf_side_scalar_bytes(problem, side), first,
                         NULL};
}

void sf_layout_pack_alike(sf_layout *layout, const sf_layout *model) {
    sf_layout distinct = *layout;
    for (int axis = 0; axis < layout->rank; axis++) {
        distinct.length[axis] = model->stride[axis] ? layout->length[axis] : 1;
    }
    sf_layout_pack_like(&distinct, model);
    layout->imaginary = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        layout->stride[axis] =
            distinct.stride[axis] * ((model->stride[axis] > 0) - (model->stride[axis] < 0));
    }
}

sf_subarray sf_subarray_of_bytes(char *first, size_t bytes) {
    const int64_t count = (int64_t)bytes;
    return (sf_subarray){sf_box_of(1, &count), {1, 1, {count}, {1}, 0}, 1, first, NULL};
}

sf_subarray sf_subarray_within(const sf_subarray *subarray, const sf_box *box) {
    sf_subarray inner = *subarray;
    inner.box = sf_box_intersection(&subarray->box, box);
    const bool moves = subarray->first && sf_box_count(&inner.box) > 0;
    for (int axis = 0; axis < box->rank; axis++) {
        inner.layout.length[axis] = inner.box.length[axis];
        if (moves) {
            const int64_t steps = inner.box.start[axis] - subarray->box.start[axis];
            inner.first += steps * subarray->layout.stride[axis] * subarray->scalar_bytes;
        }
    }
    return inner;
}

int64_t sf_subarray_bytes(const sf_subarray *subarray) {
    return sf_box_count(&subarray->box) * subarray->layout.width * subarray->scalar_bytes;
}

/* Joins the axis to the runs, or to the last loop, where the strides allow that. */
static void add_loop(sf_transfer *t, int64_t length, const int64_t stride[2]) {
    const int last = t->loop_count - 1;
    if (last < 0 && stride[0] == t->run_bytes && stride[1] == t->run_bytes) {
        t->run_bytes *= length;
    } else if (last >= 0 && stride[0] == t->stride[last][0] * t->length[last] &&
               stride[1] == t->stride[last][1] * t->length[last]) {
        t->length[last] *= length;
    } else {
        t->length[t->loop_count] = length;
        memcpy(t->stride[t->loop_count++], stride, sizeof t->stride[0]);
    }
    t->bytes *= length;
}

/* An axis along which both subarrays stand still is copied once, and one along which both go
 * backwards is copied from its other end. */
sf_transfer sf_transfer_create(const sf_subarray *far, const sf_subarray *near, bool to_near) {
    const sf_subarray ends[2] = {sf_subarray_within(far, &near->box),
                                 sf_subarray_within(near, &far->box)};
    if (sf_box_count(&ends[0].box) == 0) {
        return (sf_transfer){0};
    }
    sf_transfer t = {ends[0].first,     ends[1].first,     to_near,
                     far->scalar_bytes, far->scalar_bytes, .length = {1}};
    if (far->layout.width == 2) {
        add_loop(&t, 2,
                 (int64_t[]){sf_layout_imaginary(&far->layout) * far->scalar_bytes,
                             sf_layout_imaginary(&near->layout) * far->scalar_bytes});
    }
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(&near->layout, order);
    for (const int *axis = order; axis < order + far->box.rank; axis++) {
        const int64_t length = ends[0].box.length[*axis];
        int64_t stride[2] = {far->layout.stride[*axis] * far->scalar_bytes,
                             near->layout.stride[*axis] * far->scalar_bytes};
        if (stride[0] < 0 && stride[1] < 0) {
            t.far += (length - 1) * stride[0];
            t.near += (length - 1) * stride[1];
            stride[0] = -stride[0];
            stride[1] = -stride[1];
        }
        if (length > 1 && (stride[0] || stride[1])) {
            add_loop(&t, length, stride);
        }
    }
    return t;
}

/* Each call of the device takes one loop, so that is the longest. */
surefft_status sf_transfer_queue(const sf_transfer *t, const sf_device *device, void *stream,
                                 sf_rows rows) {
    int longest = 0;
    for (int loop = 1; loop < t->loop_count; loop++) {
        longest = t->length[loop] > t->length[longest] ? loop : longest;
    }
    rows.to_pitch = (size_t)t->stride[longest][t->to_near];
    rows.from_pitch = (size_t)t->stride[longest][!t->to_near];
    rows.bytes = (size_t)t->run_bytes;
    rows.count = (size_t)t->length[longest];
    for (int64_t call = 0; call * t->run_bytes * t->length[longest] < t->bytes; call++) {
        char *ends[2] = {t->far, t->near};
        int64_t rest = call;
        for (int loop = 0; loop < t->loop_count; loop++) {
            const int64_t length = loop == longest ? 1 : t->length[loop];
            ends[0] += rest % length * t->stride[loop][0];
            ends[1] += rest % length * t->stride[loop][1];
            rest /= length;
        }
        rows.to = ends[t->to_near];
        rows.from = ends[!t->to_near];
        SF_TRY(SF_DEVICE(copy, device, stream, &rows));
    }
    return SUREFFT_OK;
}

typedef struct {
    const sf_transfer *transfer;
    int64_t first, bytes;
    char *strip;
} stretch;

/* Each share finds its place in the loops from its first byte, and steps on from there. */
static void copy_share(void *context, int64_t share, int worker) {
    (void)worker;
    const stretch *s = context;
    const sf_transfer *transfer = s->transfer;
    int64_t done = share * SHARE_BYTES;
    const int64_t end = sf_min(done + SHARE_BYTES, s->bytes);
    int64_t within = (s->first + done) % transfer->run_bytes;
    int64_t run = (s->first + done) / transfer->run_bytes;
    int64_t index[SUREFFT_MAX_RANK + 1];
    int64_t offset[2] = {0, 0};
    for (int loop = 0; loop < transfer->loop_count; run /= transfer->length[loop++]) {
        index[loop] = run % transfer->length[loop];
        offset[0] += index[loop] * transfer->stride[loop][0];
        offset[1] += index[loop] * transfer->stride[loop][1];
    }
    while (done < end) {
        const int64_t bytes = sf_min(transfer->run_bytes - within, end - done);
        char *far = transfer->far + offset[0] + within;
        char *near = s->strip ? s->strip + done : transfer->near + offset[1] + within;
        memcpy(transfer->to_near ? near : far, transfer->to_near ? far : near, (size_t)bytes);
        done += bytes;
        within = 0;
        for (int loop = 0; loop < transfer->loop_count; loop++) {
            const bool wraps = ++index[loop] == transfer->length[loop];
            const int64_t steps = wraps ? 1 - transfer->length[loop] : 1;
            offset[0] += steps * transfer->stride[loop][0];
            offset[1] += steps * transfer->stride[loop][1];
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

/* Returns the real parts of a complex subarray, or its imaginary parts. */
static sf_subarray parts_of(sf_subarray subarray, bool imaginary) {
    if (imaginary && subarray.first) {
        subarray.first += sf_layout_imaginary(&subarray.layout) * subarray.scalar_bytes;
    }
    subarray.layout.width = 1;
    subarray.layout.imaginary = 0;
    return subarray;
}

surefft_status sf_subarray_copy(const sf_subarray *to, const sf_subarray *from,
                                const sf_device *device, void *stream) {
    /* A GPU copies only rows that rise in memory, and imaginary parts may lie below real ones. */
    if (to->layout.imaginary || from->layout.imaginary) {
        for (int part = 0; part < 2; part++) {
            const sf_subarray ends[2] = {parts_of(*to, part), parts_of(*from, part)};
            SF_TRY(sf_subarray_copy(&ends[0], &ends[1], device, stream));
        }
        return SUREFFT_OK;
    }
    const sf_transfer transfer = sf_transfer_create(to, from, false);
    if (!device->backend->copy) {
        sf_transfer_on_host(&transfer, 0, transfer.bytes, NULL, device->target.threads);
        return SUREFFT_OK;
    }
    return sf_transfer_queue(&transfer, device, stream,
                             (sf_rows){.to_device = to->device, .from_device = from->device});
}

/* The subject is the subarray to fill, the subarray to read, and the one of those that has the
 * device. */
static surefft_status queue_copy(const void *subject, void *stream) {
    const sf_subarray *const *subarray = subject;
    return sf_subarray_copy(subarray[0], subarray[1], subarray[2]->device, stream);
}

static surefft_status copy_and_wait(const sf_subarray *own, const sf_subarray *on_host,
                                    bool inward) {
    const sf_subarray *subarrays[] = {inward ? own : on_host, inward ? on_host : own, own};
    const sf_backend *backend = own->device->backend;
    return backend->run_now ? backend->run_now(own->device, queue_copy, subarrays)
                            : queue_copy(subarrays, NULL);
}

/* A GPU copies rows that rise in memory. So a subarray in another order than the host's goes
 * through a packed one that has its order. */
surefft_status sf_subarray_copy_now(const sf_subarray *own, const sf_subarray *on_host,
                                    bool inward) {
    sf_subarray middle = *own;
    sf_layout row_major = own->layout;
    sf_layout_pack_alike(&middle.layout, &own->layout);
    sf_layout_pack(&row_major);
    if (!own->device->backend->copy || sf_layouts_same_strides(&middle.layout, &row_major)) {
        return copy_and_wait(own, on_host, inward);
    }
    char *memory = malloc((size_t)sf_subarray_bytes(&middle));
    if (!memory) {
        return SF_OUT_OF_MEMORY(sf_subarray_bytes(&middle), "reordering the array");
    }
    middle.device = NULL;
    middle.first = memory + sf_layout_extent(&middle.layout, ~0U).below * middle.scalar_bytes;
    const sf_transfer reorder = sf_transfer_create(&middle, on_host, !inward);
    sf_transfer_on_host(&reorder, 0, inward ? reorder.bytes : 0, NULL, 1);
    const surefft_status status = copy_and_wait(own, &middle, inward);
    sf_transfer_on_host(&reorder, 0, inward || status ? 0 : reorder.bytes, NULL, 1);
    free(memory);
    return status;
}
