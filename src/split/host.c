/* Finds how much room the GPUs have, and makes trips and ferries to suit it. */
#include "split/host.h"

#include "base/integers.h"
#include "base/status.h"

#include <stdlib.h>

/* Long enough to be worth waking the threads for; six are pinned for each GPU. */
enum {
    STRIP_BYTES = 16 << 20
};

surefft_status sf_host_create(const sf_problem *problem, const sf_team *team, size_t held_bytes,
                              sf_host **result) {
    const size_t bytes = sizeof(sf_host) + (size_t)team->count * sizeof(sf_ferry);
    sf_host *host = *result = calloc(1, bytes);
    if (!host) {
        return SF_OUT_OF_MEMORY(bytes, "the plan");
    }
    host->problem = problem;
    host->team = team;
    host->held_bytes = held_bytes;
    pthread_mutex_init(&host->lock, NULL);
    return SUREFFT_OK;
}

void sf_host_forget(sf_host *host) {
    for (int index = 0; index < host->team->count; index++) {
        sf_ferry_close(&host->ferry[index]);
    }
    sf_trips_destroy(&host->trips);
    host->kept_bytes = 0;
}

void sf_host_destroy(sf_host *host) {
    if (host) {
        sf_host_forget(host);
        pthread_mutex_destroy(&host->lock);
        free(host);
    }
}

/* The least room that any entry of the list has, and why. */
typedef struct {
    size_t bytes;
    int index;
    size_t free;  /* on that GPU */
    bool limited; /* by the caller, and not by what is free */
} room;

static surefft_status find_free(const sf_gpu *gpu, size_t *bytes) {
    size_t total;
    SF_RETURN_IN_CONTEXT(&gpu->home->context, SF_CUDA(cuMemGetInfo, bytes, &total));
}

/* A GPU that is listed twice has half for each. An eighth of what is free stays so, for kernels and
 * for the driver's rounding. */
static surefft_status find_room(const sf_host *host, room *least) {
    const size_t limit = host->problem->given.memory_limit;
    *least = (room){.bytes = SIZE_MAX};
    for (int index = 0; index < host->team->count; index++) {
        size_t free_bytes = 0;
        SF_TRY(find_free(&host->team->gpu[index], &free_bytes));
        const size_t repeats = (size_t)sf_team_repeats(host->team, index);
        const size_t found = (free_bytes - free_bytes / 8) / repeats;
        const size_t given =
            limit / repeats > host->held_bytes ? limit / repeats - host->held_bytes : 0;
        const bool limited = limit > 0 && given <= found;
        if ((limited ? given : found) < least->bytes) {
            *least = (room){limited ? given : found, index, free_bytes, limited};
        }
    }
    return SUREFFT_OK;
}

static surefft_status refuse(const sf_host *host, const room *least) {
    const size_t repeats = (size_t)sf_team_repeats(host->team, least->index);
    const size_t needed = (host->trips.table_bytes + host->trips.slot_bytes) * repeats;
    const sf_title title = sf_problem_title(host->problem);
    const char *name = host->team->gpu[least->index].name;
    if (least->limited) {
        return SF_FAIL(SUREFFT_ERROR_WORKSPACE_LIMIT,
                       "%s needs %zu bytes on %s, even a line at a time, but memory_limit is %zu; "
                       "raise it, or use the device \"cpu\"",
                       title.text, needed + host->held_bytes * repeats, name,
                       host->problem->given.memory_limit);
    }
    return SF_FAIL(SUREFFT_ERROR_MEMORY,
                   "out of memory on %s: %s needs %zu bytes, even a line at a time, and %zu are "
                   "free; free some, or use the device \"cpu\"",
                   name, title.text, needed + needed / 7 + 1, least->free);
}

surefft_status sf_host_prepare(sf_host *host) {
    sf_trips *trips = &host->trips;
    room least;
    SF_TRY(find_room(host, &least));
    if (trips->count > 0 && trips->slot_bytes <= least.bytes) {
        return SUREFFT_OK;
    }
    sf_host_forget(host);
    SF_TRY(sf_trips_plan(trips, host->problem, host->team, least.bytes));
    if (trips->table_bytes + trips->slot_bytes > least.bytes) {
        return refuse(host, &least);
    }
    SF_TRY(sf_trips_load(trips, host->team));
    /* Whoever limits the GPU's memory hardly wants more than that pinned. */
    const int64_t strip_bytes = sf_min(sf_min(STRIP_BYTES, (int64_t)trips->piece_bytes),
                                       sf_round_up((int64_t)least.bytes / 16 + 1, 64));
    for (int index = 0; index < host->team->count; index++) {
        SF_TRY(
            sf_ferry_open(&host->ferry[index], &host->team->gpu[index].home->context, strip_bytes));
    }
    host->kept_bytes =
        (trips->table_bytes + (size_t)strip_bytes * 2 * SF_STRIPS) * (size_t)host->team->count;
    return SUREFFT_OK;
}
