/* An exchange transforms an array that lies elsewhere than where it is computed: on several GPUs,
 * on MPI ranks, or on the host. It takes one *superstep* for each group of axes of an sf_split. A
 * convolution goes forward through the groups and back, and multiplies in the superstep where it
 * turns round. One that has blocked axes takes all its groups in one superstep, and is cut between
 * its blocks.
 *
 * In a superstep, each *worker* has a box of whole lines, and takes it a *piece* at a time. It
 * gathers the piece into a *slot*, runs a child on it, and scatters the result. If the worker
 * itself holds all that it needs at one end, the child reaches straight into the array there. A
 * *transport* does the gathering and the scattering, and keeps the workers in order. */
#ifndef SF_EXCHANGE_H
#define SF_EXCHANGE_H

#include "nodes/node.h"
#include "nodes/pipeline.h"
#include "nodes/split.h"
#include "nodes/subarrays.h"

/* The arrays that supersteps read and write are the problem's sides, and these two. */
enum {
    SF_PADDED_RESULT = SF_SIDES, /* the result, as sf_problem_as_workspace sees it */
    SF_WORK_ARRAY                /* the data between supersteps, if no side can hold it */
};

/* The ends of a superstep. After the first two come the arrays that it multiplies by, if any: a
 * filter's spectrum, and then gates. */
enum {
    SF_SOURCE,
    SF_DESTINATION,
    SF_FACTOR,
    SF_MOST_ENDS = SF_FACTOR + 3
};

enum {
    SF_MOST_SUPERSTEPS = 2 * SUREFFT_MAX_RANK - 1
};

typedef struct {
    sf_problem problem;     /* of all the members together */
    sf_direction direction; /* in which the children run */
    sf_cuts lines;
    int64_t cuts[SUREFFT_MAX_RANK]; /* of a worker's lines into pieces */
    int64_t rounds;
    int end_count;
    surefft_side side[SF_MOST_ENDS]; /* of `problem` */
    int array[SF_MOST_ENDS];
    bool moves[SF_MOST_ENDS]; /* that end is gathered or scattered */
    bool in_place;
} sf_superstep;

static inline bool sf_superstep_moves(const sf_superstep *step) {
    bool moves = false;
    for (int end = 0; end < step->end_count; end++) {
        moves |= step->moves[end];
    }
    return moves;
}

typedef struct {
    int count;
    sf_superstep step[SF_MOST_SUPERSTEPS];
    sf_layout work; /* the lengths of the work array, or all zero if there is none */
} sf_exchange_schedule;

/* A child's problem, and the node that is planned for it. */
typedef struct {
    sf_problem problem;
    sf_node *node;
} sf_child;

/* All that tells the pieces of one superstep apart. Along a blocked axis, the pieces near an edge
 * read less of the signal than the others. */
typedef struct {
    int64_t members[SUREFFT_MAX_RANK], source[SUREFFT_MAX_RANK];
    int64_t lead[SUREFFT_MAX_RANK]; /* the `first` of the piece's own problem, on a blocked axis */
} sf_piece_shape;

/* Says which child takes the pieces of one shape. */
typedef struct {
    const sf_superstep *step;
    sf_piece_shape shape;
    int child;
} sf_assignment;

typedef struct {
    int child_count, assignment_count;
    sf_child *child;
    sf_assignment *assignment;
    size_t slot_bytes[2][SF_MOST_SUPERSTEPS]; /* by direction and superstep */
    size_t table_bytes;
    /* Scratch holds the worker's part of the work array, the slots, and the children's scratch. */
    size_t work_bytes, scratch_bytes;
    double tuned_seconds, default_seconds; /* of its children, for a run in each direction */
    sf_resources resources;                /* unused if the host holds the arrays */
} sf_worker;

typedef struct sf_exchange_run sf_exchange_run;

