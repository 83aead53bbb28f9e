/* Checks a description, and works out its layouts and scales. */
#include "problem/problem.h"

#include "base/integers.h"
#include "base/status.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    KNOWN_FLAGS = SUREFFT_MEASURE * 2 - 1
};

const char *sf_side_name(surefft_side side) {
    return side == SUREFFT_SIGNAL ? "signal" : "spectrum";
}

sf_title sf_problem_title(const sf_problem *problem) {
    sf_title title;
    int length = sprintf(title.text, "%s%s transform of ", problem->in_place ? "in-place " : "",
                         problem->given.kind == SUREFFT_REAL ? "real" : "complex");
    for (int axis = 0; axis < problem->given.rank; axis++) {
        length +=
            sprintf(title.text + length, "%s%" PRId64, axis ? "×" : "", problem->given.shape[axis]);
    }
    return title;
}

static surefft_status check_range(const char *field, int64_t value, int64_t least, int64_t most) {
    if (value < least || value > most) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "%s is %" PRId64 "; it must be from %" PRId64 " to %" PRId64, field, value,
                       least, most);
    }
    return SUREFFT_OK;
}

surefft_status sf_problem_check_fields(const surefft_problem *given) {
    SF_TRY(check_range("kind", given->kind, SUREFFT_COMPLEX, SUREFFT_REAL));
    SF_TRY(check_range("precision", given->precision, SUREFFT_F32, SUREFFT_F64));
    SF_TRY(check_range("norm", given->norm, SUREFFT_NORM_BACKWARD, SUREFFT_NORM_NONE));
    SF_TRY(check_range("rank", given->rank, 1, SUREFFT_MAX_RANK));
    SF_TRY(check_range("axis_count", given->axis_count, 0, SUREFFT_MAX_RANK));
    SF_TRY(check_range("threads", given->threads, 0, INT32_MAX));
    if (given->flags & ~(uint32_t)KNOWN_FLAGS) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "flags has the bits 0x%x, which surefft %s does not know; clear them, or "
                       "use a newer release",
                       given->flags & ~(uint32_t)KNOWN_FLAGS, surefft_version());
    }
    if (given->flags & SUREFFT_FORWARD_ONLY && given->flags & SUREFFT_INVERSE_ONLY) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "flags has both SUREFFT_FORWARD_ONLY and SUREFFT_INVERSE_ONLY; clear both "
                       "for a plan that runs either way");
    }
    return SUREFFT_OK;
}

static surefft_status choose_axes(sf_problem *problem) {
    const surefft_problem *given = &problem->given;
    if (given->axis_count == 0) {
        for (int i = 0; i < SUREFFT_MAX_RANK; i++) {
            if (given->axes[i] != 0) {
                return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                               "axes[%d] is set, but axis_count is 0, which means every axis; set "
                               "axis_count to the number of axes listed",
                               i);
            }
        }
        problem->transformed = sf_all_axes(given->rank);
    }
    int last = given->rank - 1;
    for (int i = 0; i < given->axis_count; i++) {
        if (given->axes[i] < -given->rank || given->axes[i] >= given->rank) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "axis %d is out of range for an array of rank %d; use %d to %d",
                           given->axes[i], given->rank, -given->rank, given->rank - 1);
        }
        last = given->axes[i] < 0 ? given->axes[i] + given->rank : given->axes[i];
        if (sf_has_axis(problem->transformed, last)) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "axis %d is repeated in axes; list it once",
                           last);
        }
        problem->transformed |= 1U << last;
    }
    problem->real_axis = given->kind == SUREFFT_REAL ? last : -1;
    return SUREFFT_OK;
}

static surefft_status check_shape(sf_problem *problem) {
    for (int axis = 0; axis < problem->given.rank; axis++) {
        const int64_t length = problem->given.shape[axis];
        const bool transformed = sf_has_axis(problem->transformed, axis);
        if (length < (transformed ? 1 : 0)) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "axis %d has length %" PRId64 "; %s needs a length of at least %d", axis,
                           length, transformed ? "a transformed axis" : "a batch axis",
                           transformed ? 1 : 0);
        }
        problem->empty |= length == 0;
    }
    return SUREFFT_OK;
}

static const int64_t *given_strides(const surefft_problem *given, surefft_side side) {
    return side == SUREFFT_SIGNAL ? given->signal_strides : given->spectrum_strides;
}

bool sf_problem_is_strided(const surefft_problem *given, surefft_side side) {
    bool strided =
        given->flags & (side == SUREFFT_SIGNAL ? SUREFFT_SIGNAL_STRIDED : SUREFFT_SPECTRUM_STRIDED);
    for (int axis = 0; axis < given->rank; axis++) {
        strided |= given_strides(given, side)[axis] != 0;
    }
    return strided;
}

