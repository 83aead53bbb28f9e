/* Lists the supersteps of an exchange, cuts them into pieces, and chooses where the data waits
 * between them. */
#include "nodes/exchange.h"

#include <string.h>

static bool have_one_shape(const sf_problem *problem, surefft_side a, surefft_side b) {
    return !problem->blocked && !sf_problem_is_composite(problem) &&
           problem->side[a].width == problem->side[b].width &&
           problem->storage[a] == problem->storage[b] &&
           memcmp(problem->side[a].length, problem->side[b].length, sizeof problem->length) == 0;
}

/* Along a blocked axis, a member is one block. */
static int64_t side_bytes(const sf_problem *problem, surefft_side side) {
    sf_layout member = problem->side[side];
    for (int axis = 0; axis < member.rank; axis++) {
        member.length[axis] =
            sf_min(member.length[axis],
                   sf_has_axis(problem->blocked, axis) ? problem->length[axis] : INT64_MAX);
    }
    return sf_layout_count(&member, sf_problem_joined(problem)) * member.width *
           sf_side_scalar_bytes(problem, side);
}

/* Sides of different shapes have a place each, so that both are packed: no padding has to be
 * skipped in copies, and no order of axes needs staging. */
int64_t sf_member_bytes(const sf_problem *problem, sf_direction direction) {
    const surefft_side input = problem->reads[direction];
    const surefft_side output = problem->writes[direction];
    const bool own_filters =
        output == SUREFFT_RESULT &&
        sf_layout_count(&problem->side[SUREFFT_SPECTRUM], ~sf_problem_joined(problem)) > 1;
    int64_t gate_bytes = 0;
    for (surefft_side gate = SUREFFT_BEFORE; gate <= SUREFFT_AFTER; gate++) {
        gate_bytes +=
            sf_problem_applies_gate(problem, direction, gate) ? side_bytes(problem, gate) : 0;
    }
    return side_bytes(problem, input) + gate_bytes +
           (have_one_shape(problem, input, output) ? 0 : side_bytes(problem, output)) +
           (own_filters ? side_bytes(problem, sf_problem_factor(problem)) : 0);
}

/* The most pieces into which some members can be cut along an axis. */
static int64_t count_along(const sf_problem *problem, const sf_box *members, int axis) {
    return sf_has_axis(problem->blocked, axis)
               ? sf_divide_up(members->length[axis], sf_problem_hop(problem, axis))
           : sf_has_axis(sf_problem_joined(problem), axis) ? 1
                                                           : members->length[axis];
}

/* Keeps the fastest axes whole, for long runs in copies. So at most one batch axis is cut unevenly,
 * and a worker's pieces have few shapes. */
static void cut_into_pieces(sf_exchange *exchange, sf_superstep *step, int64_t piece_bytes) {
    const sf_box members = sf_superstep_members(exchange, step, 0);
    const sf_layout model = sf_exchange_order(exchange);
    const int sharers = exchange->transport->from_host ? exchange->worker_count : 1;
    int64_t count = 1;
    for (int axis = 0; axis < members.rank; axis++) {
        count *= count_along(&step->problem, &members, axis);
    }
    const int64_t fitting = piece_bytes / sf_member_bytes(&step->problem, step->direction);
    int64_t most = sf_max(1, sf_min(fitting, count / sharers));
    exchange->is_finest &= most == 1;
    exchange->has_single_members |= most == 1;
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(&model, order);
    step->rounds = 1;
    for (const int *axis = order; axis < order + members.rank; axis++) {
        const int64_t length = count_along(&step->problem, &members, *axis);
        step->cuts[*axis] = sf_divide_up(length, most);
        step->rounds *= step->cuts[*axis];
        most = sf_max(1, most / length);
    }
    step->rounds = sf_divide_up(step->rounds, sharers);
}

static void add_factor(sf_superstep *step, surefft_side side) {
    step->side[step->end_count] = side;
    step->array[step->end_count++] = (int)side;
}

/* Finds the sides that a superstep reads, writes and multiplies by, from its problem and direction.
 */
