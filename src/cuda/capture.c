/* What a CUDA graph keeps of a plan. A captured run needs the plan's kernels and tables for as long
 * as the graph lives, and cannot share scratch by events. So the graph holds a user object, whose
 * claim keeps the engine and owns that scratch. The driver ends the object on a thread that may not
 * call CUDA, so ended claims wait in a list for the next plan to be made or destroyed. */
#include "base/status.h"
#include "cuda/engine.h"
#include "cuda/memory.h"

#include <stdlib.h>

struct sf_claim {
    sf_cuda_engine *engine;
    /* Runs on one stream of one capture follow each other, and can share a claim. */
    cu_id capture;
    cu_stream stream;
    sf_graph_kit kit;
    atomic_bool over;
    sf_claim *next, *next_ended;
};

static sf_claim *_Atomic ended;

static void end_claim(void *subject) {
    sf_claim *claim = subject;
    claim->over = true;
    claim->next_ended = ended;
    while (!atomic_compare_exchange_weak(&ended, &claim->next_ended, claim)) {
    }
}

static void free_kit(const sf_context *context, sf_graph_kit *kit) {
    sf_visit visit;
    if (sf_context_is_alive(context) && sf_context_enter(context, &visit) == SUREFFT_OK) {
        for (int track = 0; track < SF_TRACKS; track++) {
            sf_track_close(&kit->track[track]);
        }
        if (kit->scratch) {
            sf_driver.cuMemFree(kit->scratch);
        }
        sf_context_leave(&visit);
    }
}

void sf_claims_collect(void) {
    for (sf_claim *claim = atomic_exchange(&ended, NULL); claim;) {
        sf_cuda_engine *engine = claim->engine;
        pthread_mutex_lock(&engine->lock);
        sf_claim **link = &engine->claims;
        while (*link != claim) {
            link = &(*link)->next;
        }
        *link = claim->next;
        pthread_mutex_unlock(&engine->lock);
        free_kit(&engine->context, &claim->kit);
        sf_cuda_engine_release(engine);
        sf_claim *next = claim->next_ended;
        free(claim);
        claim = next;
    }
}

static surefft_status add_claim(sf_cuda_engine *engine, cu_graph graph, sf_claim **added) {
    sf_claim *claim = calloc(1, sizeof *claim);
    if (!claim) {
        return SF_OUT_OF_MEMORY(sizeof *claim, "a graph's hold on the plan");
    }
    cu_user_object object;
    surefft_status status =
        SF_CUDA(cuUserObjectCreate, &object, claim, end_claim, 1, CU_USER_OBJECT_WITHOUT_SYNC);
    if (status != SUREFFT_OK) {
        free(claim);
        return status;
    }
    engine->holders++;
    claim->engine = engine;
    claim->next = engine->claims;
    engine->claims = *added = claim;
    status = SF_CUDA(cuGraphRetainUserObject, graph, object, 1, CU_GRAPH_TAKES_REFERENCE);
    if (status != SUREFFT_OK) {
        sf_driver.cuUserObjectRelease(object, 1);
    }
    return status;
}

/* A run cannot free what ended claims hold, since freeing waits for the device. It reuses that, so
 * that a program which captures one graph after another does not fill the device. */
static void inherit_kit(sf_claim *claim) {
    for (sf_claim *other = claim->next; other; other = other->next) {
        if (other->over && (other->kit.scratch || other->kit.track[0].stream)) {
            claim->kit = other->kit;
            other->kit = (sf_graph_kit){0};
            return;
        }
    }
}

static surefft_status find_claim(sf_cuda_engine *engine, const sf_capture *capture,
                                 sf_claim **found) {
    /* The per-thread stream has one handle, but is another stream in each thread. */
    const bool shareable = (uintptr_t)capture->stream != CU_STREAM_PER_THREAD;
    for (*found = engine->claims; shareable && *found; *found = (*found)->next) {
        if ((*found)->capture == capture->id && (*found)->stream == capture->stream) {
            return SUREFFT_OK;
        }
    }
    SF_TRY(add_claim(engine, capture->graph, found));
    (*found)->capture = capture->id;
    (*found)->stream = capture->stream;
    inherit_kit(*found);
    return SUREFFT_OK;
}

static surefft_status fill_kit(const sf_context *context, sf_graph_kit *kit, size_t scratch_bytes,
                               int tracks) {
    for (sf_track *track = kit->track; track < kit->track + tracks; track++) {
        if (!track->event) {
            sf_track_close(track);
            SF_TRY(sf_track_open(track));
        }
    }
    if (scratch_bytes == 0 || kit->scratch) {
        return SUREFFT_OK;
    }
    return sf_cuda_allocate(context, scratch_bytes, "a graph's scratch", &kit->scratch);
}

surefft_status sf_claim_for_graph(sf_cuda_engine *engine, const sf_capture *capture,
                                  size_t scratch_bytes, int tracks, const sf_graph_kit **kit) {
    pthread_mutex_lock(&engine->lock);
    sf_claim *claim;
    surefft_status status = find_claim(engine, capture, &claim);
    if (status == SUREFFT_OK) {
        status = fill_kit(&engine->context, &claim->kit, scratch_bytes, tracks);
        *kit = &claim->kit;
    }
    pthread_mutex_unlock(&engine->lock);
    return status;
}
