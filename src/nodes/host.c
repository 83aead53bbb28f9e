/* An exchange whose transport is pinned memory. Each superstep takes the whole array to the GPUs
 * and back, and transforms as many axes as fit in a piece together. The supersteps are planned for
 * the room that the GPUs have, and are kept for later runs. */
#include "nodes/host.h"

#include "base/arrays.h"
#include "base/pages.h"
#include "nodes/pinned.h"

#include <pthread.h>
#include <stdlib.h>

/* Larger pieces of a strided axis have longer rows; smaller ones start the overlap sooner. */
enum {
    PIECE_BYTES = 64 << 20
};

struct sf_host {
    sf_host_settings settings;
    pthread_mutex_t lock; /* held throughout a run */
    _Atomic size_t kept_bytes;
    sf_exchange *exchange; /* NULL until it is planned */
    sf_pinned *pinned;     /* by GPU */
};

typedef struct {
    sf_exchange_run common;
    sf_host *host;
    const sf_holdings *spectrum;
    const surefft_run_options *options;
} host_run;

static surefft_status move_end(host_run *run, int worker, bool starts, int64_t round, int end) {
    sf_exchange_run *common = &run->common;
    sf_pinned *pinned = &run->host->pinned[worker];
    const sf_subarray slot = sf_run_slot(common, worker, round, end);
    if (sf_box_count(&slot.box) == 0) {
        return SUREFFT_OK;
    }
    if (!starts) {
        return end == SF_DESTINATION ? sf_pinned_finish_download(pinned) : SUREFFT_OK;
    }
    if (run->spectrum && common->step->array[end] == SUREFFT_SPECTRUM) {
        sf_run_copy(common, run->spectrum, worker, round, end);
        return common->failure;
    }
    const sf_subarray array = sf_run_subarray(common, &common->holdings, 0, end);
    return end == SF_DESTINATION ? sf_pinned_start_download(pinned, &array, &slot)
                                 : sf_pinned_upload(pinned, &slot, &array);
}

static void report(const host_run *run, int64_t rounds) {
    const sf_superstep *step = run->common.step;
    const sf_exchange_schedule *schedule = &run->common.exchange->schedule[run->common.direction];
    const double done = (double)(step - schedule->step) + (double)rounds / (double)step->rounds;
    if (run->options->progress) {
        run->options->progress(run->options->progress_context, done / schedule->count);
    }
}

static surefft_status move(sf_exchange_run *common, int worker, sf_action action, int64_t round) {
    host_run *run = (host_run *)common;
    const bool starts = action == SF_START_GATHER || action == SF_START_SCATTER;
    SF_TRY(common->failure);
    for (int end = 0; end < SF_MOST_ENDS; end++) {
        SF_TRY(sf_action_moves(action, end) ? move_end(run, worker, starts, round, end)
                                            : SUREFFT_OK);
    }
    if (action == SF_FINISH_SCATTER && worker == common->exchange->worker_count - 1) {
        report(run, round + 1);
    }
    return SUREFFT_OK;
}

/* A superstep that changes no value need not cross to a GPU. */
static bool copy_within_host(sf_exchange_run *common) {
    const host_run *run = (host_run *)common;
    if (common->step->problem.transformed || !sf_problem_is_plain(&common->step->problem) ||
        !common->step->in_place || run->spectrum) {
        return false;
    }
    const sf_subarray from = sf_run_subarray(common, &common->holdings, 0, SF_SOURCE);
    const sf_subarray to = sf_run_subarray(common, &common->holdings, 0, SF_DESTINATION);
    const sf_transfer transfer = sf_transfer_create(&from, &to, true);
    sf_transfer_on_host(&transfer, 0, transfer.bytes, NULL, run->host->pinned->threads);
    report(run, common->step->rounds);
    return true;
}

/* The host has waited for every piece of the superstep already. */
static surefft_status separate(sf_exchange_run *common) {
    return common->failure;
}

/* The most that one member of a group takes in a slot, were it the only group. */
static int64_t member_bytes(const sf_problem *problem, sf_axes axes) {
    const bool has_real = problem->real_axis < 0 || sf_has_axis(axes, problem->real_axis);
    const sf_axis_group group = {axes, has_real ? 0 : 1U << problem->real_axis, has_real, true};
    const sf_problem own = problem->convolution ? sf_problem_select_product(problem, group)
                                                : sf_problem_select(problem, SUREFFT_SIGNAL, group);
    return sf_member_bytes(&own, SF_INVERSE);
}

/* Groups the axes, the halved one first and then from the fastest. */
static void group_axes(sf_exchange *exchange, int64_t most_bytes) {
    sf_split *split = &exchange->split;
    const sf_problem *problem = split->problem;
    const sf_layout model = sf_exchange_order(exchange);
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(&model, order);
    split->group_count = 0;
    sf_axes group = problem->real_axis >= 0 ? 1U << problem->real_axis : 0;
    for (const int *axis = order; axis < order + problem->rank; axis++) {
        const sf_axes more = group | (problem->transformed & 1U << *axis);
        if (group && more != group && !sf_problem_holds_spectra(problem) &&
            *axis != problem->real_axis && problem->length[*axis] > 1 &&
            member_bytes(problem, more) > most_bytes) {
            sf_split_add_group(split, group, split->signal);
            group = 1U << *axis;
        } else if (*axis != problem->real_axis) {
            group = more;
        }
    }
    sf_split_add_group(split, group, split->signal);
}

