/* Decides who holds which part of a problem, and what each GPU runs. */
#include "split/spread.h"

#include "base/integers.h"
#include "base/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Larger pieces hide the cost of queueing them; smaller ones need less scratch. */
enum {
    PIECE_BYTES = 16 << 20
};

static int first_long_axis(const sf_layout *layout, int but) {
    for (int axis = 0; axis < layout->rank; axis++) {
        if (layout->length[axis] > 1 && axis != but) {
            return axis;
        }
    }
    return -1;
}

/* The longest batch axis; with one member, slabs if it has two axes to cut. */
static void choose_axes(sf_spread *spread) {
    const sf_problem *problem = spread->problem;
    const sf_layout *spectrum = &problem->side[SUREFFT_SPECTRUM];
    spread->axis = spread->second_axis = -1;
    int64_t longest = 1;
    for (int axis = 0; axis < spectrum->rank && !problem->empty; axis++) {
        if (!sf_has_axis(problem->transformed, axis) && spectrum->length[axis] > longest) {
            longest = spectrum->length[axis];
            spread->axis = axis;
        }
    }
    const int first = first_long_axis(spectrum, problem->real_axis);
    const int second = first_long_axis(spectrum, first);
    if (spread->axis < 0 && !problem->empty && first >= 0 && second >= 0) {
        spread->axis = first;
        spread->second_axis = second;
        spread->transposed = problem->given.flags & SUREFFT_TRANSPOSED;
    }
}

static sf_box box_of(const sf_spread *spread, surefft_side side, int axis, int index) {
    const sf_layout *layout = &spread->problem->side[side];
    sf_partition partition = {.rank = layout->rank};
    for (int a = 0; a < layout->rank; a++) {
        partition.length[a] = layout->length[a];
        partition.cuts[a] = a == axis ? spread->team->count : 1;
    }
    sf_box box = sf_partition_box(&partition, index);
    box.length[0] = axis < 0 && index > 0 ? 0 : box.length[0];
    return box;
}

static void pack_side(sf_problem *part, surefft_side side, const sf_box *box) {
    memcpy(part->side[side].length, box->length, sizeof box->length);
    sf_layout_pack(&part->side[side]);
    part->extent[side] = sf_layout_extent(&part->side[side], ~0U);
    part->overlaps[side] = false;
}

/* Members keep the caller's strides. Slabs are packed, since they are not subarrays in general. */
static surefft_status describe_part(const sf_spread *spread, sf_share *share) {
    const sf_problem *problem = spread->problem;
    if (sf_box_count(&share->box[SUREFFT_SIGNAL]) == 0) {
        share->part = *problem;
        share->part.empty = true;
        pack_side(&share->part, SUREFFT_SIGNAL, &share->box[SUREFFT_SIGNAL]);
        pack_side(&share->part, SUREFFT_SPECTRUM, &share->box[SUREFFT_SPECTRUM]);
        return SUREFFT_OK;
    }
    surefft_problem given = problem->given;
    if (spread->second_axis >= 0) {
        given = sf_describe_axes(problem, problem->transformed & ~(1U << spread->axis));
        given.flags |= problem->given.flags & SUREFFT_IN_PLACE;
    }
    memcpy(given.shape, share->box[SUREFFT_SIGNAL].length, sizeof given.shape);
    if (spread->axis >= 0) {
        given.lengths[spread->axis] = given.spectrum_shape[spread->axis] = 0;
    }
    return sf_problem_create(&given, &share->part);
}

/* The rows of a slab lie between the signal and the middle, which may be the caller's spectrum. */
static surefft_status describe_rows(const sf_spread *spread, sf_share *share) {
    const sf_problem *problem = spread->problem;
    const bool real = problem->real_axis >= 0;
    surefft_problem given = share->part.given;
    if (spread->transposed) {
        const sf_layout *signal = &share->part.side[SUREFFT_SIGNAL];
        given.flags &= ~(uint32_t)SUREFFT_IN_PLACE;
        for (int axis = 0; axis < signal->rank; axis++) {
            given.signal_strides[axis] = signal->stride[axis] / signal->width;
        }
    }
    /* Only a real inverse takes up this offer, and it reads the middle. */
    given.flags |= real ? SUREFFT_OVERWRITE_INPUT : 0U;
    SF_TRY(sf_problem_create(&given, &share->rows.problem));

    const bool keeps_input = !(problem->given.flags & (SUREFFT_IN_PLACE | SUREFFT_OVERWRITE_INPUT));
    if (spread->transposed || (real && keeps_input && problem->runs[SF_INVERSE])) {
        const int64_t scalars = share->rows.problem.extent[SUREFFT_SPECTRUM].above;
        share->middle_bytes = (size_t)sf_round_up(scalars * problem->scalar_bytes, SF_ALIGNMENT);
    }
    return SUREFFT_OK;
}

static void add_up_workspace(sf_share *share) {
    const size_t rows = sf_program_scratch_bytes(&share->rows.program);
    const size_t slots =
        share->columns.slot_bytes * (size_t)sf_min(share->columns.count, SF_TRACKS);
    share->table_bytes = (size_t)share->rows.program.tables.bytes + share->columns.table_bytes;
    /* The rows' figure has room to align any pointer. The middle and the slots need that too. */
    const size_t slack = share->middle_bytes + slots > 0 ? SF_ALIGNMENT : 0;
    share->scratch_bytes = slack + share->middle_bytes + (rows > slots ? rows : slots);
}