typedef struct {
    sf_node_kind kind;
    size_t node_bytes; /* of the transport's own struct, which starts with an sf_exchange */
    /* If set, the host holds all the arrays, and the workers take the pieces in turn. */
    bool from_host;
    /* Takes one action, other than SF_COMPUTE, for one worker. A failure ends the run. */
    surefft_status (*move)(sf_exchange_run *run, int worker, sf_action action, int64_t round);
    /* Makes the next superstep wait until every worker has finished this one. */
    surefft_status (*separate)(sf_exchange_run *run);
    /* Takes the whole superstep in a quicker way and returns true, if it knows one. It may be NULL.
     */
    bool (*shortcut)(sf_exchange_run *run);
} sf_transport;

typedef struct {
    sf_node node; /* its figures are those of the worker that needs most */
    sf_split split;
    const sf_transport *transport;
    const sf_device *devices; /* by worker */
    const sf_part *parts;     /* by worker; NULL if the host holds the arrays */
    int worker_count;
    int64_t first_holder; /* of the holders in this process */
    bool measures;

    int slots;
    bool is_finest;          /* the pieces of every superstep are single members */
    bool has_single_members; /* the pieces of some superstep are */
    sf_exchange_schedule schedule[2];
    sf_worker worker[SF_MOST_DEVICES];
} sf_exchange;

/* Whether every worker holds whole members. Each then has one child, and there are no supersteps.
 */
static inline bool sf_exchange_is_batch(const sf_exchange *exchange) {
    return !exchange->split.packs && !exchange->transport->from_host;
}

/* ---- pieces.c ---- */

/* The layout whose order of axes the pieces and the work array follow. */
sf_layout sf_exchange_order(const sf_exchange *exchange);

/* Returns the lengths of a whole array, and sets how it is cut among the holders. */
sf_layout sf_exchange_array(const sf_exchange *exchange, sf_direction direction, int array,
                            sf_cuts *cuts);

/* One holder's subarray of an array, with no address. `part` is that holder's. */
sf_subarray sf_exchange_subarray(const sf_exchange *exchange, sf_direction direction, int array,
                                 int64_t holder, const sf_part *part);

/* The members that a holder transforms in a superstep: all of them, or one of its pieces. The first
 * piece has the most members along every axis. A piece may be empty. */
sf_box sf_superstep_members(const sf_exchange *exchange, const sf_superstep *step, int64_t holder);
sf_box sf_superstep_piece(const sf_exchange *exchange, const sf_superstep *step, int64_t holder,
                          int64_t index);

/* The box that some members read or write at one end of a superstep. */
sf_box sf_superstep_box(const sf_superstep *step, int end, const sf_box *members);

sf_piece_shape sf_superstep_shape(const sf_superstep *step, const sf_box *members);

/* What one holder has of the box that some members read or write at one end of a superstep. */
sf_box sf_superstep_share(const sf_exchange *exchange, sf_direction direction,
                          const sf_superstep *step, int end, const sf_box *members, int64_t holder);

/* The bytes of the elements in a box at one end of a superstep. */
int64_t sf_superstep_box_bytes(const sf_superstep *step, int end, const sf_box *box);

/* The bytes that a holder sends to others in a superstep. */
int64_t sf_superstep_bytes_sent(const sf_exchange *exchange, sf_direction direction,
                                const sf_superstep *step, int64_t holder);

/* ---- supersteps.c ---- */

/* The bytes that one member of a problem takes in a slot. */
int64_t sf_member_bytes(const sf_problem *problem, sf_direction direction);

/* Lists the supersteps of one direction, with pieces of at most `piece_bytes` where members allow
 * it. */
void sf_exchange_list_supersteps(sf_exchange *exchange, sf_direction direction,
                                 int64_t piece_bytes);

/* ---- exchange.c ---- */

/* Allocates a transport's node, with no supersteps yet. The split's problem, the parts and the
 * devices must outlive it. Destroying it closes the workers' resources. */
surefft_status sf_exchange_create(const sf_transport *transport, const sf_split *split,
                                  const sf_part *parts, const sf_device *devices, int worker_count,
                                  bool measures, sf_node **node);
