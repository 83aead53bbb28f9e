/* An exchange whose transport is messages. A box travels packed and row-major: from where it lies
 * if it has no gaps, and else through a buffer. A rank whose device fails goes on with its
 * messages, so that no other rank is left waiting. */
#include "nodes/ranks.h"

#include "base/status.h"

enum {
    MESSAGE_BYTES = 64 << 10, /* what a message should carry to be worth its latency */
    PIECE_LINES = 32,         /* enough to fill vectors and cache lines */
    LARGEST_MESSAGE_BYTES = 1 << 30
};

/* Each message joins a piece in its slot and the array that a holder has. */
enum {
    IN_SLOT,
    IN_ARRAY
};

typedef struct {
    sf_exchange exchange;
    sf_messenger *messenger;
    int64_t message_limit;
    /* The buffers for messages, by whether they are scattered, and by IN_SLOT and IN_ARRAY. */
    size_t buffer_bytes[2][2];
    char *buffers;
} ranks_node;

static bool has_direct_messages(const ranks_node *ranks) {
    return ranks->exchange.devices->memory == SUREFFT_MEMORY_HOST ||
           ranks->messenger->takes_device_memory;
}

/* With one slot, gathering and scattering take turns with the same buffers. */
static size_t buffer_offset(const ranks_node *ranks, bool scatters, int place) {
    const size_t(*bytes)[2] = ranks->buffer_bytes;
    const size_t before = scatters && ranks->exchange.slots > 1 ? bytes[0][0] + bytes[0][1] : 0;
    return before + (place > IN_SLOT ? bytes[scatters][0] : 0) +
           (place > IN_ARRAY ? bytes[scatters][1] : 0);
}

static size_t all_buffer_bytes(const ranks_node *ranks) {
    return (size_t)sf_max((int64_t)buffer_offset(ranks, false, IN_ARRAY + 1),
                          (int64_t)buffer_offset(ranks, true, IN_ARRAY + 1));
}

/* Each rank starts from its neighbour, so that they do not all turn to rank 0 at once. */
static int peer_at(const sf_messenger *messenger, int distance) {
    return (messenger->rank + distance) % messenger->size;
}

typedef enum {
    RECEIVE,
    PACK,
    SEND,
    UNPACK
} handling;

/* Receives, packs, sends or unpacks the message between a subarray and a peer. *buffer moves past
 * the message. */
static surefft_status visit_peer(sf_exchange_run *run, bool scatters, handling now,
                                 const sf_subarray *subarray, int peer, char **buffer) {
    const ranks_node *ranks = (const ranks_node *)run->exchange;
    sf_subarray message = *subarray;
    sf_layout_pack(&message.layout);
    if (!has_direct_messages(ranks) ||
        !sf_layouts_same_strides(&message.layout, &subarray->layout)) {
        message.first = *buffer;
        *buffer += sf_subarray_bytes(&message);
    }
    const int64_t bytes = now == RECEIVE || now == SEND ? sf_subarray_bytes(&message) : 0;
    for (int64_t done = 0; done < bytes; done += ranks->message_limit) {
        SF_TRY(ranks->messenger->post(ranks->messenger->context, scatters, now == SEND,
                                      message.first + done,
                                      (int)sf_min(ranks->message_limit, bytes - done), peer));
    }
    if ((now == PACK || now == UNPACK) && message.first != subarray->first) {
        const sf_stream *stream = &run->resources->stream[scatters ? SF_OUTWARD : SF_INWARD];
        SF_UNLESS_FAILED(run, sf_subarray_copy(now == PACK ? &message : subarray,
                                               now == PACK ? subarray : &message,
                                               run->exchange->devices, stream->handle));
    }
    return SUREFFT_OK;
}

static surefft_status visit_peers(sf_exchange_run *run, sf_action action, int64_t round,
                                  handling now) {
    const ranks_node *ranks = (const ranks_node *)run->exchange;
    const sf_messenger *messenger = ranks->messenger;
    const bool scatters = action > SF_COMPUTE;
    const int place = (now == PACK || now == SEND) == scatters ? IN_SLOT : IN_ARRAY;
    char *buffer = ranks->buffers + buffer_offset(ranks, scatters, place);
    for (int end = 0; end < SF_MOST_ENDS; end++) {
        if (!sf_action_moves(action, end) || !run->step->moves[end]) {
            continue;
        }
        const sf_subarray own = place == IN_SLOT ? sf_run_slot(run, 0, round, end)
                                                 : sf_run_subarray(run, &run->holdings, 0, end);
        for (int distance = 1; distance < messenger->size; distance++) {
            const int peer = peer_at(messenger, distance);
            const sf_box piece = sf_superstep_piece(
                run->exchange, run->step, place == IN_SLOT ? messenger->rank : peer, round);
            const sf_box box =
                sf_superstep_share(run->exchange, run->direction, run->step, end, &piece,
                                   place == IN_SLOT ? peer : messenger->rank);
            if (sf_box_count(&box) > 0) {
                const sf_subarray subarray = sf_subarray_within(&own, &box);
                SF_TRY(visit_peer(run, scatters, now, &subarray, peer, &buffer));
            }
        }
    }
    return SUREFFT_OK;
}

