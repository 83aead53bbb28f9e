/* An exchange whose transport is copies between GPUs. A run only queues work. It starts and ends
 * with a barrier, so runs take turns, and whoever waits for one GPU has waited for all. In a
 * barrier the first GPU's stream waits for all the others, and then they wait for it. */
#include "nodes/list.h"

#include "base/status.h"

#include <inttypes.h>
#include <pthread.h>

/* Larger pieces hide the cost of queueing them; smaller ones need less scratch. */
enum {
    PIECE_BYTES = 16 << 20
};

typedef struct {
    sf_exchange exchange;
    pthread_mutex_t lock; /* held while a run is queued */
} list_node;

static const sf_stream *stream_of(const sf_exchange_run *run, int index) {
    return &run->resources[index].stream[SF_COMPUTING];
}

static surefft_status barrier(sf_exchange_run *run) {
    const sf_device *devices = run->exchange->devices;
    const sf_stream *first = stream_of(run, 0);
    SF_TRY(run->failure);
    for (int i = 1; i < run->exchange->worker_count; i++) {
        SF_TRY(SF_DEVICE(record, &devices[i], stream_of(run, i)->event, stream_of(run, i)->handle));
        SF_TRY(SF_DEVICE(await, devices, first->handle, stream_of(run, i)->event));
    }
    SF_TRY(SF_DEVICE(record, devices, first->event, first->handle));
    for (int i = 1; i < run->exchange->worker_count; i++) {
        SF_TRY(SF_DEVICE(await, &devices[i], stream_of(run, i)->handle, first->event));
    }
    return SUREFFT_OK;
}

/* Finds the device that the caller's stream belongs to. That is -1 for a default stream, which
 * every device has, unless it is capturing on one of them. */
static surefft_status find_owner(const sf_exchange *exchange, void *stream, int *owner,
                                 bool *capturing) {
    const bool is_default = sf_stream_is_default(stream);
    for (*owner = 0; *owner < exchange->worker_count; ++*owner) {
        bool owned = is_default;
        SF_TRY(owned ? SUREFFT_OK : SF_DEVICE(owns, &exchange->devices[*owner], stream, &owned));
        SF_TRY(owned ? SF_DEVICE(is_capturing, &exchange->devices[*owner], stream, capturing)
                     : SUREFFT_OK);
        if (*capturing || (owned && !is_default)) {
            return SUREFFT_OK;
        }
    }
    *owner = -1;
    return is_default ? SUREFFT_OK
                      : SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                                "the stream belongs to none of the plan's devices, or to another "
                                "context; pass a stream of one of them, or NULL");
}

/* A captured run has the graph's own streams and scratch. */
static surefft_status find_resources(sf_exchange_run *run, int owner, bool capturing) {
    const sf_device *devices = run->exchange->devices;
    for (int i = 0; i < run->exchange->worker_count; i++) {
        const sf_resources *found = &run->exchange->worker[i].resources;
        char *given = run->holdings.run[i].scratch.begin;
        if (capturing) {
            SF_TRY(SF_DEVICE(claim, &devices[i], &devices[owner], run->holdings.run->stream,
                             given ? 0 : run->exchange->worker[i].scratch_bytes, &found));
        }
        run->resources[i] = *found;
        run->resources[i].scratch = given ? given : found->scratch;
    }
    return SUREFFT_OK;
}

/* A graph's streams cannot be waited for, so they may still hold half of a run that failed. */
static surefft_status rejoin(const sf_device *device, const sf_resources *resources, void *start) {
    for (int i = SF_INWARD; i <= SF_OUTWARD; i++) {
        SF_TRY(SF_DEVICE(await, device, resources->stream[i].handle, start));
        SF_TRY(sf_stream_follow(device, resources->stream[SF_COMPUTING].handle,
                                &resources->stream[i]));
    }
    return SUREFFT_OK;
}

/* Waiting for a captured event is also what brings a stream into the capture. */
static surefft_status queue_run(sf_exchange_run *run, int owner, bool capturing) {
    const sf_device *devices = run->exchange->devices;
    void *caller = run->holdings.run->stream;
    for (int i = 0; i < run->exchange->worker_count; i++) {
        const int source = owner < 0 ? i : owner;
        void *event = stream_of(run, source)->event;
        SF_TRY(owner < 0 || i == 0 ? SF_DEVICE(record, &devices[source], event, caller)
                                   : SUREFFT_OK);
        SF_TRY(SF_DEVICE(await, &devices[i], stream_of(run, i)->handle, event));
        SF_TRY(capturing && run->exchange->split.packs
                   ? rejoin(&devices[i], &run->resources[i], event)
                   : SUREFFT_OK);
    }
    SF_TRY(barrier(run));
    SF_TRY(sf_exchange_take_supersteps(run));
    for (int i = 0; i < run->exchange->worker_count; i++) {
        SF_TRY(owner < 0 || owner == i
                   ? SF_DEVICE(await, &devices[i], caller, stream_of(run, 0)->event)
                   : SUREFFT_OK);
    }
    return SUREFFT_OK;
}