void sf_exchange_destroy(sf_node *node);

/* Plans the supersteps and their children, in place of any that the exchange had. */
surefft_status sf_exchange_plan(sf_exchange *exchange, int64_t piece_bytes, int slots);

/* Loads the children. Workers that hold parts also get streams, and scratch if it is wanted. */
surefft_status sf_exchange_load(sf_exchange *exchange, bool with_scratch);

/* The tables and the scratch of the worker that needs most. */
static inline size_t sf_exchange_bytes(const sf_exchange *exchange) {
    return exchange->node.table_bytes + exchange->node.scratch_bytes;
}

/* Whether an exchange keeps to its workspace limit. In a batch, each child has seen to that. */
static inline bool sf_exchange_keeps_limit(const sf_exchange *exchange) {
    const size_t limit = exchange->split.problem->workspace_limit;
    return limit == 0 || sf_exchange_bytes(exchange) <= limit || sf_exchange_is_batch(exchange);
}

/* The holder whose lines a worker transforms. */
static inline int64_t sf_worker_holder(const sf_exchange *exchange, int worker) {
    return exchange->transport->from_host ? 0 : exchange->first_holder + worker;
}

/* Returns the index of the child that takes some members, or -1 if the worker has none for them. */
int sf_worker_child(const sf_worker *worker, const sf_superstep *step, const sf_box *members);

/* Where one end of a child's piece lies in its slot. SF_MOST_ENDS gives the bytes of the slot. */
size_t sf_slot_offset(const sf_superstep *step, const sf_problem *child, int end);

/* Prints one worker's supersteps and children. */
void sf_exchange_print(FILE *out, const sf_exchange *exchange, int worker);

/* ---- exchange_run.c ---- */

/* The parts that this process holds, and the run's arguments for each. */
typedef struct {
    int count;
    const sf_part *part;
    const sf_run *run;
    const sf_device *device; /* NULL if the addresses alone are to say where the parts lie */
} sf_holdings;

struct sf_exchange_run {
    const sf_exchange *exchange;
    sf_direction direction;
    sf_holdings holdings;
    char *host_work;                         /* the work array, if the host holds it */
    sf_resources resources[SF_MOST_DEVICES]; /* by worker */
    const sf_superstep *step;                /* the one that is being taken */
    /* The first failure of a device. After it no more work is queued, but the transport decides
     * whether the run goes on, since other processes may be waiting for messages. */
    surefft_status failure;
};

#define SF_UNLESS_FAILED(run, call) ((run)->failure = (run)->failure ? (run)->failure : (call))

/* Takes all the supersteps of a run, or runs the members of a batch. */
surefft_status sf_exchange_take_supersteps(sf_exchange_run *run);

/* Passes on the status of a run. After a failure it first waits for the workers' own streams, since
 * the caller may then free its buffers. */
surefft_status sf_exchange_end_run(const sf_exchange *exchange, surefft_status status);

/* What one of the holdings has of the array at one end of the current superstep. */
sf_subarray sf_run_subarray(const sf_exchange_run *run, const sf_holdings *holdings, int index,
                            int end);

/* One end of a worker's piece in its slot. Its box is empty if the worker has no piece in that
 * round, or if that end is not moved. */
sf_subarray sf_run_slot(const sf_exchange_run *run, int worker, int64_t round, int end);

/* Queues the copies between one end of a worker's piece and the holdings, which are on devices. */
void sf_run_copy(sf_exchange_run *run, const sf_holdings *holdings, int worker, int64_t round,
                 int end);

/* A transport's `move` for the holdings of this process. It keeps a failure in the run. */
surefft_status sf_run_move_locally(sf_exchange_run *run, int worker, sf_action action,
                                   int64_t round);

/* Whether an action starts or finishes the move at that end. */
static inline bool sf_action_moves(sf_action action, int end) {
    return (action > SF_COMPUTE) == (end == SF_DESTINATION);
}

#endif
