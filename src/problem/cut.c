/* Makes smaller problems of a larger one: some of its members, or some of its axes. A transform
 * over several axes is a product of transforms along each, and so are its options and its norm. */
#include "problem/problem.h"

#include <string.h>

sf_box sf_problem_members(const sf_problem *problem) {
    sf_box members = sf_box_of(problem->rank, problem->length);
    for (int axis = 0; axis < problem->rank; axis++) {
        if (sf_has_axis(problem->blocked, axis)) {
            members.length[axis] = problem->side[SUREFFT_RESULT].length[axis];
        }
    }
    return members;
}

/* Narrows a side's box to what some samples of the result need along a blocked axis. */
static void cut_blocked_axis(const sf_problem *problem, surefft_side side, const sf_box *members,
                             int axis, sf_box *box) {
    const int64_t start = problem->first[axis] + members->start[axis];
    if (side == SUREFFT_RESULT) {
        box->start[axis] = members->start[axis];
        box->length[axis] = members->length[axis];
    } else if (side == SUREFFT_SIGNAL) {
        box->start[axis] = sf_max(0, start - (problem->side[SUREFFT_FILTER].length[axis] - 1));
        box->length[axis] =
            sf_min(box->length[axis], start + members->length[axis]) - box->start[axis];
    }
}

sf_box sf_problem_box(const sf_problem *problem, surefft_side side, const sf_box *members) {
    const sf_box whole = sf_problem_members(problem);
    sf_box box = sf_box_of(problem->rank, problem->side[side].length);
    for (int axis = 0; axis < problem->rank; axis++) {
        const int64_t all = whole.length[axis];
        const int64_t count = members->length[axis];
        if (sf_has_axis(problem->blocked, axis) && count != all) {
            cut_blocked_axis(problem, sf_gated_side(side), members, axis, &box);
        }
        if (sf_has_axis(problem->transformed, axis) || count == all ||
            (box.length[axis] == 1 && all > 1)) {
            continue;
        }
        const bool reversed = sf_has_axis(problem->reversed, axis) &&
                              (side == SUREFFT_FILTER || side == SUREFFT_SPECTRUM);
        box.start[axis] = reversed ? all - members->start[axis] - count : members->start[axis];
        box.length[axis] = count;
    }
    return box;
}

void sf_problem_cut(sf_problem *problem, const sf_box *members) {
    sf_box boxes[SF_SIDES] = {0};
    SF_FOR_SIDES(side, problem) {
        boxes[side] = sf_problem_box(problem, side, members);
    }
    SF_FOR_SIDES(side, problem) {
        memcpy(problem->side[side].length, boxes[side].length, sizeof boxes->length);
    }
    for (int axis = 0; axis < problem->rank; axis++) {
        const int64_t count = members->length[axis];
        if (sf_has_axis(problem->blocked, axis)) {
            problem->first[axis] += members->start[axis] - boxes[SUREFFT_SIGNAL].start[axis];
        }
        if (!sf_has_axis(problem->transformed, axis) && count != problem->length[axis]) {
            problem->length[axis] = count;
            problem->first[axis] = sf_has_axis(problem->reversed, axis) ? count - 1 : 0;
            problem->empty |= count == 0;
        }
    }
}

static void select_axis(const sf_problem *whole, surefft_side signal, sf_axis_group group, int axis,
                        sf_problem *own) {
    const int64_t stored = whole->side[signal].length[axis];
    const int64_t bins = whole->side[SUREFFT_SPECTRUM].length[axis];
    int64_t *lengths[2] = {own->side[SUREFFT_SIGNAL].length, own->side[SUREFFT_SPECTRUM].length};
    if (sf_has_axis(group.axes, axis)) {
        own->length[axis] = whole->length[axis];
        own->kind[axis] = whole->kind[axis];
        own->first[axis] = signal == SUREFFT_RESULT || !whole->convolution ? whole->first[axis] : 0;
        own->window[axis] = whole->window[axis];
        own->window_values[axis] = whole->window_values[axis];
        own->real_axis = axis == whole->real_axis ? axis : own->real_axis;
        lengths[0][axis] =
            sf_has_axis(whole->blocked, axis) ? stored : sf_min(stored, whole->length[axis]);
        lengths[1][axis] = bins;
    } else if (sf_has_axis(whole->transformed, axis)) {
        own->length[axis] =
            sf_has_axis(group.before, axis) ? bins : sf_min(stored, whole->length[axis]);
        lengths[0][axis] = lengths[1][axis] = own->length[axis];
    } else {
        /* The first group repeats a lone signal for each filter. */
        const bool summed = signal == SUREFFT_RESULT && sf_has_axis(whole->summed, axis);
        own->length[axis] = signal == SUREFFT_FILTER || summed ? stored : whole->length[axis];
        lengths[0][axis] = group.first ? stored : own->length[axis];
        lengths[1][axis] = own->length[axis];
    }
}

