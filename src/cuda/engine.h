/* A program made ready on a GPU. */
#ifndef SF_CUDA_ENGINE_H
#define SF_CUDA_ENGINE_H

#include "cuda/kernel_cache.h"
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

/* Makes the graph that a stream is capturing keep the engine alive. If `scratch_bytes` is not 0,
 * *scratch is set to scratch that is the graph's own. */
surefft_status sf_claim_for_graph(sf_cuda_engine *engine, cu_stream stream, cu_graph graph,
                                  cu_id capture, size_t scratch_bytes, char **scratch);

/* Frees what graphs that are gone had claimed. */
void sf_claims_collect(void);

#endif
