/* Batch axes of length 1 are dropped, and neighbouring batch axes are merged. If the array has more
 * axes than the library takes, Fourier axes of length 1 are dropped too. */
#include "fold.h"

#include "report.h"

static bool continues(const array *values, int outer, int inner) {
    return values->strides[outer] == values->strides[inner] * (size_t)values->shape[inner];
}

/* Only overlapping frames keep two batch axes apart. */
static bool can_merge(const job *work, int outer, int inner) {
    return work->samples.rank == 0 || continues(&work->signal, outer, inner);
}

/* Whether the transform along the job's i-th axis changes nothing. */
static bool is_idle(const job *work, const surefft_problem *problem, int i) {
    return work->lengths[i] == 1 && !work->kinds[i] && work->axes[i] != work->halved &&
           problem->window != SUREFFT_CUSTOM_WINDOW;
}

/* Returns the folded rank. places[axis] is where each axis went, or -1 if it was dropped. */
static int fold_shape(const job *work, const surefft_problem *problem, int64_t *shape,
                      int *places) {
    bool transformed[ARRAY_MAX_RANK] = {false};
    for (int i = 0; i < work->axis_count; i++) {
        transformed[work->axes[i]] =
            work->signal.rank <= SUREFFT_MAX_RANK || !is_idle(work, problem, i);
    }
    int rank = 0;
    int batch = -1; /* the axis before, if that is a batch axis */
    for (int axis = 0; axis < work->signal.rank; axis++) {
        const int64_t length = work->signal.shape[axis];
        if (length == 1 && !transformed[axis]) {
            places[axis] = -1;
            continue;
        }
        if (transformed[axis] || batch < 0 || !can_merge(work, batch, axis)) {
            shape[rank++] = 1;
        }
        shape[rank - 1] *= length;
        places[axis] = rank - 1;
        batch = transformed[axis] ? -1 : axis;
    }
    return rank;
}

/* Merged axes have the stride of the last of them. */
static void fold_strides(const array *values, const int *places, int64_t *strides) {
    for (int axis = 0; axis < values->rank; axis++) {
        if (places[axis] >= 0) {
            strides[places[axis]] = (int64_t)(values->strides[axis] / values->type.bytes);
        }
    }
}

static void list_axes(const job *work, const int *places, surefft_problem *problem) {
    for (int i = 0; i < work->axis_count; i++) {
        const int axis = places[work->axes[i]];
        if (axis >= 0) {
            problem->axes[problem->axis_count++] = axis;
            problem->axis_kinds[axis] = work->kinds[i];
            problem->lengths[axis] = work->lengths[i];
            problem->spectrum_shape[axis] = work->spectrum.shape[work->axes[i]];
        }
    }
    if (problem->axis_count == 0) { /* to the library, no axes would mean all of them */
        problem->axes[problem->axis_count++] = problem->rank;
        problem->shape[problem->rank++] = 1;
    }
}

bool fold_axes(const job *work, surefft_problem *problem) {
    int64_t shape[ARRAY_MAX_RANK] = {0};
    int places[ARRAY_MAX_RANK] = {0};
    problem->rank = fold_shape(work, problem, shape, places);
    if (problem->rank > SUREFFT_MAX_RANK) {
        return FAIL("the array has %d dimensions, and still %d without those of length 1 and with "
                    "neighbouring untransformed ones merged; the limit is %d, so transform fewer "
                    "axes at a time",
                    work->signal.rank, problem->rank, SUREFFT_MAX_RANK);
    }
    for (int axis = 0; axis < problem->rank; axis++) {
        problem->shape[axis] = shape[axis];
    }
    fold_strides(&work->signal, places, problem->signal_strides);
    fold_strides(&work->spectrum, places, problem->spectrum_strides);
    list_axes(work, places, problem);
    return true;
}
