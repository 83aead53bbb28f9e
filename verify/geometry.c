/* Reads a problem as the header and the contract describe it. */
#include "geometry.h"

#include "values.h"

#include <stdlib.h>

bool verify_is_listed(const surefft_problem *problem, int axis) {
    bool listed = problem->axis_count == 0;
    for (int i = 0; i < problem->axis_count && i < SUREFFT_MAX_RANK; i++) {
        listed |= problem->axes[i] == axis || problem->axes[i] == axis - problem->rank;
    }
    return listed;
}

bool verify_has_side(const surefft_problem *problem, int side) {
    return side == SUREFFT_BEFORE  ? problem->flags & SUREFFT_GATE_BEFORE
           : side == SUREFFT_AFTER ? problem->flags & SUREFFT_GATE_AFTER
                                   : side <= SUREFFT_SPECTRUM || problem->convolution;
}

int verify_next_side(const surefft_problem *problem, int side) {
    do {
        side++;
    } while (side < VERIFY_SIDES && !verify_has_side(problem, side));
    return side;
}

int64_t *verify_strides(surefft_problem *problem, surefft_side side) {
    int64_t *const strides[] = {problem->signal_strides, problem->spectrum_strides,
                                problem->filter_strides, problem->result_strides,
                                problem->before_strides, problem->after_strides};
    return strides[side];
}

static int64_t count_taps(const surefft_problem *problem, int axis) {
    const int64_t usual = verify_is_listed(problem, axis) ? problem->shape[axis] : 1;
    return problem->filter_shape[axis] ? problem->filter_shape[axis] : usual;
}

int64_t verify_batch_length(const surefft_problem *problem, int axis) {
    return problem->shape[axis] == 1 ? count_taps(problem, axis) : problem->shape[axis];
}

int64_t verify_mode_length(const surefft_problem *problem, int axis) {
    const int64_t samples = problem->shape[axis];
    const int64_t taps = count_taps(problem, axis);
    return problem->convolution == SUREFFT_FULL    ? samples + taps - 1
           : problem->convolution == SUREFFT_VALID ? llabs(samples - taps) + 1
                                                   : samples;
}

static int64_t count_results(const surefft_problem *problem, int axis) {
    return problem->result_shape[axis]
               ? problem->result_shape[axis]
               : verify_mode_length(problem, axis) - problem->result_start[axis];
}

/* Where the mode's result starts in the full one. All but the causal mode keep the middle. */
static int64_t mode_start(const surefft_problem *problem, int axis) {
    const int64_t full = problem->shape[axis] + count_taps(problem, axis) - 1;
    return problem->convolution == SUREFFT_CAUSAL ? 0
                                                  : (full - verify_mode_length(problem, axis)) / 2;
}

static bool is_cropped(const surefft_problem *problem, int axis) {
    return problem->result_start[axis] != 0 ||
           count_results(problem, axis) != verify_mode_length(problem, axis);
}

bool verify_keeps_part(const surefft_problem *problem) {
    bool part = problem->convolution == SUREFFT_CAUSAL;
    for (int axis = 0; axis < problem->rank; axis++) {
        part |= verify_is_listed(problem, axis) && is_cropped(problem, axis);
    }
    return part;
}

bool verify_is_transformed(const surefft_problem *problem, int axis) {
    const bool has_one_sample = (problem->shape[axis] == 1) != (count_taps(problem, axis) == 1);
    return verify_is_listed(problem, axis) &&
           !(problem->convolution && has_one_sample && problem->lengths[axis] == 0 &&
             !is_cropped(problem, axis));
}

bool verify_has_blocks(const surefft_problem *problem, const int64_t *lengths) {
    bool has = false;
    for (int axis = 0; axis < problem->rank && problem->convolution > SUREFFT_CIRCULAR; axis++) {
        const int64_t start = mode_start(problem, axis) + problem->result_start[axis];
        const int64_t samples = problem->shape[axis];
        const int64_t length = lengths[axis];
        has |= verify_is_transformed(problem, axis) && length > 0 &&
               (length < samples || length < start + count_results(problem, axis) ||
                length < samples + count_taps(problem, axis) - 1 - start);
    }
    return has;
}

surefft_kind verify_kind(const surefft_problem *problem, int axis) {
    return problem->axis_kinds[axis] ? problem->axis_kinds[axis] : problem->kind;
}

