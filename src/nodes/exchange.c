/* Gives each worker of an exchange its children, and adds up the memory that they need. */
#include "nodes/exchange.h"

#include "base/arrays.h"
#include "base/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static size_t aligned(size_t bytes) {
    return (size_t)sf_round_up((int64_t)bytes, SF_ALIGNMENT);
}

static void raise_to(size_t *most, size_t value) {
    *most = value > *most ? value : *most;
}

size_t sf_slot_offset(const sf_superstep *step, const sf_problem *child, int end) {
    size_t offset = 0;
    for (int before = 0; before < sf_min(end, step->end_count); before++) {
        if (step->moves[before] && !(step->in_place && before == SF_SOURCE)) {
            offset += aligned(sf_side_bytes(child, step->side[before]));
        }
    }
    return offset;
}

static sf_problem describe_child(const sf_exchange *exchange, sf_direction direction,
                                 const sf_superstep *step, int64_t holder, const sf_part *part,
                                 const sf_box *piece) {
    const sf_problem *whole = exchange->split.problem;
    sf_problem child = step->problem;
    sf_problem_cut(&child, piece);
    for (int end = 0; end < step->end_count; end++) {
        sf_layout *layout = &child.side[step->side[end]];
        const sf_layout order = sf_exchange_order(exchange);
        if (end == SF_FACTOR && step->side[end] == SUREFFT_SPECTRUM &&
            exchange->transport->from_host) {
            /* A filter's spectrum may be on a GPU, which must then copy it by itself. */
            sf_layout_pack_alike(layout, &whole->side[SUREFFT_SPECTRUM]);
        } else if (step->moves[end]) {
            sf_layout_pack_like(layout, &order);
        } else {
            const sf_subarray held =
                sf_exchange_subarray(exchange, direction, step->array[end], holder, part);
            memcpy(layout->stride, held.layout.stride, sizeof layout->stride);
            layout->imaginary = held.layout.imaginary;
        }
        child.strided[step->side[end]] = true;
    }
    /* The caller's input may be destroyed only if it is given up, and no other piece reads it. */
    const bool is_input = step == exchange->schedule[direction].step && !step->moves[SF_SOURCE];
    child.in_place = step->in_place;
    const int signal_end = direction == SF_FORWARD ? SF_SOURCE : SF_DESTINATION;
    child.clears_padding = whole->clears_padding && step->array[signal_end] == SUREFFT_SIGNAL &&
                           !step->moves[signal_end];
    child.overwrites = step->in_place || !is_input || (whole->overwrites && !whole->convolution);
    sf_problem_lay_out(&child);
    return child;
}

static bool differ_only_in_direction(const sf_problem *a, const sf_problem *b) {
    bool same = a->transformed == b->transformed && a->convolution == b->convolution &&
                a->blocked == b->blocked &&
                sf_problem_is_composite(a) == sf_problem_is_composite(b) &&
                a->reduction == b->reduction && a->in_place == b->in_place &&
                a->overwrites == b->overwrites && memcmp(a->first, b->first, sizeof a->first) == 0;
    for (int side = 0; side < SF_SIDES; side++) {
        same &= a->storage[side] == b->storage[side] &&
                memcmp(&a->side[side], &b->side[side], sizeof(sf_layout)) == 0;
    }
    return same;
}

/* A superstep and the one that undoes it often share a child, and so its tables. */
static surefft_status find_child(sf_worker *worker, const sf_problem *problem,
                                 sf_direction direction, int *index) {
    for (*index = 0; *index < worker->child_count; ++*index) {
        if (differ_only_in_direction(&worker->child[*index].problem, problem)) {
            break;
        }
    }
    if (*index == worker->child_count) {
        SF_TRY(sf_append((void *)&worker->child, &worker->child_count, &(sf_child){*problem, NULL},
                         sizeof(sf_child)));
    }
    worker->child[*index].problem.runs[direction] = true;
    return SUREFFT_OK;
}

