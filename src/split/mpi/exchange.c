/* Gathers and scatters one round of pieces. MPI is only ever given host memory, in messages whose
 * size fits an int. A box goes row-major: from where it lies if it has no gaps, else by the wire.
 */
#include "base/integers.h"
#include "base/status.h"
#include "split/mpi/plan.h"

#include <stdlib.h>

enum {
    LARGEST_MESSAGE_BYTES = 1 << 30
};

static int64_t message_limit(const surefft_mpi_plan *plan) {
    return sf_min(plan->piece_bytes, LARGEST_MESSAGE_BYTES);
}

/* What a peer holds of this rank's piece (SF_IN_PIECE), or this rank of the peer's. */
static sf_box shared_box(const surefft_mpi_plan *plan, const sf_exchange *exchange, int in,
                         int peer) {
    const int worker = in == SF_IN_PIECE ? plan->ranks.rank : peer;
    const int holder = in == SF_IN_PIECE ? peer : plan->ranks.rank;
    const sf_mpi_step *step = exchange->step;
    const sf_box piece = sf_step_piece(step, worker, exchange->round);
    const sf_box held = sf_cutting_box(&plan->route.cutting[step->place[exchange->end]], holder);
    return sf_box_intersection(&piece, &held);
}

static void raise_to(size_t *most, int64_t value) {
    *most = (size_t)value > *most ? (size_t)value : *most;
}

/* A holder has all of a piece or none of it along the axes that pieces are cut by. So round 0,
 * with the largest pieces, also has the largest messages and all the peers. If both ends are remote
 * they are cut alike. */
surefft_status sf_mpi_plan_exchanges(surefft_mpi_plan *plan, sf_direction direction, int index) {
    const sf_mpi_step *step = &plan->route.steps[direction][index];
    if (!step->remote[SF_FROM] && !step->remote[SF_TO]) {
        return SUREFFT_OK;
    }
    sf_kit *kit = &plan->kits[direction][index];
    kit->peers = calloc((size_t)plan->ranks.size, sizeof *kit->peers);
    if (!kit->peers) {
        return SF_OUT_OF_MEMORY((size_t)plan->ranks.size * sizeof *kit->peers, "the plan");
    }
    const sf_exchange first = {.step = step, .end = step->remote[SF_FROM] ? SF_FROM : SF_TO};
    int64_t bytes[2] = {0};
    int64_t messages = 0;
    /* Each rank starts from its neighbour, so that they do not all turn to rank 0 at once. */
    for (int distance = 1; distance < plan->ranks.size; distance++) {
        const int peer = (plan->ranks.rank + distance) % plan->ranks.size;
        const int64_t before = messages;
        for (int in = SF_IN_PIECE; in <= SF_IN_PLACE; in++) {
            const sf_box box = shared_box(plan, &first, in, peer);
            const int64_t box_bytes = sf_box_count(&box) * plan->route.complex_bytes;
            bytes[in] += box_bytes;
            messages += sf_divide_up(box_bytes, message_limit(plan));
        }
        if (messages > before) {
            kit->peers[kit->peer_count++] = peer;
        }
    }
    if (messages > INT32_MAX) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "piece_bytes is %zu, which takes more than 2^31 messages at once; raise it",
                       (size_t)plan->piece_bytes);
    }
    const sf_box piece = sf_step_piece(step, plan->ranks.rank, 0);
    raise_to(&plan->piece.bytes, sf_box_count(&piece) * plan->route.complex_bytes);
    raise_to(&plan->wire_bytes[SF_IN_PIECE], bytes[SF_IN_PIECE]);
    raise_to(&plan->wire_bytes[SF_IN_PLACE], bytes[SF_IN_PLACE]);
    raise_to(&plan->request_count, messages);
    return SUREFFT_OK;
}

typedef struct {
    const surefft_mpi_plan *plan;
    const sf_exchange *exchange;
    surefft_status *own;
    int posted;
} traffic;

typedef enum {
    RECEIVE,
    SEND,
    UNPACK
} phase;

static void copy_unless_failed(traffic *t, const sf_box *box, const sf_mpi_block *to,
                               const sf_mpi_block *from) {
    if (*t->own == SUREFFT_OK) {
        *t->own = sf_mpi_copy_box(t->plan, box, to, from);
    }
}

/* MPI keeps the messages between two ranks in order, so they need no tags. */
static surefft_status post(traffic *t, phase now, const sf_mpi_block *message, int peer) {
    const int64_t limit = message_limit(t->plan);
    MPI_Comm communicator = t->plan->ranks.communicator;
    for (int64_t done = 0; done < (int64_t)message->bytes; done += limit) {
        const int count = (int)sf_min(limit, (int64_t)message->bytes - done);
        char *data = message->data + done;
        MPI_Request *request = &t->plan->requests[t->posted++];
        SF_TRY(now == SEND
                   ? SF_MPI(MPI_Isend, data, count, MPI_BYTE, peer, 0, communicator, request)
                   : SF_MPI(MPI_Irecv, data, count, MPI_BYTE, peer, 0, communicator, request));
    }
    return SUREFFT_OK;
}

static surefft_status visit_peers(traffic *t, phase now, int in) {
    const sf_kit *kit = t->exchange->kit;
    const sf_mpi_block *block = &t->exchange->block[in];
    char *wire = t->plan->wire[in];
    for (int i = 0; i < kit->peer_count; i++) {
        const sf_box box = shared_box(t->plan, t->exchange, in, kit->peers[i]);
        sf_mpi_block message = sf_block_packed(&box, block->element_bytes, wire);
        if (message.bytes == 0) {
            continue;
        }
        wire += message.bytes;
        if (!t->plan->gpu && sf_block_is_solid(block, &box)) {
            message.data = sf_block_address(block, &box);
        } else if (now == SEND) {
            copy_unless_failed(t, &box, &message, block);
        } else if (now == UNPACK) {
            copy_unless_failed(t, &box, block, &message);
        }
        if (now != UNPACK) {
            SF_TRY(post(t, now, &message, kit->peers[i]));
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_mpi_exchange(const surefft_mpi_plan *plan, const sf_exchange *exchange,
                               surefft_status *own) {
    traffic t = {.plan = plan, .exchange = exchange, .own = own};
    const int target = exchange->end == SF_FROM ? SF_IN_PIECE : SF_IN_PLACE;
    SF_TRY(visit_peers(&t, RECEIVE, target));
    SF_TRY(visit_peers(&t, SEND, !target));
    const sf_box kept = shared_box(plan, exchange, target, plan->ranks.rank);
    copy_unless_failed(&t, &kept, &exchange->block[target], &exchange->block[!target]);
    SF_TRY(SF_MPI(MPI_Waitall, t.posted, plan->requests, MPI_STATUSES_IGNORE));
    SF_TRY(visit_peers(&t, UNPACK, target));
    *own = *own ? *own : surefft_wait(plan->device);
    return SUREFFT_OK;
}
