/* Problems drawn at random from everything that a description can say. */
#include "random_problem.h"

#include "geometry.h"
#include "random_options.h"

#include <math.h>
#include <stdlib.h>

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

static void choose_axes(uint64_t *state, surefft_problem *problem) {
    if (one_in(state, 4)) {
        return;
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

static void lay_out(uint64_t *state, surefft_side side, surefft_problem *problem) {
    static const uint32_t flags[VERIFY_SIDES] = {SUREFFT_SIGNAL_STRIDED, SUREFFT_SPECTRUM_STRIDED,
                                                 SUREFFT_FILTER_STRIDED, 0};
    int64_t shape[SUREFFT_MAX_RANK] = {0};
    verify_shape(problem, side, shape);
    choose_strides(state, problem->rank, shape, verify_strides(problem, side));
    problem->flags |= flags[side];
}

/* Gives the signal the output's own places, so that in place it needs no staging. */
static void line_up(uint64_t *state, surefft_side output, surefft_problem *problem) {
    int64_t room[SUREFFT_MAX_RANK] = {0};
    verify_shape(problem, output, room);
    for (int axis = 0; axis < problem->rank; axis++) {
        room[axis] = room[axis] > problem->shape[axis] ? room[axis] : problem->shape[axis];
    }
    int64_t *strides = verify_strides(problem, output);
    choose_strides(state, problem->rank, room, strides);
    const int real_axis = output == SUREFFT_SPECTRUM ? verify_real_axis(problem) : -1;
    for (int axis = 0; axis < problem->rank; axis++) {
        const bool doubled = real_axis >= 0 && (axis != real_axis || strides[axis] != 1);
        problem->signal_strides[axis] = strides[axis] * (doubled ? 2 : 1);
    }
}

static bool may_have_inverse(const surefft_problem *problem) {
    bool whole = !(problem->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE));
    for (int axis = 0; axis < problem->rank; axis++) {
        whole &= problem->lengths[axis] == 0 || problem->lengths[axis] >= problem->shape[axis];
    }
    return whole;
}

/* A broadcast or a sliding window, on one side. Some other side can still be written. */
static void add_overlap(uint64_t *state, surefft_problem *problem) {
    const bool signal = one_in(state, 2) || !may_have_inverse(problem);
    const surefft_side side =
        signal ? SUREFFT_SIGNAL
        : problem->convolution && (one_in(state, 2) || verify_has_blocks(problem, problem->lengths))
            ? SUREFFT_FILTER
            : SUREFFT_SPECTRUM;
    int64_t *strides = verify_strides(problem, side);
    const int64_t axis = random_between(state, 0, problem->rank - 1);
    strides[axis] = one_in(state, 2) ? 0 : strides[axis] / 2;
    problem->flags &= ~(uint32_t)(signal ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY);
}

static bool knows_lengths(const surefft_problem *problem) {
    bool known = true;
    for (int axis = 0; axis < problem->rank && problem->convolution > SUREFFT_CIRCULAR; axis++) {
        known &= problem->lengths[axis] > 0 || !verify_is_transformed(problem, axis);
    }
    return known;
}

static void choose_layouts(uint64_t *state, surefft_problem *problem) {
    const surefft_side output = problem->convolution ? SUREFFT_RESULT : SUREFFT_SPECTRUM;
    const int64_t strided = random_between(state, 0, 5);
    if (strided == 1 || strided >= 3) {
        lay_out(state, SUREFFT_SIGNAL, problem);
    }
    if (strided >= 2) {
        lay_out(state, output, problem);
    }
    if (problem->convolution && strided >= 3) {
        lay_out(state, SUREFFT_FILTER, problem);
        if (knows_lengths(problem)) {
            lay_out(state, SUREFFT_SPECTRUM, problem);
        }
    }
    for (surefft_side gate = SUREFFT_BEFORE; gate <= SUREFFT_AFTER; gate++) {
        if (verify_has_side(problem, (int)gate) && one_in(state, 2)) {
            lay_out(state, gate, problem);
            verify_strides(problem, gate)[random_between(state, 0, problem->rank - 1)] *=
                !one_in(state, 3);
        }
    }
    if (strided == 5) {
        line_up(state, output, problem);
    }
    if (strided == 4 || (strided == 5 && one_in(state, 3))) {
        add_overlap(state, problem);
    }
}

/* Returns an offset that puts a side's imaginary parts above or below all of its real parts, or
 * else between them. */
static int64_t draw_imaginary_offset(uint64_t *state, surefft_side side, surefft_problem *problem) {
    int64_t shape[SUREFFT_MAX_RANK] = {0};
    verify_shape(problem, side, shape);
    int64_t *strides = verify_strides(problem, side);
    int64_t span = 0;
    int64_t room = 1;
    for (int axis = 0; axis < problem->rank; axis++) {
        span += shape[axis] * llabs(strides[axis]);
        /* In place, a side's default layout has room for the other side. */
        const int64_t longest = problem->lengths[axis] > problem->shape[axis]
                                    ? problem->lengths[axis]
                                    : problem->shape[axis];
        room *= shape[axis] > longest ? shape[axis] : longest;
    }
    const bool interleaves = span > 0 && one_in(state, 4);
    for (int axis = 0; interleaves && axis < problem->rank; axis++) {
        strides[axis] *= 2;
    }
    return (one_in(state, 3) ? -1 : 1) *
           (interleaves ? 1 : span + room + random_between(state, 1, 3));
}

static void make_planar(uint64_t *state, surefft_problem *problem) {
    const bool is_complex = problem->kind == SUREFFT_COMPLEX;
    if (is_complex && !one_in(state, 4)) {
        problem->signal_imaginary_offset = draw_imaginary_offset(state, SUREFFT_SIGNAL, problem);
    }
    if ((is_complex || verify_real_axis(problem) >= 0) && !one_in(state, 4) &&
        !(problem->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE))) {
        problem->spectrum_imaginary_offset =
            draw_imaginary_offset(state, SUREFFT_SPECTRUM, problem);
    }
    /* With the larger offset on both sides, lines can stay where they are in place. */
    int64_t *offsets[] = {&problem->signal_imaginary_offset, &problem->spectrum_imaginary_offset};
    if (llabs(*offsets[0]) > 1 && llabs(*offsets[1]) > 1 && !one_in(state, 3)) {
        *offsets[0] = *offsets[1] = *offsets[llabs(*offsets[1]) > llabs(*offsets[0])];
    }
}

static surefft_problem draw(uint64_t seed, int64_t elements, bool with_options) {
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
    choose_axes(state, &problem);
    if (with_options) {
        random_options(state, &problem);
    }
    choose_layouts(state, &problem);
    if (with_options && !problem.convolution && one_in(state, 5)) {
        make_planar(state, &problem);
    }
    return problem;
}

surefft_problem random_problem(uint64_t seed, int64_t elements) {
    return draw(seed, elements, false);
}

surefft_problem random_problem_with_options(uint64_t seed, int64_t elements) {
    return draw(seed, elements, true);
}
