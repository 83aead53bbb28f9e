/* A device copies rows that rise in memory. So an array in another order than row-major, or with
 * negative strides, goes through a packed one on the host that has its order. */
#include "problem/copy.h"

#include "base/integers.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

surefft_status sf_copy_host_rows(void *context, const sf_rows *rows) {
    (void)context;
    for (size_t row = 0; row < rows->count; row++) {
        /* A negative pitch has wrapped around, and wraps back here. */
        memmove(rows->to + (ptrdiff_t)(row * rows->to_pitch),
                rows->from + (ptrdiff_t)(row * rows->from_pitch), rows->bytes);
    }
    return SUREFFT_OK;
}

sf_nest sf_nest_create(const sf_layout *far, const sf_layout *near, int64_t scalar) {
    sf_nest n = {.bytes = far->width * scalar, .length = {1}};
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(near, order);
    for (int i = 0; i < far->rank; i++) {
        const int64_t length = far->length[order[i]];
        if (length == 1) {
            continue;
        }
        const int64_t stride[2] = {far->stride[order[i]] * scalar, near->stride[order[i]] * scalar};
        const int last = n.count - 1;
        if (n.count == 0 && stride[0] == n.bytes && stride[1] == n.bytes) {
            n.bytes *= length;
        } else if (n.count > 0 && stride[0] == n.stride[last][0] * n.length[last] &&
                   stride[1] == n.stride[last][1] * n.length[last]) {
            n.length[last] *= length;
        } else {
            n.length[n.count] = length;
            memcpy(n.stride[n.count++], stride, sizeof stride);
        }
    }
    return n;
}

/* Each call of the copier takes one loop. For a device, whose calls are slow, that is the longest.
 * The host takes the fastest, which keeps to its cache. */
surefft_status sf_nest_copy(const sf_nest *nest, char *far, char *near, bool to_far,
                            sf_row_copier *copier, void *context) {
    int longest = 0;
    int64_t calls = nest->length[0];
    for (int loop = 1; loop < nest->count; loop++) {
        const bool longer = nest->length[loop] > nest->length[longest];
        longest = longer && copier != sf_copy_host_rows ? loop : longest;
        calls *= nest->length[loop];
    }
    for (int64_t call = 0; call < calls / nest->length[longest]; call++) {
        char *ends[2] = {far, near};
        int64_t rest = call;
        for (int loop = 0; loop < nest->count; loop++) {
            const int64_t length = loop == longest ? 1 : nest->length[loop];
            ends[0] += rest % length * nest->stride[loop][0];
            ends[1] += rest % length * nest->stride[loop][1];
            rest /= length;
        }
        const sf_rows rows = {.to = ends[!to_far],
                              .from = ends[to_far],
                              .to_pitch = (size_t)nest->stride[longest][!to_far],
                              .from_pitch = (size_t)nest->stride[longest][to_far],
                              .bytes = (size_t)nest->bytes,
                              .count = (size_t)nest->length[longest]};
        SF_TRY(copier(context, &rows));
    }
    return SUREFFT_OK;
}

static surefft_status copy_directly(const sf_copy *copy, const sf_layout *near) {
    const sf_nest nest = sf_nest_create(&copy->layout, near, copy->scalar_bytes);
    return sf_nest_copy(&nest, copy->zero, copy->packed, copy->inward, copy->copier, copy->context);
}

static surefft_status copy_through(const sf_copy *copy, const sf_layout *row_major,
                                   const sf_layout *ordered, char *middle) {
    sf_copy device = *copy;
    sf_copy host = {*ordered,     copy->scalar_bytes, middle, copy->packed,
                    copy->inward, sf_copy_host_rows,  NULL};
    device.packed = middle;
    for (int axis = 0; axis < ordered->rank; axis++) {
        if (copy->layout.stride[axis] < 0) {
            const int64_t steps = (ordered->length[axis] - 1) * copy->scalar_bytes;
            device.zero += steps * device.layout.stride[axis];
            device.layout.stride[axis] *= -1;
            host.zero += steps * host.layout.stride[axis];
            host.layout.stride[axis] *= -1;
        }
    }
    if (copy->inward) {
        SF_TRY(copy_directly(&host, row_major));
    }
    SF_TRY(copy_directly(&device, ordered));
    return copy->inward ? SUREFFT_OK : copy_directly(&host, row_major);
}

surefft_status sf_copy_run(const sf_copy *copy, const sf_layout *near) {
    sf_layout row_major = copy->layout;
    sf_layout ordered = copy->layout;
    sf_layout_pack(&row_major);
    sf_layout_pack_like(&ordered, &copy->layout);
    bool in_order = true;
    for (int axis = 0; axis < ordered.rank; axis++) {
        in_order &= ordered.length[axis] == 1 || (copy->layout.stride[axis] >= 0 &&
                                                  ordered.stride[axis] == row_major.stride[axis]);
    }
    if (in_order || copy->copier == sf_copy_host_rows) {
        return copy_directly(copy, near);
    }
    const size_t bytes =
        (size_t)(sf_layout_count(&ordered, ~0U) * ordered.width * copy->scalar_bytes);
    char *middle = malloc(bytes);
    if (!middle) {
        return SF_OUT_OF_MEMORY(bytes, "reordering the array");
    }
    const surefft_status status = copy_through(copy, near, &ordered, middle);
    free(middle);
    return status;
}
