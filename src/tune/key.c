/* Describes a canonical problem again, in one fixed spelling. */
#include "problem/description.h"
#include "problem/token.h"
#include "tune/tune.h"

#include <string.h>

static void describe_axes(const sf_problem *problem, surefft_problem *given) {
    bool one_kind = sf_problem_width(problem) == 1;
    for (int axis = 0; axis < problem->rank; axis++) {
        const surefft_kind kind = problem->kind[axis];
        one_kind &= !kind || given->kind == SUREFFT_REAL || kind == given->kind;
        given->kind = one_kind && kind ? kind : given->kind;
        given->axis_kinds[axis] = kind == given->kind ? 0 : kind;
        if (sf_has_axis(problem->transformed, axis) && axis != problem->real_axis) {
            given->axes[given->axis_count++] = axis;
        }
    }
    if (problem->real_axis >= 0) {
        given->axes[given->axis_count++] = problem->real_axis;
    }
    if (given->axis_count == problem->rank && given->axes[problem->rank - 1] == problem->rank - 1) {
        given->axis_count = 0;
        memset(given->axes, 0, sizeof given->axes);
    }
}

/* States the options that change the passes. All windows have the same passes, so Hann's stands for
 * any of them. */
static void describe_options(const sf_problem *problem, surefft_problem *given) {
    for (int axis = 0; axis < problem->rank; axis++) {
        const int64_t bins = problem->side[SUREFFT_SPECTRUM].length[axis];
        if (sf_has_axis(problem->transformed, axis)) {
            const bool stated = problem->convolution || problem->length[axis] != given->shape[axis];
            given->lengths[axis] = stated ? problem->length[axis] : 0;
            given->spectrum_shape[axis] = bins != sf_problem_bins(problem, axis) ? bins : 0;
            given->filter_shape[axis] = problem->side[SUREFFT_FILTER].length[axis];
        } else if (problem->convolution) {
            given->filter_shape[axis] = bins;
            given->result_shape[axis] = sf_has_axis(problem->summed, axis);
        }
        if (sf_has_axis(problem->cropped, axis)) {
            given->result_start[axis] = problem->result_start[axis];
            given->result_shape[axis] = problem->side[SUREFFT_RESULT].length[axis];
        }
        given->flags |= problem->first[axis] && !problem->convolution ? SUREFFT_CENTERED_SIGNAL : 0;
        given->window = problem->window[axis] ? SUREFFT_HANN : given->window;
    }
    given->convolution = problem->convolution;
    given->flags |= problem->reduction | (problem->centered ? SUREFFT_CENTERED : 0) |
                    (problem->orthogonal ? SUREFFT_ORTHOGONALIZE : 0) |
                    (problem->gated[0] ? SUREFFT_GATE_BEFORE : 0) |
                    (problem->gated[1] ? SUREFFT_GATE_AFTER : 0) |
                    (problem->adjoint ? SUREFFT_ADJOINT : 0) |
                    (problem->correlates ? SUREFFT_CORRELATE : 0);
}

/* Only strides that differ from the default are stated. */
static void describe_strides(const sf_problem *problem, surefft_problem *given) {
    sf_problem packed;
    const bool packs = sf_problem_create(given, &packed) == SUREFFT_OK;
    SF_FOR_SIDES(side, problem) {
        const sf_layout *layout = &problem->side[side];
        const bool read =
            side != SUREFFT_FILTER || problem->runs[SF_FORWARD] || problem->takes_filter;
        if (read && !(packs && sf_layouts_same_strides(layout, &packed.side[side]))) {
            given->flags |= sf_strided_flag(side);
            for (int axis = 0; axis < problem->rank; axis++) {
                sf_given_strides(given, side)[axis] =
                    layout->stride[axis] / sf_layout_grain(layout);
            }
        }
    }
}

sf_token sf_tuning_token(const sf_problem *problem) {
    static const surefft_precision precisions[] = {SUREFFT_F32, SUREFFT_F16, SUREFFT_BF16,
                                                   SUREFFT_F32};
    const sf_layout *signal = &problem->side[SUREFFT_SIGNAL];
    const sf_storage storage = problem->storage[SUREFFT_SIGNAL];
    surefft_problem given = surefft_describe(
        signal->width == 1 ? SUREFFT_REAL : SUREFFT_COMPLEX,
        problem->scalar_bytes == sizeof(double) ? SUREFFT_F64
                                                : precisions[sf_min(storage, SF_CALLED)],
        problem->rank, signal->length, problem->in_place ? SUREFFT_IN_PLACE : 0);
    describe_axes(problem, &given);
    describe_options(problem, &given);
    const bool may_stage = signal->width == 1 || !sf_problem_is_plain(problem);
    given.flags |=
        problem->overwrites && !problem->in_place && may_stage ? SUREFFT_OVERWRITE_INPUT : 0;
    given.flags |= problem->runs[SF_FORWARD] ? 0
                   : problem->takes_filter   ? SUREFFT_FILTER_GIVEN
                   : problem->convolution    ? SUREFFT_SPECTRUM_GIVEN
                                             : SUREFFT_INVERSE_ONLY;
    given.flags |= problem->runs[SF_INVERSE] || problem->convolution ? 0 : SUREFFT_FORWARD_ONLY;
    given.workspace_limit = problem->workspace_limit;
    given.signal_imaginary_offset = signal->imaginary;
    given.spectrum_imaginary_offset = problem->side[SUREFFT_SPECTRUM].imaginary;
    describe_strides(problem, &given);
    sf_token token;
    sf_token_format(&given, token.text);
    /* Only the child of an exchange can have 16 bits on one side alone. */
    const sf_storage other = problem->storage[sf_problem_output(problem)];
    const size_t used = strlen(token.text);
    if (other != storage) {
        snprintf(token.text + used, sizeof token.text - used, ":stored=%d,%d", storage, other);
    }
    return token;
}

bool sf_tuning_token_serves(const char *token, const sf_problem *problem) {
    surefft_problem given = SUREFFT_INIT(surefft_problem);
    sf_problem stored;
    if (sf_token_parse(token, &given) != SUREFFT_OK) {
        return false;
    }
    given.window = given.window ? SUREFFT_HANN : SUREFFT_NO_WINDOW;
    if (sf_problem_create(&given, &stored) != SUREFFT_OK) {
        return false;
    }
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        if (!problem->runs[direction]) {
            sf_problem_drop_direction(&stored, direction);
        }
    }
    return strcmp(sf_tuning_token(&stored).text, sf_tuning_token(problem).text) == 0;
}
