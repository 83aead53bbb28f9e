/* Repeats steps over chunks of an array, which is what bounds their scratch: see sf_repeat. */
#include "base/integers.h"
#include "base/status.h"
#include "passes/builder.h"

static void set_strides(const sf_builder *builder, const sf_view view[2], sf_repeat *repeat) {
    const int scalar_bytes = builder->problem->scalar_bytes;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        repeat->stride[view[end].array] = view[end].layout.stride[repeat->axis] *
                                          sf_stored_bytes(view[end].storage, scalar_bytes);
        repeat->stride[SF_LOAD_GATE + end] =
            sf_builder_gate_stride(builder, end, repeat->axis) *
            sf_side_scalar_bytes(builder->problem, (surefft_side)(SUREFFT_BEFORE + end));
    }
    repeat->stride[SF_MULTIPLIERS] =
        sf_builder_bin_stride(builder, repeat->axis) * 2 * scalar_bytes;
}

/* Axes are ordered by their strides. But among long strides, those along which the filter changes
 * come last, so that a chunk needs few filters. */
static void order_axes(const sf_builder *builder, sf_layout layout, int order[SUREFFT_MAX_RANK]) {
    for (int axis = 0; axis < layout.rank; axis++) {
        if (sf_abs(layout.stride[axis]) >= SF_LONG_STRIDE &&
            !sf_has_axis(builder->problem->transformed, axis) &&
            sf_builder_bin_stride(builder, axis) != 0) {
            layout.stride[axis] = SF_MAX_BYTES + sf_abs(layout.stride[axis]);
        }
    }
    sf_layout_order(&layout, order);
}

surefft_status sf_builder_open_chunks(sf_builder *builder, sf_view view[2], sf_axes axes,
                                      int64_t most) {
    builder->first_repeat = sf_builder_schedule(builder)->count;
    const sf_layout whole = view[SF_STORE].layout;
    int order[SUREFFT_MAX_RANK];
    order_axes(builder, whole, order);
    /* The axes with the smallest strides are taken whole for as long as they fit. */
    for (int i = 0; i < whole.rank; i++) {
        const int axis = order[i];
        if (sf_has_axis(axes, axis)) {
            const int64_t chunk = sf_even_piece(whole.length[axis], most);
            view[SF_LOAD].layout.length[axis] = view[SF_STORE].layout.length[axis] = chunk;
            most = chunk < whole.length[axis] ? 1 : most / chunk;
        }
    }
    for (int i = whole.rank - 1; i >= 0; i--) {
        const int axis = order[i];
        sf_repeat repeat = {.axis = axis, .chunk = view[SF_STORE].layout.length[axis]};
        if (repeat.chunk < whole.length[axis]) {
            repeat.length = sf_has_axis(builder->chunked, axis) ? 0 : whole.length[axis];
            set_strides(builder, view, &repeat);
            SF_TRY(sf_builder_add_step(builder, &(sf_step){.kind = SF_REPEAT, .repeat = repeat}));
            builder->chunks[axis] = repeat.chunk;
            builder->repetitions *= sf_divide_up(whole.length[axis], repeat.chunk);
            builder->chunked |= 1U << axis;
        }
    }
    builder->end_repeat = sf_builder_schedule(builder)->count;
    return SUREFFT_OK;
}

void sf_builder_close_chunks(const sf_builder *builder) {
    sf_schedule *schedule = sf_builder_schedule(builder);
    for (int i = builder->first_repeat; i < builder->end_repeat; i++) {
        schedule->step[i].repeat.end = schedule->count;
    }
}
