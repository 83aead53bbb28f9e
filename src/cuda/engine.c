/* The GPU back end: makes a program ready, and queues its passes. */
#include "cuda/engine.h"

#include "base/status.h"
#include "cuda/memory.h"

#include <stdlib.h>

#define RETURN_IN_CONTEXT(engine, call) SF_RETURN_IN_CONTEXT(&(engine)->context, call)

typedef struct {
    const sf_cuda_engine *engine;
    cu_stream stream;
} queue;

static surefft_status launch_pass(void *context, const sf_pass *pass, sf_arguments *arguments) {
    const queue *to = context;
    return sf_kernel_launch(to->engine->kernels[pass->kernel], arguments, to->stream);
}

/* On a stream of its own, so that planning neither waits for the caller's work nor joins a capture.
 */
static surefft_status send_tables(sf_cuda_engine *engine, const sf_program *program,
                                  const char *values) {
    queue to = {engine, NULL};
    SF_TRY(SF_CUDA(cuStreamCreate, &to.stream, CU_STREAM_NON_BLOCKING));
    const sf_addresses addresses = sf_program_addresses(program, NULL, NULL, NULL, engine->tables);
    surefft_status status =
        SF_CUDA(cuMemcpyAsync, engine->tables, values, (size_t)program->tables.bytes, to.stream);
    status = status ? status : sf_program_run(program, SF_SET_UP, &addresses, launch_pass, &to);
    const cu_result finished = sf_driver.cuStreamSynchronize(to.stream);
    sf_driver.cuStreamDestroy(to.stream);
    return status ? status : sf_driver_status(finished, "cuStreamSynchronize");
}

