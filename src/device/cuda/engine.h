/* A program, or any other set of kernels, made ready on a GPU. */
#ifndef SF_CUDA_ENGINE_H
#define SF_CUDA_ENGINE_H

#include "device/cuda/graph_cache.h"
#include "device/cuda/streams.h"
#include "device/device.h"

#include <pthread.h>
#include <stdatomic.h>

extern const sf_backend sf_cuda_backend;

typedef struct sf_fallback sf_fallback;

/* An open device's state is an engine with no kernels, which graphs can claim like any other. */
typedef struct {
    sf_context context;
    int architecture;
    atomic_int holders; /* the plan, and each claim */
    int claim_count;    /* guarded by the lock of the list of claims */
    char *tables;
    char *scratch;
    pthread_mutex_t lock; /* held from a run's wait for its scratch to the record of its end */
    cu_event scratch_is_free;
    sf_fallback *fallback;  /* NULL unless a program may run on the general kernel */
    sf_graph_cache *graphs; /* NULL unless the engine is a program's, and its runs are short */
    char *bytecode;         /* the general kernel's, on the device */
    /* A device's state keeps its sf_general_use in these two. */
    atomic_bool expects_general;
    _Atomic uint64_t general_runs;
    int kernel_count;
    sf_kernel *kernels[];
} sf_cuda_engine;

/* Queues kernels on the stream that `capture` describes, with the engine's context current. */
typedef surefft_status sf_queuer(const sf_cuda_engine *engine, const void *subject, char *scratch,
                                 const sf_capture *capture);

/* What an engine holds, be it for a program or for other kernels. */
typedef struct {
    const sf_device *device;
    int kernel_count;
    const sf_kernel_spec *kernels; /* one that has no name leaves its place NULL */
    size_t table_bytes, scratch_bytes;
    /* Computes the tables in the host's memory. */
    surefft_status (*fill)(const void *subject, char *tables);
    /* If this is set, it loads the kernels and makes the tables itself, with the context current.
     */
    surefft_status (*prepare)(sf_cuda_engine *engine, const void *subject);
    const void *subject;
} sf_cuda_needs;

/* Even after a failure, the caller destroys an engine that is not NULL. */
surefft_status sf_cuda_engine_create(const sf_cuda_needs *needs, void **result);
void sf_cuda_engine_destroy(void *engine);

/* One run. */
typedef struct {
    cu_stream stream;
    int region_count; /* the caller's buffers; one that begins at NULL is passed over */
    const char *const *names;
    const sf_region *regions;
    sf_region scratch; /* empty: the engine's own, or a graph's */
    size_t scratch_bytes;
    sf_queuer *queue;
    const void *subject;
} sf_cuda_work;

/* Checks the regions, finds scratch, makes a graph that is being captured hold on to the engine,
 * and then queues the work. */
surefft_status sf_cuda_engine_queue(sf_cuda_engine *engine, const sf_cuda_work *work);

void sf_cuda_engine_release(sf_cuda_engine *engine);

/* program.c. These are the `load`, the `run` and the `unload` of sf_cuda_backend. */
surefft_status sf_cuda_program_load(const sf_device *device, const sf_program *program,
                                    bool with_scratch, void **engine);
surefft_status sf_cuda_program_run(void *engine, const sf_program *program, const sf_run *run);

/* What the runs in one graph share, as other runs share the plan's. */
typedef struct {
    sf_resources resources;
    cu_event scratch_is_free;
} sf_graph_share;

/* Makes the graph keep the engine alive, and gives resources that live as long, with that much
 * scratch. The engine's context must be current. */
surefft_status sf_claim_for_graph(sf_cuda_engine *engine, const sf_capture *capture,
                                  size_t scratch_bytes, bool with_streams,
                                  const sf_graph_share **share);

/* Frees what graphs that are gone had claimed, and no plan keeps. */
void sf_claims_collect(void);

#endif
