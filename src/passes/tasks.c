/* Lists a direction's tasks. A transform has one for each axis. A convolution goes forward through
 * the axes and back, and multiplies by the spectrum where it turns round. */
#include "passes/tasks.h"

#include "base/integers.h"
#include "passes/planner.h"

#include <string.h>

/* Lists the axes in forward order, and returns how many: the real axis, then from the smallest
 * stride up. A copy, -1, is added where there would be too few to reach the output. */
static int list_axes(const sf_problem *problem, const sf_layout *model, int least, int *axes) {
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(model, order);
    int count = 0;
    if (problem->real_axis >= 0) {
        axes[count++] = problem->real_axis;
    }
    for (int i = 0; i < model->rank; i++) {
        const int axis = order[i];
        if (sf_has_axis(problem->transformed, axis) && axis != problem->real_axis &&
            (problem->length[axis] > 1 || problem->kind[axis] || problem->window[axis])) {
            axes[count++] = axis;
        }
    }
    while (count < least) {
        axes[count++] = -1;
    }
    return count;
}

/* Where the signal, or at the store the result, starts in its line. A packed real row moves two
 * samples at once, and storing them apart costs more than loading them apart. So a result always
 * starts at an even position, and the signal is delayed to suit. */
static int64_t first_of(const sf_task_list *tasks, int axis, int end) {
    const sf_problem *problem = tasks->problem;
    if (!problem->convolution || tasks->direction != SF_CONVOLVE) {
        return problem->convolution ? 0 : problem->first[axis];
    }
    const bool packed = axis == problem->real_axis && problem->length[axis] % 2 == 0;
    const int64_t delay = packed ? problem->first[axis] % 2 : 0;
    return (delay + (end == SF_STORE ? problem->first[axis] : 0)) % problem->length[axis];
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

static sf_task copy_task(const sf_problem *problem, bool inverse) {
    sf_task task = {
        .axis = -1, .length = 1, .real_end = -1, .conjugate = {inverse, inverse}, .scale = 1};
    const bool real_signal = problem->side[SUREFFT_SIGNAL].width == 1 && problem->real_axis < 0;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        task.map[end] = sf_map_stretch(1, 1, 0);
        if (sf_problem_width(problem) == 1 || (real_signal && end == inverse)) {
            task.map[end].on = true;
            task.map[end].part[1] = sf_no_samples();
        }
    }
    return task;
}

static void weigh_samples(sf_task *task, int end, sf_table weights) {
    task->map[end].on = true;
    task->map[end].weighting = SF_BY_SAMPLE;
    task->weights[end] = weights;
}

/* A real inverse counts twice each bin that also stands for its mirror, and a forward transform
 * does not. Their adjoints do the opposite. All bins get that factor from the scale, and weights
 * undo it for bin 0 and the middle bin. */
static void weigh_adjoint_bins(sf_task *task, bool inverse) {
    const int end = inverse ? SF_LOAD : SF_STORE;
    const double square = inverse ? 4 : 0.25;
    const int64_t bins = sf_min(task->map[end].samples + 1, task->length / 2 + 1);
    weigh_samples(task, end, sf_window_table(SUREFFT_NO_WINDOW, bins, NULL));
    task->weights[end].edges = (sf_edges){square, task->length % 2 == 0 ? square : 0};
    task->scale *= inverse ? 0.5 : 2;
}

static sf_task axis_task(const sf_task_list *tasks, int axis, bool inverse) {
    const sf_problem *problem = tasks->problem;
    sf_task task = copy_task(problem, inverse);
    if (axis < 0) {
        return task;
    }
    const int signal_end = inverse ? SF_STORE : SF_LOAD;
    task.axis = axis;
    task.length = problem->length[axis];
    task.real_end = axis == problem->real_axis ? signal_end : -1;
    task.map[signal_end] = sf_map_stretch(task.length, tasks->ends[signal_end].layout.length[axis],
                                          first_of(tasks, axis, signal_end));
    task.map[signal_end].open = sf_has_axis(tasks->open, axis) ? SF_OPEN_SAMPLES : 0;
    task.map[!signal_end] = spectrum_map(problem, axis);
    if (problem->kind[axis]) {
        sf_make_cosine_task(problem, tasks->direction, &task);
    } else if (problem->window[axis] && tasks->direction == sf_problem_windowed(problem, axis)) {
        weigh_samples(&task, signal_end,
                      sf_window_table(problem->window[axis], task.map[signal_end].samples,
                                      problem->window_values[axis]));
    }
    if (axis == problem->real_axis && sf_has_axis(problem->adjoint, axis) && task.length > 2) {
        weigh_adjoint_bins(&task, inverse);
    }
    return task;
}

static void append(sf_task_list *tasks, sf_task task) {
    int64_t *after = tasks->length[tasks->count + 1];
    memcpy(after, tasks->length[tasks->count], sizeof tasks->length[0]);
    if (task.axis >= 0) {
        after[task.axis] = task.map[SF_STORE].samples;
    }
    tasks->task[tasks->count++] = task;
}