static surefft_status make_tables(sf_cuda_engine *engine, const sf_program *program) {
    if (program->tables.bytes == 0) {
        return SUREFFT_OK;
    }
    char *values = malloc((size_t)program->tables.bytes);
    if (!values) {
        return SF_OUT_OF_MEMORY(program->tables.bytes, "computing the plan's tables");
    }
    surefft_status status = sf_tables_fill(&program->tables, values);
    status = status ? status : send_tables(engine, program, values);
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

static surefft_status prepare(sf_cuda_engine *engine, const sf_program *program,
                              const sf_target *target, bool with_scratch) {
    SF_TRY(allocate_workspace(engine, (size_t)program->tables.bytes,
                              with_scratch ? sf_program_scratch_bytes(program) : 0));
    SF_TRY(sf_kernels_acquire(&engine->context, target->architecture, program->recipe,
                              program->recipe_count, engine->kernels));
    return make_tables(engine, program);
}

static surefft_status create(const sf_program *program, const sf_target *target, int ordinal,
                             bool with_scratch, void **result) {
    sf_claims_collect();
    sf_context context;
    SF_TRY(sf_context_choose(ordinal, &context));
    const size_t bytes =
        sizeof(sf_cuda_engine) + (size_t)program->recipe_count * sizeof(sf_kernel *);
    sf_cuda_engine *engine = *result = calloc(1, bytes);
    if (!engine) {
        return SF_OUT_OF_MEMORY(bytes, "the plan");
    }
    engine->context = context;
    engine->holders = 1;
    engine->kernel_count = program->recipe_count;
    pthread_mutex_init(&engine->lock, NULL);
    RETURN_IN_CONTEXT(engine, prepare(engine, program, target, with_scratch));
}

/* cuMemFree waits for the work that is queued on the device, and unlike cuCtxSynchronize it does
 * not break a capture. Every engine has an allocation, so after this its kernels are idle too. */
static surefft_status free_workspace(sf_cuda_engine *engine) {
    if (engine->scratch_is_free) {
        sf_driver.cuEventDestroy(engine->scratch_is_free);
    }
    return engine->tables ? SF_CUDA(cuMemFree, engine->tables) : SUREFFT_OK;
}

static surefft_status free_on_device(sf_cuda_engine *engine) {
    RETURN_IN_CONTEXT(engine, free_workspace(engine));
}

void sf_cuda_engine_release(sf_cuda_engine *engine) {
    if (--engine->holders > 0) {
        return;
    }
    (void)free_on_device(engine);
    for (int i = 0; i < engine->kernel_count; i++) {
        if (engine->kernels[i]) {
            sf_kernel_release(engine->kernels[i]);
        }
    }
    pthread_mutex_destroy(&engine->lock);
    free(engine);
}

static void destroy(void *engine) {
    /* After a fork the device's memory is the parent's, and a lock may be held by nobody. */
    if (sf_driver_load() == SUREFFT_OK) {
        sf_cuda_engine_release(engine);
        sf_claims_collect();
    }
}

static surefft_status queue_passes(const sf_cuda_engine *engine, const sf_program *program,
                                   const sf_run *run, char *scratch) {
    queue to = {engine, run->stream};
    const sf_addresses addresses =
        sf_program_addresses(program, run->side[run->direction].zero,
                             run->side[!run->direction].zero, scratch, engine->tables);
    return sf_program_run(program, (int)run->direction, &addresses, launch_pass, &to);
}

/* Each run waits on the device for the one that had the plan's scratch before it. */
static surefft_status queue_in_turn(sf_cuda_engine *engine, const sf_program *program,
                                    const sf_run *run) {
    pthread_mutex_lock(&engine->lock);
    surefft_status status = SF_CUDA(cuStreamWaitEvent, run->stream, engine->scratch_is_free, 0);
    if (status == SUREFFT_OK) {
        status = queue_passes(engine, program, run, engine->scratch);
        const cu_result recorded = sf_driver.cuEventRecord(engine->scratch_is_free, run->stream);
        status = status ? status : sf_driver_status(recorded, "cuEventRecord");
    }
    pthread_mutex_unlock(&engine->lock);
    return status;
}

/* What cudaMallocAsync gives during a capture is only an address until the graph is launched. */
static surefft_status check_for_run(const sf_cuda_engine *engine, const sf_capture *capture,
                                    const char *name, sf_region region) {
    if (capture->active && sf_cuda_is_unmapped(region.begin)) {
        return SUREFFT_OK;
    }
    return sf_cuda_check_region(&engine->context, name, region);
}

static surefft_status queue_run(sf_cuda_engine *engine, const sf_program *program,
                                const sf_run *run) {
    sf_capture capture;
    SF_TRY(sf_capture_find(run->stream, &capture));
    SF_TRY(check_for_run(engine, &capture, "signal", run->side[SUREFFT_SIGNAL]));
    SF_TRY(check_for_run(engine, &capture, "spectrum", run->side[SUREFFT_SPECTRUM]));
    char *scratch = run->scratch.begin;
    if (scratch) {
        SF_TRY(check_for_run(engine, &capture, "scratch", run->scratch));
    }
    const size_t missing = scratch ? 0 : sf_program_scratch_bytes(program);
    if (capture.active) {
        const sf_graph_kit *kit;
        SF_TRY(sf_claim_for_graph(engine, &capture, missing, 0, &kit));
        scratch = missing > 0 ? kit->scratch : scratch;
    } else if (missing > 0) {
        return queue_in_turn(engine, program, run);
    }
    return queue_passes(engine, program, run, scratch);
}

static surefft_status run_program(void *engine, const sf_program *program, const sf_run *run) {
    RETURN_IN_CONTEXT((sf_cuda_engine *)engine, queue_run(engine, program, run));
}

static surefft_status check(void *subject, const char *name, sf_region region) {
    sf_cuda_engine *engine = subject;
    RETURN_IN_CONTEXT(engine, sf_cuda_check_region(&engine->context, name, region));
}

static surefft_status wait_for_device(void *engine) {
    RETURN_IN_CONTEXT((sf_cuda_engine *)engine, SF_CUDA(cuCtxSynchronize, ));
}

static surefft_status allocate(void *subject, size_t bytes, char **memory) {
    sf_cuda_engine *engine = subject;
    sf_claims_collect();
    RETURN_IN_CONTEXT(engine, sf_cuda_allocate(&engine->context, bytes, "the buffer", memory));
}

static surefft_status copy(void *engine, const sf_rows *rows) {
    RETURN_IN_CONTEXT((sf_cuda_engine *)engine, sf_cuda_copy_rows(rows));
}

const sf_backend sf_cuda_backend = {
    .memory = SUREFFT_MEMORY_CUDA,
    .create = create,
    .destroy = destroy,
    .check = check,
    .run = run_program,
    .wait = wait_for_device,
    .allocate = allocate,
    .release = sf_cuda_free,
    .copy = copy,
};
