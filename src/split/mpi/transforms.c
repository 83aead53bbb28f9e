/* The transforms of a step's pieces, which are ordinary plans. Where an end of the step is on this
 * rank, their strides reach straight into it. Each applies the norm for its own axes. */
#include "base/status.h"
#include "split/mpi/plan.h"

static int shape_of(const sf_mpi_step *step, int rank, const sf_box *piece) {
    const sf_box first = sf_step_piece(step, rank, 0);
    int shape = 0;
    for (int axis = 0; axis < piece->rank; axis++) {
        shape |= (piece->length[axis] != first.length[axis]) << axis;
    }
    return shape;
}

static bool is_in_place(const sf_mpi_route *route, const sf_mpi_step *step) {
    if (step->remote[SF_FROM] || step->remote[SF_TO]) {
        return step->remote[SF_FROM] && step->remote[SF_TO];
    }
    const sf_place from = step->place[SF_FROM];
    const sf_place to = step->place[SF_TO];
    return from == to ||
           (route->flags & SUREFFT_IN_PLACE && from != SF_PLACE_WORK && to != SF_PLACE_WORK);
}

static void set_strides(const surefft_mpi_plan *plan, const sf_mpi_step *step, int end,
                        const sf_box *piece, int64_t *strides) {
    const sf_mpi_block block =
        step->remote[end] ? sf_block_packed(piece, plan->route.complex_bytes, NULL)
                          : sf_route_block(&plan->route, step->place[end], plan->ranks.rank);
    for (int axis = 0; axis < piece->rank; axis++) {
        strides[axis] = block.stride[axis] / block.element_bytes;
    }
}

static surefft_problem describe(const surefft_mpi_plan *plan, sf_direction direction,
                                const sf_mpi_step *step, const sf_box *piece) {
    const bool inverse = direction == SF_INVERSE;
    const bool real = plan->route.real && sf_has_axis(step->axes, piece->rank - 1);
    surefft_problem local = plan->problem;
    local.kind = real ? SUREFFT_REAL : SUREFFT_COMPLEX;
    local.flags &= SUREFFT_DRY_RUN;
    local.flags |= SUREFFT_CALLER_SCRATCH | (inverse ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY);
    if (is_in_place(&plan->route, step)) {
        local.flags |= SUREFFT_IN_PLACE;
    } else if (real && inverse) {
        /* This step is never the first, so it reads what an earlier one wrote. */
        local.flags |= SUREFFT_OVERWRITE_INPUT;
    }
    for (int axis = 0; axis < piece->rank; axis++) {
        if (sf_has_axis(step->axes, axis)) {
            local.axes[local.axis_count++] = axis;
        } else {
            local.shape[axis] = piece->length[axis];
        }
    }
    set_strides(plan, step, inverse ? SF_TO : SF_FROM, piece, local.signal_strides);
    set_strides(plan, step, inverse ? SF_FROM : SF_TO, piece, local.spectrum_strides);
    return local;
}

surefft_status sf_mpi_plan_transforms(surefft_mpi_plan *plan, sf_direction direction, int index) {
    const sf_mpi_step *step = &plan->route.steps[direction][index];
    sf_kit *kit = &plan->kits[direction][index];
    for (int64_t round = 0; round < sf_step_rounds(step); round++) {
        const sf_box piece = sf_step_piece(step, plan->ranks.rank, round);
        surefft_plan **transform = &kit->transforms[shape_of(step, plan->ranks.rank, &piece)];
        if (*transform || sf_box_count(&piece) == 0) {
            continue;
        }
        const surefft_problem local = describe(plan, direction, step, &piece);
        SF_TRY(surefft_plan_create(&local, transform));
        surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
        SF_TRY(surefft_plan_get_info(*transform, &info));
        plan->table_bytes += info.table_bytes;
        if (info.scratch_bytes > plan->scratch.bytes) {
            plan->scratch.bytes = info.scratch_bytes;
        }
    }
    return SUREFFT_OK;
}

/* From the piece's first element to the end of the block. */
static surefft_buffer buffer_in(const sf_mpi_block *block, const sf_box *piece) {
    char *first = sf_block_address(block, piece);
    return surefft_wrap(first, block->bytes - (size_t)(first - block->data));
}

surefft_status sf_mpi_transform(const surefft_mpi_plan *plan, sf_direction direction, int index,
                                const sf_mpi_block places[SF_PLACES], const sf_mpi_block *piece) {
    if (piece->bytes == 0) {
        return SUREFFT_OK;
    }
    const sf_mpi_step *step = &plan->route.steps[direction][index];
    const int shape = shape_of(step, plan->ranks.rank, &piece->box);
    surefft_buffer ends[2];
    for (int end = SF_FROM; end <= SF_TO; end++) {
        ends[end] = buffer_in(step->remote[end] ? piece : &places[step->place[end]], &piece->box);
    }
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.scratch = &plan->scratch;
    SF_TRY((direction == SF_FORWARD ? surefft_forward : surefft_inverse)(
        plan->kits[direction][index].transforms[shape], &ends[SF_FROM], &ends[SF_TO], &options));
    return surefft_wait(plan->device);
}