/* A callback takes each element whole, and once. Some passes take the parts of an element apart.
 * Others visit some samples twice: those of most cosine and sine transforms, and the first of a
 * long real inverse. The callback then gets a copying pass of its own. */
static bool needs_own_pass(const sf_builder *builder, const sf_task_list *tasks, sf_task task,
                           int end) {
    if (!sf_is_called(tasks->ends[end].storage) || task.axis < 0) {
        return false;
    }
    if (tasks->problem->kind[task.axis]) {
        return task.by_parts || task.real_end != end || task.length != task.map[end].samples;
    }
    memcpy(task.view, tasks->ends, sizeof task.view);
    return end == SF_LOAD && task.real_end == SF_STORE &&
           builder->target->planner->is_long_axis(builder, &task);
}

static void list_transform(const sf_builder *builder, sf_task_list *tasks, bool misplaced) {
    const sf_problem *problem = tasks->problem;
    const bool inverse = tasks->direction == SF_INVERSE;
    tasks->inner_last = inverse && problem->real_axis >= 0;
    tasks->inner_first = !tasks->inner_last;
    int axes[SUREFFT_MAX_RANK];
    /* The real axis's task takes only interleaved bins, so another task must reach planar ones. */
    const sf_layout *spectrum = &problem->side[SUREFFT_SPECTRUM];
    const bool needs_two = misplaced || (spectrum->imaginary && problem->real_axis >= 0);
    const int count = list_axes(problem, spectrum, needs_two ? 2 : 1, axes);
    for (int i = 0; i < count; i++) {
        const sf_task task = axis_task(tasks, axes[tasks->inner_last ? count - 1 - i : i], inverse);
        if (i == 0 && needs_own_pass(builder, tasks, task, SF_LOAD)) {
            append(tasks, copy_task(problem, inverse));
        }
        append(tasks, task);
        if (i == count - 1 && needs_own_pass(builder, tasks, task, SF_STORE)) {
            append(tasks, copy_task(problem, inverse));
        }
    }
    if (problem->reduction) {
        /* The power of a bin needs both of its parts. */
        if (tasks->task[tasks->count - 1].by_parts) {
            append(tasks, copy_task(problem, false));
        }
        sf_map *map = &tasks->task[tasks->count - 1].map[SF_STORE];
        map->on = true;
        map->reduction = problem->reduction == SUREFFT_POWER ? SF_POWER : SF_MAGNITUDE;
        map->part[1] = sf_no_samples();
    }
}

static void list_convolution(const sf_builder *builder, sf_task_list *tasks, bool misplaced) {
    tasks->inner_first = tasks->inner_last = true;
    int axes[SUREFFT_MAX_RANK];
    const int count = list_axes(tasks->problem, &tasks->ends[SF_STORE].layout, 1, axes);
    for (int i = 0; i < count - 1; i++) {
        append(tasks, axis_task(tasks, axes[i], false));
    }
    sf_task there = axis_task(tasks, axes[count - 1], false);
    sf_task back = axis_task(tasks, axes[count - 1], true);
    back.product = tasks->problem->correlates ? SF_TIMES_CONJUGATE : SF_TIMES_SPECTRUM;
    there.view[SF_LOAD] = there.view[SF_STORE] = tasks->ends[SF_STORE];
    back.both_ways = (count > 1 || !misplaced) && there.axis >= 0 &&
                     (builder->target->planner->can_filter(builder, &there) ||
                      sf_can_filter_long_axis(builder, &there));
    if (back.both_ways) {
        back.conjugate[SF_LOAD] = false;
        back.map[SF_LOAD] = there.map[SF_LOAD];
    } else {
        append(tasks, there);
        back.map[SF_LOAD].on = true;
        back.map[SF_LOAD].weighting = SF_BY_SPECTRUM;
    }
    append(tasks, back);
    for (int i = count - 2; i >= 0; i--) {
        append(tasks, axis_task(tasks, axes[i], true));
    }
}

static void add_gates(sf_task_list *tasks) {
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const surefft_side gate = end == SF_LOAD ? SUREFFT_BEFORE : SUREFFT_AFTER;
        if (sf_problem_applies_gate(tasks->problem, tasks->direction, gate)) {
            sf_map *map = &tasks->task[end == SF_LOAD ? 0 : tasks->count - 1].map[end];
            map->on = true;
            map->gate_storage = tasks->problem->storage[gate];
            map->gate = tasks->problem->side[gate].width == 1 ? SF_REAL_GATE : SF_COMPLEX_GATE;
        }
    }
}

sf_view sf_tasks_view(const sf_task_list *tasks, int task, sf_axes axes, sf_view view) {
    sf_tasks_hull(tasks, task - 1, task + 1, axes, &view.layout);
    return view;
}

void sf_tasks_hull(const sf_task_list *tasks, int first, int end, sf_axes axes, sf_layout *layout) {
    for (int axis = 0; axis < layout->rank; axis++) {
        for (int i = first + 1; i < end && sf_has_axis(axes, axis); i++) {
            layout->length[axis] =
                sf_max(i > first + 1 ? layout->length[axis] : 0, tasks->length[i][axis]);
        }
    }
}