static void list_ends(sf_superstep *step) {
    step->side[SF_SOURCE] = step->problem.reads[step->direction];
    step->side[SF_DESTINATION] = step->problem.writes[step->direction];
    step->end_count = SF_FACTOR;
    if (step->side[SF_DESTINATION] == SUREFFT_RESULT) {
        add_factor(step, sf_problem_factor(&step->problem));
    }
    for (surefft_side gate = SUREFFT_BEFORE; gate <= SUREFFT_AFTER; gate++) {
        if (sf_problem_applies_gate(&step->problem, step->direction, gate)) {
            add_factor(step, gate);
        }
    }
}

static void add_step(sf_exchange *exchange, sf_direction direction, sf_axis_group group,
                     sf_cuts lines, surefft_side signal, sf_direction own) {
    const sf_split *split = &exchange->split;
    const bool multiplies = split->problem->writes[direction] == SUREFFT_RESULT && group.last;
    sf_exchange_schedule *schedule = &exchange->schedule[direction];
    sf_superstep *step = &schedule->step[schedule->count++];
    *step = (sf_superstep){.direction = multiplies ? SF_CONVOLVE : own, .lines = lines};
    step->problem = multiplies ? sf_problem_select_product(split->problem, group)
                               : sf_problem_select(split->problem, signal, group);
    list_ends(step);
}

static sf_axis_group group_at(const sf_split *split, int index) {
    sf_axis_group group = {split->group[index], 0, index == 0, index == split->group_count - 1};
    for (int i = 0; i < index; i++) {
        group.before |= split->group[i];
    }
    return group;
}

/* Whether a direction cannot be taken a group of axes at a time. */
static bool is_one_step(const sf_problem *problem, sf_direction direction) {
    return sf_problem_is_composite(problem) || (problem->blocked && direction == SF_CONVOLVE);
}

/* The holders keep their own cuts where those go between blocks or members, and else take a blocked
 * axis that is free. */
static sf_cuts cuts_between_blocks(const sf_split *split) {
    sf_cuts lines = split->signal;
    sf_axes vacant = split->problem->blocked & ~sf_split_axes(split, lines);
    for (int g = 0; g < 2; g++) {
        if (split->grid[g] > 1 && lines.axis[g] >= 0 &&
            !sf_problem_can_cut(split->problem, lines.axis[g])) {
            lines.axis[g] = vacant ? __builtin_ctz(vacant) : -1;
            vacant &= vacant - 1;
        }
    }
    return lines;
}

/* With `copies`, the output is made in the work array, and a second superstep copies it from there.
 */
static void add_whole_step(sf_exchange *exchange, sf_direction direction, bool copies) {
    const sf_split *split = &exchange->split;
    const surefft_side output = split->problem->writes[direction];
    sf_exchange_schedule *schedule = &exchange->schedule[direction];
    schedule->step[schedule->count++] =
        (sf_superstep){.problem = sf_problem_select_whole(split->problem),
                       .direction = direction,
                       .lines = cuts_between_blocks(split)};
    list_ends(schedule->step);
    if (copies) {
        sf_superstep *copy = &schedule->step[schedule->count++];
        *copy = (sf_superstep){.problem = sf_problem_select_copy(split->problem, output),
                               .direction = SF_INVERSE,
                               .lines = split->signal};
        list_ends(copy);
        schedule->step->problem.storage[output] = copy->problem.storage[SUREFFT_SPECTRUM] =
            SF_AS_COMPUTED;
    }
}

/* With `copies` there is one more group, of no axes. */
static void add_steps(sf_exchange *exchange, sf_direction direction, int64_t piece_bytes,
                      bool copies) {
    sf_split split = exchange->split;
    const surefft_side input = split.problem->reads[direction];
    const surefft_side output = split.problem->writes[direction];
    sf_exchange_schedule *schedule = &exchange->schedule[direction];
    schedule->count = 0;
    if (is_one_step(split.problem, direction)) {
        add_whole_step(exchange, direction, copies);
        split.group_count = 0;
    } else if (copies) {
        sf_split_add_group(&split, 0, split.problem->summed ? split.lines[0] : split.spectrum);
    }
    const int count = split.group_count;
    for (int i = 0; i < count && input != SUREFFT_SPECTRUM; i++) {
        add_step(exchange, direction, group_at(&split, i), split.lines[i], input, SF_FORWARD);
    }
    for (int i = count - 1 - (output == SUREFFT_RESULT); i >= 0 && output != SUREFFT_SPECTRUM;
         i--) {
        add_step(exchange, direction, group_at(&split, i), split.lines[i], output, SF_INVERSE);
    }
    for (int i = 0; i < schedule->count; i++) {
        cut_into_pieces(exchange, &schedule->step[i], piece_bytes);
    }
}