static surefft_status plan_columns(sf_spread *spread, int index) {
    const sf_problem *problem = spread->problem;
    sf_share *share = &spread->share[index];
    const sf_axes axes = 1U << spread->axis;
    const sf_box whole = box_of(spread, SUREFFT_SPECTRUM, spread->second_axis, index);
    const sf_layout row_major = {.rank = whole.rank};
    const int64_t bytes = sf_box_count(&whole) * 2 * problem->scalar_bytes;
    const size_t limit = problem->given.workspace_limit;
    for (int64_t most = sf_min(PIECE_BYTES, bytes / 2);; most /= 2) {
        sf_pieces_destroy(&share->columns);
        share->columns.whole = whole;
        SF_TRY(sf_pieces_plan(&share->columns, problem, axes, &row_major, most,
                              &spread->team->gpu[index]));
        add_up_workspace(share);
        const size_t needed = share->table_bytes + share->scratch_bytes;
        if (limit == 0 || needed <= limit) {
            return SUREFFT_OK;
        }
        if (most <= sf_pieces_least_bytes(problem, axes)) {
            return SF_FAIL(SUREFFT_ERROR_WORKSPACE_LIMIT,
                           "%s needs %zu bytes of workspace for part %d, but workspace_limit is "
                           "%zu; raise it, or set it to 0 for no limit",
                           sf_problem_title(problem).text, needed, index, limit);
        }
    }
}

static surefft_status plan_share(sf_spread *spread, int index) {
    sf_share *share = &spread->share[index];
    const bool slabs = spread->second_axis >= 0;
    share->box[SUREFFT_SIGNAL] = box_of(spread, SUREFFT_SIGNAL, spread->axis, index);
    share->box[SUREFFT_SPECTRUM] = box_of(
        spread, SUREFFT_SPECTRUM, spread->transposed ? spread->second_axis : spread->axis, index);
    SF_TRY(describe_part(spread, share));
    share->rows.problem = share->part;
    if (!share->part.empty) {
        SF_TRY(slabs ? describe_rows(spread, share) : SUREFFT_OK);
        SF_TRY(sf_unit_plan(&share->rows, &spread->team->gpu[index]));
    }
    if (spread->transposed) {
        pack_side(&share->part, SUREFFT_SPECTRUM, &share->box[SUREFFT_SPECTRUM]);
    }
    add_up_workspace(share);
    return slabs ? plan_columns(spread, index) : SUREFFT_OK;
}

surefft_status sf_spread_plan(const sf_problem *problem, const sf_team *team, sf_spread **result) {
    const size_t bytes = sizeof(sf_spread) + (size_t)team->count * sizeof(sf_share);
    sf_spread *spread = *result = calloc(1, bytes);
    if (!spread) {
        return SF_OUT_OF_MEMORY(bytes, "the plan");
    }
    spread->problem = problem;
    spread->team = team;
    pthread_mutex_init(&spread->lock, NULL);
    choose_axes(spread);
    const char *option = sf_fused_option(&problem->given);
    if (problem->given.convolution || (option && spread->second_axis >= 0)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "a list of devices cannot split %s%s; use one device",
                       problem->given.convolution ? "" : "a lone transform that has ", option);
    }
    for (int index = 0; index < team->count; index++) {
        SF_TRY(plan_share(spread, index));
    }
    return SUREFFT_OK;
}

/* Each GPU fetches its columns from the other slabs, and in natural order returns them. */
static int64_t exchanged_bytes(const sf_spread *spread) {
    int64_t elements = 0;
    for (int index = 0; index < spread->team->count; index++) {
        const sf_box *columns = &spread->share[index].columns.whole;
        const sf_box slab = box_of(spread, SUREFFT_SPECTRUM, spread->axis, index);
        const sf_box own = sf_box_intersection(columns, &slab);
        elements += sf_box_count(columns) - sf_box_count(&own);
    }
    return elements * 2 * spread->problem->scalar_bytes * (spread->transposed ? 1 : 2);
}

void sf_spread_print(FILE *out, const sf_spread *spread) {
    if (spread->second_axis >= 0) {
        fprintf(out,
                "slabs along axis %d, and the spectrum along axis %d; a run exchanges %" PRId64
                " bytes\n",
                spread->axis, spread->transposed ? spread->second_axis : spread->axis,
                exchanged_bytes(spread));
    } else if (spread->axis >= 0) {
        fprintf(out, "members along axis %d; nothing is exchanged\n", spread->axis);
    } else {
        fputs("nothing to split: the first device has it all\n", out);
    }
    for (int index = 0; index < spread->team->count; index++) {
        const sf_share *share = &spread->share[index];
        const sf_gpu *gpu = &spread->team->gpu[index];
        fprintf(out, "part %d on %s: %zu bytes of tables and %zu of scratch\n", index, gpu->name,
                share->table_bytes, share->scratch_bytes);
        if (!share->rows.problem.empty) {
            fprintf(out, "its own %s:\n", sf_problem_title(&share->rows.problem).text);
            sf_program_print(out, &share->rows.program, &gpu->target);
        }
        if (share->columns.count > 0) {
            fprintf(out, "axis %d, in %" PRId64 " pieces:\n", spread->axis, share->columns.count);
            sf_program_print(out, &share->columns.unit[0].program, &gpu->target);
        }
    }
}