int sf_worker_child(const sf_worker *worker, const sf_superstep *step, const sf_box *members) {
    const sf_piece_shape shape = sf_superstep_shape(step, members);
    for (int i = 0; i < worker->assignment_count; i++) {
        const sf_assignment *own = &worker->assignment[i];
        if (own->step == step && memcmp(&own->shape, &shape, sizeof shape) == 0) {
            return own->child;
        }
    }
    return -1;
}

/* Returns the index of the next piece that may have a new shape. The longer pieces come first along
 * each axis, and only the few at either end of a blocked one can reach beyond the signal. */
static int64_t next_sample(const sf_superstep *step, int64_t index) {
    int64_t weight = 1;
    index++;
    for (int axis = step->problem.rank - 1; axis >= 0; weight *= step->cuts[axis--]) {
        const int64_t kept = sf_has_axis(step->problem.blocked, axis) ? 4 : 1;
        if (index / weight % step->cuts[axis] == kept && step->cuts[axis] > 2 * kept) {
            index += (step->cuts[axis] - 2 * kept) * weight;
        }
    }
    return index;
}

static surefft_status assign_pieces(sf_exchange *exchange, int index, const sf_part *part,
                                    sf_direction direction, int number) {
    sf_worker *worker = &exchange->worker[index];
    const int64_t holder = sf_worker_holder(exchange, index);
    const sf_superstep *step = &exchange->schedule[direction].step[number];
    const sf_box all = sf_box_of(step->problem.rank, step->cuts);
    /* Where the workers take the pieces in turn, there may be none for the later ones. */
    const int64_t pieces =
        exchange->transport->from_host && index >= sf_box_count(&all) ? 0 : sf_box_count(&all);
    for (int64_t sample = 0; sample < pieces; sample = next_sample(step, sample)) {
        const sf_box piece = sf_superstep_piece(exchange, step, holder, sample);
        if (sf_box_count(&piece) > 0 && sf_worker_child(worker, step, &piece) < 0) {
            const sf_problem problem =
                describe_child(exchange, direction, step, holder, part, &piece);
            sf_assignment own = {step, sf_superstep_shape(step, &piece), -1};
            SF_TRY(find_child(worker, &problem, step->direction, &own.child));
            SF_TRY(sf_append((void *)&worker->assignment, &worker->assignment_count, &own,
                             sizeof own));
            raise_to(&worker->slot_bytes[direction][number],
                     sf_slot_offset(step, &problem, SF_MOST_ENDS));
        }
    }
    return SUREFFT_OK;
}

static surefft_status describe_children(sf_exchange *exchange, int index, const sf_part *part,
                                        sf_direction direction) {
    sf_worker *worker = &exchange->worker[index];
    const int64_t holder = sf_worker_holder(exchange, index);
    const sf_exchange_schedule *schedule = &exchange->schedule[direction];
    for (int i = 0; i < schedule->count; i++) {
        SF_TRY(assign_pieces(exchange, index, part, direction, i));
    }
    if (schedule->work.width > 0 && !exchange->transport->from_host) {
        const sf_subarray work =
            sf_exchange_subarray(exchange, direction, SF_WORK_ARRAY, holder, part);
        raise_to(&worker->work_bytes, aligned((size_t)sf_subarray_bytes(&work)));
    }
    return SUREFFT_OK;
}

/* Adds what a worker needs to run a child that many times beside slots of that many bytes. A
 * child's times are for all its directions together. */
static void count_runs(sf_worker *worker, const sf_child *child, int64_t runs, size_t slot_bytes) {
    const bool *directions = child->problem.runs;
    const double share = (double)runs / (directions[SF_FORWARD] + directions[SF_INVERSE]);
    worker->tuned_seconds += share * child->node->tuning.tuned_seconds;
    worker->default_seconds += share * child->node->tuning.default_seconds;
    raise_to(&worker->scratch_bytes, slot_bytes + child->node->scratch_bytes);
}

