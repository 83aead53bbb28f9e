/* Reads from a problem's layouts what staging needs to know. */
#include "passes/staging.h"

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

void sf_choose_between(const sf_problem *problem, sf_direction direction, bool misplaced,
                       sf_itinerary *way) {
    const surefft_side input = problem->reads[direction];
    const bool given_up = problem->overwrites && input != SUREFFT_FILTER;
    /* Rows that line up may still overlap themselves, along the real axis. */
    const bool writable = given_up && !sf_layout_overlaps(&way->ends[SF_LOAD].layout);
    sf_view output = way->ends[SF_STORE];
    if (problem->writes[direction] == SUREFFT_RESULT) {
        output.layout = sf_problem_as_workspace(problem, SUREFFT_RESULT);
    }
    way->between = (sf_view){.layout = output.layout};
    way->between.layout.width = sf_problem_width(problem);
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
    if (problem->in_place || !sf_problem_is_plain(problem) || extent.below > 0 ||
        extent.above != sf_layout_count(output, ~0U) ||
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
