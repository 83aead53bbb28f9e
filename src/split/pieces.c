/* Cuts a box into pieces of at most two shapes, and moves them. */
#include "split/pieces.h"

#include "base/integers.h"
#include "base/status.h"

#include <string.h>

/* A real piece is transformed out of place, so that both its sides are packed: no padding has to
 * be skipped in copies, and no order of axes needs staging. */
static bool is_real(const sf_problem *problem, sf_axes axes) {
    return problem->real_axis >= 0 && sf_has_axis(axes, problem->real_axis);
}

int64_t sf_pieces_least_bytes(const sf_problem *problem, sf_axes axes) {
    return sf_layout_count(&problem->side[SUREFFT_SPECTRUM], axes) * problem->scalar_bytes *
           (is_real(problem, axes) ? 4 : 2);
}

/* Keeps the fastest axes whole, for long runs in copies. So one axis at most is cut unevenly. */
static sf_partition cut(const sf_box *whole, sf_axes axes, const sf_layout *model, int64_t most) {
    sf_partition partition = {.rank = whole->rank};
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(model, order);
    for (int i = 0; i < whole->rank; i++) {
        const int axis = order[i];
        partition.length[axis] = whole->length[axis];
        partition.cuts[axis] = 1;
        if (!sf_has_axis(axes, axis)) {
            partition.cuts[axis] = sf_divide_up(whole->length[axis], most);
            most = sf_max(1, most / whole->length[axis]);
        }
    }
    return partition;
}

static surefft_status describe(const sf_problem *problem, sf_axes axes, const sf_layout *model,
                               const sf_box *box, sf_problem *piece) {
    surefft_problem given = sf_describe_axes(problem, axes);
    given.flags |= is_real(problem, axes) ? SUREFFT_OVERWRITE_INPUT : SUREFFT_IN_PLACE;
    sf_layout signal = {.rank = box->rank, .width = 1};
    sf_layout spectrum = signal;
    for (int axis = 0; axis < box->rank; axis++) {
        given.shape[axis] = sf_has_axis(axes, axis) ? given.shape[axis] : box->length[axis];
        signal.length[axis] = given.shape[axis];
        spectrum.length[axis] = box->length[axis];
    }
    sf_layout_pack_like(&signal, model);
    sf_layout_pack_like(&spectrum, model);
    memcpy(given.signal_strides, signal.stride, sizeof signal.stride);
    memcpy(given.spectrum_strides, spectrum.stride, sizeof spectrum.stride);
    return sf_problem_create(&given, piece);
}

static size_t aligned(int64_t bytes) {
    return (size_t)sf_round_up(bytes, SF_ALIGNMENT);
}

static void lay_out_slot(sf_pieces *pieces) {
    const sf_problem *longer = &pieces->unit[0].problem;
    const size_t signal = aligned(longer->extent[SUREFFT_SIGNAL].above * longer->scalar_bytes);
    const size_t spectrum = aligned(longer->extent[SUREFFT_SPECTRUM].above * longer->scalar_bytes);
    pieces->side_offset[SUREFFT_SPECTRUM] = longer->in_place ? 0 : signal;
    pieces->scratch_offset = pieces->side_offset[SUREFFT_SPECTRUM] + spectrum;
    int64_t scratch = 0;
    for (int i = 0; i < 2; i++) {
        scratch = sf_max(scratch, (int64_t)sf_program_scratch_bytes(&pieces->unit[i].program));
        /* An engine with no tables still allocates. */
        pieces->table_bytes += aligned(sf_max(1, pieces->unit[i].program.tables.bytes));
    }
    pieces->slot_bytes = pieces->scratch_offset + aligned(scratch);
}

surefft_status sf_pieces_plan(sf_pieces *pieces, const sf_problem *problem, sf_axes axes,
                              const sf_layout *model, int64_t most_bytes, const sf_gpu *gpu) {
    if (sf_box_count(&pieces->whole) == 0) {
        return SUREFFT_OK;
    }
    const int64_t most = sf_max(1, most_bytes / sf_pieces_least_bytes(problem, axes));
    pieces->cuts = cut(&pieces->whole, axes, model, most);
    pieces->count = sf_partition_holders(&pieces->cuts);
    const sf_box shapes[2] = {sf_partition_box(&pieces->cuts, 0),
                              sf_partition_box(&pieces->cuts, pieces->count - 1)};
    for (int i = 0; i < (sf_box_count(&shapes[0]) == sf_box_count(&shapes[1]) ? 1 : 2); i++) {
        SF_TRY(describe(problem, axes, model, &shapes[i], &pieces->unit[i].problem));
        SF_TRY(sf_unit_plan(&pieces->unit[i], gpu));
    }
    lay_out_slot(pieces);
    return SUREFFT_OK;
}

