/* The entry points that run a plan. The ranks agree twice: that all may start, and that all did
 * their share. In between, one that fails keeps up its side of the messages. */
#include "api/structs.h"
#include "base/status.h"
#include "split/mpi/plan.h"

static surefft_status check_placement(const surefft_mpi_plan *plan, const sf_mpi_block *signal,
                                      const sf_mpi_block *spectrum) {
    const bool in_place = plan->problem.flags & SUREFFT_IN_PLACE;
    const uintptr_t first = (uintptr_t)signal->data;
    const uintptr_t second = (uintptr_t)spectrum->data;
    if (signal->bytes == 0 || spectrum->bytes == 0) {
        return SUREFFT_OK;
    }
    if (in_place && first != second) {
        return SF_FAIL(SUREFFT_ERROR_OVERLAP,
                       "the plan is in place, but the signal starts at %p and the spectrum at %p; "
                       "pass one buffer twice, or plan without SUREFFT_IN_PLACE",
                       (void *)signal->data, (void *)spectrum->data);
    }
    if (!in_place && first < second + spectrum->bytes && second < first + signal->bytes) {
        return SF_FAIL(SUREFFT_ERROR_OVERLAP,
                       "the signal (%zu bytes at %p) overlaps the spectrum (%zu bytes at %p), but "
                       "the plan is out of place; use separate buffers, or plan with "
                       "SUREFFT_IN_PLACE",
                       signal->bytes, (void *)signal->data, spectrum->bytes,
                       (void *)spectrum->data);
    }
    return SUREFFT_OK;
}

static surefft_status admit(const surefft_mpi_plan *plan, sf_direction direction,
                            const surefft_buffer *const buffers[2],
                            sf_mpi_block places[SF_PLACES]) {
    SF_TRY(sf_mpi_check_ready(plan));
    if (!sf_mpi_runs(plan, direction)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the plan was made with %s; plan without that flag to run both directions",
                       direction == SF_FORWARD ? "SUREFFT_INVERSE_ONLY" : "SUREFFT_FORWARD_ONLY");
    }
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        SF_TRY(sf_mpi_locate(plan, side, buffers[side], &places[side]));
    }
    SF_TRY(check_placement(plan, &places[SF_PLACE_SIGNAL], &places[SF_PLACE_SPECTRUM]));
    places[SF_PLACE_WORK] = sf_route_block(&plan->route, SF_PLACE_WORK, plan->ranks.rank);
    places[SF_PLACE_WORK].data = plan->work.data;
    return surefft_wait(plan->device);
}

static surefft_status take_step(const surefft_mpi_plan *plan, sf_direction direction, int index,
                                const sf_mpi_block places[SF_PLACES], surefft_status *own) {
    const sf_mpi_step *step = &plan->route.steps[direction][index];
    sf_exchange exchange = {.step = step, .kit = &plan->kits[direction][index]};
    sf_mpi_block *piece = &exchange.block[SF_IN_PIECE];
    for (; exchange.round < sf_step_rounds(step); exchange.round++) {
        const sf_box box = sf_step_piece(step, plan->ranks.rank, exchange.round);
        *piece = sf_block_packed(&box, plan->route.complex_bytes, plan->piece.data);
        for (exchange.end = SF_FROM; exchange.end <= SF_TO; exchange.end++) {
            if (exchange.end == SF_TO && *own == SUREFFT_OK) {
                *own = sf_mpi_transform(plan, direction, index, places, piece);
            }
            if (step->remote[exchange.end]) {
                exchange.block[SF_IN_PLACE] = places[step->place[exchange.end]];
                SF_TRY(sf_mpi_exchange(plan, &exchange, own));
            }
        }
    }
    return SUREFFT_OK;
}

static surefft_status run_plan(surefft_mpi_plan *plan, sf_direction direction,
                               const surefft_buffer *const buffers[2]) {
    SF_TRY(sf_require(plan, "plan"));
    const sf_call call = direction == SF_FORWARD ? SF_CALL_FORWARD : SF_CALL_INVERSE;
    sf_mpi_block places[SF_PLACES] = {0};
    SF_TRY(sf_ranks_agree(&plan->ranks, call, admit(plan, direction, buffers, places)));
    surefft_status own = SUREFFT_OK;
    for (int i = 0; i < plan->route.count; i++) {
        SF_TRY(take_step(plan, direction, i, places, &own));
    }
    return sf_ranks_agree(&plan->ranks, call, own);
}

surefft_status surefft_mpi_forward(surefft_mpi_plan *plan, const surefft_buffer *signal,
                                   const surefft_buffer *spectrum) {
    return run_plan(plan, SF_FORWARD, (const surefft_buffer *[]){signal, spectrum});
}

surefft_status surefft_mpi_inverse(surefft_mpi_plan *plan, const surefft_buffer *spectrum,
                                   const surefft_buffer *signal) {
    return run_plan(plan, SF_INVERSE, (const surefft_buffer *[]){signal, spectrum});
}