static void finish_stream(sf_exchange_run *run, int stream) {
    SF_UNLESS_FAILED(
        run, SF_DEVICE(finish, run->exchange->devices, run->resources->stream[stream].handle));
}

/* Messages may use memory only after the device has finished with it. */
static surefft_status move(sf_exchange_run *run, int worker, sf_action action, int64_t round) {
    const sf_messenger *messenger = ((const ranks_node *)run->exchange)->messenger;
    const bool scatters = action > SF_COMPUTE;
    if (action == SF_FINISH_GATHER || action == SF_FINISH_SCATTER) {
        SF_TRY(messenger->finish(messenger->context, scatters));
        return visit_peers(run, action, round, UNPACK);
    }
    SF_TRY(visit_peers(run, action, round, PACK));
    finish_stream(run, scatters ? SF_OUTWARD : SF_INWARD);
    SF_TRY(visit_peers(run, action, round, RECEIVE));
    SF_TRY(visit_peers(run, action, round, SEND));
    return sf_run_move_locally(run, worker, action, round);
}

/* A rank sends only what it has finished, so ranks need not wait for one another. */
static surefft_status separate(sf_exchange_run *run) {
    finish_stream(run, SF_COMPUTING);
    return SUREFFT_OK;
}

static surefft_status run_ranks(sf_node *node, const sf_run *runs) {
    const sf_exchange *exchange = (const sf_exchange *)node;
    sf_exchange_run run = {.exchange = exchange,
                           .direction = runs->direction,
                           .holdings = {1, exchange->parts, runs, NULL},
                           .resources = {exchange->worker->resources},
                           .failure = SF_DEVICE(wait, exchange->devices)};
    return sf_exchange_end_run(exchange, sf_exchange_take_supersteps(&run));
}

static surefft_status load(sf_node *node, bool with_scratch) {
    ranks_node *ranks = (ranks_node *)node;
    const sf_device *device = ranks->exchange.devices;
    SF_TRY(has_direct_messages(ranks)
               ? SF_DEVICE(allocate, device, all_buffer_bytes(ranks), "messages", &ranks->buffers)
               : SF_DEVICE(pin, device, all_buffer_bytes(ranks) + 1, &ranks->buffers));
    return sf_exchange_load(&ranks->exchange, with_scratch);
}

static void print(FILE *out, const sf_node *node) {
    const ranks_node *ranks = (const ranks_node *)node;
    const sf_device *device = ranks->exchange.devices;
    sf_split_print(out, &ranks->exchange.split);
    fprintf(out, "rank %d: %s; ", ranks->messenger->rank, device->name);
    if (device->memory == SUREFFT_MEMORY_HOST) {
        fprintf(out, "threads: %d\n", device->target.threads);
    } else {
        fprintf(out, "messages %s\n",
                has_direct_messages(ranks) ? "go directly" : "cross the host");
    }
    sf_exchange_print(out, &ranks->exchange, 0);
}

static void destroy(sf_node *node) {
    ranks_node *ranks = (ranks_node *)node;
    const sf_device *device = ranks->exchange.devices;
    if (ranks->buffers && has_direct_messages(ranks)) {
        device->backend->release(ranks->buffers);
    } else if (ranks->buffers) {
        (void)SF_DEVICE(unpin, device, ranks->buffers);
    }
    sf_exchange_destroy(node);
}

