/* Turns a list of tasks into steps, by each of its routes.
 *
 * The first task reads the input and the last writes the output. In between the data stays in one
 * of those if it can, else in staging. The innermost axes may be a chain. */
#include "base/integers.h"
#include "base/status.h"
#include "passes/planner.h"
#include "passes/tasks.h"

/* Task i between two views, of which only the lengths of `axes` may be changed. */
static sf_task task_between(const sf_task_list *tasks, int i, sf_axes axes, const sf_view *from,
                            const sf_view *to) {
    sf_task task = tasks->task[i];
    task.view[SF_LOAD] = sf_tasks_view(tasks, i, axes, *from);
    task.view[SF_STORE] = sf_tasks_view(tasks, i + 1, axes, *to);
    return task;
}

/* Within a chain, an inverse transform's points stay conjugated. */
static bool stays_conjugated(const sf_task_list *tasks, int before) {
    const sf_task *next = &tasks->task[before + 1];
    return tasks->task[before].conjugate[SF_STORE] && next->conjugate[SF_LOAD] &&
           tasks->between.layout.width == 2 && !next->product;
}

/* The axes of the route's tasks from `first` on, or none if they cannot be a chain. */
static sf_axes chained_axes(const sf_builder *builder, const sf_task_list *tasks,
                            const sf_route *route, int first, const sf_view ends[2]) {
    sf_axes inside = 0;
    bool multiplies = false;
    for (int i = first; i < first + route->axes; i++) {
        const sf_task task = task_between(tasks, i, 0, &ends[SF_LOAD], &ends[SF_STORE]);
        if (task.axis < 0 || task.by_parts ||
            builder->target->planner->is_long_axis(builder, &task)) {
            return 0;
        }
        inside |= 1U << task.axis;
        multiplies |= task.product != SF_NO_PRODUCT;
    }
    return !multiplies || sf_builder_shares_spectrum(builder, inside) ? inside : 0;
}

/* The route's tasks from `first` on. If `between` is NULL, their points wait in staging. */
static surefft_status build_chain(sf_builder *builder, const sf_task_list *tasks,
                                  const sf_route *route, int first, sf_view ends[2],
                                  const sf_view *between) {
    const sf_axes inside = chained_axes(builder, tasks, route, first, ends);
    if (inside == 0) {
        return SF_NOT_APPLICABLE;
    }
    const int last = first + route->axes - 1;
    const bool own = !between || route->medium == SF_SHARED;
    sf_view middle = own ? tasks->between : *between;
    middle.array = route->medium == SF_SHARED ? SF_BLOCK_MEMORY
                   : own                      ? builder->staging
                                              : middle.array;
    for (int axis = 0; axis < middle.layout.rank; axis++) {
        middle.layout.length[axis] = ends[SF_LOAD].layout.length[axis];
    }
    sf_tasks_hull(tasks, first, last + 1, inside, &middle.layout);
    SF_TRY(sf_builder_open_chain(builder, route->medium, inside, ends, &middle, own));
    for (int i = first; i <= last; i++) {
        sf_task task = task_between(tasks, i, inside, i == first ? &ends[SF_LOAD] : &middle,
                                    i == last ? &ends[SF_STORE] : &middle);
        /* The kernel of a chain of axes is made for the size of its units anyway. */
        task.map[SF_LOAD].open = task.map[SF_STORE].open = 0;
        task.conjugate[SF_LOAD] &= i == first || !stays_conjugated(tasks, i - 1);
        task.conjugate[SF_STORE] &= i == last || !stays_conjugated(tasks, i);
        SF_TRY(sf_build_short_axis(builder, &task));
    }
    return sf_builder_close_chain(builder);
}

surefft_status sf_build_axis(sf_builder *builder, const sf_task *task) {
    if (task->both_ways) {
        return builder->target->planner->can_filter(builder, task)
                   ? sf_build_short_axis(builder, task)
                   : sf_build_long_axis(builder, *task);
    }
    if (sf_may_self_sort(builder, task)) {
        return sf_build_self_sorting(builder, *task);
    }
    return builder->target->planner->is_long_axis(builder, task)
               ? sf_build_long_axis(builder, *task)
               : sf_build_short_axis(builder, task);
}

/* Views complex data as real data with one more axis, of length 2. Where the views have no room for
 * another axis, the real parts and the imaginary parts get passes of their own. */
