/* The geometry of an exchange: the boxes that its workers transform, and those that its holders
 * have of each array. */
#include "nodes/exchange.h"

#include <string.h>

/* Parts are row-major. On the host, a side that overlaps itself has no order to follow. */
sf_layout sf_exchange_order(const sf_exchange *exchange) {
    const sf_problem *problem = exchange->split.problem;
    if (!exchange->transport->from_host) {
        return (sf_layout){.rank = problem->rank};
    }
    return problem->side[problem->convolution                  ? SUREFFT_RESULT
                         : problem->overlaps[SUREFFT_SPECTRUM] ? SUREFFT_SIGNAL
                                                               : SUREFFT_SPECTRUM];
}

sf_box sf_superstep_members(const sf_exchange *exchange, const sf_superstep *step, int64_t holder) {
    return sf_split_box(&exchange->split, step->lines, sf_problem_members(&step->problem).length,
                        holder);
}

sf_box sf_superstep_piece(const sf_exchange *exchange, const sf_superstep *step, int64_t holder,
                          int64_t index) {
    sf_box piece = sf_superstep_members(exchange, step, holder);
    for (int axis = piece.rank - 1; axis >= 0; axis--) {
        sf_box_cut(&piece, axis, step->cuts[axis], index % step->cuts[axis]);
        index /= step->cuts[axis];
    }
    piece.length[0] *= index == 0;
    return piece;
}

sf_box sf_superstep_box(const sf_superstep *step, int end, const sf_box *members) {
    return sf_box_count(members) > 0 ? sf_problem_box(&step->problem, step->side[end], members)
                                     : *members;
}

sf_piece_shape sf_superstep_shape(const sf_superstep *step, const sf_box *members) {
    const sf_box source = sf_superstep_box(step, SF_SOURCE, members);
    sf_piece_shape shape = {0};
    for (int axis = 0; axis < members->rank; axis++) {
        shape.members[axis] = members->length[axis];
        shape.source[axis] = source.length[axis];
        shape.lead[axis] =
            sf_has_axis(step->problem.blocked, axis)
                ? members->start[axis] - source.start[axis] + step->problem.first[axis]
                : 0;
    }
    return shape;
}

int64_t sf_superstep_box_bytes(const sf_superstep *step, int end, const sf_box *box) {
    return sf_box_count(box) * step->problem.side[step->side[end]].width *
           sf_side_scalar_bytes(&step->problem, step->side[end]);
}

sf_layout sf_exchange_array(const sf_exchange *exchange, sf_direction direction, int array,
                            sf_cuts *cuts) {
    const sf_split *split = &exchange->split;
    *cuts = array == SF_WORK_ARRAY      ? split->between
            : array == SUREFFT_SPECTRUM ? split->spectrum
                                        : split->signal;
    if (array != SF_PADDED_RESULT) {
        return array < SF_SIDES ? split->problem->side[array] : exchange->schedule[direction].work;
    }
    sf_layout padded = split->problem->side[SUREFFT_RESULT];
    padded.length[split->problem->real_axis] = padded.length[split->problem->real_axis] / 2 + 1;
    padded.width = 2;
    return padded;
}

static sf_box held_box(const sf_exchange *exchange, sf_direction direction, int array,
                       int64_t holder) {
    sf_cuts cuts;
    const sf_layout whole = sf_exchange_array(exchange, direction, array, &cuts);
    return sf_split_box(&exchange->split, cuts, whole.length, holder);
}

sf_box sf_superstep_share(const sf_exchange *exchange, sf_direction direction,
                          const sf_superstep *step, int end, const sf_box *members,
                          int64_t holder) {
    const sf_box needed = sf_superstep_box(step, end, members);
    const sf_box held = held_box(exchange, direction, step->array[end], holder);
    return sf_box_intersection(&needed, &held);
}

sf_subarray sf_exchange_subarray(const sf_exchange *exchange, sf_direction direction, int array,
                                 int64_t holder, const sf_part *part) {
    if (array < SF_SIDES) {
        return sf_subarray_of_side(&part->problem, (surefft_side)array, &part->box[array], NULL);
    }
    sf_subarray subarray = {held_box(exchange, direction, array, holder),
                            exchange->schedule[direction].work, part->problem.scalar_bytes, NULL,
                            NULL};
    if (array == SF_PADDED_RESULT) {
        subarray.layout = sf_problem_as_workspace(&part->problem, SUREFFT_RESULT);
    } else {
        const sf_layout order = sf_exchange_order(exchange);
        memcpy(subarray.layout.length, subarray.box.length, sizeof subarray.box.length);
        sf_layout_pack_like(&subarray.layout, &order);
    }
    return subarray;
}

int64_t sf_superstep_bytes_sent(const sf_exchange *exchange, sf_direction direction,
                                const sf_superstep *step, int64_t holder) {
    int64_t bytes = 0;
    for (int end = 0; end < step->end_count; end++) {
        for (int64_t peer = 0; peer < sf_split_holders(&exchange->split); peer++) {
            const bool scatters = end == SF_DESTINATION;
            const sf_box members = sf_superstep_members(exchange, step, scatters ? holder : peer);
            const sf_box sent = sf_superstep_share(exchange, direction, step, end, &members,
                                                   scatters ? peer : holder);
            bytes += peer != holder ? sf_superstep_box_bytes(step, end, &sent) : 0;
        }
    }
    return bytes;
}
