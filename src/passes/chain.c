/* Makes a chain of the passes that are added while it is open: see sf_chain. */
#include "base/integers.h"
#include "base/status.h"
#include "passes/planner.h"

enum {
    MOST_GROUPS = 1 << 20 /* at once: a few gigabytes, beside which another launch costs nothing */
};

/* Makes one axis of all those that are not `inside`, if their strides allow that and lie beyond
 * those of the others. Returns its length, or 0. */
static int64_t cut_to_unit(sf_view *view, sf_axes inside, const int *order) {
    sf_layout *layout = &view->layout;
    const sf_extent extent = sf_layout_extent(layout, inside);
    view->unit_stride = sf_round_up(extent.above + extent.below, 2);
    int64_t units = 1;
    int64_t widest = 0;
    for (const int *axis = order; axis < order + layout->rank; axis++) {
        if (layout->length[*axis] == 1) {
            continue;
        }
        if (sf_has_axis(inside, *axis)) {
            widest = sf_max(widest, sf_abs(layout->stride[*axis]));
            continue;
        }
        view->unit_stride = units == 1 ? layout->stride[*axis] : view->unit_stride;
        if (sf_product(sf_abs(view->unit_stride), units) != sf_abs(layout->stride[*axis]) ||
            (view->unit_stride < 0) != (layout->stride[*axis] < 0)) {
            return 0;
        }
        units = sf_product(units, layout->length[*axis]);
        layout->length[*axis] = 1;
    }
    return sf_abs(view->unit_stride) >= widest ? units : 0;
}

/* Finds how the spectrum and the gates move from unit to unit. Returns whether each gate moves by
 * one stride. A caller whose passes multiply must have seen to that for the spectrum. */
static bool find_unit_strides(sf_builder *builder, const sf_layout *layout, sf_axes inside,
                              const int *order) {
    int64_t first[3] = {0};
    bool even = true;
    int64_t units = 1;
    for (const int *axis = order; axis < order + layout->rank; axis++) {
        if (layout->length[*axis] == 1 || sf_has_axis(inside, *axis)) {
            continue;
        }
        const int64_t strides[] = {sf_builder_gate_stride(builder, SF_LOAD, *axis),
                                   sf_builder_gate_stride(builder, SF_STORE, *axis),
                                   sf_builder_bin_stride(builder, *axis)};
        for (int i = 0; i < SF_COUNT(strides); i++) {
            first[i] = units == 1 ? strides[i] : first[i];
            even &= i == 2 || (strides[i] % units == 0 && strides[i] / units == first[i]);
        }
        units *= layout->length[*axis];
    }
    builder->chain.gate_stride[SF_LOAD] = first[0];
    builder->chain.gate_stride[SF_STORE] = first[1];
    builder->chain.filter_stride = first[2];
    return even;
}

/* In shared memory every pitch is odd, so that neighbouring lines fall in different banks. A large
 * unit may be shared by several blocks, which exchange whole sectors. Its slowest pitch is an odd
 * number of those. */
static void pack_unit(sf_view *view, sf_axes inside, const int *order, int scalar_bytes) {
    enum {
        SECTOR_BYTES = 32,
        LARGE_BYTES = 1 << 16
    };
    sf_layout *layout = &view->layout;
    const int64_t points = sf_layout_count(layout, inside);
    const int64_t point_bytes = (int64_t)layout->width * scalar_bytes;
    int64_t pitch = 1;
    int64_t packed = 1;
    view->offset = 0;
    for (const int *axis = order; axis < order + layout->rank; axis++) {
        const int64_t length = layout->length[*axis] =
            sf_has_axis(inside, *axis) ? layout->length[*axis] : 1;
        packed = sf_product(packed, length);
        if (view->medium == SF_SHARED && length > 1 && pitch > 1) {
            const bool exchanged = packed == points && points > LARGE_BYTES / point_bytes;
            const int64_t step = exchanged ? SECTOR_BYTES / point_bytes : 1;
            pitch = (sf_divide_up(sf_min(pitch, SF_MAX_BYTES), step) | 1) * step;
        }
        layout->stride[*axis] = layout->width * pitch;
        pitch = sf_product(pitch, length);
    }
    view->unit_stride = sf_product(2, sf_divide_up(sf_min(pitch, SF_MAX_BYTES), 2 / layout->width));
}