/* The most bytes that a worker's pieces can share with a holder in one round. */
static int64_t most_shared(const ranks_node *ranks, sf_direction direction,
                           const sf_superstep *step, int end, int worker, int holder) {
    const sf_box members = sf_superstep_members(&ranks->exchange, step, worker);
    const sf_box first = sf_superstep_piece(&ranks->exchange, step, worker, 0);
    const sf_box largest = sf_superstep_box(step, end, &first);
    sf_box shared = sf_superstep_share(&ranks->exchange, direction, step, end, &members, holder);
    const bool like_signal = sf_gated_side(step->side[end]) == SUREFFT_SIGNAL;
    for (int axis = 0; axis < shared.rank; axis++) {
        /* Along a blocked axis, a later piece may read more of the signal and of its gate than the
         * first. But if that axis is not cut, the first piece reads all of it, which may be more.
         */
        const int64_t later =
            like_signal && sf_has_axis(step->problem.blocked, axis)
                ? first.length[axis] + step->problem.side[SUREFFT_FILTER].length[axis]
                : 0;
        shared.length[axis] = sf_min(shared.length[axis], sf_max(largest.length[axis], later));
    }
    return sf_superstep_box_bytes(step, end, &shared);
}

static void reserve_messages(ranks_node *ranks, sf_direction direction, const sf_superstep *step,
                             bool scatters) {
    sf_messenger *messenger = ranks->messenger;
    int64_t messages = 0;
    for (int place = IN_SLOT; place <= IN_ARRAY; place++) {
        int64_t bytes = 0;
        for (int end = 0; end < step->end_count; end++) {
            for (int i = 1; i < messenger->size && (end == SF_DESTINATION) == scatters; i++) {
                const int ends[] = {messenger->rank, peer_at(messenger, i)};
                const int64_t most =
                    most_shared(ranks, direction, step, end, ends[place], ends[!place]);
                bytes += most;
                messages += sf_divide_up(most, ranks->message_limit);
            }
        }
        size_t *reserved = &ranks->buffer_bytes[scatters][place];
        *reserved = (size_t)sf_max((int64_t)*reserved, sf_round_up(bytes, SF_ALIGNMENT));
    }
    messenger->most_messages = sf_max(messenger->most_messages, messages);
}

static int64_t choose_piece(const sf_split *split, const sf_messenger *messenger) {
    const sf_problem *problem = split->problem;
    int64_t bytes = MESSAGE_BYTES * sf_max(split->grid[0], split->grid[1]);
    for (int axis = 0; axis < problem->rank; axis++) {
        if (sf_has_axis(sf_split_axes(split, split->signal) & problem->transformed, axis)) {
            bytes = sf_max(bytes, problem->length[axis] * PIECE_LINES * 2 * problem->scalar_bytes);
        }
    }
    return sf_min(sf_max(bytes, messenger->preferred_bytes), messenger->allowed_bytes);
}

/* All ranks have the same pieces. A rank whose limit is tight gives up its overlap alone. */
static surefft_status fit(ranks_node *ranks) {
    sf_exchange *exchange = &ranks->exchange;
    const sf_messenger *messenger = ranks->messenger;
    const int64_t piece_bytes =
        messenger->piece_bytes ? messenger->piece_bytes : choose_piece(&exchange->split, messenger);
    ranks->message_limit = sf_min(piece_bytes, LARGEST_MESSAGE_BYTES);
    for (int slots = SF_MOST_PIPELINE_SLOTS; slots > 0; slots -= 2) {
        SF_TRY(sf_exchange_plan(exchange, piece_bytes, slots));
        for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
            for (int i = 0; i < 2 * exchange->schedule[direction].count; i++) {
                reserve_messages(ranks, direction, &exchange->schedule[direction].step[i / 2],
                                 i % 2);
            }
        }
        exchange->node.scratch_bytes += all_buffer_bytes(ranks);
        if (sf_exchange_keeps_limit(exchange)) {
            return SUREFFT_OK;
        }
    }
    return SF_FAIL(SUREFFT_ERROR_WORKSPACE_LIMIT,
                   "the plan needs %zu bytes of workspace, but workspace_limit is %zu; raise it, "
                   "or %s",
                   sf_exchange_bytes(exchange), exchange->split.problem->workspace_limit,
                   exchange->worker->work_bytes ? "plan in place and without SUREFFT_TRANSPOSED"
                                                : "lower piece_bytes");
}

surefft_status sf_ranks_create(const sf_split *split, const sf_part *part, const sf_device *device,
                               sf_messenger *messenger, bool measures, sf_node **node) {
    static const sf_transport transport = {
        {load, run_ranks, print, destroy}, sizeof(ranks_node), false, move, separate, NULL};
    SF_TRY(sf_exchange_create(&transport, split, part, device, 1, measures, node));
    ranks_node *ranks = (ranks_node *)*node;
    ranks->messenger = messenger;
    ranks->exchange.first_holder = messenger->rank;
    return fit(ranks);
}
