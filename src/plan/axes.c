/* One direction of a problem as a series of axes, and the arrays between them.
 *
 * The first axis reads the input and the last writes the output. In between the data is shaped like
 * the spectrum, and stays in the caller's spectrum if that may be written, else in staging. */
#include "base/integers.h"
#include "base/status.h"
#include "plan/builder.h"
#include "plan/staging.h"

/* An even row of reals is a complex line of half its length. An odd one shares a line with another
 * row of its member, or if it has none, goes alone with zeros for imaginary parts. */
surefft_status sf_build_short_axis(sf_builder *builder, const sf_task *task) {
    const bool packed = task->real_end >= 0 && task->length % 2 == 0;
    sf_pass pass = sf_builder_start_pass(builder, task->axis, task->length / (packed ? 2 : 1));
    pass.scale = task->scale;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_view *view = &task->view[end];
        pass.port[end].stride = task->axis >= 0 ? view->layout.stride[task->axis] : 0;
        /* Within a chain, an inverse transform's points stay conjugated. */
        pass.recipe.pattern.end[end].plain = view->medium != SF_MEMORY;
        pass.port[end].conjugate = task->inverse && view->medium == SF_MEMORY;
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
    sf_builder_connect(builder, &pass, &task->view[SF_LOAD], &task->view[SF_STORE],
                       builder->problem->transformed);
    sf_pass_arrange(&pass, packed ? -1 : task->real_end);
    return sf_builder_add_pass(builder, &pass);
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

/* One direction's axes, in the order in which they are done. */
typedef struct {
    sf_direction direction;
    int count;
    int axis[SUREFFT_MAX_RANK + 1];
    bool reversed; /* the innermost come last, as in a real inverse */
    bool staged;
    sf_view ends[2];
} itinerary;

static sf_task task_for(const sf_builder *builder, const itinerary *way, int i, const sf_view *from,
                        const sf_view *to) {
    const sf_problem *problem = builder->problem;
    const bool inverse = way->direction == SF_INVERSE;
    const int axis = way->axis[i];
    const bool real = axis >= 0 && axis == problem->real_axis;
    return (sf_task){
        .axis = axis,
        .length = axis >= 0 ? problem->given.shape[axis] : 1,
        .real_end = !real     ? -1
                    : inverse ? SF_STORE
                              : SF_LOAD,
        .inverse = inverse,
        .scale = i == way->count - 1 ? problem->scale[way->direction] : 1,
        .view = {*from, *to},
    };
}

/* The route's axes from `first` on. If `between` is NULL, their points wait in staging. */
static surefft_status build_chain(sf_builder *builder, const itinerary *way, const sf_route *route,
                                  int first, sf_view ends[2], const sf_view *between) {
    sf_axes inside = 0;
    for (int i = first; i < first + route->axes; i++) {
        const sf_task task = task_for(builder, way, i, &ends[SF_LOAD], &ends[SF_STORE]);
        if (task.axis < 0 || sf_is_long_axis(builder, &task)) {
            return sf_builder_dead_end(builder);
        }
        inside |= 1U << task.axis;
    }
    const bool own = !between || route->medium == SF_SHARED;
    sf_view middle = own ? ends[way->reversed ? SF_LOAD : SF_STORE] : *between;
    middle.array = route->medium == SF_SHARED ? SF_EXCHANGE : own ? builder->staging : middle.array;
    sf_chaining chaining;
    SF_TRY(sf_builder_open_chain(builder, route->medium, inside, ends, &middle, own, &chaining));
    for (int i = 0; i < route->axes && !sf_builder_is_stuck(builder); i++) {
        const sf_task task = task_for(builder, way, first + i, i == 0 ? &ends[SF_LOAD] : &middle,
                                      i == route->axes - 1 ? &ends[SF_STORE] : &middle);
        SF_TRY(sf_build_short_axis(builder, &task));
    }
    return sf_builder_close_chain(builder, &chaining);
}

static surefft_status build_axis(sf_builder *builder, const sf_task *task) {
    if (sf_is_narrow_axis(builder, task)) {
        return sf_build_narrow_axis(builder, *task);
    }
    return sf_is_long_axis(builder, task) ? sf_build_long_axis(builder, *task)
                                          : sf_build_short_axis(builder, task);
}

static surefft_status build_axes(sf_builder *builder, const itinerary *way, const sf_route *route,
                                 const sf_view ends[2], const sf_view *between) {
    const int first_chained = route->axes == 0 ? -1 : way->reversed ? way->count - route->axes : 0;
    for (int i = 0, next; i < way->count && !sf_builder_is_stuck(builder); i = next) {
        next = i + (i == first_chained ? route->axes : 1);
        sf_view views[2] = {i == 0 ? ends[SF_LOAD] : *between,
                            next == way->count ? ends[SF_STORE] : *between};
        const sf_task task = task_for(builder, way, i, &views[SF_LOAD], &views[SF_STORE]);
        SF_TRY(i == first_chained ? build_chain(builder, way, route, i, views, between)
                                  : build_axis(builder, &task));
    }
    return SUREFFT_OK;
}

static surefft_status build_staged(sf_builder *builder, const itinerary *way, const sf_route *route,
                                   sf_view ends[2]) {
    const sf_problem *problem = builder->problem;
    const sf_view *spectrum = &ends[way->direction == SF_FORWARD ? SF_STORE : SF_LOAD];
    const sf_axes separable = sf_separable_axes(problem);
    const int64_t member_bytes =
        sf_layout_count(&spectrum->layout, ~separable) * 2 * problem->scalar_bytes;
    sf_chunking chunking;
    SF_TRY(sf_builder_open_chunks(builder, ends, separable,
                                  1 + builder->staging_budget / member_bytes, &chunking));
    sf_view staging = {.array = builder->staging, .layout = spectrum->layout};
    sf_layout_pack_like(&staging.layout, &ends[SF_STORE].layout);
    sf_builder_reserve(builder, staging.array, sf_layout_count(&staging.layout, ~0U));
    SF_TRY(build_axes(builder, way, route, ends, &staging));
    sf_builder_close_chunks(builder, &chunking);
    return SUREFFT_OK;
}

static surefft_status build_through_staging(sf_builder *builder, const itinerary *way,
                                            const sf_route *route, sf_view ends[2]) {
    if (route->axes < way->count) {
        return build_staged(builder, way, route, ends);
    }
    /* A chain of all the axes stages its own members, if they keep out of each other's way. */
    const sf_problem *problem = builder->problem;
    const sf_axes batch = sf_all_axes(problem->side[0].rank) & ~problem->transformed;
    return sf_separable_axes(problem) == batch ? build_chain(builder, way, route, 0, ends, NULL)
                                               : sf_builder_dead_end(builder);
}

/* The first members wait in the place of the last, which then go through ordinary staging. */
static surefft_status build_on_loan(sf_builder *builder, const itinerary *way,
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
    builder->cost = borrower.cost;
    return build_staged(builder, way, &(sf_route){.medium = SF_MEMORY}, last);
}

static surefft_status build_route(sf_builder *builder, const sf_route *route, const void *subject) {
    const itinerary *way = subject;
    sf_view ends[2] = {way->ends[SF_LOAD], way->ends[SF_STORE]};
    if (!way->staged) {
        return build_axes(builder, way, route, ends, &ends[way->reversed ? SF_LOAD : SF_STORE]);
    }
    sf_loan loan;
    const bool in_one_block = route->medium == SF_SHARED && route->axes == way->count;
    return !in_one_block && sf_find_loan(builder, &loan)
               ? build_on_loan(builder, way, route, &loan)
               : build_through_staging(builder, way, route, ends);
}

surefft_status sf_build_direction(sf_builder *builder, sf_direction direction) {
    const sf_problem *problem = builder->problem;
    builder->schedule = (int)direction;
    const bool misplaced = problem->in_place && !sf_lines_up(problem);
    itinerary way = {
        .direction = direction,
        .reversed = direction == SF_INVERSE && problem->real_axis >= 0,
        .ends = {{.array = SF_INPUT, .layout = problem->side[direction]},
                 {.array = SF_OUTPUT, .layout = problem->side[!direction]}},
    };
    int forward[SUREFFT_MAX_RANK + 1];
    way.count = list_axes(problem, misplaced ? 2 : 1, forward);
    for (int i = 0; i < way.count; i++) {
        way.axis[i] = forward[way.reversed ? way.count - 1 - i : i];
    }
    /* A real output is too small to hold the spectrum between axes. */
    const bool may_use_input =
        problem->in_place ||
        (problem->given.flags & SUREFFT_OVERWRITE_INPUT && !problem->overlaps[direction]);
    way.staged = misplaced || (way.reversed && way.count > 1 && !may_use_input);

    sf_decision decision = {.axis = -1, .count = 1};
    for (int axes = 2; axes <= sf_min(way.count, SF_MAX_CHAIN); axes++) {
        decision.route[decision.count++] = (sf_route){.medium = SF_SHARED, .axes = axes};
        decision.route[decision.count++] = (sf_route){.medium = SF_CACHE, .axes = axes};
    }
    return sf_builder_decide(builder, decision, build_route, &way);
}
