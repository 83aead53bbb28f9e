/* Holds kernels, tables and scratch on a device, and queues work with them. */
#include "device/cuda/engine.h"

#include "base/status.h"
#include "device/cuda/memory.h"

#include <stdlib.h>

#define RETURN_IN_CONTEXT(engine, call) SF_RETURN_IN_CONTEXT(&(engine)->context, call)

static surefft_status queue_upload(const void *subject, void *stream) {
    const sf_rows *all = subject;
    return SF_CUDA(cuMemcpyAsync, all->to, all->from, all->bytes, stream);
}

static surefft_status make_tables(sf_cuda_engine *engine, const sf_cuda_needs *needs) {
    if (needs->table_bytes == 0) {
        return SUREFFT_OK;
    }
    char *values = malloc(needs->table_bytes);
    if (!values) {
        return SF_OUT_OF_MEMORY(needs->table_bytes, "computing the plan's tables");
    }
    const sf_rows all = {.to = engine->tables, .from = values, .bytes = needs->table_bytes};
    surefft_status status = needs->fill(needs->subject, values);
    status = status ? status : sf_cuda_run_now(queue_upload, &all);
    free(values);
    return status;
}

/* Memory comes first, so that a device that is too full is refused at once. */
static surefft_status allocate_workspace(sf_cuda_engine *engine, size_t table_bytes,
                                         size_t scratch_bytes) {
    SF_TRY(sf_cuda_allocate(&engine->context, table_bytes + scratch_bytes, "the plan's workspace",
                            &engine->tables));
    if (scratch_bytes == 0) {
        return SUREFFT_OK;
    }
    engine->scratch = engine->tables + table_bytes;
    return SF_CUDA(cuEventCreate, &engine->scratch_is_free, CU_EVENT_WITHOUT_TIMING);
}

static surefft_status load(sf_cuda_engine *engine, const sf_cuda_needs *needs) {
    SF_TRY(allocate_workspace(engine, needs->table_bytes, needs->scratch_bytes));
    for (int i = 0; i < needs->kernel_count; i++) {
        const sf_kernel_spec *spec = &needs->kernels[i];
        SF_TRY(spec->name ? sf_kernel_find(&engine->context, engine->architecture, spec,
                                           &engine->kernels[i])
                          : SUREFFT_OK);
    }
    if (needs->prepare) {
        return needs->prepare(engine, needs->subject);
    }
    SF_TRY(sf_kernels_load(engine->kernels, engine->kernel_count));
    return make_tables(engine, needs);
}

static surefft_status prepare(sf_cuda_engine *engine, const sf_cuda_needs *needs) {
    SF_RETURN_OUTSIDE_GREEN(load(engine, needs));
}

surefft_status sf_cuda_engine_create(const sf_cuda_needs *needs, void **result) {
    const sf_cuda_engine *state = needs->device->state;
    sf_context context = state ? state->context : (sf_context){0};
    sf_claims_collect();
    SF_TRY(state ? SUREFFT_OK : sf_context_choose(needs->device->ordinal, &context));
    const size_t bytes = sizeof(sf_cuda_engine) + (size_t)needs->kernel_count * sizeof(sf_kernel *);
    sf_cuda_engine *engine = *result = calloc(1, bytes);
    if (!engine) {
        return SF_OUT_OF_MEMORY(bytes, "the plan");
    }
    engine->context = context;
    engine->architecture = needs->device->target.architecture;
    engine->holders = 1;
    engine->kernel_count = needs->kernel_count;
    pthread_mutex_init(&engine->lock, NULL);
    if (!state) {
        return SUREFFT_OK;
    }
    RETURN_IN_CONTEXT(engine, prepare(engine, needs));
}

/* cuMemFree waits for the work that is queued on the device, and unlike cuCtxSynchronize it does
 * not break a capture. Every engine with kernels has an allocation, so after this they are idle
 * too. */