bool verify_has_kind(const surefft_problem *problem, bool cosine_or_sine) {
    bool found = false;
    for (int axis = 0; axis < problem->rank; axis++) {
        found |= verify_is_listed(problem, axis) &&
                 (verify_kind(problem, axis) > SUREFFT_REAL) == cosine_or_sine;
    }
    return found;
}

int verify_real_axis(const surefft_problem *problem) {
    int last = -1;
    for (int i = 0; i < (problem->axis_count ? problem->axis_count : problem->rank); i++) {
        const int axis =
            problem->axis_count ? (problem->axes[i] + problem->rank) % problem->rank : i;
        const bool real = verify_kind(problem, axis) == SUREFFT_REAL;
        last = real && verify_is_transformed(problem, axis) ? axis : last;
    }
    return last;
}

static void find_axes(const surefft_plan_info *info, verify_geometry *geometry) {
    const surefft_problem *problem = &geometry->problem;
    geometry->real_axis = verify_real_axis(problem);
    const int64_t *usual = problem->convolution > SUREFFT_CIRCULAR ? info->lengths : problem->shape;
    geometry->points = 1;
    geometry->terms = (verify_array){.rank = problem->rank, .count = 1};
    for (int axis = 0; axis < problem->rank; axis++) {
        geometry->transformed[axis] = verify_is_transformed(problem, axis);
        const int64_t length = problem->lengths[axis] ? problem->lengths[axis] : usual[axis];
        geometry->lengths[axis] = geometry->transformed[axis] ? length : 1;
        geometry->points *= geometry->lengths[axis];
        const bool summed = !verify_is_listed(problem, axis) && problem->result_shape[axis] == 1;
        geometry->terms.shape[axis] = summed ? verify_batch_length(problem, axis) : 1;
        geometry->terms.count *= geometry->terms.shape[axis];
    }
}

static int64_t count_bins(const verify_geometry *geometry, int axis) {
    return axis == geometry->real_axis ? geometry->lengths[axis] / 2 + 1 : geometry->lengths[axis];
}

static int64_t length_of(const verify_geometry *geometry, surefft_side side, int axis) {
    const surefft_problem *problem = &geometry->problem;
    side = side == SUREFFT_AFTER ? SUREFFT_RESULT : side;
    const int64_t samples = problem->shape[axis];
    const int64_t taps = problem->convolution ? count_taps(problem, axis) : samples;
    if (!verify_is_listed(problem, axis) && side == SUREFFT_RESULT) {
        return problem->result_shape[axis] == 1 ? 1 : verify_batch_length(problem, axis);
    }
    if (!geometry->transformed[axis] && side == SUREFFT_SPECTRUM) {
        return taps;
    }
    switch (side) {
    case SUREFFT_SPECTRUM:
        return problem->spectrum_shape[axis] ? problem->spectrum_shape[axis]
                                             : count_bins(geometry, axis);
    case SUREFFT_FILTER:
        return taps;
    case SUREFFT_RESULT:
        return count_results(problem, axis);
    default:
        return samples;
    }
}

/* NULL if they are left to the plan. */
static const int64_t *stated_strides(const surefft_problem *problem, surefft_side side) {
    const int64_t *given = verify_strides((surefft_problem *)problem, side);
    static const uint32_t flags[VERIFY_SIDES] = {SUREFFT_SIGNAL_STRIDED, SUREFFT_SPECTRUM_STRIDED,
                                                 SUREFFT_FILTER_STRIDED, 0};
    bool stated = problem->flags & flags[side];
    for (int axis = 0; axis < problem->rank; axis++) {
        stated |= given[axis] != 0;
    }
    return stated ? given : NULL;
}

static int width_of(const surefft_problem *problem, surefft_side side) {
    if (side != SUREFFT_SPECTRUM) {
        return problem->kind == SUREFFT_COMPLEX ? 2 : 1;
    }
    const bool detected = problem->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE);
    const bool stays_real = problem->kind != SUREFFT_COMPLEX && !verify_has_kind(problem, false);
    return stays_real || detected ? 1 : 2;
}

static verify_scalar scalar_of(const surefft_problem *problem, surefft_side side) {
    const verify_scalar stored = verify_scalar_of(problem->precision);
    const bool widened = problem->convolution && side == SUREFFT_SPECTRUM;
    return widened && stored != VERIFY_F64 ? VERIFY_F32 : stored;
}

