/* Lists a direction's tasks. A transform has one for each axis. A convolution goes forward through
 * the axes and back, and multiplies by the spectrum where it turns. */
#include "passes/tasks.h"

#include "base/integers.h"
#include "passes/planner.h"
#include "passes/staging.h"

#include <string.h>

typedef struct {
    const sf_builder *builder;
    const sf_problem *problem;
    sf_direction direction;
    sf_itinerary *way;
    int count;
    int axis[SUREFFT_MAX_RANK + 1]; /* in forward order */
} lister;

/* The real axis, then from the smallest stride up. A copy, -1, is added where there would be too
 * few to reach the output. */
static void list_axes(lister *l, const sf_layout *model, int least) {
    const sf_problem *problem = l->problem;
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(model, order);
    if (problem->real_axis >= 0) {
        l->axis[l->count++] = problem->real_axis;
    }
    for (int i = 0; i < model->rank; i++) {
        const int axis = order[i];
        if (sf_has_axis(problem->transformed, axis) && axis != problem->real_axis &&
            (problem->length[axis] > 1 || problem->kind[axis] || problem->window[axis])) {
            l->axis[l->count++] = axis;
        }
    }
    while (l->count < least) {
        l->axis[l->count++] = -1;
    }
}

/* Where the signal, or at the store the result, starts in its line. A packed real row moves two
 * samples at once, and storing them apart costs more than loading them apart. So a result always
 * starts at an even position, and the signal is delayed to suit. */
static int64_t first_of(const lister *l, int axis, int end) {
    const sf_problem *problem = l->problem;
    if (!problem->convolution || l->direction != SF_CONVOLVE) {
        return problem->convolution ? 0 : problem->first[axis];
    }
    const bool packed = axis == problem->real_axis && problem->length[axis] % 2 == 0;
    const int64_t delay = packed ? problem->first[axis] % 2 : 0;
    return (delay + (end == SF_STORE ? problem->first[axis] : 0)) % problem->length[axis];
}

static sf_map signal_map(const lister *l, int axis, int end) {
    return sf_map_stretch(l->problem->length[axis], l->way->ends[end].layout.length[axis],
                          first_of(l, axis, end));
}

static sf_map spectrum_map(const sf_problem *problem, int axis) {
    const int64_t length = problem->length[axis];
    const int64_t bins = problem->side[SUREFFT_SPECTRUM].length[axis];
    if (axis == problem->real_axis) {
        return sf_map_stretch(length / 2 + 1, bins, 0);
    }
    const bool centered = sf_has_axis(problem->centered, axis);
    return sf_map_stretch(length, bins, centered ? (length - bins / 2) % length : 0);
}

static void add_window(const lister *l, sf_task *task) {
    task->map[SF_LOAD].on = true;
    task->map[SF_LOAD].weighting = SF_BY_SAMPLE;
    task->weights[SF_LOAD] =
        sf_window_table(l->problem->window[task->axis], l->way->length[0][task->axis],
                        l->problem->window_values[task->axis]);
}

static sf_task copy_task(const sf_problem *problem, bool inverse) {
    sf_task task = {
        .axis = -1, .length = 1, .real_end = -1, .conjugate = {inverse, inverse}, .scale = 1};
    const bool real_signal = problem->side[SUREFFT_SIGNAL].width == 1 && problem->real_axis < 0;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        task.map[end] = sf_map_stretch(1, 1, 0);
        if (sf_problem_width(problem) == 1 || (real_signal && end == inverse)) {
            task.map[end].on = true;
            task.map[end].part[1] = sf_no_course();
        }
    }
    return task;
}

static sf_task axis_task(const lister *l, int axis, bool inverse) {
    const sf_problem *problem = l->problem;
    sf_task task = copy_task(problem, inverse);
    if (axis < 0) {
        return task;
    }
    const int signal_end = inverse ? SF_STORE : SF_LOAD;
    task.axis = axis;
    task.length = problem->length[axis];
    task.real_end = axis == problem->real_axis ? signal_end : -1;
    task.map[signal_end] = signal_map(l, axis, signal_end);
    task.map[!signal_end] = spectrum_map(problem, axis);
    if (problem->kind[axis]) {
        sf_make_cosine_task(problem, l->direction, &task);
    } else if (problem->window[axis] && !inverse) {
        add_window(l, &task);
    }
    return task;
}

static void append(sf_itinerary *way, sf_task task) {
    int64_t *after = way->length[way->count + 1];
    memcpy(after, way->length[way->count], sizeof way->length[0]);
    if (task.axis >= 0) {
        after[task.axis] = task.map[SF_STORE].samples;
    }
    way->task[way->count++] = task;
}

