/* An axis of length 1 is dropped, since its transform changes nothing, unless it is the halved axis
 * of a real transform. Neighbouring batch axes are merged. */
#include "fold.h"

#include "report.h"

/* Returns the folded rank. places[axis] is where each axis went, or -1 if it was dropped. */
static int fold_shape(const job *work, surefft_kind kind, int64_t *shape, int *places) {
    bool transformed[ARRAY_MAX_RANK] = {false};
    for (int i = 0; i < work->axis_count; i++) {
        transformed[work->axes[i]] = true;
    }
    const int halved = kind == SUREFFT_REAL ? work->axes[work->axis_count - 1] : -1;
    int rank = 0;
    bool after_batch = false;
    for (int axis = 0; axis < work->signal.rank; axis++) {
        const int64_t length = work->signal.shape[axis];
        if (length == 1 && axis != halved) {
            places[axis] = -1;
            continue;
        }
        if (transformed[axis] || !after_batch) {
            shape[rank++] = 1;
        }
        shape[rank - 1] *= length;
        places[axis] = rank - 1;
        after_batch = !transformed[axis];
    }
    return rank;
}

bool fold_axes(const job *work, surefft_problem *problem) {
    int64_t shape[ARRAY_MAX_RANK] = {0};
    int places[ARRAY_MAX_RANK] = {0};
    problem->rank = fold_shape(work, problem->kind, shape, places);
    if (problem->rank > SUREFFT_MAX_RANK) {
        return FAIL("the array has %d dimensions, and still %d without those of length 1 and with "
                    "neighbouring untransformed ones merged; the limit is %d, so transform fewer "
                    "axes at a time",
                    work->signal.rank, problem->rank, SUREFFT_MAX_RANK);
    }
    for (int axis = 0; axis < problem->rank; axis++) {
        problem->shape[axis] = shape[axis];
    }
    for (int i = 0; i < work->axis_count; i++) {
        if (places[work->axes[i]] >= 0) {
            problem->axes[problem->axis_count++] = places[work->axes[i]];
        }
    }
    if (problem->axis_count == 0) { /* to the library, no axes would mean all of them */
        problem->axes[problem->axis_count++] = problem->rank;
        problem->shape[problem->rank++] = 1;
    }
    return true;
}