static verify_array array_of(const verify_geometry *geometry, surefft_side side) {
    const surefft_problem *problem = &geometry->problem;
    /* Strides that the problem states are taken from it, in case the plan misread them. */
    const int64_t *stated = stated_strides(problem, side);
    const int64_t *strides = stated ? stated : geometry->layout[side].strides;
    verify_array array = {
        .rank = problem->rank,
        .width = width_of(problem, side),
        .planar = side == SUREFFT_SIGNAL     ? problem->signal_imaginary_offset
                  : side == SUREFFT_SPECTRUM ? problem->spectrum_imaginary_offset
                                             : 0,
        .scalar = scalar_of(problem, side),
    };
    /* Unsigned, because the axes of an empty array may have a product of any size. */
    uint64_t count = 1;
    for (int axis = 0; axis < array.rank; axis++) {
        array.shape[axis] = length_of(geometry, side, axis);
        count *= (uint64_t)array.shape[axis];
    }
    array.count = (int64_t)count;
    for (int axis = 0; axis < array.rank && count > 0; axis++) {
        array.strides[axis] =
            array.shape[axis] > 1 ? strides[axis] * (array.planar ? 1 : array.width) : 0;
    }
    return array;
}

static void find_scales(verify_geometry *geometry) {
    const surefft_problem *problem = &geometry->problem;
    long double period = 1;
    for (int axis = 0; axis < problem->rank; axis++) {
        period *= geometry->transformed[axis] ? verify_period(geometry, axis) : 1;
    }
    const long double both = problem->norm == SUREFFT_NORM_ORTHO ? 1 / sqrtl(period) : 1;
    const bool adjoint = problem->flags & SUREFFT_ADJOINT;
    geometry->scale[adjoint ? VERIFY_INVERSE : VERIFY_FORWARD] =
        problem->norm == SUREFFT_NORM_FORWARD ? 1 / period : both;
    geometry->scale[adjoint ? VERIFY_FORWARD : VERIFY_INVERSE] =
        problem->norm == SUREFFT_NORM_BACKWARD ? 1 / period : both;
    geometry->scale[VERIFY_FILTER] = 1;
    geometry->scale[VERIFY_CONVOLVE] = 1;
    geometry->round_trip = problem->norm == SUREFFT_NORM_NONE ? period : 1;
}

void verify_shape(const surefft_problem *problem, surefft_side side, int64_t *shape) {
    verify_geometry geometry = {.problem = *problem};
    find_axes(&(surefft_plan_info){0}, &geometry);
    for (int axis = 0; axis < problem->rank; axis++) {
        shape[axis] = length_of(&geometry, side, axis);
    }
}

surefft_status verify_geometry_create(const surefft_problem *problem, const surefft_plan *plan,
                                      verify_geometry *geometry) {
    *geometry = (verify_geometry){.problem = *problem, .side_count = problem->convolution ? 4 : 2};
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    surefft_status status = surefft_plan_get_info(plan, &info);
    find_axes(&info, geometry);
    VERIFY_FOR_SIDES(side, problem) {
        geometry->layout[side] = (surefft_layout)SUREFFT_INIT(surefft_layout);
        status = status
                     ? status
                     : surefft_plan_get_layout(plan, (surefft_side)side, &geometry->layout[side]);
        geometry->side[side] = array_of(geometry, (surefft_side)side);
    }
    find_scales(geometry);
    const int allowance = verify_has_kind(problem, true) || problem->convolution ? 2 : 1;
    geometry->bound =
        allowance *
        verify_bound(problem->precision, (double)geometry->points * (double)geometry->terms.count);
    return status;
}

verify_array verify_room(const verify_geometry *geometry) {
    const surefft_problem *problem = &geometry->problem;
    const int axis = geometry->real_axis;
    verify_array room = geometry->side[SUREFFT_SIGNAL];
    if (problem->convolution == SUREFFT_CIRCULAR && problem->flags & SUREFFT_IN_PLACE &&
        axis >= 0 && !stated_strides(problem, SUREFFT_SIGNAL) &&
        !stated_strides(problem, SUREFFT_RESULT)) {
        room.count /= room.shape[axis];
        room.shape[axis] = 2 * (room.shape[axis] / 2 + 1);
        room.count *= room.shape[axis];
        room.strides[axis] = geometry->layout[SUREFFT_SIGNAL].strides[axis];
    }
    return room;
}

int64_t verify_period(const verify_geometry *geometry, int axis) {
    const surefft_kind kind = verify_kind(&geometry->problem, axis);
    const int64_t length = geometry->lengths[axis];
    return kind <= SUREFFT_REAL || kind > SUREFFT_DST4
               ? length
               : 2 * (length - (kind == SUREFFT_DCT1) + (kind == SUREFFT_DST1));
}