static void list_transform(lister *l, bool misplaced) {
    const sf_problem *problem = l->problem;
    sf_itinerary *way = l->way;
    const bool inverse = l->direction == SF_INVERSE;
    way->inner_last = inverse && problem->real_axis >= 0;
    way->inner_first = !way->inner_last;
    list_axes(l, &problem->side[SUREFFT_SPECTRUM], misplaced ? 2 : 1);
    for (int i = 0; i < l->count; i++) {
        append(way, axis_task(l, l->axis[way->inner_last ? l->count - 1 - i : i], inverse));
    }
    if (problem->reduction) {
        /* The power of a bin needs both of its parts. */
        if (way->task[way->count - 1].by_parts) {
            append(way, copy_task(problem, false));
        }
        sf_map *map = &way->task[way->count - 1].map[SF_STORE];
        map->on = true;
        map->reduction = problem->reduction == SUREFFT_POWER ? SF_POWER : SF_MAGNITUDE;
        map->part[1] = sf_no_course();
    }
}

static void list_convolution(lister *l, bool misplaced) {
    sf_itinerary *way = l->way;
    way->inner_first = way->inner_last = true;
    list_axes(l, &way->ends[SF_STORE].layout, 1);
    for (int i = 0; i < l->count - 1; i++) {
        append(way, axis_task(l, l->axis[i], false));
    }
    sf_task there = axis_task(l, l->axis[l->count - 1], false);
    sf_task back = axis_task(l, l->axis[l->count - 1], true);
    back.product = l->problem->correlates ? SF_TIMES_CONJUGATE : SF_TIMES_SPECTRUM;
    there.view[SF_LOAD] = there.view[SF_STORE] = way->ends[SF_STORE];
    back.both_ways = (l->count > 1 || !misplaced) && there.axis >= 0 &&
                     l->builder->target->planner->can_filter(l->builder, &there);
    if (back.both_ways) {
        back.conjugate[SF_LOAD] = false;
        back.map[SF_LOAD] = there.map[SF_LOAD];
    } else {
        append(way, there);
        back.map[SF_LOAD].on = true;
        back.map[SF_LOAD].weighting = SF_BY_SPECTRUM;
    }
    append(way, back);
    for (int i = l->count - 2; i >= 0; i--) {
        append(way, axis_task(l, l->axis[i], true));
    }
}

sf_view sf_itinerary_view(const sf_itinerary *way, int task, sf_axes axes, sf_view view) {
    sf_itinerary_hull(way, task - 1, task + 1, axes, &view.layout);
    return view;
}

void sf_itinerary_hull(const sf_itinerary *way, int first, int end, sf_axes axes,
                       sf_layout *layout) {
    for (int axis = 0; axis < layout->rank; axis++) {
        for (int i = first + 1; i < end && sf_has_axis(axes, axis); i++) {
            layout->length[axis] =
                sf_max(i > first + 1 ? layout->length[axis] : 0, way->length[i][axis]);
        }
    }
}

static sf_view view_of(const sf_problem *problem, surefft_side side, sf_array array) {
    sf_view view = {
        .array = array, .layout = problem->side[side], .storage = problem->storage[side]};
    /* A signal that is longer than the transform is only read in part, and one that meets several
     * filters is read for each. */
    for (int axis = 0; side == SUREFFT_SIGNAL && axis < view.layout.rank; axis++) {
        const bool repeated = !sf_has_axis(problem->transformed, axis) &&
                              view.layout.length[axis] < problem->length[axis];
        view.layout.length[axis] = repeated
                                       ? problem->length[axis]
                                       : sf_min(view.layout.length[axis], problem->length[axis]);
        view.layout.stride[axis] *= !repeated;
    }
    return view;
}

void sf_itinerary_create(const sf_builder *builder, sf_direction direction, sf_itinerary *way) {
    const sf_problem *problem = builder->problem;
    const surefft_side input = problem->reads[direction];
    way->count = 0;
    way->ends[SF_LOAD] = view_of(problem, input, SF_INPUT);
    way->ends[SF_STORE] = view_of(problem, problem->writes[direction], SF_OUTPUT);
    way->in_place = sf_problem_partner(problem, input) != input;
    memcpy(way->length[0], way->ends[SF_LOAD].layout.length, sizeof way->length[0]);
    const bool misplaced = way->in_place && !sf_lines_up(problem, way);
    lister l = {.builder = builder, .problem = problem, .direction = direction, .way = way};
    (problem->writes[direction] == SUREFFT_RESULT ? list_convolution : list_transform)(&l,
                                                                                       misplaced);
    way->task[way->count - 1].scale *= sf_problem_scale(problem, direction);
    sf_choose_between(problem, direction, misplaced, way);
}
