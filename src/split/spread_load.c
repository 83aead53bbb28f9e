/* What a spread problem holds on its GPUs: taken when it is loaded, and given back at its end. */
#include "base/status.h"
#include "cuda/copies.h"
#include "cuda/memory.h"
#include "split/spread.h"

#include <stdlib.h>

static surefft_status open_share(sf_spread *spread, int index, bool with_scratch) {
    sf_share *share = &spread->share[index];
    const sf_team *team = spread->team;
    const sf_context *context = &team->gpu[index].home->context;
    if (with_scratch && share->scratch_bytes > 0) {
        SF_TRY(sf_cuda_allocate(context, share->scratch_bytes, "the plan's workspace",
                                &share->scratch));
    }
    SF_TRY(SF_CUDA(cuEventCreate, &share->gate, CU_EVENT_WITHOUT_TIMING));
    for (int track = 0; track < (spread->second_axis >= 0 ? SF_TRACKS : 1); track++) {
        SF_TRY(sf_track_open(&share->track[track]));
    }
    for (int peer = 0; peer < team->count && spread->second_axis >= 0; peer++) {
        SF_TRY(sf_cuda_reach_peer(context, &team->gpu[peer].home->context));
    }
    SF_TRY(sf_unit_load(&share->rows, &team->gpu[index]));
    return sf_pieces_load(&share->columns, &team->gpu[index]);
}

static surefft_status load_share(sf_spread *spread, int index, bool with_scratch) {
    SF_RETURN_IN_CONTEXT(&spread->team->gpu[index].home->context,
                         open_share(spread, index, with_scratch));
}

surefft_status sf_spread_load(sf_spread *spread, bool with_scratch) {
    for (int index = 0; index < spread->team->count; index++) {
        SF_TRY(load_share(spread, index, with_scratch));
    }
    return SUREFFT_OK;
}

static void close_share(sf_share *share) {
    for (int track = 0; track < SF_TRACKS; track++) {
        sf_track_close(&share->track[track]);
    }
    if (share->gate) {
        sf_driver.cuEventDestroy(share->gate);
    }
    if (share->scratch) {
        sf_driver.cuMemFree(share->scratch);
    }
}

void sf_spread_destroy(sf_spread *spread) {
    if (!spread) {
        return;
    }
    /* Freeing waits for one GPU's work, and by the barrier that ends a run, for the others' too. */
    for (int index = 0; index < spread->team->count; index++) {
        const sf_cuda_engine *home = spread->team->gpu[index].home;
        sf_visit visit;
        if (home && sf_context_enter(&home->context, &visit) == SUREFFT_OK) {
            close_share(&spread->share[index]);
            sf_context_leave(&visit);
        }
        sf_unit_destroy(&spread->share[index].rows);
        sf_pieces_destroy(&spread->share[index].columns);
    }
    pthread_mutex_destroy(&spread->lock);
    free(spread);
}