int64_t verify_lag(const verify_geometry *geometry, int axis) {
    const surefft_problem *problem = &geometry->problem;
    if (!geometry->transformed[axis] || problem->convolution == SUREFFT_CIRCULAR) {
        return problem->result_start[axis];
    }
    const int64_t start = mode_start(problem, axis) + problem->result_start[axis];
    return problem->flags & SUREFFT_CORRELATE ? start - (count_taps(problem, axis) - 1) : start;
}

void verify_filter_index(const verify_geometry *geometry, const int64_t *index, int64_t *filter) {
    const surefft_problem *problem = &geometry->problem;
    for (int axis = 0; axis < problem->rank; axis++) {
        const int64_t taps = geometry->side[SUREFFT_FILTER].shape[axis];
        filter[axis] = index[axis];
        if (verify_is_listed(problem, axis) && !geometry->transformed[axis] && taps > 1) {
            filter[axis] += mode_start(problem, axis);
            filter[axis] =
                problem->flags & SUREFFT_CORRELATE ? taps - 1 - filter[axis] : filter[axis];
        }
    }
}

int64_t verify_members(const verify_geometry *geometry, surefft_side side) {
    const verify_array *array = &geometry->side[side];
    int64_t members = array->count > 0;
    for (int axis = 0; axis < array->rank; axis++) {
        members *= geometry->transformed[axis] ? 1 : array->shape[axis];
    }
    return members;
}

static bool reads_all(const verify_geometry *geometry) {
    bool all = true;
    for (int axis = 0; axis < geometry->problem.rank; axis++) {
        all &= !geometry->transformed[axis] ||
               geometry->problem.shape[axis] <= geometry->lengths[axis];
    }
    return all;
}

bool verify_is_allowed(const verify_geometry *geometry, verify_direction direction) {
    static const uint32_t forbidding[] = {SUREFFT_INVERSE_ONLY,
                                          SUREFFT_FORWARD_ONLY | SUREFFT_POWER | SUREFFT_MAGNITUDE,
                                          SUREFFT_SPECTRUM_GIVEN | SUREFFT_FILTER_GIVEN, 0};
    const bool convolves = geometry->problem.convolution != SUREFFT_NO_CONVOLUTION;
    return convolves == (direction >= VERIFY_FILTER) &&
           !(geometry->problem.flags & forbidding[direction]) &&
           (direction != VERIFY_INVERSE || reads_all(geometry));
}

size_t verify_window_count(const surefft_problem *problem) {
    if (problem->frame) {
        return (size_t)problem->frame;
    }
    size_t count = 0;
    for (int axis = 0; axis < problem->rank && axis < SUREFFT_MAX_RANK; axis++) {
        const int64_t stored = problem->shape[axis];
        const int64_t length = problem->lengths[axis];
        const int64_t read = length > 0 && length < stored ? length : stored;
        const bool windowed =
            verify_is_listed(problem, axis) && verify_kind(problem, axis) <= SUREFFT_REAL;
        count += windowed && read > 0 ? (size_t)read : 0;
    }
    return count;
}

bool verify_is_reversible(const verify_geometry *geometry) {
    const surefft_problem *problem = &geometry->problem;
    bool whole = !problem->convolution && !problem->window && reads_all(geometry) &&
                 !(problem->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE));
    for (int axis = 0; axis < problem->rank; axis++) {
        whole &= !geometry->transformed[axis] ||
                 geometry->side[SUREFFT_SPECTRUM].shape[axis] == count_bins(geometry, axis);
    }
    return whole;
}

int64_t verify_member_offset(const verify_geometry *geometry, surefft_side side,
                             const int64_t *index) {
    int64_t offset = 0;
    for (int axis = 0; axis < geometry->problem.rank; axis++) {
        offset +=
            geometry->transformed[axis] ? 0 : index[axis] * geometry->side[side].strides[axis];
    }
    return offset;
}

void verify_choose_index(const verify_geometry *geometry, surefft_side side, bool transformed,
                         uint64_t seed, int choice, int64_t *index) {
    const verify_array *array = &geometry->side[side];
    for (int axis = 0; axis < array->rank; axis++) {
        const int64_t length = geometry->transformed[axis] == transformed ? array->shape[axis] : 1;
        const uint64_t random = verify_hash(seed + 1, choice * SUREFFT_MAX_RANK + axis);
        index[axis] = choice < 2 ? choice * (length - 1) : (int64_t)(random % (uint64_t)length);
    }
}
