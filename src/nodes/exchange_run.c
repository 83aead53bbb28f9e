/* Takes the supersteps of an exchange. Each worker gathers on its inward stream, runs its children
 * on its computing stream, and scatters on its outward stream. Between supersteps only the
 * computing stream has work, so that is the one which a transport keeps in order. */
#include "base/status.h"
#include "nodes/exchange.h"

sf_subarray sf_run_subarray(const sf_exchange_run *run, const sf_holdings *holdings, int index,
                            int end) {
    const sf_exchange *exchange = run->exchange;
    const int array = run->step->array[end];
    sf_subarray subarray = sf_exchange_subarray(
        exchange, run->direction, array, sf_worker_holder(exchange, index), &holdings->part[index]);
    if (array == SF_WORK_ARRAY) {
        subarray.first = run->host_work ? run->host_work : run->resources[index].scratch;
    } else {
        subarray.first = holdings->run[index].side[array < SF_SIDES ? array : SUREFFT_RESULT].zero;
    }
    subarray.device = holdings->device ? &holdings->device[index] : NULL;
    return subarray;
}

/* A worker's piece in one round. */
typedef struct {
    sf_box members;
    const sf_child *child; /* NULL if there is no piece */
    char *slot, *scratch;
} piece;

static piece find_piece(const sf_exchange_run *run, int index, int64_t round) {
    const sf_exchange *exchange = run->exchange;
    const sf_superstep *step = run->step;
    const sf_worker *worker = &exchange->worker[index];
    const int64_t holder = sf_worker_holder(exchange, index);
    const int64_t number =
        exchange->transport->from_host ? round * exchange->worker_count + index : round;
    piece found = {.members = sf_superstep_piece(exchange, step, holder, number)};
    if (sf_box_count(&found.members) > 0) {
        const int64_t slot_bytes =
            (int64_t)
                worker->slot_bytes[run->direction][step - exchange->schedule[run->direction].step];
        char *slots = run->resources[index].scratch + worker->work_bytes;
        found.child = &worker->child[sf_worker_child(worker, step, &found.members)];
        found.slot = slots + round % exchange->slots * slot_bytes;
        found.scratch = slots + sf_min(exchange->slots, step->rounds) * slot_bytes;
    }
    return found;
}

sf_subarray sf_run_slot(const sf_exchange_run *run, int worker, int64_t round, int end) {
    const sf_superstep *step = run->step;
    const piece own = find_piece(run, worker, round);
    if (!own.child || end >= step->end_count || !step->moves[end]) {
        return (sf_subarray){.box.rank = step->problem.rank};
    }
    const sf_problem *child = &own.child->problem;
    const surefft_side side = step->side[end];
    const sf_box box = sf_superstep_box(step, end, &own.members);
    char *first = own.slot + sf_slot_offset(step, child, end) +
                  child->extent[side].below * sf_side_scalar_bytes(child, side);
    sf_subarray subarray = sf_subarray_of_side(child, side, &box, first);
    subarray.device = run->holdings.device ? &run->holdings.device[worker] : NULL;
    return subarray;
}

void sf_run_copy(sf_exchange_run *run, const sf_holdings *holdings, int worker, int64_t round,
                 int end) {
    const bool scatters = end == SF_DESTINATION;
    const sf_subarray slot = sf_run_slot(run, worker, round, end);
    void *stream = run->resources[worker].stream[scatters ? SF_OUTWARD : SF_INWARD].handle;
    for (int index = 0; index < holdings->count && sf_box_count(&slot.box) > 0; index++) {
        const sf_subarray held = sf_run_subarray(run, holdings, index, end);
        SF_UNLESS_FAILED(run, sf_subarray_copy(scatters ? &held : &slot, scatters ? &slot : &held,
                                               &run->exchange->devices[worker], stream));
    }
}

surefft_status sf_run_move_locally(sf_exchange_run *run, int worker, sf_action action,
                                   int64_t round) {
    for (int end = 0; end < SF_MOST_ENDS; end++) {
        if (action == (end == SF_DESTINATION ? SF_START_SCATTER : SF_START_GATHER)) {
            sf_run_copy(run, &run->holdings, worker, round, end);
        }
    }
    return SUREFFT_OK;
}

/* What a child's callback needs, at the end where the child has that box of the whole array. */
static sf_call_arguments call_for(const sf_exchange_run *run, int worker, int end,
                                  const sf_box *box) {
    const sf_callback *callback = &run->exchange->split.problem->callback[end];
    return (sf_call_arguments){
        .data = run->holdings.run[worker].call[end].data,
        .origin = sf_side_is_unchecked(run->exchange->split.problem, callback->side)
                      ? 0
                      : sf_callback_index(callback, box)};
}