/* Chooses the fewest supersteps, and then the largest pieces, that fit. Fewer slots give up some
 * overlap, so they come into question only once the pieces are single members. If nothing fits, the
 * exchange is the smallest that there is. */
static surefft_status fit(sf_exchange *exchange, size_t room) {
    group_axes(exchange, 0);
    const int most_groups = exchange->split.group_count;
    for (int64_t most = room < (size_t)SF_MAX_BYTES ? (int64_t)room : SF_MAX_BYTES;; most /= 2) {
        const int64_t piece_bytes = sf_min(PIECE_BYTES, most / SF_MOST_PIPELINE_SLOTS);
        group_axes(exchange, most);
        int slots = SF_MOST_PIPELINE_SLOTS;
        do {
            SF_TRY(sf_exchange_plan(exchange, piece_bytes, slots));
        } while (sf_exchange_bytes(exchange) > room && exchange->has_single_members && --slots > 0);
        if (sf_exchange_bytes(exchange) <= room ||
            (exchange->is_finest && exchange->split.group_count == most_groups)) {
            return SUREFFT_OK;
        }
    }
}

/* The least room that any entry of the list has, and why. */
typedef struct {
    size_t bytes;
    int index;
    size_t free;  /* on that GPU */
    bool limited; /* by the caller, and not by what is free */
} room;

/* A GPU that is listed twice has half for each. An eighth of what is free stays so, for kernels and
 * for the driver's rounding. */
static surefft_status find_room(const sf_host_settings *s, room *least) {
    *least = (room){.bytes = SIZE_MAX};
    for (int index = 0; index < s->device_count; index++) {
        size_t free_bytes = 0;
        SF_TRY(SF_DEVICE(count_free, &s->devices[index], &free_bytes));
        const size_t repeats = (size_t)sf_device_repeats(s->devices, s->device_count, index);
        const size_t found = (free_bytes - free_bytes / 8) / repeats;
        const size_t share = s->memory_limit / repeats;
        const size_t given = share > s->held_bytes ? share - s->held_bytes : 0;
        const bool limited = s->memory_limit > 0 && given <= found;
        if ((limited ? given : found) < least->bytes) {
            *least = (room){limited ? given : found, index, free_bytes, limited};
        }
    }
    return SUREFFT_OK;
}

static surefft_status refuse(const sf_host_settings *s, const room *least, size_t bytes) {
    const size_t repeats = (size_t)sf_device_repeats(s->devices, s->device_count, least->index);
    const size_t needed = bytes * repeats;
    const sf_title title = sf_problem_title(s->problem);
    const char *name = s->devices[least->index].name;
    if (least->limited) {
        return SF_FAIL(SUREFFT_ERROR_WORKSPACE_LIMIT,
                       "%s needs %zu bytes on %s, even a line at a time, but memory_limit is %zu; "
                       "raise it, or use the device \"cpu\"",
                       title.text, needed + s->held_bytes * repeats, name, s->memory_limit);
    }
    return SF_FAIL(SUREFFT_ERROR_MEMORY,
                   "out of memory on %s: %s needs %zu bytes, even a line at a time, and %zu are "
                   "free; free some, or use the device \"cpu\"",
                   name, title.text, needed + needed / 7 + 1, least->free);
}

/* Gives back all that `prepare` took, once the GPUs have finished with it. */
static void forget(sf_host *host) {
    for (int index = 0; host->pinned && index < host->settings.device_count; index++) {
        sf_pinned_close(&host->pinned[index]);
    }
    sf_node_destroy((sf_node *)host->exchange);
    free(host->pinned);
    host->exchange = NULL;
    host->pinned = NULL;
    host->kept_bytes = 0;
}

