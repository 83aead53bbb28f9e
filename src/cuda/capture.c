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
    char *scratch;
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
        if (claim->scratch && sf_context_is_alive(&engine->context)) {
            sf_cuda_free(claim->scratch);
        }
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

static surefft_status find_claim(sf_cuda_engine *engine, cu_stream stream, cu_graph graph,
                                 cu_id capture, sf_claim **found) {
    /* The per-thread stream has one handle, but is another stream in each thread. */
    const bool shareable = (uintptr_t)stream != CU_STREAM_PER_THREAD;
    for (*found = engine->claims; shareable && *found; *found = (*found)->next) {
        if ((*found)->capture == capture && (*found)->stream == stream) {
            return SUREFFT_OK;
        }
    }
    SF_TRY(add_claim(engine, graph, found));
    (*found)->capture = capture;
    (*found)->stream = stream;
    return SUREFFT_OK;
}

/* A run cannot free what ended claims hold, since freeing waits for the device. It reuses that, so
 * that a program which captures one graph after another does not fill the device. */
static surefft_status provide_scratch(sf_cuda_engine *engine, sf_claim *claim, size_t bytes) {
    for (sf_claim *other = engine->claims; other && !claim->scratch; other = other->next) {
        if (other->over) {
            claim->scratch = other->scratch;
            other->scratch = NULL;
        }
    }
    if (claim->scratch) {
        return SUREFFT_OK;
    }
    return sf_cuda_allocate(&engine->context, bytes, "a graph's scratch", &claim->scratch);
}

surefft_status sf_claim_for_graph(sf_cuda_engine *engine, cu_stream stream, cu_graph graph,
                                  cu_id capture, size_t scratch_bytes, char **scratch) {
    pthread_mutex_lock(&engine->lock);
    sf_claim *claim;
    surefft_status status = find_claim(engine, stream, graph, capture, &claim);
    if (status == SUREFFT_OK && scratch_bytes > 0) {
        status = provide_scratch(engine, claim, scratch_bytes);
        *scratch = claim->scratch;
    }
    pthread_mutex_unlock(&engine->lock);
    return status;
}