static surefft_status compute(const sf_exchange_run *run, int worker, int64_t round) {
    const sf_superstep *step = run->step;
    const piece own = find_piece(run, worker, round);
    if (!own.child) {
        return SUREFFT_OK;
    }
    char *zero[SF_SIDES] = {0};
    sf_call_arguments calls[2] = {0};
    for (int end = 0; end < step->end_count; end++) {
        const sf_box box = sf_superstep_box(step, end, &own.members);
        const sf_subarray subarray = step->moves[end]
                                         ? sf_run_slot(run, worker, round, end)
                                         : sf_run_subarray(run, &run->holdings, worker, end);
        zero[step->side[end]] = sf_subarray_within(&subarray, &box).first;
        if (end <= SF_DESTINATION) {
            calls[end] = call_for(run, worker, end, &box);
        }
    }
    return sf_child_run(own.child->node, step->direction, zero, calls, own.scratch,
                        run->resources[worker].stream[SF_COMPUTING].handle);
}

/* Makes one of a worker's streams follow another, in a superstep that uses more than one. */
static void follow(sf_exchange_run *run, int worker, int later, int earlier) {
    const sf_stream *stream = run->resources[worker].stream;
    if (sf_superstep_moves(run->step)) {
        SF_UNLESS_FAILED(run, sf_stream_follow(&run->exchange->devices[worker],
                                               stream[later].handle, &stream[earlier]));
    }
}

/* A gather follows the scatter that last used its slot, and so whatever came before that. */
static surefft_status act(void *context, sf_action action, int64_t round) {
    sf_exchange_run *run = context;
    for (int worker = 0; worker < run->exchange->worker_count; worker++) {
        if (action == SF_START_SCATTER) {
            follow(run, worker, SF_OUTWARD, SF_COMPUTING);
        }
        if (action == SF_COMPUTE) {
            SF_UNLESS_FAILED(run, compute(run, worker, round));
        } else if (sf_superstep_moves(run->step)) {
            SF_TRY(run->exchange->transport->move(run, worker, action, round));
        }
        if (action == SF_FINISH_GATHER) {
            follow(run, worker, SF_COMPUTING, SF_INWARD);
        } else if (action == SF_FINISH_SCATTER) {
            follow(run, worker, SF_INWARD, SF_OUTWARD);
        }
    }
    return SUREFFT_OK;
}

static void run_members(sf_exchange_run *run, int worker) {
    const sf_child *child = run->exchange->worker[worker].child;
    char *zero[SF_SIDES];
    for (int side = 0; side < SF_SIDES; side++) {
        zero[side] = run->holdings.run[worker].side[side].zero;
    }
    if (child && sf_problem_has_work(&child->problem, run->direction)) {
        const sf_resources *own = &run->resources[worker];
        const sf_box *box = run->holdings.part[worker].box;
        const sf_call_arguments calls[] = {
            call_for(run, worker, SF_LOAD, &box[child->problem.reads[run->direction]]),
            call_for(run, worker, SF_STORE, &box[child->problem.writes[run->direction]])};
        SF_UNLESS_FAILED(run, sf_child_run(child->node, run->direction, zero, calls, own->scratch,
                                           own->stream[SF_COMPUTING].handle));
    }
}

surefft_status sf_exchange_take_supersteps(sf_exchange_run *run) {
    const sf_exchange *exchange = run->exchange;
    const sf_exchange_schedule *schedule = &exchange->schedule[run->direction];
    for (int worker = 0; worker < exchange->worker_count; worker++) {
        if (sf_exchange_is_batch(exchange)) {
            run_members(run, worker);
        } else {
            run->resources[worker].scratch = sf_aligned(run->resources[worker].scratch);
        }
    }
    for (run->step = schedule->step; run->step < schedule->step + schedule->count; run->step++) {
        SF_TRY(run->step > schedule->step ? exchange->transport->separate(run) : SUREFFT_OK);
        for (int worker = 0; worker < exchange->worker_count; worker++) {
            follow(run, worker, SF_INWARD, SF_COMPUTING);
        }
        const bool taken = exchange->transport->shortcut && exchange->transport->shortcut(run);
        SF_TRY(taken ? SUREFFT_OK : sf_pipeline_run(run->step->rounds, exchange->slots, act, run));
        for (int worker = 0; worker < exchange->worker_count; worker++) {
            follow(run, worker, SF_COMPUTING, SF_INWARD);
        }
    }
    SF_TRY(exchange->transport->separate(run));
    return run->failure;
}

surefft_status sf_exchange_end_run(const sf_exchange *exchange, surefft_status status) {
    sf_outcome outcome;
    sf_outcome_keep(&outcome, status);
    for (int i = 0; status != SUREFFT_OK && i < exchange->worker_count; i++) {
        sf_resources_finish(&exchange->devices[i], &exchange->worker[i].resources);
    }
    return sf_outcome_report(&outcome);
}