/* The side in which an array lies. The work array keeps its own number, which is no side's. */
static surefft_side side_of(int array) {
    return array == SF_PADDED_RESULT ? SUREFFT_RESULT : (surefft_side)array;
}

static bool share_memory(const sf_problem *problem, int a, int b) {
    return side_of(a) == side_of(b) || sf_problem_partner(problem, side_of(a)) == side_of(b);
}

/* Whether every piece writes only where no other piece reads. `cut` has the axes that tell the
 * pieces apart. */
static bool lines_up(sf_subarray source, sf_subarray destination, sf_axes cut) {
    if (sf_box_count(&source.box) == 0 || sf_box_count(&destination.box) == 0) {
        return true;
    }
    bool alike = source.scalar_bytes == destination.scalar_bytes;
    for (int axis = 0; axis < source.box.rank; axis++) {
        if (sf_has_axis(cut, axis)) {
            alike &= source.box.start[axis] == destination.box.start[axis];
            source.layout.length[axis] = destination.layout.length[axis] =
                sf_max(source.box.length[axis], destination.box.length[axis]);
        }
    }
    return alike && sf_layouts_separate(&source.layout, &destination.layout, cut);
}

static bool is_safe(const sf_exchange *exchange, sf_direction direction, const sf_superstep *step) {
    const sf_split *split = &exchange->split;
    const int *array = step->array;
    if (array[0] == array[1] || !share_memory(split->problem, array[0], array[1])) {
        return true;
    }
    sf_axes cut = sf_split_axes(split, step->lines);
    bool safe = true;
    for (int axis = 0; axis < step->problem.rank; axis++) {
        cut |= (sf_axes)(step->cuts[axis] > 1) << axis;
        /* Every piece reads a lone signal that meets several filters. */
        safe &= !sf_has_axis(cut, axis) || step->problem.side[step->side[SF_SOURCE]].length[axis] ==
                                               step->problem.length[axis];
    }
    /* Neighbouring blocks read each other's samples. */
    safe &= !(cut & step->problem.blocked);
    for (int64_t holder = 0; safe && holder < sf_split_holders(split); holder++) {
        sf_part part;
        sf_split_part(split, holder, &part);
        safe = lines_up(sf_exchange_subarray(exchange, direction, array[0], holder, &part),
                        sf_exchange_subarray(exchange, direction, array[1], holder, &part), cut);
    }
    return safe;
}

/* Lets the data wait in an array between the supersteps, and returns whether no piece harms
 * another. */
static bool wait_in(sf_exchange *exchange, sf_direction direction, int array) {
    const sf_problem *problem = exchange->split.problem;
    sf_exchange_schedule *schedule = &exchange->schedule[direction];
    bool safe = true;
    for (int i = 0; i < schedule->count; i++) {
        sf_superstep *step = &schedule->step[i];
        step->array[SF_SOURCE] = i == 0 ? (int)problem->reads[direction] : array;
        step->array[SF_DESTINATION] =
            i == schedule->count - 1 ? (int)problem->writes[direction] : array;
        safe = safe && is_safe(exchange, direction, step);
    }
    return safe;
}

/* Whether a caller's array is like the work array, or larger only along axes that are not cut. */
static bool can_hold(const sf_exchange *exchange, sf_direction direction, int array) {
    const sf_split *split = &exchange->split;
    const sf_problem *problem = split->problem;
    const sf_layout *work = &exchange->schedule[direction].work;
    const surefft_side side = side_of(array);
    sf_cuts cuts;
    const sf_layout whole = sf_exchange_array(exchange, direction, array, &cuts);
    const sf_axes cut = sf_split_axes(split, cuts);
    bool can = whole.width == work->width && !problem->storage[side] && !problem->overlaps[side] &&
               sf_split_same_cuts(split, cuts, split->between);
    for (int axis = 0; axis < whole.rank; axis++) {
        can &= sf_has_axis(cut, axis) ? whole.length[axis] == work->length[axis]
                                      : whole.length[axis] >= work->length[axis];
    }
    return can;
}

