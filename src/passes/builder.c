/* Makes passes from views, and appends them to a schedule. */
#include "passes/builder.h"

#include "base/arrays.h"
#include "base/integers.h"
#include "base/status.h"
#include "passes/planner.h"

surefft_status sf_builder_add_step(sf_builder *builder, const sf_step *step) {
    sf_schedule *schedule = sf_builder_schedule(builder);
    return sf_append((void *)&schedule->step, &schedule->count, step, sizeof *step);
}

sf_pass sf_builder_start_pass(const sf_builder *builder, int axis, int64_t length) {
    const sf_end end = {.form = SF_COMPLEX, .points = (int)length};
    const sf_port port = {.imaginary = 1};
    return (sf_pass){
        .recipe.pattern = {.scalar_bytes = builder->problem->scalar_bytes,
                           .length = (int)length,
                           .end = {end, end}},
        .port = {port, port},
        .scale = 1,
        .axis = axis,
    };
}

int64_t sf_builder_bin_stride(const sf_builder *builder, int axis) {
    const sf_problem *problem = builder->problem;
    const sf_layout *spectrum = &problem->side[SUREFFT_SPECTRUM];
    const bool convolving = problem->convolution && builder->schedule == SF_CONVOLVE;
    if (!convolving || axis < 0 || spectrum->length[axis] == 1) {
        return 0;
    }
    return spectrum->stride[axis] / (sf_has_axis(problem->reversed, axis) ? -2 : 2);
}

int64_t sf_builder_gate_stride(const sf_builder *builder, int end, int axis) {
    const surefft_side side = end == SF_LOAD ? SUREFFT_BEFORE : SUREFFT_AFTER;
    const sf_layout *gate = &builder->problem->side[side];
    const bool applies = builder->schedule != SF_SET_UP &&
                         sf_problem_applies_gate(builder->problem, builder->direction, side);
    return applies && axis >= 0 && gate->length[axis] > 1 ? gate->stride[axis] : 0;
}

void sf_builder_skip_filters(sf_builder *builder) {
    const sf_problem *problem = builder->problem;
    builder->multiplier_offset = 0;
    for (int axis = 0; axis < problem->rank; axis++) {
        const int64_t skipped = sf_has_axis(problem->transformed, axis) ? 0 : problem->first[axis];
        builder->multiplier_offset +=
            skipped * problem->side[SUREFFT_SPECTRUM].stride[axis] * problem->scalar_bytes;
    }
}

bool sf_builder_shares_spectrum(const sf_builder *builder, sf_axes inside) {
    bool shares = true;
    for (int axis = 0; axis < builder->whole.rank; axis++) {
        shares &= sf_has_axis(inside, axis) || sf_builder_bin_stride(builder, axis) == 0;
    }
    return shares;
}

surefft_status sf_builder_map_end(sf_builder *builder, const sf_task *task, int end,
                                  sf_pass *pass) {
    sf_pattern *pattern = &pass->recipe.pattern;
    if (end == SF_LOAD && task->product) {
        pattern->product = task->product;
        pass->table[SF_LOAD_WEIGHTS] = builder->multiplier_offset;
        pattern->bin_stride = sf_builder_bin_stride(builder, task->axis);
    }
    if (!sf_task_is_mapped_at(task, end) &&
        !(task->both_ways && builder->target->planner->maps_products)) {
        return SUREFFT_OK;
    }
    const sf_view *view = &task->view[end];
    sf_map *map = &pattern->end[end].map;
    *map = task->map[end];
    map->on = true;
    map->storage = view->storage;
    map->reals = view->layout.width == 1;
    map->one_row = map->reals && !sf_task_is_real_at(task, end);
    map->spacing = 1;
    const bool halved = task->real_end >= 0 && !sf_task_is_real_at(task, end);
    map->complete = sf_is_called(map->storage) && sf_map_reach(map) == map->samples &&
                    map->samples == (halved ? task->length / 2 + 1 : task->length);
    pass->port[end].mirror = task->axis >= 0 ? view->layout.stride[task->axis] : 0;
    pass->port[end].samples = map->samples;
    pass->port[end].imaginary = !map->one_row;
    if (map->gate) {
        pass->port[end].gate.offset = builder->offset[SUREFFT_BEFORE + end];
        pass->port[end].gate.pitch = sf_builder_gate_stride(builder, end, task->axis);
        pass->port[end].gate.imaginary = map->gate == SF_COMPLEX_GATE;
        pass->port[end].gate.unit_stride =
            builder->chain.open ? builder->chain.gate_stride[end] : 0;
    }
    if (task->weights[end].count == 0) {
        return SUREFFT_OK;
    }
    return sf_tables_add(&builder->program->tables, task->weights[end],
                         &pass->table[SF_LOAD_WEIGHTS + end]);
}

