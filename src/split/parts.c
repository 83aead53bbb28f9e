/* The boxes of a partition, and their intersections. */
#include "split/parts.h"

#include "base/integers.h"

int64_t sf_partition_holders(const sf_partition *partition) {
    int64_t holders = 1;
    for (int axis = 0; axis < partition->rank; axis++) {
        holders *= partition->cuts[axis];
    }
    return holders;
}

sf_box sf_partition_box(const sf_partition *partition, int64_t holder) {
    sf_box box = {.rank = partition->rank};
    for (int axis = partition->rank - 1; axis >= 0; axis--) {
        const int64_t run = holder % partition->cuts[axis];
        const int64_t least = partition->length[axis] / partition->cuts[axis];
        const int64_t longer = partition->length[axis] % partition->cuts[axis];
        box.start[axis] = run * least + sf_min(run, longer);
        box.length[axis] = least + (run < longer);
        holder /= partition->cuts[axis];
    }
    return box;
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
        count *= box->length[axis];
    }
    return count;
}
