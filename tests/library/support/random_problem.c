/* Problems drawn at random from everything that a description can say. */
#include "random_problem.h"

#include <math.h>

static bool one_in(uint64_t *state, int64_t odds) {
    return random_between(state, 1, odds) == 1;
}

static void shuffle_axes(uint64_t *state, int rank, int order[SUREFFT_MAX_RANK]) {
    for (int i = 0; i < rank; i++) {
        const int64_t other = random_between(state, 0, i);
        order[i] = i;
        const int moved = order[other];
        order[other] = i;
        order[i] = moved;
    }
}

/* Each axis takes a random share of the logarithm of what is left, so shapes are lopsided. */
static void choose_shape(uint64_t *state, int64_t elements, surefft_problem *problem) {
    problem->rank = (int32_t)random_between(state, 1, one_in(state, 3) ? SUREFFT_MAX_RANK : 4);
    int order[SUREFFT_MAX_RANK] = {0};
    shuffle_axes(state, problem->rank, order);
    for (int i = 0; i < problem->rank; i++) {
        const double share = (double)random_between(state, 50, 200) / 100 / (problem->rank - i);
        const int64_t most = llround(pow((double)elements, fmin(share, 1)));
        const int64_t length = random_between(state, (most + 1) / 2, most);
        problem->shape[order[i]] = one_in(state, 12) ? 1 : length;
        elements /= problem->shape[order[i]];
    }
}

/* Returns the last axis listed. */
static int choose_axes(uint64_t *state, surefft_problem *problem) {
    if (one_in(state, 4)) {
        return problem->rank - 1;
    }
    int order[SUREFFT_MAX_RANK] = {0};
    shuffle_axes(state, problem->rank, order);
    problem->axis_count = (int32_t)random_between(state, 1, problem->rank);
    for (int i = 0; i < problem->axis_count; i++) {
        problem->axes[i] = order[i] - (one_in(state, 3) ? problem->rank : 0);
    }
    if (problem->axis_count < problem->rank && one_in(state, 50)) {
        problem->shape[order[problem->axis_count]] = 0;
    }
    return order[problem->axis_count - 1];
}

/* Row-major, column-major or any order, with gaps and reversals, but no overlap. */
static void choose_strides(uint64_t *state, int rank, const int64_t *shape, int64_t *strides) {
    int order[SUREFFT_MAX_RANK] = {0};
    shuffle_axes(state, rank, order);
    const int64_t style = random_between(state, 0, 2);
    int64_t stride = one_in(state, 4) ? random_between(state, 2, 3) : 1;
    for (int i = 0; i < rank; i++) {
        const int axis = style == 0 ? rank - 1 - i : style == 1 ? i : order[i];
        strides[axis] = one_in(state, 4) ? -stride : stride;
        stride *= shape[axis] > 0 ? shape[axis] : 1;
        stride += one_in(state, 3) ? random_between(state, 1, 3) : 0;
    }
}

/* Gives the signal the spectrum's own places, so that in place it needs no staging. */
static void line_up(uint64_t *state, int real_axis, surefft_problem *problem) {
    choose_strides(state, problem->rank, problem->shape, problem->spectrum_strides);
    for (int axis = 0; axis < problem->rank; axis++) {
        const bool doubled =
            real_axis >= 0 && (axis != real_axis || problem->spectrum_strides[axis] != 1);
        problem->signal_strides[axis] = problem->spectrum_strides[axis] * (doubled ? 2 : 1);
    }
}

/* A broadcast or a sliding window, on one side. The other side can still be written. */
static void add_overlap(uint64_t *state, surefft_problem *problem) {
    const bool signal = one_in(state, 2);
    int64_t *strides = signal ? problem->signal_strides : problem->spectrum_strides;
    const int64_t axis = random_between(state, 0, problem->rank - 1);
    strides[axis] = one_in(state, 2) ? 0 : strides[axis] / 2;
    problem->flags &= ~(uint32_t)(signal ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY);
}

static void choose_layouts(uint64_t *state, int real_axis, surefft_problem *problem) {
    int64_t bins[SUREFFT_MAX_RANK] = {0};
    for (int axis = 0; axis < problem->rank; axis++) {
        bins[axis] = axis == real_axis ? problem->shape[axis] / 2 + 1 : problem->shape[axis];
    }
    const int64_t strided = random_between(state, 0, 5);
    if (strided == 1 || strided >= 3) {
        problem->flags |= SUREFFT_SIGNAL_STRIDED;
        choose_strides(state, problem->rank, problem->shape, problem->signal_strides);
    }
    if (strided >= 2) {
        problem->flags |= SUREFFT_SPECTRUM_STRIDED;
        choose_strides(state, problem->rank, bins, problem->spectrum_strides);
    }
    if (strided == 4) {
        add_overlap(state, problem);
    } else if (strided == 5) {
        line_up(state, real_axis, problem);
    }
}

surefft_problem random_problem(uint64_t seed, int64_t elements) {
    uint64_t *state = &seed;
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.device = test_device();
    problem.kind = one_in(state, 3) ? SUREFFT_COMPLEX : SUREFFT_REAL;
    problem.precision = one_in(state, 3) ? SUREFFT_F64 : SUREFFT_F32;
    problem.norm = (surefft_norm)random_between(state, SUREFFT_NORM_BACKWARD, SUREFFT_NORM_NONE);
    problem.threads = random_between(state, 0, 4);
    problem.flags |= one_in(state, 2) ? SUREFFT_IN_PLACE : 0;
    problem.flags |= one_in(state, 3) ? SUREFFT_OVERWRITE_INPUT : 0;
    problem.flags |= one_in(state, 3) ? SUREFFT_CALLER_SCRATCH : 0;
    if (one_in(state, 4)) {
        problem.flags |= one_in(state, 2) ? SUREFFT_FORWARD_ONLY : SUREFFT_INVERSE_ONLY;
    }
    choose_shape(state, elements, &problem);
    const int last = choose_axes(state, &problem);
    choose_layouts(state, problem.kind == SUREFFT_REAL ? last : -1, &problem);
    return problem;
}
