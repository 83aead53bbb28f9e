/* A strided axis so long that a tile holds too few lines of it to use what memory delivers, or
 * none. If its length is n = a m a, it can take two passes of short lines, in place and with no
 * scratch. (Johnson and Burrus, "An in-order, in-place radix-2 FFT", 1984; Temperton, "Self-sorting
 * in-place fast Fourier transforms", 1991.)
 *
 * With j = J a + j2, the first pass transforms over J, multiplies bin k0 + a k1 by the twiddle for
 * j2, and stores it at J = k0 m + k1. The second transforms over j2, and stores bin k2 at
 * k0 + a k1 + a m k2. For one k1 it reads and writes the same a^2 rows, with their digits swapped,
 * so a tile that holds a whole *bundle* of the a values of k0 touches no other tile's points. */
#include "base/integers.h"
#include "base/status.h"
#include "passes/planner.h"

static surefft_status add_first_pass(sf_builder *builder, const sf_task *task, int64_t a) {
    sf_pass pass = sf_builder_start_pass(builder, task->axis, task->length / a);
    sf_loop over_j2 = {.length = a, .axis = -1, .weight = 1, .pairable = true};
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        over_j2.stride[end] = task->view[end].layout.stride[task->axis];
        pass.port[end].stride = a * over_j2.stride[end];
    }
    pass.port[SF_LOAD].conjugate = task->conjugate[SF_LOAD];
    pass.twiddle_order = task->length;
    pass.twiddle_step = 1;
    pass.recipe.pattern.twiddled = true;
    pass.recipe.pattern.end[SF_STORE].plain = true;
    pass.recipe.pattern.end[SF_STORE].swap = (int)a;
    sf_pass_add_loop(&pass, over_j2);
    sf_builder_connect(builder, &pass, &task->view[SF_LOAD], &task->view[SF_STORE],
                       builder->problem->transformed);
    return sf_builder_add_pass(builder, &pass, -1);
}

static surefft_status add_second_pass(sf_builder *builder, const sf_task *task, int64_t a) {
    const sf_view *view = &task->view[SF_STORE];
    const int64_t row = view->layout.stride[task->axis];
    const int64_t m = task->length / a / a;
    sf_pass pass = sf_builder_start_pass(builder, task->axis, a);
    pass.scale = task->scale;
    pass.port[SF_LOAD].stride = row;
    pass.port[SF_STORE].stride = a * m * row;
    pass.port[SF_STORE].conjugate = task->conjugate[SF_STORE];
    pass.recipe.pattern.end[SF_LOAD].plain = true;
    pass.bundle =
        (sf_loop){.length = a, .axis = -1, .stride = {a * m * row, row}, .pairable = true};
    sf_pass_add_loop(
        &pass, (sf_loop){.length = m, .axis = -1, .stride = {a * row, a * row}, .pairable = true});
    sf_builder_connect(builder, &pass, view, view, builder->problem->transformed);
    return sf_builder_add_pass(builder, &pass, -1);
}

static surefft_status build_route(sf_builder *builder, const sf_route *route, const void *task) {
    if (route->digits.count == 1) {
        return sf_build_short_axis(builder, task);
    }
    SF_TRY(add_first_pass(builder, task, route->digits.length[1]));
    return add_second_pass(builder, task, route->digits.length[1]);
}

/* Whether a tile holds enough lines of that length to span that many bytes. */
static bool spans(const sf_builder *builder, int64_t length, int bytes) {
    const int scalar_bytes = builder->problem->scalar_bytes;
    return sf_line_room(length) * (bytes / 2 / scalar_bytes) <=
           builder->target->planner->capacity(builder->target, scalar_bytes);
}

/* One pass if the line fits, and the two largest factors that leave the second a small tile. */
static sf_decision list_routes(const sf_builder *builder, const sf_task *task) {
    const bool fits = !builder->target->planner->is_long_axis(builder, task);
    sf_decision decision = {
        .axis = task->axis, .count = fits, .route = {{.digits = {1, {task->length}}}}};
    for (int64_t a = 16; a >= 2 && decision.count < fits + 2; a--) {
        if (task->length % (a * a) == 0 && spans(builder, a * a, 128) &&
            spans(builder, task->length / a, fits ? 16 : 64)) {
            decision.route[decision.count++] = (sf_route){.digits = {2, {task->length / a, a}}};
        }
    }
    return decision;
}

surefft_status sf_build_self_sorting(sf_builder *builder, sf_task task) {
    return sf_builder_decide(builder, list_routes(builder, &task), build_route, &task);
}

bool sf_may_self_sort(const sf_builder *builder, const sf_task *task) {
    if (!builder->target->planner->sorts_in_place || task->axis < 0 || task->real_end >= 0 ||
        sf_task_is_mapped_at(task, SF_LOAD) || sf_task_is_mapped_at(task, SF_STORE) ||
        spans(builder, task->length, 64)) {
        return false;
    }
    /* With only a few lines side by side, the second pass would be no better. */
    const int64_t row_bytes =
        sf_abs(task->view[SF_STORE].layout.stride[task->axis]) * builder->problem->scalar_bytes;
    return row_bytes >= 64 && list_routes(builder, task).count > 0;
}