surefft_status sf_pieces_load(sf_pieces *pieces, const sf_gpu *gpu) {
    pieces->context = gpu->home->context.handle;
    SF_TRY(sf_unit_load(&pieces->unit[0], gpu));
    return sf_unit_load(&pieces->unit[1], gpu);
}

void sf_pieces_destroy(sf_pieces *pieces) {
    sf_unit_destroy(&pieces->unit[0]);
    sf_unit_destroy(&pieces->unit[1]);
    *pieces = (sf_pieces){0};
}

sf_block sf_block_of_side(const sf_problem *problem, surefft_side side, char *zero) {
    sf_block block = {{.rank = problem->given.rank}, problem->side[side], zero, NULL};
    memcpy(block.box.length, block.layout.length, sizeof block.box.length);
    return block;
}

sf_block sf_block_within(const sf_block *block, const sf_box *box, int scalar_bytes) {
    sf_block inner = *block;
    inner.box = sf_box_intersection(&block->box, box);
    const bool empty = sf_box_count(&inner.box) == 0;
    for (int axis = 0; axis < box->rank; axis++) {
        inner.layout.length[axis] = inner.box.length[axis];
        if (!empty) {
            const int64_t steps = inner.box.start[axis] - block->box.start[axis];
            inner.first += steps * block->layout.stride[axis] * scalar_bytes;
        }
    }
    return inner;
}

/* Of all that two blocks have in common. */
static surefft_status queue_copy(const sf_block *to, const sf_block *from, int scalar_bytes,
                                 cu_stream stream) {
    const sf_block target = sf_block_within(to, &from->box, scalar_bytes);
    const sf_block source = sf_block_within(from, &to->box, scalar_bytes);
    if (sf_box_count(&target.box) == 0) {
        return SUREFFT_OK;
    }
    sf_copy_path route = {stream, to->context, from->context};
    const sf_copy copy = {target.layout, scalar_bytes,      target.first, source.first,
                          true,          sf_copy_path_rows, &route};
    return sf_copy_directly(&copy, &source.layout);
}

sf_piece sf_pieces_get(const sf_pieces *pieces, int64_t index, char *slot) {
    const sf_box box = sf_partition_box(&pieces->cuts, index);
    const sf_layout *longer = &pieces->unit[0].problem.side[SUREFFT_SPECTRUM];
    sf_piece piece = {.unit = &pieces->unit[sf_box_count(&box) < sf_layout_count(longer, ~0U)],
                      .scratch = slot + pieces->scratch_offset};
    for (int side = 0; side < 2; side++) {
        sf_block *block = &piece.side[side];
        *block = (sf_block){box, piece.unit->problem.side[side], slot + pieces->side_offset[side],
                            pieces->context};
        for (int axis = 0; axis < box.rank; axis++) {
            block->box.start[axis] += pieces->whole.start[axis];
            block->box.length[axis] = block->layout.length[axis];
        }
    }
    return piece;
}

surefft_status sf_piece_transform(const sf_piece *piece, sf_direction direction, cu_stream stream) {
    char *const zero[2] = {piece->side[0].first, piece->side[1].first};
    return sf_unit_queue(piece->unit, direction, zero, piece->scratch, stream);
}

surefft_status sf_piece_queue(const sf_piece *piece, sf_direction direction, const sf_block *from,
                              const sf_block *to, int count, cu_stream stream) {
    const int scalar_bytes = piece->unit->problem.scalar_bytes;
    for (int i = 0; i < count; i++) {
        SF_TRY(queue_copy(&piece->side[direction], &from[i], scalar_bytes, stream));
    }
    SF_TRY(sf_piece_transform(piece, direction, stream));
    for (int i = 0; i < count; i++) {
        SF_TRY(queue_copy(&to[i], &piece->side[!direction], scalar_bytes, stream));
    }
    return SUREFFT_OK;
}