/* The times count every round of a superstep as its first piece. */
static void count_direction(const sf_exchange *exchange, sf_worker *worker,
                            sf_direction direction) {
    if (sf_exchange_is_batch(exchange) && worker->child && worker->child->problem.runs[direction]) {
        count_runs(worker, worker->child, 1, 0);
    }
    for (int i = 0; i < exchange->schedule[direction].count; i++) {
        const sf_superstep *step = &exchange->schedule[direction].step[i];
        const size_t slots =
            worker->slot_bytes[direction][i] * (size_t)sf_min(exchange->slots, step->rounds);
        int64_t runs = step->rounds;
        for (int j = 0; j < worker->assignment_count; j++) {
            if (worker->assignment[j].step == step) {
                count_runs(worker, &worker->child[worker->assignment[j].child], runs, slots);
                runs = 0;
            }
        }
    }
}

/* A child that alone is over the workspace limit is planned without one. The refusal then comes
 * from the exchange, and names the caller's problem and all that it needs. */
static surefft_status plan_child(const sf_exchange *exchange, int worker, sf_child *child) {
    const sf_device *device = &exchange->devices[worker];
    if (!child->problem.runs[SF_FORWARD]) {
        sf_problem_drop_direction(&child->problem, SF_FORWARD);
    }
    const surefft_status status =
        sf_node_create(&child->problem, device, exchange->measures, &child->node);
    if (status != SUREFFT_ERROR_WORKSPACE_LIMIT || !exchange->split.packs) {
        return status;
    }
    sf_node_destroy(child->node);
    child->node = NULL;
    sf_problem unlimited = child->problem;
    unlimited.workspace_limit = 0;
    return sf_node_create(&unlimited, device, false, &child->node);
}

static surefft_status plan_worker(sf_exchange *exchange, int index) {
    sf_worker *worker = &exchange->worker[index];
    sf_part part;
    sf_split_part(&exchange->split, sf_worker_holder(exchange, index), &part);
    if (sf_exchange_is_batch(exchange) && (sf_problem_has_work(&part.problem, SF_FORWARD) ||
                                           sf_problem_has_work(&part.problem, SF_INVERSE))) {
        SF_TRY(sf_append((void *)&worker->child, &worker->child_count,
                         &(sf_child){part.problem, NULL}, sizeof(sf_child)));
    }
    SF_TRY(describe_children(exchange, index, &part, SF_FORWARD));
    SF_TRY(describe_children(exchange, index, &part, SF_INVERSE));
    for (sf_child *child = worker->child; child < worker->child + worker->child_count; child++) {
        SF_TRY(plan_child(exchange, index, child));
        /* An engine with no tables still allocates, which counts against a memory limit. */
        worker->table_bytes += aligned(child->node->table_bytes + (!child->node->table_bytes &&
                                                                   exchange->transport->from_host));
    }
    count_direction(exchange, worker, SF_FORWARD);
    count_direction(exchange, worker, SF_INVERSE);
    if (worker->tuned_seconds > exchange->node.tuning.tuned_seconds) {
        exchange->node.tuning.tuned_seconds = worker->tuned_seconds;
        exchange->node.tuning.default_seconds = worker->default_seconds;
    }
    /* A child's figure has room to align any pointer. The work array and slots need that too. */
    worker->scratch_bytes += sf_exchange_is_batch(exchange) ? 0 : worker->work_bytes + SF_ALIGNMENT;
    raise_to(&exchange->node.table_bytes, worker->table_bytes);
    raise_to(&exchange->node.scratch_bytes, worker->scratch_bytes);
    return SUREFFT_OK;
}

surefft_status sf_exchange_create(const sf_transport *transport, const sf_split *split,
                                  const sf_part *parts, const sf_device *devices, int worker_count,
                                  bool measures, sf_node **node) {
    SF_TRY(sf_new((void *)node, transport->node_bytes));
    sf_exchange *exchange = (sf_exchange *)*node;
    exchange->node.kind = &transport->kind;
    exchange->split = *split;
    exchange->transport = transport;
    exchange->devices = devices;
    exchange->parts = parts;
    exchange->worker_count = worker_count;
    exchange->measures = measures;
    return SUREFFT_OK;
}

