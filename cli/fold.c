/* An axis of length 1 is dropped, since its transform changes nothing, unless it is the halved axis
 * of a real transform or a fused one transforms it. Neighbouring batch axes are merged. */
#include "fold.h"

#include "report.h"

static bool is_convolution(const job *work) {
    return work->filter.rank > 0;
}

/* Frames overlap and a convolution's arrays repeat. Every other array is packed. */
static bool is_strided(const job *work) {
    return work->samples.rank > 0 || is_convolution(work);
}

static bool continues(const array *values, int outer, int inner) {
    return values->strides[outer] == values->strides[inner] * (size_t)values->shape[inner];
}

static bool can_merge(const job *work, int outer, int inner) {
    return !is_strided(work) || (continues(&work->signal, outer, inner) &&
                                 (!is_convolution(work) || continues(&work->filter, outer, inner)));
}

/* Returns the folded rank. places[axis] is where each axis went, or -1 if it was dropped. */
static int fold_shape(const job *work, surefft_kind kind, int64_t *shape, int *places) {
    bool transformed[ARRAY_MAX_RANK] = {false};
    for (int i = 0; i < work->axis_count; i++) {
        transformed[work->axes[i]] = true;
    }
    const int halved = kind == SUREFFT_REAL ? work->axes[work->axis_count - 1] : -1;
    int rank = 0;
    int batch = -1; /* the axis before, if that is a batch axis */
    for (int axis = 0; axis < work->signal.rank; axis++) {
        const int64_t length = work->signal.shape[axis];
        if (length == 1 && axis != halved && !(work->fused && transformed[axis])) {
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

/* Of merged axes, the last one's stride is left. */
static void fold_strides(const array *values, const int *places, int64_t *strides) {
    for (int axis = 0; axis < values->rank; axis++) {
        if (places[axis] >= 0) {
            strides[places[axis]] = (int64_t)(values->strides[axis] / values->type.bytes);
        }
    }
}

static void fold_filter(const job *work, const int *places, surefft_problem *problem) {
    const bool given = problem->flags & SUREFFT_SPECTRUM_GIVEN;
    int64_t *strides = given ? problem->spectrum_strides : problem->filter_strides;
    fold_strides(&work->filter, places, strides);
    for (int axis = 0; axis < problem->rank; axis++) {
        problem->filter_shape[axis] = strides[axis] ? problem->shape[axis] : 1;
    }
    for (int i = 0; i < work->axis_count; i++) {
        problem->filter_shape[problem->axes[i]] = given ? 0 : work->filter.shape[work->axes[i]];
    }
}

static void fold_options(const job *work, const int *places, surefft_problem *problem) {
    if (is_strided(work)) {
        fold_strides(&work->signal, places, problem->signal_strides);
    }
    if (is_convolution(work)) {
        fold_filter(work, places, problem);
        return;
    }
    for (int i = 0; i < work->axis_count; i++) {
        problem->lengths[problem->axes[i]] = work->lengths[i];
        problem->spectrum_shape[problem->axes[i]] = work->spectrum.shape[work->axes[i]];
    }
}

bool fold_axes(const job *work, surefft_problem *problem) {
    int64_t shape[ARRAY_MAX_RANK + 1] = {0};
    int places[ARRAY_MAX_RANK] = {0};
    problem->rank = fold_shape(work, problem->kind, shape, places);
    if (problem->kind >= SUREFFT_DCT1 && work->signal.type.kind == 'c') {
        shape[problem->rank++] = 2; /* the real and imaginary parts are transformed apart */
    }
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
    if (work->fused) {
        fold_options(work, places, problem);
    }
    return true;
}
