/* A program made ready on a GPU. */
#ifndef SF_CUDA_ENGINE_H
#define SF_CUDA_ENGINE_H

#include "cuda/kernel_cache.h"
#include "cuda/track.h"
#include "plan/backend.h"

#include <pthread.h>
#include <stdatomic.h>

extern const sf_backend sf_cuda_backend;

/* A graph's claim on an engine: see capture.c. */
typedef struct sf_claim sf_claim;

typedef struct {
    sf_context context;
    atomic_int holders; /* the plan, and each claim */
    char *tables;
    char *scratch;
    pthread_mutex_t lock; /* for the two members below */
    cu_event scratch_is_free;
    sf_claim *claims;
    int kernel_count;
    sf_kernel *kernels[];
} sf_cuda_engine;

void sf_cuda_engine_release(sf_cuda_engine *engine);

/* What a captured run has to itself, where other runs share the plan's. */
typedef struct {
    char *scratch;
    sf_track track[SF_TRACKS];
} sf_graph_kit;

/* Makes the graph keep the engine alive, and gives a kit that lives as long, with that much scratch
 * and that many tracks. The engine's context must be current. */
surefft_status sf_claim_for_graph(sf_cuda_engine *engine, const sf_capture *capture,
                                  size_t scratch_bytes, int tracks, const sf_graph_kit **kit);

/* Frees what graphs that are gone had claimed. */
void sf_claims_collect(void);

#endif
