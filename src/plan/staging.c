/* Reads from a problem's layouts what staging needs to know. */
#include "plan/staging.h"

#include "base/integers.h"

/* Lines are in place if they would be with both ends padded to the larger of the two. */
bool sf_lines_up(const sf_problem *problem, const sf_itinerary *way) {
    sf_layout from = way->ends[SF_LOAD].layout;
    sf_layout to = way->ends[SF_STORE].layout;
    for (int axis = 0; axis < from.rank; axis++) {
        if (axis != problem->real_axis) {
            from.length[axis] = to.length[axis] = sf_max(from.length[axis], to.length[axis]);
        }
    }
    const sf_axes real = problem->real_axis >= 0 ? 1U << problem->real_axis : 0;
    return sf_layouts_separate(&from, &to, ~real);
}

static bool can_hold(const sf_view *view, const sf_layout *hull) {
    bool can = view->layout.width == hull->width && view->storage == SF_AS_COMPUTED;
    for (int axis = 0; axis < hull->rank; axis++) {
        can &= view->layout.length[axis] >= hull->length[axis];
    }
    return can;
}

/* A real convolution's padded rows, as the complex numbers that they have room for. */
static sf_view padded_output(const sf_problem *problem, sf_view output) {
    const sf_layout room = sf_problem_room(problem, SUREFFT_RESULT);
    if (room.stride[problem->real_axis] == 1) {
        output.layout.width = 2;
        output.layout.stride[problem->real_axis] = 2;
        output.layout.length[problem->real_axis] = room.length[problem->real_axis] / 2;
    }
    return output;
}

void sf_choose_between(const sf_problem *problem, sf_direction direction, bool misplaced,
                       sf_itinerary *way) {
    const surefft_side input = problem->reads[direction];
    const bool given_up = problem->given.flags & (SUREFFT_IN_PLACE | SUREFFT_OVERWRITE_INPUT) &&
                          input != SUREFFT_FILTER;
    /* Rows that line up may still overlap themselves, along the real axis. */
    const bool writable = given_up && !sf_layout_overlaps(&way->ends[SF_LOAD].layout);
    const sf_view output = problem->padded_rows && problem->writes[direction] == SUREFFT_RESULT
                               ? padded_output(problem, way->ends[SF_STORE])
                               : way->ends[SF_STORE];
    way->between = (sf_view){.layout = output.layout};
    way->between.layout.width = sf_is_cosine_or_sine(problem->given.kind) ? 1 : 2;
    sf_itinerary_hull(way, 0, way->count, ~0U, &way->between.layout);
    way->staged = false;
    if (!misplaced && can_hold(&output, &way->between.layout)) {
        way->between = output;
    } else if (!misplaced && writable && can_hold(&way->ends[SF_LOAD], &way->between.layout)) {
        way->between = way->ends[SF_LOAD];
    } else {
        way->staged = way->count > 1;
    }
}

sf_axes sf_separable_axes(const sf_problem *problem, const sf_itinerary *way) {
    const sf_layout *from = &way->ends[SF_LOAD].layout;
    const sf_layout *to = &way->ends[SF_STORE].layout;
    sf_axes axes = sf_all_axes(from->rank) & ~problem->transformed;
    if (!way->in_place) {
        return axes;
    }
    for (int axis = 0; axis < from->rank; axis++) {
        axes &= ~((unsigned)(from->stride[axis] != to->stride[axis]) << axis);
    }
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(&problem->side[sf_problem_partner(problem, SUREFFT_SIGNAL)], order);
    for (int i = 0; i < from->rank && !sf_layouts_separate(from, to, axes); i++) {
        axes &= ~(1U << order[i]);
    }
    return axes;
}

bool sf_find_loan(const sf_builder *builder, sf_loan *loan) {
    const sf_problem *problem = builder->problem;
    const sf_layout *output = &problem->side[SUREFFT_SIGNAL];
    const sf_extent extent = problem->extent[SUREFFT_SIGNAL];
    const int64_t member_bytes =
        sf_layout_count(&problem->side[SUREFFT_SPECTRUM], problem->transformed) * 2 *
        problem->scalar_bytes;
    /* About what a ring takes. A larger loan would leave more members to be done the slow way. */
    loan->budget = builder->target->cache_bytes / 5 * 2;
    if (!builder->target->gpu || problem->in_place || sf_fused_option(&problem->given) ||
        extent.below > 0 || extent.above != sf_layout_count(output, ~0U) ||
        loan->budget <= builder->staging_budget + member_bytes) {
        return false;
    }
    for (loan->axis = 0; loan->axis < output->rank; loan->axis++) {
        const int64_t length = output->length[loan->axis];
        const int64_t stride = output->stride[loan->axis];
        if (length > 1 && stride * length == extent.above) {
            const int64_t bytes = loan->budget + member_bytes + SF_ALIGNMENT;
            loan->first = length - sf_divide_up(bytes, stride * problem->scalar_bytes);
            return !sf_has_axis(problem->transformed, loan->axis) && 2 * loan->first > length;
        }
    }
    return false;
}