/* The result has only the options that are copied here or in select_axis. What applies to the
 * finished spectrum, such as its power, goes to the last group alone. */
sf_problem sf_problem_select(const sf_problem *whole, surefft_side signal, sf_axis_group group) {
    const int width = sf_problem_width(whole);
    sf_problem own = {
        .rank = whole->rank,
        .scalar_bytes = whole->scalar_bytes,
        .transformed = group.axes,
        .real_axis = -1,
        .laddered = whole->laddered & group.axes,
        .centered = whole->centered & group.axes,
        .orthogonal = whole->orthogonal & group.axes,
        .adjoint = whole->adjoint & group.axes,
        .norm = whole->norm,
        .reduction = group.last ? whole->reduction : 0,
        .side = {{.rank = whole->rank, .width = group.first ? whole->side[signal].width : width},
                 {.rank = whole->rank,
                  .width = group.last ? whole->side[SUREFFT_SPECTRUM].width : width}},
        .storage = {group.first ? whole->storage[signal] : SF_AS_COMPUTED,
                    group.last ? whole->storage[SUREFFT_SPECTRUM] : SF_AS_COMPUTED},
        .callback = {whole->callback[0], whole->callback[1]},
        .workspace_limit = whole->workspace_limit,
        .reads = {SUREFFT_SIGNAL, SUREFFT_SPECTRUM},
        .writes = {SUREFFT_SPECTRUM, SUREFFT_SIGNAL},
    };
    for (int axis = 0; axis < whole->rank; axis++) {
        select_axis(whole, signal, group, axis, &own);
    }
    const surefft_side gate = signal == SUREFFT_RESULT ? SUREFFT_AFTER : SUREFFT_BEFORE;
    if (group.first && signal != SUREFFT_FILTER && sf_problem_has_side(whole, (int)gate)) {
        sf_problem_add_gate(&own, gate, SUREFFT_SIGNAL, whole->storage[gate]);
    }
    return own;
}

sf_problem sf_problem_select_product(const sf_problem *whole, sf_axis_group group) {
    sf_problem own = sf_problem_select(whole, SUREFFT_SIGNAL, group);
    const sf_problem back = sf_problem_select(whole, SUREFFT_RESULT, group);
    own.convolution = whole->convolution;
    own.correlates = whole->correlates;
    own.takes_filter = whole->takes_filter;
    own.summed = whole->summed;
    own.reversed = whole->reversed;
    own.blocked = whole->blocked & group.axes;
    own.side[SUREFFT_FILTER] = sf_problem_select(whole, SUREFFT_FILTER, group).side[SUREFFT_SIGNAL];
    own.side[SUREFFT_RESULT] = back.side[SUREFFT_SIGNAL];
    own.storage[SUREFFT_FILTER] = whole->storage[SUREFFT_FILTER];
    own.storage[SUREFFT_RESULT] = back.storage[SUREFFT_SIGNAL];
    if (sf_problem_has_side(&back, SUREFFT_AFTER)) {
        sf_problem_add_gate(&own, SUREFFT_AFTER, SUREFFT_RESULT, whole->storage[SUREFFT_AFTER]);
    }
    for (int axis = 0; axis < whole->rank; axis++) {
        own.side[SUREFFT_SPECTRUM].length[axis] = whole->side[SUREFFT_SPECTRUM].length[axis];
        own.first[axis] = sf_has_axis(group.before, axis) ? 0 : whole->first[axis];
    }
    memcpy(own.reads, whole->reads, sizeof own.reads);
    memcpy(own.writes, whole->writes, sizeof own.writes);
    return own;
}

sf_problem sf_problem_select_copy(const sf_problem *whole, surefft_side side) {
    sf_problem own = {
        .rank = whole->rank,
        .scalar_bytes = whole->scalar_bytes,
        .real_axis = -1,
        .side = {whole->side[side], whole->side[side]},
        .storage = {whole->storage[side], whole->storage[side]},
        .workspace_limit = whole->workspace_limit,
        .reads = {SUREFFT_SIGNAL, SUREFFT_SPECTRUM},
        .writes = {SUREFFT_SPECTRUM, SUREFFT_SIGNAL},
    };
    memcpy(own.length, whole->side[side].length, sizeof own.length);
    for (int end = 0; end < 2; end++) {
        if (whole->callback[end].code && whole->callback[end].side == side) {
            own.callback[end] = whole->callback[end];
            own.callback[end].side = SUREFFT_SIGNAL;
        }
    }
    return own;
}

sf_problem sf_problem_select_whole(const sf_problem *whole) {
    sf_problem own = *whole;
    own.in_place = own.overwrites = false;
    memset(own.strided, 0, sizeof own.strided);
    memset(own.overlaps, 0, sizeof own.overlaps);
    memset(own.runs, 0, sizeof own.runs);
    return own;
}