static surefft_status run_list(sf_node *node, const sf_run *runs) {
    list_node *list = (list_node *)node;
    const sf_exchange *exchange = &list->exchange;
    int owner;
    bool capturing = false;
    SF_TRY(find_owner(exchange, runs->stream, &owner, &capturing));
    /* A graph cannot hold a copy that names its two devices. */
    sf_exchange_run run = {.exchange = exchange,
                           .direction = runs->direction,
                           .holdings = {exchange->worker_count, exchange->parts, runs,
                                        capturing ? NULL : exchange->devices}};
    SF_TRY(find_resources(&run, owner, capturing));
    pthread_mutex_lock(&list->lock);
    surefft_status status = queue_run(&run, owner, capturing);
    status = capturing ? status : sf_exchange_end_run(exchange, status);
    pthread_mutex_unlock(&list->lock);
    return status;
}

static surefft_status load(sf_node *node, bool with_scratch) {
    sf_exchange *exchange = (sf_exchange *)node;
    const sf_device *devices = exchange->devices;
    for (int i = 0; i < exchange->worker_count && exchange->split.packs; i++) {
        for (int peer = 0; peer < exchange->worker_count; peer++) {
            SF_TRY(SF_DEVICE(reach, &devices[i], &devices[peer]));
        }
    }
    return sf_exchange_load(exchange, with_scratch);
}

static void print(FILE *out, const sf_node *node) {
    const sf_exchange *exchange = &((const list_node *)node)->exchange;
    const sf_direction direction =
        exchange->schedule[SF_INVERSE].count > 0 ? SF_INVERSE : SF_FORWARD;
    const sf_exchange_schedule *schedule = &exchange->schedule[direction];
    int64_t bytes = 0;
    for (int i = 0; i < schedule->count * exchange->worker_count; i++) {
        bytes += sf_superstep_bytes_sent(exchange, direction, &schedule->step[i % schedule->count],
                                         i / schedule->count);
    }
    sf_split_print(out, &exchange->split);
    fprintf(out, "a run exchanges %" PRId64 " bytes\n", bytes);
    for (int i = 0; i < exchange->worker_count; i++) {
        fprintf(out, "part %d on %s: %zu bytes of tables and %zu of scratch\n", i,
                exchange->devices[i].name, exchange->worker[i].table_bytes,
                exchange->worker[i].scratch_bytes);
        sf_exchange_print(out, exchange, i);
    }
}

/* Freeing waits for one GPU's work, and by the barrier that ends a run, for the others' too. */
static void destroy(sf_node *node) {
    pthread_mutex_destroy(&((list_node *)node)->lock);
    sf_exchange_destroy(node);
}

/* At least two pieces let copies overlap the transforms. They halve until the limit is kept. A
 * spectrum may be cropped or shared, so a part's size is taken from the transform's lengths. */
static surefft_status fit(sf_exchange *exchange) {
    const sf_problem *problem = exchange->split.problem;
    const int64_t part_bytes =
        sf_product(sf_split_most_bins(&exchange->split, exchange->split.spectrum),
                   (int64_t)sf_problem_width(problem) * problem->scalar_bytes);
    for (int64_t bytes = sf_min(PIECE_BYTES, part_bytes / 2);; bytes /= 2) {
        SF_TRY(sf_exchange_plan(exchange, bytes, SF_MOST_PIPELINE_SLOTS));
        if (sf_exchange_keeps_limit(exchange)) {
            return SUREFFT_OK;
        }
        if (exchange->is_finest) {
            return SF_FAIL(SUREFFT_ERROR_WORKSPACE_LIMIT,
                           "%s needs %zu bytes of workspace for its largest part, but "
                           "workspace_limit is %zu; raise it, or set it to 0 for no limit",
                           sf_problem_title(problem).text, sf_exchange_bytes(exchange),
                           problem->workspace_limit);
        }
    }
}

surefft_status sf_list_create(const sf_split *split, const sf_part *parts, const sf_device *devices,
                              bool measures, sf_node **node) {
    static const sf_transport transport = {{load, run_list, print, destroy},
                                           sizeof(list_node),
                                           false,
                                           sf_run_move_locally,
                                           barrier,
                                           NULL};
    const int count = (int)sf_split_holders(split);
    SF_TRY(sf_exchange_create(&transport, split, parts, devices, count, measures, node));
    pthread_mutex_init(&((list_node *)*node)->lock, NULL);
    return fit((sf_exchange *)*node);
}
