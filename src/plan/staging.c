/* Reads from a problem's layouts what staging needs to know. */
#include "plan/staging.h"

#include "base/integers.h"

bool sf_lines_up(const sf_problem *problem) {
    const sf_layout *signal = &problem->side[SUREFFT_SIGNAL];
    const sf_layout *spectrum = &problem->side[SUREFFT_SPECTRUM];
    const sf_axes real = problem->real_axis >= 0 ? 1U << problem->real_axis : 0;
    return sf_layouts_separate(signal, spectrum, ~real);
}

sf_axes sf_separable_axes(const sf_problem *problem) {
    const sf_layout *signal = &problem->side[SUREFFT_SIGNAL];
    const sf_layout *spectrum = &problem->side[SUREFFT_SPECTRUM];
    sf_axes axes = sf_all_axes(signal->rank) & ~problem->transformed;
    if (!problem->in_place) {
        return axes;
    }
    for (int axis = 0; axis < signal->rank; axis++) {
        axes &= ~((unsigned)(signal->stride[axis] != spectrum->stride[axis]) << axis);
    }
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(spectrum, order);
    for (int i = 0; i < signal->rank && !sf_layouts_separate(signal, spectrum, axes); i++) {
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
    if (!builder->target->gpu || problem->in_place || extent.below > 0 ||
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
