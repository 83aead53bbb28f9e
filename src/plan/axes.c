/* One direction of a problem as a series of axes, and the arrays between them.
 *
 * The first axis reads the input and the last writes the output. In between the data is shaped like
 * the spectrum, and stays in the caller's spectrum if that may be written, else in staging. */
#include "base/integers.h"
#include "base/status.h"
#include "plan/builder.h"

/* An even row of reals is a complex line of half its length. An odd one shares a line with another
 * row of its member, or if it has none, goes alone with zeros for imaginary parts. */
static surefft_status build_short_axis(sf_builder *builder, const sf_task *task) {
    const bool packed = task->real_end >= 0 && task->length % 2 == 0;
    sf_pass pass = sf_builder_start_pass(builder, task->axis, task->length / (packed ? 2 : 1));
    pass.scale = task->scale;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_view *view = &task->view[end];
        pass.port[end].array = view->array;
        pass.port[end].stride = task->axis >= 0 ? view->layout.stride[task->axis] : 0;
        pass.port[end].conjugate = task->inverse;
    }
    if (task->real_end >= 0) {
        sf_end *ends = pass.recipe.pattern.end;
        sf_port *reals = &pass.port[task->real_end];
        pass.real_length = task->length;
        ends[task->real_end].form = packed ? SF_COMPLEX : SF_REAL;
        ends[!task->real_end].form = packed ? SF_PACKED : SF_ONE_SIDED;
        ends[!task->real_end].points = (int)(task->length / 2 + 1);
        reals->imaginary = packed ? reals->stride : 0;
        reals->stride *= packed ? 2 : 1;
    }
    sf_builder_add_loops(builder, &pass, &task->view[SF_LOAD].layout, &task->view[SF_STORE].layout,
                         builder->problem->transformed);
    sf_pass_arrange(&pass, packed ? -1 : task->real_end);
    return sf_builder_add_pass(builder, &pass);
}

/* In place, whether every line lies where its own transform will, clear of all other lines. */
static bool lines_up(const sf_problem *problem) {
    const sf_layout *signal = &problem->side[SUREFFT_SIGNAL];
    const sf_layout *spectrum = &problem->side[SUREFFT_SPECTRUM];
    const sf_axes real = problem->real_axis >= 0 ? 1U << problem->real_axis : 0;
    return sf_layouts_separate(signal, spectrum, ~real);
}

/* The batch axes along which members can be staged a few at a time: in place, only those along
 * which one member's output cannot land on another's input. */
static sf_axes separable_axes(const sf_problem *problem) {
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

/* Lists the axes in forward order: the real one, then from the smallest stride up. A copy, -1, is
 * added where there would be too few to reach the output. */
static int list_axes(const sf_problem *problem, int least, int axes[SUREFFT_MAX_RANK + 1]) {
    const sf_layout *spectrum = &problem->side[SUREFFT_SPECTRUM];
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(spectrum, order);
    int count = 0;
    if (problem->real_axis >= 0) {
        axes[count++] = problem->real_axis;
    }
    for (int i = 0; i < spectrum->rank; i++) {
        const int axis = order[i];
        if (sf_has_axis(problem->transformed, axis) && axis != problem->real_axis &&
            spectrum->length[axis] > 1) {
            axes[count++] = axis;
        }
    }
    while (count < least) {
        axes[count++] = -1;
    }
    return count;
}

static surefft_status build_axes(sf_builder *builder, sf_direction direction, const int *axes,
                                 int count, const sf_view ends[2], const sf_view *between) {
    const sf_problem *problem = builder->problem;
    const bool inverse = direction == SF_INVERSE;
    for (int i = 0; i < count; i++) {
        const int axis = axes[inverse ? count - 1 - i : i];
        const bool real = axis >= 0 && axis == problem->real_axis;
        const bool last = i == count - 1;
        const sf_task task = {
            .axis = axis,
            .length = axis >= 0 ? problem->given.shape[axis] : 1,
            .real_end = !real     ? -1
                        : inverse ? SF_STORE
                                  : SF_LOAD,
            .inverse = inverse,
            .scale = last ? problem->scale[direction] : 1,
            .view = {i == 0 ? ends[SF_LOAD] : *between, last ? ends[SF_STORE] : *between},
        };
        SF_TRY(sf_is_long_axis(builder, &task) ? sf_build_long_axis(builder, task)
                                               : build_short_axis(builder, &task));
    }
    return SUREFFT_OK;
}

static surefft_status build_staged(sf_builder *builder, sf_direction direction, const int *axes,
                                   int count, sf_view ends[2]) {
    const sf_problem *problem = builder->problem;
    const sf_view *spectrum = &ends[direction == SF_FORWARD ? SF_STORE : SF_LOAD];
    const sf_axes separable = separable_axes(problem);
    const int64_t member_bytes =
        sf_layout_count(&spectrum->layout, ~separable) * 2 * problem->scalar_bytes;
    sf_chunking chunking;
    SF_TRY(sf_builder_open_chunks(builder, ends, separable,
                                  1 + builder->staging_budget / member_bytes, &chunking));
    sf_view staging = {SF_STAGING, spectrum->layout};
    sf_layout_pack_like(&staging.layout, &ends[SF_STORE].layout);
    sf_builder_reserve(builder, &builder->program->staging_bytes, &staging.layout);
    SF_TRY(build_axes(builder, direction, axes, count, ends, &staging));
    sf_builder_close_chunks(builder, &chunking);
    return SUREFFT_OK;
}

surefft_status sf_build_direction(sf_builder *builder, sf_direction direction) {
    const sf_problem *problem = builder->problem;
    builder->schedule = (int)direction;
    sf_view ends[2] = {{SF_INPUT, problem->side[direction]},
                       {SF_OUTPUT, problem->side[!direction]}};

    const bool misplaced = problem->in_place && !lines_up(problem);
    int axes[SUREFFT_MAX_RANK + 1];
    const int count = list_axes(problem, misplaced ? 2 : 1, axes);

    /* A real output is too small to hold the spectrum between axes. */
    const bool uses_input = direction == SF_INVERSE && problem->real_axis >= 0 && count > 1;
    const bool may_use_input =
        problem->in_place ||
        (problem->given.flags & SUREFFT_OVERWRITE_INPUT && !problem->overlaps[direction]);
    if (misplaced || (uses_input && !may_use_input)) {
        return build_staged(builder, direction, axes, count, ends);
    }
    return build_axes(builder, direction, axes, count, ends,
                      &ends[uses_input ? SF_LOAD : SF_STORE]);
}
