/* Walks over strided arrays. */
#include "array.h"

#include "parallel.h"

#include <stdlib.h>

enum {
    VISIT_GRAIN = 1 << 18 /* scalars that are worth starting a thread for */
};

/* An array's scalars, as dimensions with rising, non-negative strides. */
typedef struct {
    int rank;
    int64_t lowest;
    int64_t length[SUREFFT_MAX_RANK + 1];
    int64_t stride[SUREFFT_MAX_RANK + 1];
} nest;

typedef struct {
    nest loops;
    verify_row_task *task;
    void *context;
} visit;

verify_array verify_array_flat(int64_t count, verify_scalar scalar) {
    return (verify_array){
        .rank = 1, .width = 1, .scalar = scalar, .count = count, .shape = {count}, .strides = {1}};
}

int64_t verify_array_offset(const verify_array *array, const int64_t *index) {
    int64_t offset = 0;
    for (int axis = 0; axis < array->rank; axis++) {
        offset += index[axis] * array->strides[axis];
    }
    return offset;
}

void verify_array_index(const verify_array *array, int64_t position, int64_t *index) {
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        index[axis] = position % array->shape[axis];
        position /= array->shape[axis];
    }
}

bool verify_array_next(const verify_array *array, int64_t *index) {
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        if (++index[axis] < array->shape[axis]) {
            return true;
        }
        index[axis] = 0;
    }
    return false;
}

static void insert_loop(nest *loops, int64_t length, int64_t stride) {
    if (length == 1) {
        return;
    }
    loops->lowest += stride < 0 ? (length - 1) * stride : 0;
    int slot = loops->rank++;
    for (; slot > 0 && loops->stride[slot - 1] > llabs(stride); slot--) {
        loops->length[slot] = loops->length[slot - 1];
        loops->stride[slot] = loops->stride[slot - 1];
    }
    loops->length[slot] = length;
    loops->stride[slot] = llabs(stride);
}

/* Loops that continue one another are merged, so that rows are as long as can be. */
static nest nest_of(const verify_array *array) {
    nest sorted = {0};
    insert_loop(&sorted, array->width, verify_part(array, 1));
    for (int axis = 0; axis < array->rank; axis++) {
        insert_loop(&sorted, array->shape[axis], array->strides[axis]);
    }
    nest merged = {.rank = 1, .lowest = sorted.lowest, .length = {1}, .stride = {1}};
    for (int d = 0; d < sorted.rank; d++) {
        const int last = merged.rank - 1;
        if (sorted.stride[d] == merged.length[last] * merged.stride[last]) {
            merged.length[last] *= sorted.length[d];
        } else {
            const int slot = merged.length[last] == 1 ? last : merged.rank++;
            merged.length[slot] = sorted.length[d];
            merged.stride[slot] = sorted.stride[d];
        }
    }
    return merged;
}

static int64_t nest_offset(const nest *loops, int64_t position) {
    int64_t offset = loops->lowest;
    for (int d = 0; d < loops->rank - 1; d++) {
        offset += position % loops->length[d] * loops->stride[d];
        position /= loops->length[d];
    }
    return offset + position * loops->stride[loops->rank - 1];
}

static void visit_range(void *context, int worker, int64_t begin, int64_t end) {
    const visit *job = context;
    const nest *loops = &job->loops;
    while (begin < end) {
        const int64_t left = loops->length[0] - begin % loops->length[0];
        const int64_t count = left < end - begin ? left : end - begin;
        job->task(job->context, worker,
                  (verify_row){nest_offset(loops, begin), count, loops->stride[0]});
        begin += count;
    }
}

void verify_array_visit(const verify_array *array, verify_row_task *task, void *context) {
    if (array->count > 0) {
        visit job = {nest_of(array), task, context};
        verify_parallel(array->count * array->width, VISIT_GRAIN, visit_range, &job);
    }
}

bool verify_array_overlaps(const verify_array *array, bool *overlaps) {
    *overlaps = false;
    if (array->count == 0) {
        return true;
    }
    const nest loops = nest_of(array);
    int64_t reach = 0;
    bool nested = true;
    for (int d = 0; d < loops.rank; d++) {
        nested &= loops.stride[d] > reach;
        reach += (loops.length[d] - 1) * loops.stride[d];
    }
    if (nested) {
        return true;
    }
    /* Interleaved axes may or may not collide: tick off every address. */
    uint64_t *seen = calloc((size_t)reach / 64 + 1, sizeof *seen);
    if (!seen) {
        return false;
    }
    for (int64_t i = 0; i < array->count * array->width && !*overlaps; i++) {
        const int64_t bit = nest_offset(&loops, i) - loops.lowest;
        *overlaps = seen[bit / 64] >> bit % 64 & 1;
        seen[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    free(seen);
    return true;
}