static int64_t gate_stride(const sf_builder *builder, const sf_pass *pass, int end, int axis) {
    return pass->recipe.pattern.end[end].map.gate ? sf_builder_gate_stride(builder, end, axis) : 0;
}

void sf_builder_connect(const sf_builder *builder, sf_pass *pass, const sf_view *from,
                        const sf_view *to, sf_axes pairable) {
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_view *view = end == SF_LOAD ? from : to;
        pass->port[end].array = view->array;
        pass->port[end].offset = view->offset;
        pass->port[end].unit_stride = view->unit_stride;
        /* Scratch is interleaved, even if its view was made from that of a planar side. */
        if (view->layout.imaginary && view->array <= SF_OUTPUT) {
            pass->port[end].imaginary = view->layout.imaginary;
        }
        pass->recipe.pattern.end[end].medium = view->medium;
    }
    for (int axis = 0; axis < from->layout.rank; axis++) {
        if (axis == pass->axis || from->layout.length[axis] == 1) {
            continue;
        }
        const bool chunked = sf_has_axis(builder->chunked, axis);
        sf_pass_add_loop(
            pass,
            (sf_loop){
                .length = chunked ? 1 : from->layout.length[axis],
                .axis = chunked ? axis : -1,
                .stride = {from->layout.stride[axis], to->layout.stride[axis]},
                .filter = pass->recipe.pattern.product ? sf_builder_bin_stride(builder, axis) : 0,
                .gate = {gate_stride(builder, pass, SF_LOAD, axis),
                         gate_stride(builder, pass, SF_STORE, axis)},
                .pairable = !chunked && sf_has_axis(pairable, axis),
            });
    }
    if (builder->chain.open) {
        pass->unit_filter = pass->recipe.pattern.product ? builder->chain.filter_stride : 0;
        sf_pass_add_loop(pass, (sf_loop){.length = 1,
                                         .axis = SF_UNITS,
                                         .stride = {from->unit_stride, to->unit_stride},
                                         .filter = pass->unit_filter,
                                         .gate = {pass->port[SF_LOAD].gate.unit_stride,
                                                  pass->port[SF_STORE].gate.unit_stride}});
    }
}

surefft_status sf_builder_add_pass(sf_builder *builder, sf_pass *pass, int real_end) {
    sf_pass_arrange(pass, real_end);
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (pass->recipe.pattern.end[end].map.open) {
            sf_pass_open_end(pass, end);
        }
    }
    sf_step step = {.kind = SF_PASS, .pass = *pass};
    SF_TRY(builder->chain.open ? SUREFFT_OK : builder->target->planner->plan_pass(builder, &step));
    return sf_builder_add_step(builder, &step);
}

void sf_builder_reserve(const sf_builder *builder, sf_array array, int64_t scalars) {
    sf_program *program = builder->program;
    const int64_t bytes = sf_round_up(scalars * builder->problem->scalar_bytes, SF_ALIGNMENT);
    const bool of_spectra = array >= SF_FILTER_SPECTRA && array <= SF_SUMS;
    int64_t *reserved = array == SF_STAGING ? &program->staging_bytes
                        : array == SF_LINES ? &program->line_bytes
                        : of_spectra        ? &program->spectra_bytes[array - SF_FILTER_SPECTRA]
                                            : NULL;
    if (reserved) {
        *reserved = sf_max(*reserved, bytes);
    }
}