/* The first of these that is safe: the output, an input that may be overwritten, the work array. */
static bool choose_between(sf_exchange *exchange, sf_direction direction) {
    const sf_problem *problem = exchange->split.problem;
    sf_exchange_schedule *schedule = &exchange->schedule[direction];
    const bool whole = is_one_step(problem, direction);
    schedule->work = (sf_layout){.rank = problem->rank,
                                 .width = whole ? problem->side[problem->writes[direction]].width
                                                : sf_problem_width(problem)};
    for (int i = 0; i < schedule->count - 1; i++) {
        const sf_superstep *step = &schedule->step[i];
        for (int axis = 0; axis < problem->rank; axis++) {
            const int64_t length = step->problem.side[step->side[SF_DESTINATION]].length[axis];
            schedule->work.length[axis] = sf_max(schedule->work.length[axis], length);
        }
    }
    if (whole) {
        return wait_in(exchange, direction, SF_WORK_ARRAY);
    }
    const surefft_side input = problem->reads[direction];
    const bool padded =
        problem->writes[direction] == SUREFFT_RESULT && problem->padded_rows &&
        problem->real_axis == problem->rank - 1 &&
        !sf_has_axis(sf_split_axes(&exchange->split, exchange->split.signal), problem->real_axis);
    const int arrays[] = {padded ? SF_PADDED_RESULT : (int)problem->writes[direction], (int)input};
    for (int i = 0; i < (problem->overwrites && input != SUREFFT_FILTER ? 2 : 1); i++) {
        if (can_hold(exchange, direction, arrays[i]) && wait_in(exchange, direction, arrays[i])) {
            schedule->work = (sf_layout){0};
            return true;
        }
    }
    return wait_in(exchange, direction, SF_WORK_ARRAY);
}

static void make_one_piece(sf_superstep *step) {
    for (int axis = 0; axis < step->problem.rank; axis++) {
        step->rounds = step->cuts[axis] = 1;
    }
}

/* An end is moved unless every worker holds all that it needs there. */
static void choose_moves(const sf_exchange *exchange, sf_direction direction, sf_superstep *step) {
    for (int end = 0; end < step->end_count; end++) {
        step->moves[end] = exchange->transport->from_host;
        for (int64_t holder = 0; !step->moves[end] && holder < sf_split_holders(&exchange->split);
             holder++) {
            const sf_box members = sf_superstep_members(exchange, step, holder);
            const sf_box needed = sf_superstep_box(step, end, &members);
            const sf_box held =
                sf_superstep_share(exchange, direction, step, end, &members, holder);
            step->moves[end] = sf_box_count(&held) < sf_box_count(&needed);
        }
    }
    const bool *moves = step->moves;
    step->in_place =
        moves[SF_SOURCE] == moves[SF_DESTINATION] &&
        (moves[SF_SOURCE] ? have_one_shape(&step->problem, step->side[0], step->side[1])
                          : share_memory(exchange->split.problem, step->array[0], step->array[1]));
    /* With nothing to move, pieces serve only to keep a plane in a core's own cache for its second
     * axis. */
    const bool has_planes = exchange->devices->target.cache_bytes == 0 && !step->problem.blocked &&
                            __builtin_popcount(step->problem.transformed) > 1;
    if (!sf_superstep_moves(step) && !has_planes) {
        make_one_piece(step);
    }
}

/* A lone superstep cannot work in place if its pieces would overwrite each other's input. It then
 * gets another group, of no axes, which only copies. A superstep that transforms the filter too
 * cannot be divided so, and is left whole to the first holder. */
void sf_exchange_list_supersteps(sf_exchange *exchange, sf_direction direction,
                                 int64_t piece_bytes) {
    add_steps(exchange, direction, piece_bytes, false);
    const bool safe = choose_between(exchange, direction);
    sf_exchange_schedule *schedule = &exchange->schedule[direction];
    if (!safe && exchange->split.problem->takes_filter && !exchange->split.problem->blocked) {
        schedule->step->lines = (sf_cuts){{-1, -1}};
        make_one_piece(schedule->step);
    } else if (!safe) {
        add_steps(exchange, direction, piece_bytes, true);
        choose_between(exchange, direction);
    }
    for (int i = 0; i < schedule->count; i++) {
        choose_moves(exchange, direction, &schedule->step[i]);
    }
}