static surefft_status prepare(sf_host *host) {
    static const sf_transport transport = {{.destroy = sf_exchange_destroy},
                                           sizeof(sf_exchange),
                                           true,
                                           move,
                                           separate,
                                           copy_within_host};
    const sf_host_settings *s = &host->settings;
    room least;
    SF_TRY(find_room(s, &least));
    if (host->exchange && host->exchange->node.scratch_bytes <= least.bytes) {
        return SUREFFT_OK;
    }
    forget(host);
    const sf_cuts none = {{-1, -1}};
    sf_node *node;
    SF_TRY(sf_exchange_create(&transport,
                              &(sf_split){s->problem, {1, 1}, none, none, .between = none}, NULL,
                              s->devices, s->device_count, false, &node));
    sf_exchange *exchange = host->exchange = (sf_exchange *)node;
    SF_TRY(SF_NEW(host->pinned, s->device_count));
    SF_TRY(fit(exchange, least.bytes));
    if (sf_exchange_bytes(exchange) > least.bytes) {
        return refuse(s, &least, sf_exchange_bytes(exchange));
    }
    SF_TRY(sf_exchange_load(exchange, false));
    /* Whoever limits the GPU's memory hardly wants more than that pinned. */
    const int64_t strip_bytes = sf_round_up(
        sf_min((int64_t)exchange->node.scratch_bytes, (int64_t)(least.bytes / 16) + 1), 64);
    for (int index = 0; index < s->device_count; index++) {
        SF_TRY(sf_pinned_open(&host->pinned[index], &s->devices[index], strip_bytes, s->threads));
        host->kept_bytes += exchange->worker[index].table_bytes + sf_pinned_bytes(host->pinned);
    }
    return SUREFFT_OK;
}

/* Pieces are packed on the GPUs, so no pass reaches the padding of the caller's rows. */
static void clear_padding(const host_run *run) {
    const sf_problem *problem = run->host->settings.problem;
    const int axis = problem->real_axis;
    sf_box padding = run->common.holdings.part->box[SUREFFT_SIGNAL];
    padding.length[axis] = 2 - problem->length[axis] % 2;
    char *first = run->common.holdings.run->side[SUREFFT_SIGNAL].zero +
                  problem->length[axis] * problem->scalar_bytes;
    const sf_subarray rows = sf_subarray_of_side(problem, SUREFFT_SIGNAL, &padding, first);
    double source[2] = {0, 0};
    sf_subarray zeros = sf_subarray_of_side(problem, SUREFFT_SIGNAL, &padding, (char *)source);
    for (int other = 0; other < axis; other++) {
        zeros.layout.stride[other] = 0;
    }
    const sf_transfer transfer = sf_transfer_create(&zeros, &rows, true);
    sf_transfer_on_host(&transfer, 0, transfer.bytes, NULL, run->host->pinned->threads);
}

/* All memory is taken before anything is written. Slots can be most of a GPU, so they are not kept
 * between runs. */
static surefft_status take_supersteps(host_run *run) {
    sf_host *host = run->host;
    SF_TRY(prepare(host));
    const sf_exchange *exchange = run->common.exchange = host->exchange;
    for (int index = 0; index < exchange->worker_count; index++) {
        sf_resources *resources = &host->pinned[index].resources;
        SF_TRY(SF_DEVICE(allocate, &exchange->devices[index], exchange->worker[index].scratch_bytes,
                         "pieces of the array", &resources->scratch));
        run->common.resources[index] = *resources;
    }
    const sf_layout *work = &exchange->schedule[run->common.direction].work;
    const size_t bytes =
        (size_t)(sf_layout_count(work, ~0U) * work->width * host->settings.problem->scalar_bytes);
    if (bytes > 0 && !(run->common.host_work = sf_pages_allocate(bytes, SF_ALIGNMENT))) {
        return SF_OUT_OF_MEMORY(bytes, "the array between its axes");
    }
    SF_TRY(sf_exchange_take_supersteps(&run->common));
    if (host->settings.problem->clears_padding && run->common.direction == SF_INVERSE) {
        clear_padding(run);
    }
    for (int index = 0; index < exchange->worker_count; index++) {
        exchange->devices[index].backend->release(host->pinned[index].resources.scratch);
        host->pinned[index].resources.scratch = NULL;
    }
    return SUREFFT_OK;
}

surefft_status sf_host_run(sf_host *host, const sf_run *run, const sf_holdings *spectrum,
                           const surefft_run_options *options) {
    const sf_problem *problem = host->settings.problem;
    sf_part whole = {.problem = *problem};
    SF_FOR_SIDES(side, problem) {
        whole.box[side] = sf_box_of(problem->rank, problem->side[side].length);
    }
    host_run own = {
        {.direction = run->direction, .holdings = {1, &whole, run, NULL}}, host, spectrum, options};
    pthread_mutex_lock(&host->lock);
    sf_outcome outcome;
    sf_outcome_keep(&outcome, take_supersteps(&own));
    if (outcome.status != SUREFFT_OK) {
        forget(host);
    }
    pthread_mutex_unlock(&host->lock);
    free(own.common.host_work);
    return sf_outcome_report(&outcome);
}

surefft_status sf_host_create(const sf_host_settings *settings, sf_host **result) {
    SF_TRY(SF_NEW(*result, 1));
    sf_host *host = *result;
    host->settings = *settings;
    pthread_mutex_init(&host->lock, NULL);
    return settings->memory_limit > 0 && !settings->problem->empty ? prepare(host) : SUREFFT_OK;
}

void sf_host_destroy(sf_host *host) {
    if (host) {
        forget(host);
        pthread_mutex_destroy(&host->lock);
        free(host);
    }
}

size_t sf_host_bytes(const sf_host *host) {
    return host ? host->kept_bytes : 0;
}
