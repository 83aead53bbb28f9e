/* Cuts boxes, and intersects them. */
#include "problem/box.h"

#include "base/integers.h"

#include <string.h>

sf_box sf_box_of(int rank, const int64_t *length) {
    sf_box box = {.rank = rank};
    memcpy(box.length, length, (size_t)rank * sizeof *length);
    return box;
}

void sf_box_cut(sf_box *box, int axis, int64_t count, int64_t index) {
    const int64_t least = box->length[axis] / count;
    const int64_t longer = box->length[axis] % count;
    box->start[axis] += index * least + sf_min(index, longer);
    box->length[axis] = least + (index < longer);
}

int64_t sf_even_piece(int64_t length, int64_t most) {
    return sf_divide_up(length, sf_divide_up(length, sf_max(most, 1)));
}

sf_box sf_box_intersection(const sf_box *a, const sf_box *b) {
    sf_box common = {.rank = a->rank};
    for (int axis = 0; axis < a->rank; axis++) {
        const int64_t end =
            sf_min(a->start[axis] + a->length[axis], b->start[axis] + b->length[axis]);
        common.start[axis] = sf_max(a->start[axis], b->start[axis]);
        common.length[axis] = sf_max(0, end - common.start[axis]);
    }
    return common;
}

int64_t sf_box_count(const sf_box *box) {
    int64_t count = 1;
    for (int axis = 0; axis < box->rank; axis++) {
        count = sf_product(count, box->length[axis]);
    }
    return count;
}
