/* Appends passes and repeats to a schedule. */
#include "plan/builder.h"

#include "base/integers.h"
#include "base/status.h"
#include "plan/cpu_plan.h"
#include "plan/recipe.h"

#include <stdlib.h>
#include <string.h>

static surefft_status add_step(sf_builder *builder, const sf_step *step) {
    sf_schedule *schedule = &builder->program->schedule[builder->schedule];
    const size_t bytes = ((size_t)schedule->count + 1) * sizeof *step;
    sf_step *grown = realloc(schedule->step, bytes);
    if (!grown) {
        return SF_OUT_OF_MEMORY(bytes, "the plan");
    }
    schedule->step = grown;
    schedule->step[schedule->count++] = *step;
    return SUREFFT_OK;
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

void sf_builder_add_loops(const sf_builder *builder, sf_pass *pass, const sf_layout *from,
                          const sf_layout *to, sf_axes pairable) {
    for (int axis = 0; axis < from->rank; axis++) {
        if (axis == pass->axis || from->length[axis] == 1) {
            continue;
        }
        const bool chunked = sf_has_axis(builder->chunked, axis);
        sf_pass_add_loop(pass, (sf_loop){
                                   .length = chunked ? 1 : from->length[axis],
                                   .axis = chunked ? axis : -1,
                                   .stride = {from->stride[axis], to->stride[axis]},
                                   .pairable = sf_has_axis(pairable, axis),
                               });
    }
}

/* Passes with the same pattern share a recipe, so the search runs once for each. */
static surefft_status find_recipe(sf_builder *builder, sf_pass *pass) {
    sf_program *program = builder->program;
    for (pass->kernel = 0; pass->kernel < program->recipe_count; pass->kernel++) {
        const sf_recipe *known = &program->recipe[pass->kernel];
        if (memcmp(&known->pattern, &pass->recipe.pattern, sizeof known->pattern) == 0) {
            pass->recipe = *known;
            return SUREFFT_OK;
        }
    }
    SF_TRY(sf_recipe_choose(builder->target, &pass->recipe));
    const size_t bytes = ((size_t)program->recipe_count + 1) * sizeof pass->recipe;
    sf_recipe *grown = realloc(program->recipe, bytes);
    if (!grown) {
        return SF_OUT_OF_MEMORY(bytes, "the plan");
    }
    program->recipe = grown;
    program->recipe[program->recipe_count++] = pass->recipe;
    return SUREFFT_OK;
}

surefft_status sf_builder_add_pass(sf_builder *builder, sf_pass *pass) {
    if (builder->target->gpu) {
        SF_TRY(find_recipe(builder, pass));
        SF_TRY(sf_tables_add_for_pass(&builder->program->tables, pass, false));
    } else {
        SF_TRY(sf_cpu_plan_pass(builder, pass));
    }
    return add_step(builder, &(sf_step){.pass = *pass});
}

surefft_status sf_builder_open_chunks(sf_builder *builder, sf_view view[2], sf_axes axes,
                                      int64_t most, sf_chunking *chunking) {
    *chunking =
        (sf_chunking){builder->program->schedule[builder->schedule].count, 0, builder->chunked};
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
            SF_TRY(add_step(builder, &(sf_step){.repeats = true, .repeat = repeat}));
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
}

void sf_builder_reserve(const sf_builder *builder, int64_t *reserved, const sf_layout *layout) {
    const int64_t bytes = sf_layout_count(layout, ~0U) * 2 * builder->problem->scalar_bytes;
    *reserved = sf_max(*reserved, sf_round_up(bytes, SF_ALIGNMENT));
}