static void clear(sf_exchange *exchange) {
    for (int index = 0; index < exchange->worker_count; index++) {
        sf_worker *worker = &exchange->worker[index];
        sf_resources_close(&exchange->devices[index], &worker->resources);
        for (int i = 0; i < worker->child_count; i++) {
            sf_node_destroy(worker->child[i].node);
        }
        free(worker->child);
        free(worker->assignment);
        *worker = (sf_worker){0};
    }
    exchange->node = (sf_node){.kind = exchange->node.kind};
}

void sf_exchange_destroy(sf_node *node) {
    clear((sf_exchange *)node);
    free(node);
}

surefft_status sf_exchange_plan(sf_exchange *exchange, int64_t piece_bytes, int slots) {
    const sf_problem *problem = exchange->split.problem;
    clear(exchange);
    exchange->slots = slots;
    exchange->is_finest = true;
    exchange->has_single_members = false;
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        if (!sf_exchange_is_batch(exchange) && problem->runs[direction] &&
            sf_problem_has_work(problem, direction)) {
            sf_exchange_list_supersteps(exchange, direction, piece_bytes);
        }
    }
    for (int index = 0; index < exchange->worker_count; index++) {
        SF_TRY(plan_worker(exchange, index));
    }
    return SUREFFT_OK;
}

surefft_status sf_exchange_load(sf_exchange *exchange, bool with_scratch) {
    for (int index = 0; index < exchange->worker_count; index++) {
        sf_worker *worker = &exchange->worker[index];
        const sf_device *device = &exchange->devices[index];
        SF_TRY(with_scratch && worker->scratch_bytes > 0
                   ? SF_DEVICE(allocate, device, worker->scratch_bytes, "the plan's workspace",
                               &worker->resources.scratch)
                   : SUREFFT_OK);
        SF_TRY(exchange->parts ? sf_resources_open(device, &worker->resources) : SUREFFT_OK);
        for (int i = 0; i < worker->child_count; i++) {
            SF_TRY(sf_node_load(worker->child[i].node, false));
        }
    }
    return SUREFFT_OK;
}

static void print_step(FILE *out, const sf_exchange *exchange, int worker, sf_direction direction,
                       int index) {
    const sf_superstep *step = &exchange->schedule[direction].step[index];
    const sf_box first = sf_superstep_piece(exchange, step, sf_worker_holder(exchange, worker), 0);
    fputs(__builtin_popcount(step->problem.transformed) == 1 ? "  axis" : "  axes", out);
    for (int axis = 0; axis < step->problem.rank; axis++) {
        if (sf_has_axis(step->problem.transformed, axis)) {
            fprintf(out, " %d", axis);
        }
    }
    fprintf(out, ": %" PRId64 " × (%schild %d%s); sends %" PRId64 " bytes\n", step->rounds,
            step->moves[SF_SOURCE] ? "gather, " : "",
            sf_worker_child(&exchange->worker[worker], step, &first) + 1,
            step->moves[SF_DESTINATION] ? ", scatter" : "",
            sf_superstep_bytes_sent(exchange, direction, step, sf_worker_holder(exchange, worker)));
}

void sf_exchange_print(FILE *out, const sf_exchange *exchange, int worker) {
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        for (int i = 0; i < exchange->schedule[direction].count; i++) {
            if (i == 0) {
                fprintf(out, "%s:\n", sf_direction_name(exchange->split.problem->reads, direction));
            }
            print_step(out, exchange, worker, direction, i);
        }
    }
    for (int i = 0; i < exchange->worker[worker].child_count; i++) {
        const sf_child *child = &exchange->worker[worker].child[i];
        fprintf(out, "child %d: %s\n", i + 1, sf_tuning_token(&child->problem).text);
        child->node->kind->print(out, child->node);
    }
}
