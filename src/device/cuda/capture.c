/* What a CUDA graph keeps of a plan. A captured run needs the plan's kernels and tables for as long
 * as the graph lives, and cannot take turns with runs outside the graph. So the graph holds a user
 * object, whose claim keeps the engine and owns one scratch for all of the graph's runs of it. The
 * driver ends the object on a thread that may not call CUDA, so an ended claim stays in the list
 * until another graph takes it over, or a plan is made or destroyed.
 *
 * A program may copy the kernel parameters of a capture into another graph, which then uses the
 * scratch but holds no claim. So an ended claim is not freed while its plan lives, unless that plan
 * was made to keep no scratch. */
#include "base/status.h"
#include "base/threads.h"
#include "device/cuda/engine.h"
#include "device/cuda/memory.h"

#include <stdlib.h>

typedef struct claim {
    sf_cuda_engine *engine;
    cu_id capture;
    sf_graph_share share;
    bool lasts_with_plan;
    atomic_bool ended;
    struct claim *next;
} claim;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static claim *claims;

static void end_claim(void *subject) {
    ((claim *)subject)->ended = true;
}

static void destroy_event(sf_graph_share *share) {
    if (share->scratch_is_free) {
        sf_driver.cuEventDestroy(share->scratch_is_free);
        share->scratch_is_free = NULL;
    }
}

static void free_claim(claim *ended) {
    const sf_context *context = &ended->engine->context;
    sf_visit visit;
    if (sf_context_is_alive(context) && sf_context_enter(context, &visit) == SUREFFT_OK) {
        for (int i = 0; i < SF_STREAMS; i++) {
            (void)sf_cuda_close_stream(&ended->share.resources.stream[i]);
        }
        destroy_event(&ended->share);
        if (ended->share.resources.scratch) {
            sf_driver.cuMemFree(ended->share.resources.scratch);
        }
        sf_context_leave(&visit);
    }
    sf_cuda_engine_release(ended->engine);
    free(ended);
}

static bool is_needed(const claim *subject) {
    const bool plan_lives = subject->engine->holders > subject->engine->claim_count;
    return !subject->ended || (subject->lasts_with_plan && plan_lives);
}

/* Freeing waits for the device, so it is done without the lock. */
void sf_claims_collect(void) {
    for (;;) {
        pthread_mutex_lock(&lock);
        claim **link = &claims;
        while (*link && is_needed(*link)) {
            link = &(*link)->next;
        }
        claim *ended = *link;
        if (ended) {
            *link = ended->next;
            ended->engine->claim_count--;
        }
        pthread_mutex_unlock(&lock);
        if (!ended) {
            return;
        }
        free_claim(ended);
    }
}

static surefft_status give_to_graph(claim *spare, const sf_capture *capture) {
    /* A capture may not wait for an event that was recorded in another. */
    destroy_event(&spare->share);
    cu_user_object object;
    SF_TRY(SF_CUDA(cuUserObjectCreate, &object, spare, end_claim, 1, CU_USER_OBJECT_WITHOUT_SYNC));
    spare->ended = false;
    const surefft_status status =
        SF_CUDA(cuGraphRetainUserObject, capture->graph, object, 1, CU_GRAPH_TAKES_REFERENCE);
    if (status == SUREFFT_OK) {
        spare->capture = capture->id;
    } else {
        sf_driver.cuUserObjectRelease(object, 1);
    }
    return status;
}

/* A run cannot free what ended claims hold, since freeing waits for the device. It reuses one, so
 * that a program which captures one graph after another does not fill the device. */
static surefft_status find_claim(sf_cuda_engine *engine, const sf_capture *capture, claim **found) {
    claim *spare = NULL;
    for (*found = claims; *found; *found = (*found)->next) {
        if ((*found)->engine == engine && (*found)->ended) {
            spare = *found;
        } else if ((*found)->engine == engine && (*found)->capture == capture->id) {
            return SUREFFT_OK;
        }
    }
    if (!spare) {
        spare = malloc(sizeof *spare);
        if (!spare) {
            return SF_OUT_OF_MEMORY(sizeof *spare, "a graph's hold on the plan");
        }
        *spare = (claim){.engine = engine, .ended = true, .next = claims};
        claims = spare;
        engine->holders++;
        engine->claim_count++;
    }
    *found = spare;
    return give_to_graph(spare, capture);
}

static surefft_status fill_share(const sf_context *context, sf_graph_share *share,
                                 size_t scratch_bytes, bool with_streams) {
    for (int i = 0; i < SF_STREAMS && with_streams; i++) {
        if (!share->resources.stream[i].event) {
            (void)sf_cuda_close_stream(&share->resources.stream[i]);
            SF_TRY(sf_cuda_open_stream(&share->resources.stream[i]));
        }
    }
    if (scratch_bytes > 0 && !share->scratch_is_free) {
        SF_TRY(SF_CUDA(cuEventCreate, &share->scratch_is_free, CU_EVENT_WITHOUT_TIMING));
    }
    if (scratch_bytes == 0 || share->resources.scratch) {
        return SUREFFT_OK;
    }
    return sf_cuda_allocate(context, scratch_bytes, "a graph's scratch", &share->resources.scratch);
}

surefft_status sf_claim_for_graph(sf_cuda_engine *engine, const sf_capture *capture,
                                  size_t scratch_bytes, bool with_streams,
                                  const sf_graph_share **share) {
    sf_stay_loaded(); /* the driver may call end_claim at any later time */
    pthread_mutex_lock(&lock);
    claim *found;
    surefft_status status = find_claim(engine, capture, &found);
    if (status == SUREFFT_OK) {
        /* Only a plan for several GPUs asks for streams, and its scratch is not the engine's. */
        found->lasts_with_plan = engine->scratch || with_streams;
        status = fill_share(&engine->context, &found->share, scratch_bytes, with_streams);
        *share = &found->share;
    }
    pthread_mutex_unlock(&lock);
    return status;
}
