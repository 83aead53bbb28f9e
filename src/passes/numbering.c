/* The digits of a side that has a callback. */
#include "passes/numbering.h"

#include <string.h>

static bool is_nested(const sf_layout *layout) {
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(layout, order);
    int64_t reach = layout->width;
    for (const int *axis = order; axis < order + layout->rank; axis++) {
        if (layout->length[*axis] > 1 && sf_abs(layout->stride[*axis]) < reach) {
            return false;
        }
        reach += (layout->length[*axis] - 1) * sf_abs(layout->stride[*axis]);
    }
    return true;
}

sf_layout sf_numbering_layout(const sf_problem *problem, surefft_side side, int end) {
    sf_layout layout = problem->side[side];
    if (sf_is_called(problem->storage[side]) &&
        !(problem->callback[end].code->flags & SUREFFT_CUFFT_SIGNATURE) && !is_nested(&layout)) {
        sf_layout_pack_like(&layout, &problem->side[side]);
    }
    return layout;
}

/* Puts a digit above the others, or makes the highest one longer if the new one continues it. */
static void add_digit(sf_numbering *numbering, sf_index_digit added) {
    sf_index_digit *top = numbering->digit;
    if (numbering->count > 0 && added.unit == top->unit * top->length &&
        added.weight == top->weight * top->length && added.stride == top->stride * top->length) {
        top->length *= added.length;
    } else {
        memmove(top + 1, top, (size_t)numbering->count++ * sizeof *top);
        *top = added;
    }
}

/* An axis with a negative stride is counted from its far end. */
static void add_axes(sf_numbering *numbering, const sf_callback *callback, const sf_layout *walked,
                     const sf_layout *actual) {
    const int scalar_bytes = numbering->element_bytes / numbering->width;
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(walked, order);
    for (const int *axis = order; axis < order + walked->rank; axis++) {
        const int64_t length = walked->length[*axis];
        const int64_t sign = walked->stride[*axis] < 0 ? -1 : 1;
        if (length > 1) {
            numbering->first += sign < 0 ? (length - 1) * callback->index_stride[*axis] : 0;
            add_digit(numbering,
                      (sf_index_digit){length, sign * walked->stride[*axis] * scalar_bytes,
                                       sign * callback->index_stride[*axis],
                                       sign * actual->stride[*axis] * scalar_bytes});
        }
    }
}

sf_numbering sf_numbering_create(const sf_problem *problem, surefft_side side, int end) {
    const sf_callback *callback = &problem->callback[end];
    const sf_layout walked = sf_numbering_layout(problem, side, end);
    const sf_extent extent = sf_layout_extent(&walked, ~0U);
    const int scalar_bytes = sf_side_scalar_bytes(problem, side);
    const int element_bytes = walked.width * scalar_bytes;
    const int64_t bytes = (extent.below + extent.above) * scalar_bytes;
    sf_numbering numbering = {.code = callback->code,
                              .width = walked.width,
                              .element_bytes = element_bytes,
                              .repacked = !sf_layouts_same_strides(&walked, &problem->side[side]),
                              .narrow = bytes <= UINT32_MAX && callback->elements <= UINT32_MAX,
                              .below = extent.below * scalar_bytes};
    if (callback->code->flags & SUREFFT_CUFFT_SIGNATURE) {
        /* cuFFT's offset counts elements in memory. */
        numbering.first = -numbering.below / element_bytes;
        numbering.narrow &= numbering.below == 0;
        add_digit(&numbering,
                  (sf_index_digit){bytes / element_bytes, element_bytes, 1, element_bytes});
    } else {
        add_axes(&numbering, callback, &walked, &problem->side[side]);
    }
    return numbering;
}

sf_numbered_run sf_numbering_run(const sf_numbering *numbering, int64_t offset, int64_t step,
                                 int64_t count) {
    sf_numbered_run run = {.count = 1, .offset = -numbering->below, .index = numbering->first};
    int64_t rest = offset + numbering->below;
    bool stepped = false;
    for (int i = 0; i < numbering->count; i++) {
        const sf_index_digit *digit = &numbering->digit[i];
        const int64_t value = rest / digit->unit;
        rest %= digit->unit;
        run.offset += value * digit->stride;
        run.index += value * digit->weight;
        /* The run goes on while its steps change this digit alone. */
        const int64_t by = step / digit->unit;
        if (!stepped && by != 0 && step % digit->unit == 0) {
            run.count = sf_min(count, 1 + (by > 0 ? digit->length - 1 - value : -value) / by);
            run.stride = by * digit->stride;
            run.index_step = by * digit->weight;
            stepped = true;
        }
    }
    return run;
}
