/* Reads a problem as the header and the contract describe it. */
#include "geometry.h"

#include <math.h>

static void find_axes(const surefft_problem *problem, verify_geometry *geometry) {
    const int count = problem->axis_count ? problem->axis_count : problem->rank;
    geometry->points = 1;
    for (int i = 0; i < count; i++) {
        const int axis =
            problem->axis_count ? (problem->axes[i] + problem->rank) % problem->rank : i;
        geometry->transformed[axis] = true;
        geometry->points *= problem->shape[axis];
        geometry->real_axis = problem->kind == SUREFFT_REAL ? axis : -1;
    }
}

/* Strides that the problem states are taken from it, in case the plan misread them. */
static const int64_t *strides_of(const surefft_problem *problem, surefft_side side,
                                 const surefft_layout *layout) {
    const bool signal = side == SUREFFT_SIGNAL;
    const int64_t *given = signal ? problem->signal_strides : problem->spectrum_strides;
    bool stated = problem->flags & (signal ? SUREFFT_SIGNAL_STRIDED : SUREFFT_SPECTRUM_STRIDED);
    for (int axis = 0; axis < problem->rank; axis++) {
        stated |= given[axis] != 0;
    }
    return stated ? given : layout->strides;
}

static verify_array array_of(const surefft_problem *problem, const verify_geometry *geometry,
                             surefft_side side) {
    const int64_t *strides = strides_of(problem, side, &geometry->layout[side]);
    verify_array array = {
        .rank = problem->rank,
        .width = side == SUREFFT_SIGNAL && problem->kind == SUREFFT_REAL ? 1 : 2,
        .scalar_bytes = problem->precision == SUREFFT_F32 ? 4 : 8,
    };
    /* Unsigned, because the axes of an empty array may have a product of any size. */
    uint64_t count = 1;
    for (int axis = 0; axis < array.rank; axis++) {
        const bool halved = side == SUREFFT_SPECTRUM && axis == geometry->real_axis;
        array.shape[axis] = halved ? problem->shape[axis] / 2 + 1 : problem->shape[axis];
        count *= (uint64_t)array.shape[axis];
    }
    array.count = (int64_t)count;
    for (int axis = 0; axis < array.rank && count > 0; axis++) {
        array.strides[axis] = array.shape[axis] > 1 ? strides[axis] * array.width : 0;
    }
    return array;
}

surefft_status verify_geometry_create(const surefft_problem *problem, const surefft_plan *plan,
                                      verify_geometry *geometry) {
    *geometry = (verify_geometry){0};
    find_axes(problem, geometry);
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        geometry->layout[side] = (surefft_layout)SUREFFT_INIT(surefft_layout);
        const surefft_status status = surefft_plan_get_layout(plan, side, &geometry->layout[side]);
        if (status != SUREFFT_OK) {
            return status;
        }
        geometry->side[side] = array_of(problem, geometry, side);
    }
    const long double points = geometry->points;
    const long double both = problem->norm == SUREFFT_NORM_ORTHO ? 1 / sqrtl(points) : 1;
    geometry->scale[VERIFY_FORWARD] = problem->norm == SUREFFT_NORM_FORWARD ? 1 / points : both;
    geometry->scale[VERIFY_INVERSE] = problem->norm == SUREFFT_NORM_BACKWARD ? 1 / points : both;
    const double unit = problem->precision == SUREFFT_F32 ? 2 * 0x1p-24 : 3 * 0x1p-53;
    geometry->bound = unit * sqrt(1 + log2((double)points));
    return SUREFFT_OK;
}

int verify_weight(const verify_geometry *geometry, verify_direction direction, int axis,
                  int64_t index) {
    const bool halved = direction == VERIFY_INVERSE && axis == geometry->real_axis;
    return halved && index > 0 && 2 * index < geometry->side[SUREFFT_SIGNAL].shape[axis] ? 2 : 1;
}