static surefft_status start_chain(sf_builder *builder, sf_medium medium, int64_t units,
                                  int64_t unit_scalars, sf_array ring) {
    builder->chain.units = units;
    builder->chain.unit_bytes = sf_product(unit_scalars, builder->problem->scalar_bytes);
    builder->chain.ring = ring;
    if (!builder->target->planner->may_chain(builder, medium)) {
        return SF_NOT_APPLICABLE;
    }
    builder->chain.step = sf_builder_schedule(builder)->count;
    builder->chain.open = true;
    builder->chunks[SF_UNITS] = 1;
    return sf_builder_add_step(builder, &(sf_step){.kind = SF_CHAIN, .chain.medium = medium});
}

surefft_status sf_builder_open_chain(sf_builder *builder, sf_medium medium, sf_axes inside,
                                     sf_view view[2], sf_view *between, bool own) {
    for (int axis = 0; axis < between->layout.rank; axis++) {
        if (sf_has_axis(builder->chunked, axis) && between->layout.length[axis] > 1) {
            return SF_NOT_APPLICABLE;
        }
    }
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(&view[SF_STORE].layout, order);
    if (!find_unit_strides(builder, &view[SF_STORE].layout, inside, order)) {
        return SF_NOT_APPLICABLE;
    }
    between->medium = medium;
    const int64_t units = cut_to_unit(&view[SF_LOAD], inside, order);
    if (units == 0 || cut_to_unit(&view[SF_STORE], inside, order) == 0 ||
        (!own && cut_to_unit(between, inside, order) == 0)) {
        return SF_NOT_APPLICABLE;
    }
    if (own) {
        pack_unit(between, inside, order, builder->problem->scalar_bytes);
    }
    const int64_t scalars = own ? between->unit_stride
                                : between->layout.width * sf_layout_count(&between->layout, inside);
    return start_chain(builder, medium, units, scalars,
                       own && medium == SF_CACHE ? between->array : SF_ARRAYS);
}

surefft_status sf_builder_open_chain_within(sf_builder *builder, sf_view *line, int64_t units) {
    line->medium = SF_CACHE;
    line->unit_stride = line->layout.width * sf_layout_count(&line->layout, ~0U) / units;
    return start_chain(builder, SF_CACHE, units, line->unit_stride, SF_ARRAYS);
}

/* Staging may add one member to its budget. */
int64_t sf_builder_ring_budget(const sf_builder *builder) {
    return builder->chain.ring == SF_LINES ? builder->line_budget
           : builder->chain.ring == builder->staging
               ? builder->staging_budget + builder->chain.unit_bytes
               : INT64_MAX;
}

static void set_strides(sf_builder *builder, sf_step *step) {
    sf_chain_arguments *arguments = &step->chain.arguments;
    const int64_t group_units = arguments->group_units;
    for (int i = 0; i < step->chain.count; i++) {
        for (int end = SF_LOAD; end <= SF_STORE; end++) {
            const sf_port *port = &step[1 + i].pass.port[end];
            arguments->link[i].slotted[end] = port->array == builder->chain.ring;
            arguments->link[i].stride[end] =
                sf_min(group_units, builder->chain.units) * port->unit_stride *
                sf_end_scalar_bytes(&step[1 + i].pass.recipe.pattern, end);
        }
    }
    const int64_t unit_scalars = builder->chain.unit_bytes / builder->problem->scalar_bytes;
    sf_builder_reserve(builder, builder->chain.ring, arguments->slots * group_units * unit_scalars);
}

surefft_status sf_builder_close_chain(sf_builder *builder) {
    builder->chain.open = false;
    const sf_schedule *schedule = sf_builder_schedule(builder);
    sf_step *step = &schedule->step[builder->chain.step];
    sf_chain_arguments *arguments = &step->chain.arguments;
    step->chain.count = schedule->count - builder->chain.step - 1;
    if (step->chain.count > SF_MAX_CHAIN) {
        return SF_NOT_APPLICABLE;
    }
    for (int i = 0; i < step->chain.count; i++) {
        arguments->link[i].unit_lines = (unsigned)sf_pass_lines(&step[1 + i].pass, builder->chunks);
    }
    /* Points come from memory and go back there, even if they wait in the same place. */
    step[1].pass.recipe.pattern.end[SF_LOAD].medium = SF_MEMORY;
    step[step->chain.count].pass.recipe.pattern.end[SF_STORE].medium = SF_MEMORY;
    step->chain.units = builder->chain.units;
    arguments->groups = MOST_GROUPS;
    SF_TRY(builder->target->planner->plan_chain(builder, step));
    arguments->groups = (unsigned)sf_min(
        arguments->groups, sf_divide_up(builder->chain.units, arguments->group_units));
    set_strides(builder, step);
    return SUREFFT_OK;
}