static surefft_status free_workspace(sf_cuda_engine *engine) {
    sf_graph_cache_clear(engine->graphs);
    if (engine->scratch_is_free) {
        sf_driver.cuEventDestroy(engine->scratch_is_free);
    }
    if (engine->bytecode) {
        sf_driver.cuMemFree(engine->bytecode);
    }
    return SF_CUDA(cuMemFree, engine->tables);
}

static surefft_status free_on_device(sf_cuda_engine *engine) {
    RETURN_IN_CONTEXT(engine, free_workspace(engine));
}

void sf_cuda_engine_release(sf_cuda_engine *engine) {
    if (--engine->holders > 0) {
        return;
    }
    (void)(engine->tables ? free_on_device(engine) : SUREFFT_OK);
    for (int i = 0; i < engine->kernel_count; i++) {
        if (engine->kernels[i]) {
            sf_kernel_release(engine->kernels[i]);
        }
    }
    pthread_mutex_destroy(&engine->lock);
    sf_graph_cache_destroy(engine->graphs);
    free(engine->fallback);
    free(engine);
}

void sf_cuda_engine_destroy(void *engine) {
    /* After a fork the device's memory is the parent's, and a lock may be held by nobody. */
    if (sf_driver_load() == SUREFFT_OK) {
        sf_cuda_engine_release(engine);
        sf_claims_collect();
    }
}

/* Each run waits on the device for the one that had the scratch before it. */
static surefft_status queue_in_turn(sf_cuda_engine *engine, const sf_cuda_work *work,
                                    const sf_capture *capture, const sf_graph_share *share) {
    const cu_event is_free = share->scratch_is_free;
    pthread_mutex_lock(&engine->lock);
    surefft_status status = SF_CUDA(cuStreamWaitEvent, work->stream, is_free, 0);
    if (status == SUREFFT_OK) {
        status = work->queue(engine, work->subject, share->resources.scratch, capture);
        const cu_result recorded = sf_driver.cuEventRecord(is_free, work->stream);
        status = status ? status : sf_driver_status(recorded, "cuEventRecord");
    }
    pthread_mutex_unlock(&engine->lock);
    return status;
}

/* What cudaMallocAsync gives during a capture is only an address until the graph is launched. */
static surefft_status check_for_run(const sf_cuda_engine *engine, const sf_capture *capture,
                                    const char *name, sf_region region, bool *pageable) {
    if (!region.begin || (capture->active && sf_cuda_is_unmapped(region.begin))) {
        return SUREFFT_OK;
    }
    return sf_cuda_check_reach(&engine->context, name, region, pageable);
}

static surefft_status queue_work(sf_cuda_engine *engine, const sf_cuda_work *work) {
    sf_capture capture;
    SF_TRY(sf_capture_find(work->stream, &capture));
    bool pageable = false;
    for (int i = 0; i < work->region_count; i++) {
        /* In place both sides start together, and each question to the driver takes its time. */
        const sf_region *region = &work->regions[i];
        if (i == 0 || region->begin != region[-1].begin || region->bytes > region[-1].bytes) {
            SF_TRY(check_for_run(engine, &capture, work->names[i], *region, &pageable));
        }
    }
    SF_TRY(check_for_run(engine, &capture, "scratch", work->scratch, &pageable));
    const size_t missing = work->scratch.begin ? 0 : work->scratch_bytes;
    const sf_graph_share own = {{.scratch = engine->scratch}, engine->scratch_is_free};
    const sf_graph_share *share = &own;
    SF_TRY(capture.active ? sf_claim_for_graph(engine, &capture, missing, false, &share)
                          : SUREFFT_OK);
    SF_TRY(missing > 0 ? queue_in_turn(engine, work, &capture, share)
                       : work->queue(engine, work->subject, work->scratch.begin, &capture));
    /* A run on the host's ordinary memory returns when it is done, however it is carried out. */
    return pageable && !capture.active ? SF_CUDA(cuStreamSynchronize, work->stream) : SUREFFT_OK;
}

surefft_status sf_cuda_engine_queue(sf_cuda_engine *engine, const sf_cuda_work *work) {
    RETURN_IN_CONTEXT(engine, queue_work(engine, work));
}
