/* Turns an itinerary into steps, by each of its routes.
 *
 * The first task reads the input and the last writes the output. In between the data stays in one
 * of those if it can, else in staging. The innermost axes may be a chain. */
#include "base/integers.h"
#include "base/status.h"
#include "passes/planner.h"
#include "passes/staging.h"

/* Task i between two views, of which only the lengths of `axes` may be changed. */
static sf_task task_between(const sf_itinerary *way, int i, sf_axes axes, const sf_view *from,
                            const sf_view *to) {
    sf_task task = way->task[i];
    task.view[SF_LOAD] = sf_itinerary_view(way, i, axes, *from);
    task.view[SF_STORE] = sf_itinerary_view(way, i + 1, axes, *to);
    return task;
}

/* Within a chain, an inverse transform's points stay conjugated. */
static bool stays_conjugated(const sf_itinerary *way, int before) {
    const sf_task *next = &way->task[before + 1];
    return way->task[before].conjugate[SF_STORE] && next->conjugate[SF_LOAD] &&
           way->between.layout.width == 2 && !next->product;
}

/* The axes of the route's tasks from `first` on, or none if they cannot be a chain. */
static sf_axes chained_axes(const sf_builder *builder, const sf_itinerary *way,
                            const sf_route *route, int first, const sf_view ends[2]) {
    sf_axes inside = 0;
    bool multiplies = false;
    for (int i = first; i < first + route->axes; i++) {
        const sf_task task = task_between(way, i, 0, &ends[SF_LOAD], &ends[SF_STORE]);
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
static surefft_status build_chain(sf_builder *builder, const sf_itinerary *way,
                                  const sf_route *route, int first, sf_view ends[2],
                                  const sf_view *between) {
    const sf_axes inside = chained_axes(builder, way, route, first, ends);
    if (inside == 0) {
        return SF_NOT_APPLICABLE;
    }
    const int last = first + route->axes - 1;
    const bool own = !between || route->medium == SF_SHARED;
    sf_view middle = own ? way->between : *between;
    middle.array = route->medium == SF_SHARED ? SF_EXCHANGE : own ? builder->staging : middle.array;
    for (int axis = 0; axis < middle.layout.rank; axis++) {
        middle.layout.length[axis] = ends[SF_LOAD].layout.length[axis];
    }
    sf_itinerary_hull(way, first, last + 1, inside, &middle.layout);
    SF_TRY(sf_builder_open_chain(builder, route->medium, inside, ends, &middle, own));
    for (int i = first; i <= last; i++) {
        sf_task task = task_between(way, i, inside, i == first ? &ends[SF_LOAD] : &middle,
                                    i == last ? &ends[SF_STORE] : &middle);
        task.conjugate[SF_LOAD] &= i == first || !stays_conjugated(way, i - 1);
        task.conjugate[SF_STORE] &= i == last || !stays_conjugated(way, i);
        SF_TRY(sf_build_short_axis(builder, &task));
    }
    return sf_builder_close_chain(builder);
}

static surefft_status build_axis(sf_builder *builder, const sf_task *task) {
    if (task->both_ways) {
        return sf_build_short_axis(builder, task);
    }
    if (sf_is_narrow_axis(builder, task)) {
        return sf_build_narrow_axis(builder, *task);
    }
    return builder->target->planner->is_long_axis(builder, task)
               ? sf_build_long_axis(builder, *task)
               : sf_build_short_axis(builder, task);
}

/* Views complex data as real data with one more axis, of length 2. Where the views have no room for
 * another axis, the real parts and the imaginary parts get passes of their own. */
static surefft_status build_by_parts(sf_builder *builder, sf_task task) {
    const int rank = builder->problem->rank;
    for (sf_view *view = task.view; view < task.view + 2; view++) {
        view->layout.width = 1;
        if (rank < SUREFFT_MAX_RANK) {
            view->layout.rank++;
            view->layout.length[rank] = builder->whole.length[rank] = 2;
            view->layout.stride[rank] = 1;
        }
    }
    SF_TRY(build_axis(builder, &task));
    task.view[SF_LOAD].offset++;
    task.view[SF_STORE].offset++;
    return rank < SUREFFT_MAX_RANK ? SUREFFT_OK : build_axis(builder, &task);
}

static surefft_status build_axes(sf_builder *builder, const sf_itinerary *way,
                                 const sf_route *route, const sf_view ends[2],
                                 const sf_view *between) {
    const sf_axes transformed = builder->problem->transformed;
    for (int i = 0, next; i < way->count; i = next) {
        const bool chained =
            route->axes > 0 &&
            ((way->inner_first && i == 0) || (way->inner_last && i + route->axes == way->count));
        next = i + (chained ? route->axes : 1);
        sf_view views[2] = {
            sf_itinerary_view(way, i, transformed, i == 0 ? ends[SF_LOAD] : *between),
            sf_itinerary_view(way, next, transformed,
                              next == way->count ? ends[SF_STORE] : *between)};
        const sf_task task = task_between(way, i, 0, &views[SF_LOAD], &views[SF_STORE]);
        SF_TRY(chained         ? build_chain(builder, way, route, i, views, between)
               : task.by_parts ? build_by_parts(builder, task)
                               : build_axis(builder, &task));
    }
    return SUREFFT_OK;
}

static surefft_status build_staged(sf_builder *builder, const sf_itinerary *way,
                                   const sf_route *route, sf_view ends[2]) {
    const sf_problem *problem = builder->problem;
    const sf_axes separable = sf_separable_axes(problem, way);
    sf_view staging = {.array = builder->staging, .layout = way->between.layout};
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
    SF_TRY(build_axes(&chunked, way, route, ends, &staging));
    sf_builder_close_chunks(&chunked);
    return SUREFFT_OK;
}

static surefft_status build_through_staging(sf_builder *builder, const sf_itinerary *way,
                                            const sf_route *route, sf_view ends[2]) {
    if (route->axes < way->count) {
        return build_staged(builder, way, route, ends);
    }
    /* A chain of all the axes stages its own members, if they keep out of each other's way. */
    const sf_problem *problem = builder->problem;
    const sf_axes batch = sf_all_axes(problem->side[0].rank) & ~problem->transformed;
    return sf_separable_axes(problem, way) == batch
               ? build_chain(builder, way, route, 0, ends, NULL)
               : SF_NOT_APPLICABLE;
}

/* The first members wait in the place of the last, which then go through ordinary staging. */
static surefft_status build_on_loan(sf_builder *builder, const sf_itinerary *way,
                                    const sf_route *route, const sf_loan *loan) {
    sf_view first[2] = {way->ends[SF_LOAD], way->ends[SF_STORE]};
    sf_view last[2] = {way->ends[SF_LOAD], way->ends[SF_STORE]};
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        first[end].layout.length[loan->axis] = loan->first;
        last[end].layout.length[loan->axis] -= loan->first;
        last[end].offset = loan->first * last[end].layout.stride[loan->axis];
    }
    builder->program->borrowed_offset = last[SF_STORE].offset * builder->problem->scalar_bytes;
    sf_builder borrower = *builder;
    borrower.staging = SF_BORROWED;
    borrower.staging_budget = loan->budget;
    SF_TRY(build_through_staging(&borrower, way, route, first));
    return build_staged(builder, way, &(sf_route){.medium = SF_MEMORY}, last);
}

static surefft_status build_route(sf_builder *builder, const sf_route *route, const void *subject) {
    const sf_itinerary *way = subject;
    sf_view ends[2] = {way->ends[SF_LOAD], way->ends[SF_STORE]};
    if (!way->staged) {
        return build_axes(builder, way, route, ends, &way->between);
    }
    sf_loan loan;
    const bool in_one_block = route->medium == SF_SHARED && route->axes == way->count;
    return !in_one_block && sf_find_loan(builder, &loan)
               ? build_on_loan(builder, way, route, &loan)
               : build_through_staging(builder, way, route, ends);
}

surefft_status sf_build_direction(sf_builder *builder, sf_direction direction) {
    sf_itinerary way;
    sf_itinerary_create(builder, direction, &way);
    builder->schedule = (int)direction;
    builder->whole = way.between.layout;
    sf_itinerary_hull(&way, 0, (int)sf_max(way.count, 2), ~0U, &builder->whole);
    sf_decision decision = {.axis = -1, .count = 1};
    for (int axes = 2; axes <= sf_min(way.count, SF_MAX_CHAIN); axes++) {
        decision.route[decision.count++] = (sf_route){.medium = SF_SHARED, .axes = axes};
        decision.route[decision.count++] = (sf_route){.medium = SF_CACHE, .axes = axes};
    }
    return sf_builder_decide(builder, decision, build_route, &way);
}
