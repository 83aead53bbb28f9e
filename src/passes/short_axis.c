/* An axis whose lines fit a tile: one pass.
 *
 * An even row of reals is a complex line of half its length. An odd one shares a line with another
 * row of its member, or if it has none, goes alone with zeros for imaginary parts. */
#include "base/integers.h"
#include "base/status.h"
#include "passes/planner.h"

/* Leaves out the points that are zero, or not wanted, and drops a map that does no more than that.
 * The stages may then skip their arithmetic. A prime's convolution would shrink with them, to less
 * than its tile's other phases take for granted. */
static void shorten(sf_pattern *pattern, int end) {
    sf_end *spec = &pattern->end[end];
    if (!spec->map.on || spec->form >= SF_PACKED ||
        (!pattern->filtered && sf_rough_part(pattern->length, SF_SMALLEST_CONVOLVED - 1) > 1)) {
        return;
    }
    const int64_t reach = sf_min(sf_map_reach(&spec->map), INT32_MAX);
    const int64_t needed = sf_divide_up(reach, spec->map.spacing);
    if (spec->map.open) {
        sf_end_halve(spec, needed);
        return;
    }
    spec->points = (int)sf_min(spec->points, needed);
    if (sf_map_only_shortens(&spec->map)) {
        spec->map = (sf_map){0};
    }
}

static surefft_status set_end(sf_builder *builder, const sf_task *task, int end, sf_pass *pass) {
    const sf_view *view = &task->view[end];
    sf_end *spec = &pass->recipe.pattern.end[end];
    sf_port *port = &pass->port[end];
    port->stride = task->axis >= 0 ? view->layout.stride[task->axis] : 0;
    port->conjugate = task->conjugate[end];
    spec->plain = view->medium != SF_MEMORY && !port->conjugate;
    spec->clears =
        sf_task_clears_padding(builder, task, end) ? SF_CLEARS_AFTER_LINE : SF_CLEARS_NOTHING;
    SF_TRY(sf_builder_map_end(builder, task, end, pass));
    if (sf_task_is_real_at(task, end) && sf_task_is_packed(task)) {
        port->imaginary = port->stride;
        port->stride *= 2;
        spec->map.spacing *= 2;
        spec->map.lead = spec->map.on;
    } else if (sf_task_is_real_at(task, end)) {
        spec->form = SF_REAL;
        port->imaginary = 0;
    } else if (task->real_end >= 0) {
        spec->form = sf_task_is_packed(task) ? SF_PACKED : SF_ONE_SIDED;
        spec->points = (int)(task->length / 2 + 1);
    }
    const sf_planner *planner = builder->target->planner;
    if (task->axis >= 0 && (!planner->may_shorten ||
                            planner->may_shorten(builder, task, end, &pass->recipe.pattern))) {
        shorten(&pass->recipe.pattern, end);
    }
    return SUREFFT_OK;
}

static surefft_status build_matrix(sf_builder *builder, const sf_task *task) {
    sf_pass pass = sf_builder_start_pass(builder, task->axis, builder->problem->length[task->axis]);
    pass.scale = task->scale;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        pass.recipe.pattern.end[end].form = SF_REAL;
        pass.recipe.pattern.end[end].points = (int)task->map[end].samples;
        pass.port[end].stride = task->view[end].layout.stride[task->axis];
    }
    sf_builder_connect(builder, &pass, &task->view[SF_LOAD], &task->view[SF_STORE], 0);
    return sf_builder_add_pass(builder, &pass, -1);
}

surefft_status sf_build_short_axis(sf_builder *builder, const sf_task *task) {
    const sf_planner *planner = builder->target->planner;
    if (planner->prefers_matrix && planner->prefers_matrix(builder, task)) {
        return build_matrix(builder, task);
    }
    const bool packed = sf_task_is_packed(task);
    sf_pass pass = sf_builder_start_pass(builder, task->axis, sf_task_line_length(task));
    pass.scale = task->scale;
    pass.real_length = task->real_end >= 0 ? task->length : 0;
    pass.recipe.pattern.filtered = task->both_ways;
    pass.recipe.pattern.unpacks = task->both_ways && packed;
    SF_TRY(set_end(builder, task, SF_LOAD, &pass));
    SF_TRY(set_end(builder, task, SF_STORE, &pass));
    /* An axis beyond the problem's own counts the two parts of its complex numbers. */
    sf_builder_connect(builder, &pass, &task->view[SF_LOAD], &task->view[SF_STORE],
                       builder->problem->transformed | ~sf_all_axes(builder->problem->rank));
    return sf_builder_add_pass(builder, &pass, packed ? -1 : task->real_end);
}
