/* Makes a chain of the passes that are added while it is open: see sf_chain. */
#include "base/integers.h"
#include "base/status.h"
#include "plan/builder.h"
#include "plan/cpu/plan.h"
#include "plan/gpu/tickets.h"

enum {
    MOST_GROUPS = 1 << 20 /* at once: a few gigabytes, beside which another launch costs nothing */
};

/* Makes one axis of all those that are not `inside`, if their strides allow that and lie beyond
 * those of the others. Returns its length, or 0. */
static int64_t narrow_to_unit(sf_view *view, sf_axes inside, const int *order) {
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

/* In shared memory every pitch is odd, so that neighbouring lines fall in different banks. */
static void pack_unit(sf_view *view, sf_axes inside, const int *order) {
    sf_layout *layout = &view->layout;
    int64_t pitch = 1;
    view->offset = 0;
    for (const int *axis = order; axis < order + layout->rank; axis++) {
        layout->length[*axis] = sf_has_axis(inside, *axis) ? layout->length[*axis] : 1;
        pitch |= view->medium == SF_SHARED && layout->length[*axis] > 1;
        layout->stride[*axis] = layout->width * pitch;
        pitch = sf_product(pitch, layout->length[*axis]);
    }
    view->unit_stride = sf_product(2, sf_divide_up(sf_min(pitch, SF_MAX_BYTES), 2 / layout->width));
}

static bool may_chain(const sf_builder *builder, sf_medium medium, const sf_chaining *chaining) {
    const sf_target *target = builder->target;
    if (!target->gpu) {
        return medium == SF_CACHE && sf_cpu_group_units(builder, chaining) > 0;
    }
    if (medium == SF_SHARED) {
        return chaining->unit_bytes <= target->block_shared_bytes / 2;
    }
    /* Blocks can wait for one another from sm_70 on. */
    if (target->architecture < 70 || builder->staging_budget < SF_COUNTER_BYTES) {
        return false;
    }
    /* A smaller array stays in the cache anyway, and a larger unit never does. A ring also saves
     * the launches for chunks, so that is tried with any size. */
    const bool ring = chaining->ring != SF_ARRAYS;
    return chaining->units > 1 &&
           sf_product(chaining->units, chaining->unit_bytes) > target->cache_bytes / 2 &&
           chaining->unit_bytes <= (ring ? builder->line_budget : target->cache_bytes / 3);
}

static surefft_status start_chain(sf_builder *builder, sf_medium medium, sf_chaining *chaining) {
    if (!may_chain(builder, medium, chaining)) {
        return sf_builder_dead_end(builder);
    }
    chaining->step = builder->program->schedule[builder->schedule].count;
    builder->chaining = true;
    builder->chunks[SF_UNITS] = 1;
    return sf_builder_add_step(builder, &(sf_step){.kind = SF_CHAIN, .chain.medium = medium});
}

surefft_status sf_builder_open_chain(sf_builder *builder, sf_medium medium, sf_axes inside,
                                     sf_view view[2], sf_view *between, bool own,
                                     sf_chaining *chaining) {
    for (int axis = 0; axis < between->layout.rank; axis++) {
        if (sf_has_axis(builder->chunked, axis) && between->layout.length[axis] > 1) {
            return sf_builder_dead_end(builder);
        }
    }
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(&view[SF_STORE].layout, order);
    between->medium = medium;
    const int64_t units = narrow_to_unit(&view[SF_LOAD], inside, order);
    if (units == 0 || narrow_to_unit(&view[SF_STORE], inside, order) == 0) {
        return sf_builder_dead_end(builder);
    }
    if (own) {
        pack_unit(between, inside, order);
    } else if (narrow_to_unit(between, inside, order) == 0) {
        return sf_builder_dead_end(builder);
    }
    const int64_t scalars = own ? between->unit_stride
                                : between->layout.width * sf_layout_count(&between->layout, inside);
    *chaining = (sf_chaining){
        .units = units,
        .unit_bytes = sf_product(scalars, builder->problem->scalar_bytes),
        .ring = own && medium == SF_CACHE ? between->array : SF_ARRAYS,
    };
    return start_chain(builder, medium, chaining);
}

surefft_status sf_builder_open_chain_within(sf_builder *builder, sf_view *line, int64_t units,
                                            sf_chaining *chaining) {
    line->medium = SF_CACHE;
    line->unit_stride = line->layout.width * sf_layout_count(&line->layout, ~0U) / units;
    *chaining = (sf_chaining){.units = units,
                              .unit_bytes = line->unit_stride * builder->problem->scalar_bytes,
                              .ring = SF_ARRAYS};
    return start_chain(builder, SF_CACHE, chaining);
}

/* The bytes that the ring may take. Staging may add one member to its budget. */
static int64_t ring_budget(const sf_builder *builder, const sf_chaining *chaining) {
    return chaining->ring == SF_LINES           ? builder->line_budget
           : chaining->ring == builder->staging ? builder->staging_budget + chaining->unit_bytes
                                                : INT64_MAX;
}

static surefft_status plan_for_gpu(sf_builder *builder, const sf_chaining *chaining,
                                   sf_step *step) {
    sf_chain *chain = &step->chain;
    sf_design design = {
        .count = chain->count, .medium = chain->medium, .unit_bytes = (int)chaining->unit_bytes};
    for (int i = 0; i < chain->count; i++) {
        design.unit_lines[i] = (int)chain->arguments.link[i].unit_lines;
        if (step[1 + i].pass.recipe.pattern.located) {
            return sf_builder_dead_end(builder);
        }
    }
    /* Where a ring is too large for the cache, this saves a sixth of the time. */
    sf_pass *last = &step[chain->count].pass;
    sf_end *load = &last->recipe.pattern.end[SF_LOAD];
    load->spent = last->port[SF_LOAD].array == chaining->ring && load->contiguous &&
                  load->form == SF_COMPLEX && !load->map.on;
    const double before = builder->cost;
    SF_TRY(sf_builder_add_kernel(builder, &design, step + 1,
                                 sf_product(chaining->units, design.unit_lines[0]),
                                 &chain->kernel));
    if (chain->medium == SF_SHARED) {
        chain->arguments.group_units = (unsigned)design.group_units;
    } else if (chain->kernel >= 0) {
        const int64_t room = ring_budget(builder, chaining) / chaining->unit_bytes;
        const double slowdown = sf_tickets_plan(builder->target, &design, chaining->units, room,
                                                chaining->ring != SF_ARRAYS, &chain->arguments);
        builder->cost = before + (builder->cost - before) * slowdown;
        builder->program->counter_bytes = SF_COUNTER_BYTES;
    }
    return SUREFFT_OK;
}

/* Each thread takes whole groups, and has a slot to itself. */
static surefft_status plan_for_cpu(sf_builder *builder, const sf_chaining *chaining,
                                   sf_step *step) {
    sf_chain_arguments *arguments = &step->chain.arguments;
    arguments->group_units = (unsigned)sf_cpu_group_units(builder, chaining);
    arguments->slots = (unsigned)builder->program->threads;
    if ((int64_t)arguments->slots * arguments->group_units >
        ring_budget(builder, chaining) / chaining->unit_bytes) {
        return sf_builder_dead_end(builder);
    }
    builder->cost++;
    return sf_cpu_plan_chain(builder, step);
}

static void set_strides(sf_builder *builder, const sf_chaining *chaining, sf_step *step) {
    sf_chain_arguments *arguments = &step->chain.arguments;
    const int64_t group_units = arguments->group_units;
    for (int i = 0; i < step->chain.count; i++) {
        for (int end = SF_LOAD; end <= SF_STORE; end++) {
            const sf_port *port = &step[1 + i].pass.port[end];
            arguments->link[i].slotted[end] = port->array == chaining->ring;
            arguments->link[i].stride[end] =
                sf_min(group_units, chaining->units) * port->unit_stride *
                sf_end_scalar_bytes(&step[1 + i].pass.recipe.pattern, end);
        }
    }
    const int64_t unit_scalars = chaining->unit_bytes / builder->problem->scalar_bytes;
    sf_builder_reserve(builder, chaining->ring, arguments->slots * group_units * unit_scalars);
}

surefft_status sf_builder_close_chain(sf_builder *builder, const sf_chaining *chaining) {
    builder->chaining = false;
    if (sf_builder_is_stuck(builder)) {
        return SUREFFT_OK;
    }
    const sf_schedule *schedule = &builder->program->schedule[builder->schedule];
    sf_step *step = &schedule->step[chaining->step];
    sf_chain_arguments *arguments = &step->chain.arguments;
    step->chain.count = schedule->count - chaining->step - 1;
    if (step->chain.count > SF_MAX_CHAIN) {
        return sf_builder_dead_end(builder);
    }
    for (int i = 0; i < step->chain.count; i++) {
        arguments->link[i].unit_lines = (unsigned)sf_pass_lines(&step[1 + i].pass, builder->chunks);
    }
    /* Points come from memory and go back there, even if they wait in the same place. */
    step[1].pass.recipe.pattern.end[SF_LOAD].medium = SF_MEMORY;
    step[step->chain.count].pass.recipe.pattern.end[SF_STORE].medium = SF_MEMORY;
    step->chain.units = chaining->units;
    arguments->groups = MOST_GROUPS;
    SF_TRY((builder->target->gpu ? plan_for_gpu : plan_for_cpu)(builder, chaining, step));
    if (!sf_builder_is_stuck(builder)) {
        arguments->groups = (unsigned)sf_min(arguments->groups,
                                             sf_divide_up(chaining->units, arguments->group_units));
        set_strides(builder, chaining, step);
    }
    return SUREFFT_OK;
}