static void set_strides(const sf_problem *problem, surefft_side side, sf_layout *layout) {
    if (sf_problem_is_strided(&problem->given, side)) {
        for (int axis = 0; axis < layout->rank; axis++) {
            const int64_t stride = given_strides(&problem->given, side)[axis];
            const int64_t magnitude = sf_product(sf_abs(stride), layout->width);
            /* Nothing steps along an axis of one element, so its stride may be any number. */
            const bool unusable = layout->length[axis] == 1 && magnitude > SF_MAX_BYTES;
            layout->stride[axis] = unusable ? 0 : stride < 0 ? -magnitude : magnitude;
        }
    } else if (layout->width == 1 && problem->in_place) {
        const int64_t length = layout->length[problem->real_axis];
        layout->length[problem->real_axis] = sf_product(2, length / 2 + 1);
        sf_layout_pack(layout);
        layout->length[problem->real_axis] = length;
    } else {
        sf_layout_pack(layout);
    }
}

static surefft_status lay_out(sf_problem *problem, surefft_side side) {
    sf_layout *layout = &problem->side[side];
    layout->rank = problem->given.rank;
    layout->width = side == SUREFFT_SIGNAL && problem->real_axis >= 0 ? 1 : 2;
    for (int axis = 0; axis < layout->rank; axis++) {
        const bool halved = side == SUREFFT_SPECTRUM && axis == problem->real_axis;
        const int64_t length = problem->given.shape[axis];
        layout->length[axis] = halved ? length / 2 + 1 : length;
    }
    set_strides(problem, side, layout);

    const sf_axes all = sf_all_axes(layout->rank);
    const sf_extent extent = problem->extent[side] = sf_layout_extent(layout, all);
    const int64_t packed = sf_product(sf_layout_count(layout, all), layout->width);
    const int64_t scalars = sf_max(packed, sf_sum(extent.below, extent.above));
    if (sf_product(scalars, problem->scalar_bytes) > SF_MAX_BYTES) {
        return SF_FAIL(SUREFFT_ERROR_TOO_LARGE,
                       "the %s of the %s spans more than 2^56 bytes; check shape and %s_strides",
                       sf_side_name(side), sf_problem_title(problem).text, sf_side_name(side));
    }
    problem->overlaps[side] = sf_layout_overlaps(layout);
    return SUREFFT_OK;
}

static void set_scales(sf_problem *problem) {
    const long double points = sf_layout_count(&problem->side[0], problem->transformed);
    const surefft_norm norm = problem->given.norm;
    const long double both = norm == SUREFFT_NORM_ORTHO ? 1 / sqrtl(points) : 1;
    problem->scale[SF_FORWARD] = (double)(norm == SUREFFT_NORM_FORWARD ? 1 / points : both);
    problem->scale[SF_INVERSE] = (double)(norm == SUREFFT_NORM_BACKWARD ? 1 / points : both);
}

static bool is_excluded(const sf_problem *problem, sf_direction direction) {
    return problem->given.flags &
           (direction == SF_FORWARD ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY);
}

surefft_status sf_problem_check_direction(const sf_problem *problem, sf_direction direction) {
    const char *name = direction == SF_FORWARD ? "forward" : "inverse";
    if (is_excluded(problem, direction)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the plan was made with %s; plan without that flag to run the %s transform",
                       direction == SF_FORWARD ? "SUREFFT_INVERSE_ONLY" : "SUREFFT_FORWARD_ONLY",
                       name);
    }
    const surefft_side written = (surefft_side)!direction;
    if (!problem->overlaps[written]) {
        return SUREFFT_OK;
    }
    const sf_layout *layout = &problem->side[written];
    char steps[SUREFFT_MAX_RANK * 48];
    int length = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        length += sprintf(steps + length, "%s%" PRId64 " by %" PRId64, axis ? ", " : "",
                          layout->length[axis], layout->stride[axis] / layout->width);
    }
    return SF_FAIL(SUREFFT_ERROR_OVERLAP,
                   "the %s transform cannot write the %s, which overlaps itself (lengths by "
                   "%s_strides: %s); make each stride clear the axes with smaller ones",
                   name, sf_side_name(written), sf_side_name(written), steps);
}

sf_extent sf_problem_buffer_extent(const sf_problem *problem, surefft_side side) {
    return problem->in_place ? sf_extent_union(problem->extent[0], problem->extent[1])
                             : problem->extent[side];
}

surefft_status sf_problem_create(const surefft_problem *given, sf_problem *problem) {
    SF_TRY(sf_problem_check_fields(given));
    *problem = (sf_problem){
        .given = *given,
        .scalar_bytes = given->precision == SUREFFT_F32 ? 4 : 8,
        .in_place = given->flags & SUREFFT_IN_PLACE,
    };
    problem->given.device = NULL;
    SF_TRY(choose_axes(problem));
    SF_TRY(check_shape(problem));
    SF_TRY(lay_out(problem, SUREFFT_SIGNAL));
    SF_TRY(lay_out(problem, SUREFFT_SPECTRUM));
    set_scales(problem);
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        problem->runs[direction] =
            !is_excluded(problem, direction) && !problem->overlaps[!direction];
    }
    if (!problem->runs[SF_FORWARD] && !problem->runs[SF_INVERSE]) {
        const sf_direction wanted = is_excluded(problem, SF_FORWARD) ? SF_INVERSE : SF_FORWARD;
        return sf_problem_check_direction(problem, wanted);
    }
    return SUREFFT_OK;
}