sf_view sf_builder_view(const sf_builder *builder, sf_direction direction, int end) {
    const sf_problem *problem = builder->problem;
    const surefft_side side = sf_side_at(problem, direction, end);
    sf_view view = {.array = builder->ends[end],
                    .layout = sf_numbering_layout(problem, side, end),
                    .offset = builder->offset[side],
                    .storage = problem->storage[side]};
    /* A signal that is longer than the transform is only read in part, and one that meets several
     * filters is read for each. */
    for (int axis = 0; side == SUREFFT_SIGNAL && axis < view.layout.rank; axis++) {
        const bool repeated = !sf_has_axis(problem->transformed, axis) &&
                              view.layout.length[axis] < problem->length[axis];
        if (repeated || (view.layout.length[axis] > problem->length[axis] &&
                         !sf_has_axis(problem->blocked, axis))) {
            view.layout.length[axis] = problem->length[axis];
        }
        view.layout.stride[axis] *= !repeated;
    }
    return view;
}

/* Whether, in place, every line lies where its own transform will, clear of all other lines. That
 * is so if it would be with both ends padded to the larger of the two. */
static bool lines_up(const sf_task_list *tasks) {
    const sf_problem *problem = tasks->problem;
    sf_layout from = tasks->ends[SF_LOAD].layout;
    sf_layout to = tasks->ends[SF_STORE].layout;
    for (int axis = 0; axis < from.rank; axis++) {
        if (axis != problem->real_axis) {
            from.length[axis] = to.length[axis] = sf_max(from.length[axis], to.length[axis]);
        }
    }
    const sf_axes real = problem->real_axis >= 0 ? 1U << problem->real_axis : 0;
    return sf_layouts_separate(&from, &to, ~real);
}

static bool can_hold(const sf_task_list *tasks, const sf_view *view) {
    const sf_layout *hull = &tasks->between.layout;
    bool can = !(view->layout.imaginary && tasks->problem->real_axis >= 0) &&
               view->layout.width == hull->width && view->storage == SF_AS_COMPUTED;
    for (int axis = 0; axis < hull->rank; axis++) {
        can &= view->layout.length[axis] >= hull->length[axis];
    }
    return can;
}

/* Chooses where the data waits between tasks: in the output, in an input that may be overwritten,
 * or else in staging. Lines that are `misplaced`, since they do not line up, need staging. */
static void choose_between(sf_task_list *tasks, bool misplaced) {
    const sf_problem *problem = tasks->problem;
    const surefft_side input = problem->reads[tasks->direction];
    const bool given_up = problem->overwrites && input != SUREFFT_FILTER;
    /* Rows that line up may still overlap themselves, along the real axis. */
    const bool writable = given_up && !sf_layout_overlaps(&tasks->ends[SF_LOAD].layout);
    sf_view output = tasks->ends[SF_STORE];
    if (problem->writes[tasks->direction] == SUREFFT_RESULT) {
        output.layout = sf_problem_as_workspace(problem, SUREFFT_RESULT);
    }
    tasks->between = (sf_view){.layout = output.layout};
    tasks->between.layout.width = sf_problem_width(problem);
    tasks->between.layout.imaginary = 0;
    sf_tasks_hull(tasks, 0, tasks->count, ~0U, &tasks->between.layout);
    tasks->uses_staging = false;
    if (!misplaced && can_hold(tasks, &output)) {
        tasks->between = output;
    } else if (!misplaced && writable && can_hold(tasks, &tasks->ends[SF_LOAD])) {
        tasks->between = tasks->ends[SF_LOAD];
    } else {
        tasks->uses_staging = tasks->count > 1;
    }
}

void sf_tasks_create(const sf_builder *builder, sf_direction direction, sf_task_list *tasks) {
    const sf_problem *problem = builder->problem;
    const surefft_side input = problem->reads[direction];
    tasks->problem = problem;
    tasks->direction = direction;
    /* A kernel with a callback is made for the signal's length anyway. */
    const bool opens = builder->target->planner->opens_maps && !sf_problem_has_callbacks(problem);
    tasks->open = opens ? problem->laddered : 0;
    tasks->count = 0;
    tasks->ends[SF_LOAD] = sf_builder_view(builder, direction, SF_LOAD);
    tasks->ends[SF_STORE] = sf_builder_view(builder, direction, SF_STORE);
    tasks->in_place = sf_problem_partner(problem, input) != input;
    memcpy(tasks->length[0], tasks->ends[SF_LOAD].layout.length, sizeof tasks->length[0]);
    tasks->repacked = sf_builder_is_repacked(builder);
    const bool misplaced = tasks->in_place && (tasks->repacked || !lines_up(tasks));
    if (problem->writes[direction] == SUREFFT_RESULT) {
        list_convolution(builder, tasks, misplaced);
    } else {
        list_transform(builder, tasks, misplaced);
    }
    add_gates(tasks);
    tasks->task[tasks->count - 1].scale *= sf_problem_scale(problem, direction);
    choose_between(tasks, misplaced);
}