static surefft_status build_by_parts(sf_builder *builder, sf_task task) {
    const int rank = builder->problem->rank;
    const int64_t imaginary[2] = {sf_layout_imaginary(&task.view[SF_LOAD].layout),
                                  sf_layout_imaginary(&task.view[SF_STORE].layout)};
    for (sf_view *view = task.view; view < task.view + 2; view++) {
        view->layout.width = 1;
        view->layout.imaginary = 0;
        if (rank < SUREFFT_MAX_RANK) {
            view->layout.rank++;
            view->layout.length[rank] = builder->whole.length[rank] = 2;
            view->layout.stride[rank] = imaginary[view - task.view];
        }
    }
    SF_TRY(sf_build_axis(builder, &task));
    task.view[SF_LOAD].offset += imaginary[SF_LOAD];
    task.view[SF_STORE].offset += imaginary[SF_STORE];
    return rank < SUREFFT_MAX_RANK ? SUREFFT_OK : sf_build_axis(builder, &task);
}

static surefft_status build_axes(sf_builder *builder, const sf_task_list *tasks,
                                 const sf_route *route, const sf_view ends[2],
                                 const sf_view *between) {
    const sf_axes transformed = builder->problem->transformed;
    for (int i = 0, next; i < tasks->count; i = next) {
        const bool chained =
            route->axes > 0 && ((tasks->inner_first && i == 0) ||
                                (tasks->inner_last && i + route->axes == tasks->count));
        next = i + (chained ? route->axes : 1);
        sf_view views[2] = {sf_tasks_view(tasks, i, transformed, i == 0 ? ends[SF_LOAD] : *between),
                            sf_tasks_view(tasks, next, transformed,
                                          next == tasks->count ? ends[SF_STORE] : *between)};
        const sf_task task = task_between(tasks, i, 0, &views[SF_LOAD], &views[SF_STORE]);
        SF_TRY(chained         ? build_chain(builder, tasks, route, i, views, between)
               : task.by_parts ? build_by_parts(builder, task)
                               : sf_build_axis(builder, &task));
    }
    return SUREFFT_OK;
}

sf_axes sf_separable_axes(const sf_problem *problem, const sf_view ends[2], bool in_place) {
    const sf_layout *from = &ends[SF_LOAD].layout;
    const sf_layout *to = &ends[SF_STORE].layout;
    sf_axes axes = sf_all_axes(from->rank) & ~sf_problem_joined(problem);
    if (!in_place) {
        return axes;
    }
    for (int axis = 0; axis < from->rank; axis++) {
        axes &= ~((unsigned)(from->stride[axis] != to->stride[axis]) << axis);
    }
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(&problem->side[sf_problem_partner(problem, SUREFFT_SIGNAL)], order);
    for (int i = 0; i < from->rank && !sf_layouts_separate(from, to, axes); i++) {
        axes &= ~(1U << order[i]);
    }
    return axes;
}

/* In place, ends that lack their true strides cannot show which members keep clear of others. */
static sf_axes separable_axes(const sf_task_list *tasks) {
    return tasks->in_place && tasks->repacked
               ? 0
               : sf_separable_axes(tasks->problem, tasks->ends, tasks->in_place);
}

static surefft_status build_in_chunks(sf_builder *builder, const sf_task_list *tasks,
                                      const sf_route *route, sf_view ends[2]) {
    const sf_problem *problem = builder->problem;
    const sf_axes separable = separable_axes(tasks);
    sf_view staging = {.array = builder->staging, .layout = tasks->between.layout};
    const int64_t member_bytes =
        sf_layout_count(&staging.layout, ~separable) * staging.layout.width * problem->scalar_bytes;
    sf_builder chunked = *builder;
    SF_TRY(sf_builder_open_chunks(&chunked, ends, separable,
                                  1 + builder->staging_budget / member_bytes));
    for (int axis = 0; axis < staging.layout.rank; axis++) {
        if (!sf_has_axis(problem->transformed, axis)) {
            staging.layout.length[axis] = ends[SF_STORE].layout.length[axis];
        }
    }
    sf_layout_pack_like(&staging.layout, &ends[SF_STORE].layout);
    sf_builder_reserve(builder, staging.array,
                       sf_layout_count(&staging.layout, ~0U) * staging.layout.width);
    SF_TRY(build_axes(&chunked, tasks, route, ends, &staging));
    sf_builder_close_chunks(&chunked);
    return SUREFFT_OK;
}

