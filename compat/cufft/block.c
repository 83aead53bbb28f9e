/* Measures, compares and copies blocks. */
#include "block.h"

#include "driver.h"
#include "report.h"

/* One loop of a copy, with its steps in bytes. */
typedef struct {
    size_t count, to_step, from_step;
} loop;

void block_pack(block *subject) {
    int64_t stride = 1;
    for (int axis = subject->rank - 1; axis >= 0; axis--) {
        subject->strides[axis] = stride;
        stride *= subject->shape[axis];
    }
}

size_t block_bytes(const block *subject) {
    int64_t last = 0;
    for (int axis = 0; axis < subject->rank; axis++) {
        if (subject->shape[axis] == 0) {
            return 0;
        }
        last += (subject->shape[axis] - 1) * subject->strides[axis];
    }
    return (size_t)((last + 1) * subject->element_bytes);
}

bool blocks_are_alike(const block *a, const block *b) {
    bool alike = true;
    for (int axis = 0; axis < a->rank; axis++) {
        alike &= a->start[axis] == b->start[axis] && a->shape[axis] == b->shape[axis] &&
                 (a->shape[axis] == 1 || a->strides[axis] == b->strides[axis]);
    }
    return alike || (block_bytes(a) == 0 && block_bytes(b) == 0);
}

/* Keeps the loops in order of their step in the target. */
static void insert_loop(loop *loops, int *count, loop added) {
    int place = (*count)++;
    for (; place > 1 && loops[place - 1].to_step > added.to_step; place--) {
        loops[place] = loops[place - 1];
    }
    loops[place] = added;
}

/* Joins each loop that continues the one inside it, so that the driver gets few, long copies. */
static int merge_loops(loop *loops, int count) {
    int kept = 1;
    for (int i = 1; i < count; i++) {
        loop *inner = &loops[kept - 1];
        if (loops[i].to_step == inner->count * inner->to_step &&
            loops[i].from_step == inner->count * inner->from_step) {
            inner->count *= loops[i].count;
        } else {
            loops[kept++] = loops[i];
        }
    }
    return kept;
}

static result copy_loops(int gpu, const loop *loops, int count, char *to, const char *from) {
    if (count <= 2) {
        const loop outer = count == 2 ? loops[1] : (loop){.count = 1};
        return driver_copy(
            gpu, &(rows){to, from, outer.to_step, outer.from_step, loops[0].count, outer.count});
    }
    const loop *outer = &loops[count - 1];
    for (size_t i = 0; i < outer->count; i++) {
        TRY(copy_loops(gpu, loops, count - 1, to + i * outer->to_step,
                       from + i * outer->from_step));
    }
    return RESULT_SUCCESS;
}

result block_copy(int gpu, const block *to, const block *from) {
    loop loops[1 + MOST_AXES] = {{(size_t)to->element_bytes, 1, 1}};
    int count = 1;
    int64_t to_offset = 0;
    int64_t from_offset = 0;
    for (int axis = 0; axis < to->rank; axis++) {
        const int64_t to_end = to->start[axis] + to->shape[axis];
        const int64_t from_end = from->start[axis] + from->shape[axis];
        const int64_t start =
            to->start[axis] > from->start[axis] ? to->start[axis] : from->start[axis];
        const int64_t length = (to_end < from_end ? to_end : from_end) - start;
        if (length <= 0) {
            return RESULT_SUCCESS;
        }
        to_offset += (start - to->start[axis]) * to->strides[axis];
        from_offset += (start - from->start[axis]) * from->strides[axis];
        if (length > 1) {
            insert_loop(loops, &count,
                        (loop){(size_t)length, (size_t)(to->strides[axis] * to->element_bytes),
                               (size_t)(from->strides[axis] * from->element_bytes)});
        }
    }
    return copy_loops(gpu, loops, merge_loops(loops, count),
                      to->first + to_offset * to->element_bytes,
                      from->first + from_offset * from->element_bytes);
}
