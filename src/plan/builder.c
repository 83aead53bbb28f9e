/* Appends passes and repeats to a schedule. */
#include "plan/builder.h"

#include "base/integers.h"
#include "base/status.h"
#include "plan/cpu_plan.h"

#include <stdlib.h>
#include <string.h>

surefft_status sf_builder_append(void *array, int *count, const void *element, size_t bytes) {
    char *elements;
    memcpy((void *)&elements, array, sizeof elements);
    elements = realloc(elements, ((size_t)*count + 1) * bytes);
    if (!elements) {
        return SF_OUT_OF_MEMORY(((size_t)*count + 1) * bytes, "the plan");
    }
    memcpy(array, (void *)&elements, sizeof elements);
    memcpy(elements + (size_t)(*count)++ * bytes, element, bytes);
    return SUREFFT_OK;
}

surefft_status sf_builder_add_step(sf_builder *builder, const sf_step *step) {
    sf_schedule *schedule = &builder->program->schedule[builder->schedule];
    return sf_builder_append((void *)&schedule->step, &schedule->count, step, sizeof *step);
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

void sf_builder_connect(const sf_builder *builder, sf_pass *pass, const sf_view *from,
                        const sf_view *to, sf_axes pairable) {
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_view *view = end == SF_LOAD ? from : to;
        pass->port[end].array = view->array;
        pass->port[end].offset = view->offset;
        pass->port[end].unit_stride = view->unit_stride;
        pass->recipe.pattern.end[end].medium = view->medium;
    }
    for (int axis = 0; axis < from->layout.rank; axis++) {
        if (axis == pass->axis || from->layout.length[axis] == 1) {
            continue;
        }
        const bool chunked = sf_has_axis(builder->chunked, axis);
        sf_pass_add_loop(pass, (sf_loop){
                                   .length = chunked ? 1 : from->layout.length[axis],
                                   .axis = chunked ? axis : -1,
                                   .stride = {from->layout.stride[axis], to->layout.stride[axis]},
                                   .pairable = !chunked && sf_has_axis(pairable, axis),
                               });
    }
    if (builder->chaining) {
        sf_pass_add_loop(pass, (sf_loop){.length = 1,
                                         .axis = SF_UNITS,
                                         .stride = {from->unit_stride, to->unit_stride}});
    }
}

surefft_status sf_builder_add_pass(sf_builder *builder, sf_pass *pass) {
    sf_step step = {.kind = SF_PASS, .pass = *pass};
    if (!builder->chaining && builder->target->gpu) {
        SF_TRY(sf_builder_add_kernel(builder, &(sf_design){.count = 1}, &step,
                                     sf_pass_lines(pass, builder->chunks), &step.pass.kernel));
    } else if (!builder->chaining) {
        SF_TRY(sf_cpu_plan_pass(builder, &step.pass));
        builder->cost++;
    }
    return sf_builder_add_step(builder, &step);
}

surefft_status sf_builder_open_chunks(sf_builder *builder, sf_view view[2], sf_axes axes,
                                      int64_t most, sf_chunking *chunking) {
    *chunking = (sf_chunking){.first = builder->program->schedule[builder->schedule].count,
                              .chunked_before = builder->chunked,
                              .repetitions_before = builder->repetitions};
    memcpy(chunking->chunks_before, builder->chunks, sizeof builder->chunks);
    const sf_layout whole = view[SF_STORE].layout;
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(&whole, order);
    /* The axes with the smallest strides are taken whole for as long as they fit. */
    for (int i = 0; i < whole.rank; i++) {
        const int axis = order[i];
        if (sf_has_axis(axes, axis)) {
            const int64_t pieces = sf_divide_up(whole.length[axis], sf_max(most, 1));
            const int64_t chunk = sf_divide_up(whole.length[axis], pieces);
            view[SF_LOAD].layout.length[axis] = view[SF_STORE].layout.length[axis] = chunk;
            most = pieces > 1 ? 1 : most / chunk;
        }
    }
    for (int i = whole.rank - 1; i >= 0; i--) {
        const int axis = order[i];
        sf_repeat repeat = {.axis = axis, .chunk = view[SF_STORE].layout.length[axis]};
        if (repeat.chunk < whole.length[axis]) {
            repeat.length = sf_has_axis(builder->chunked, axis) ? 0 : whole.length[axis];
            repeat.stride[view[SF_LOAD].array] = view[SF_LOAD].layout.stride[axis];
            repeat.stride[view[SF_STORE].array] = view[SF_STORE].layout.stride[axis];
            SF_TRY(sf_builder_add_step(builder, &(sf_step){.kind = SF_REPEAT, .repeat = repeat}));
            builder->chunks[axis] = repeat.chunk;
            builder->repetitions *= sf_divide_up(whole.length[axis], repeat.chunk);
            builder->chunked |= 1U << axis;
            chunking->count++;
        }
    }
    return SUREFFT_OK;
}

void sf_builder_close_chunks(sf_builder *builder, const sf_chunking *chunking) {
    sf_schedule *schedule = &builder->program->schedule[builder->schedule];
    for (int i = 0; i < chunking->count; i++) {
        schedule->step[chunking->first + i].repeat.end = schedule->count;
    }
    builder->chunked = chunking->chunked_before;
    builder->repetitions = chunking->repetitions_before;
    memcpy(builder->chunks, chunking->chunks_before, sizeof builder->chunks);
}

void sf_builder_reserve(const sf_builder *builder, sf_array array, int64_t points) {
    sf_program *program = builder->program;
    const int64_t bytes = sf_round_up(points * 2 * builder->problem->scalar_bytes, SF_ALIGNMENT);
    if (array == SF_STAGING || array == SF_LINES) {
        int64_t *reserved = array == SF_LINES ? &program->line_bytes : &program->staging_bytes;
        *reserved = sf_max(*reserved, bytes);
    }
}