static surefft_status build_through_staging(sf_builder *builder, const sf_task_list *tasks,
                                            const sf_route *route, sf_view ends[2]) {
    if (route->axes < tasks->count) {
        return build_in_chunks(builder, tasks, route, ends);
    }
    /* A chain of all the axes stages its own members, if they keep out of each other's way. */
    const sf_problem *problem = builder->problem;
    const sf_axes batch = sf_all_axes(problem->side[0].rank) & ~problem->transformed;
    return separable_axes(tasks) == batch ? build_chain(builder, tasks, route, 0, ends, NULL)
                                          : SF_NOT_APPLICABLE;
}

/* The members of a real output from `first` on along a batch axis, as staging for the others. */
typedef struct {
    int axis;
    int64_t first;
    int64_t budget; /* in bytes; there is room for one member more */
} output_tail;

/* Looks for such a tail, since the staging that the contract allows is too little to fill a GPU.
 * Returns false if the output is too small, or has gaps, which must not be touched. */
static bool find_tail(const sf_builder *builder, output_tail *tail) {
    const sf_problem *problem = builder->problem;
    const sf_layout *output = &problem->side[SUREFFT_SIGNAL];
    const sf_extent extent = problem->extent[SUREFFT_SIGNAL];
    const int64_t member_bytes =
        sf_layout_count(&problem->side[SUREFFT_SPECTRUM], problem->transformed) * 2 *
        problem->scalar_bytes;
    /* About what a ring takes. A longer tail would leave more members to be done the slow way. */
    tail->budget = builder->target->cache_bytes / 5 * 2;
    if (problem->in_place || !sf_problem_is_plain(problem) || extent.below > 0 ||
        extent.above != sf_layout_count(output, ~0U) ||
        tail->budget <= builder->staging_budget + member_bytes) {
        return false;
    }
    for (tail->axis = 0; tail->axis < output->rank; tail->axis++) {
        const int64_t length = output->length[tail->axis];
        const int64_t stride = output->stride[tail->axis];
        if (length > 1 && stride * length == extent.above) {
            const int64_t bytes = tail->budget + member_bytes + SF_ALIGNMENT;
            tail->first = length - sf_divide_up(bytes, stride * problem->scalar_bytes);
            return !sf_has_axis(problem->transformed, tail->axis) && 2 * tail->first > length;
        }
    }
    return false;
}

/* The first members wait in the place of the last, which then go through ordinary staging. */
static surefft_status build_through_tail(sf_builder *builder, const sf_task_list *tasks,
                                         const sf_route *route, const output_tail *tail) {
    sf_view first[2] = {tasks->ends[SF_LOAD], tasks->ends[SF_STORE]};
    sf_view last[2] = {tasks->ends[SF_LOAD], tasks->ends[SF_STORE]};
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        first[end].layout.length[tail->axis] = tail->first;
        last[end].layout.length[tail->axis] -= tail->first;
        last[end].offset = tail->first * last[end].layout.stride[tail->axis];
    }
    builder->program->tail_offset = last[SF_STORE].offset * builder->problem->scalar_bytes;
    sf_builder in_tail = *builder;
    in_tail.staging = SF_OUTPUT_TAIL;
    in_tail.staging_budget = tail->budget;
    SF_TRY(build_through_staging(&in_tail, tasks, route, first));
    return build_in_chunks(builder, tasks, &(sf_route){.medium = SF_MEMORY}, last);
}

static surefft_status build_route(sf_builder *builder, const sf_route *route, const void *subject) {
    const sf_task_list *tasks = subject;
    sf_view ends[2] = {tasks->ends[SF_LOAD], tasks->ends[SF_STORE]};
    if (!tasks->uses_staging) {
        return build_axes(builder, tasks, route, ends, &tasks->between);
    }
    output_tail tail;
    const bool in_one_block = route->medium == SF_SHARED && route->axes == tasks->count;
    return !in_one_block && find_tail(builder, &tail)
               ? build_through_tail(builder, tasks, route, &tail)
               : build_through_staging(builder, tasks, route, ends);
}

surefft_status sf_build_direction(sf_builder *builder, sf_direction direction) {
    sf_task_list tasks;
    sf_tasks_create(builder, direction, &tasks);
    builder->direction = direction;
    builder->whole = tasks.between.layout;
    sf_tasks_hull(&tasks, 0, (int)sf_max(tasks.count, 2), ~0U, &builder->whole);
    sf_decision decision = {.axis = -1, .count = 1};
    for (int axes = 2; axes <= sf_min(tasks.count, SF_MAX_CHAIN); axes++) {
        decision.route[decision.count++] = (sf_route){.medium = SF_SHARED, .axes = axes};
        decision.route[decision.count++] = (sf_route){.medium = SF_CACHE, .axes = axes};
    }
    return sf_builder_decide(builder, decision, build_route, &tasks);
}
