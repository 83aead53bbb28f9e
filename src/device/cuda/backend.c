/* The functions of a CUDA device. Each makes the device's context current for as long as it runs.
 */
#include "base/status.h"
#include "device/cuda/copies.h"
#include "device/cuda/engine.h"
#include "device/cuda/memory.h"

static const sf_context *context_of(const sf_device *device) {
    return &((const sf_cuda_engine *)device->state)->context;
}

#define RETURN_ON(device, call) SF_RETURN_IN_CONTEXT(context_of(device), call)

static surefft_status open_device(sf_device *device) {
    return sf_cuda_engine_create(&(sf_cuda_needs){.device = device}, &device->state);
}

static void close_device(sf_device *device) {
    sf_cuda_engine_destroy(device->state);
}

static surefft_status allocate(const sf_device *device, size_t bytes, const char *purpose,
                               char **memory) {
    sf_claims_collect();
    RETURN_ON(device, sf_cuda_allocate(context_of(device), bytes, purpose, memory));
}

static surefft_status pin_here(size_t bytes, char **memory) {
    const cu_result result = sf_driver.cuMemHostAlloc(memory, bytes, 0);
    *memory = result == 0 ? *memory : NULL;
    return result == CU_OUT_OF_MEMORY ? SF_OUT_OF_MEMORY(bytes, "pinned buffers")
                                      : sf_driver_status(result, "cuMemHostAlloc");
}

static surefft_status pin(const sf_device *device, size_t bytes, char **memory) {
    RETURN_ON(device, pin_here(bytes, memory));
}

static surefft_status unpin(const sf_device *device, char *memory) {
    RETURN_ON(device, SF_CUDA(cuMemFreeHost, memory));
}

static surefft_status count_free(const sf_device *device, size_t *bytes) {
    RETURN_ON(device, SF_CUDA(cuMemGetInfo, bytes, &(size_t){0}));
}

static surefft_status check(const sf_device *device, const char *name, sf_region region) {
    RETURN_ON(device, sf_cuda_check_region(context_of(device), name, region));
}

static surefft_status reach(const sf_device *device, const sf_device *peer) {
    RETURN_ON(device, sf_cuda_reach_peer(context_of(device), context_of(peer)));
}

static sf_general_use general_use(const sf_device *device) {
    const sf_cuda_engine *state = device->state;
    return (sf_general_use){state->expects_general, state->general_runs};
}

static surefft_status open_stream(const sf_device *device, sf_stream *stream) {
    RETURN_ON(device, sf_cuda_open_stream(stream));
}

static surefft_status close_stream(const sf_device *device, sf_stream *stream) {
    RETURN_ON(device, sf_cuda_close_stream(stream));
}

static surefft_status open_event_here(bool timed, void **event) {
    SF_RETURN_OUTSIDE_GREEN(
        SF_CUDA(cuEventCreate, (cu_event *)event, timed ? 0 : CU_EVENT_WITHOUT_TIMING));
}

static surefft_status open_event(const sf_device *device, bool timed, void **event) {
    RETURN_ON(device, open_event_here(timed, event));
}

static surefft_status close_event(const sf_device *device, void *event) {
    RETURN_ON(device, SF_CUDA(cuEventDestroy, event));
}

static surefft_status record(const sf_device *device, void *event, void *stream) {
    RETURN_ON(device, SF_CUDA(cuEventRecord, event, stream));
}

static surefft_status await(const sf_device *device, void *stream, void *event) {
    RETURN_ON(device, SF_CUDA(cuStreamWaitEvent, stream, event, 0));
}

static surefft_status finish(const sf_device *device, void *stream) {
    RETURN_ON(device, SF_CUDA(cuStreamSynchronize, stream));
}

static surefft_status finish_event(const sf_device *device, void *event) {
    RETURN_ON(device, SF_CUDA(cuEventSynchronize, event));
}

/* Freeing is the only way to wait for every stream without breaking a capture, in any thread. A
 * device that has not one byte left can only be synchronised. */
static surefft_status wait_by_freeing(void) {
    char *byte;
    const cu_result result = sf_driver.cuMemAlloc(&byte, 1);
    if (result == CU_OUT_OF_MEMORY) {
        return SF_CUDA(cuCtxSynchronize, );
    }
    SF_TRY(sf_driver_status(result, "cuMemAlloc"));
    return SF_CUDA(cuMemFree, byte);
}

static surefft_status wait_for_device(const sf_device *device) {
    RETURN_ON(device, wait_by_freeing());
}

static surefft_status measure(const sf_device *device, void *const events[2], float *milliseconds) {
    RETURN_ON(device, SF_CUDA(cuEventElapsedTime, milliseconds, events[0], events[1]));
}

static surefft_status run_now(const sf_device *device, sf_stream_work *work, const void *subject) {
    RETURN_ON(device, sf_cuda_run_now(work, subject));
}

static surefft_status find_context(const sf_device *device, void *stream, cu_context *context) {
    RETURN_ON(device, SF_CUDA(cuStreamGetCtx, stream, context));
}

static surefft_status owns(const sf_device *device, void *stream, bool *owned) {
    cu_context context = NULL;
    SF_TRY(find_context(device, stream, &context));
    *owned = context == context_of(device)->handle;
    return SUREFFT_OK;
}

static surefft_status find_capture(const sf_device *device, void *stream, sf_capture *capture) {
    RETURN_ON(device, sf_capture_find(stream, capture));
}

static surefft_status is_capturing(const sf_device *device, void *stream, bool *capturing) {
    sf_capture capture;
    SF_TRY(find_capture(device, stream, &capture));
    *capturing = capture.active;
    return SUREFFT_OK;
}

static surefft_status claim_share(const sf_device *device, const sf_capture *capture,
                                  size_t scratch_bytes, const sf_graph_share **share) {
    RETURN_ON(device, sf_claim_for_graph(device->state, capture, scratch_bytes, true, share));
}

static surefft_status claim(const sf_device *device, const sf_device *owner, void *stream,
                            size_t scratch_bytes, const sf_resources **resources) {
    sf_capture capture;
    SF_TRY(find_capture(owner, stream, &capture));
    const sf_graph_share *share;
    SF_TRY(claim_share(device, &capture, scratch_bytes, &share));
    *resources = &share->resources;
    return SUREFFT_OK;
}

static surefft_status copy(const sf_device *device, void *stream, const sf_rows *rows) {
    RETURN_ON(device,
              sf_cuda_queue_rows(rows, stream,
                                 rows->to_device ? context_of(rows->to_device)->handle : NULL,
                                 rows->from_device ? context_of(rows->from_device)->handle : NULL));
}

const sf_backend sf_cuda_backend = {
    .describe = sf_cuda_describe,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = sf_cuda_free,
    .pin = pin,
    .unpin = unpin,
    .is_pinned = sf_cuda_is_pinned,
    .count_free = count_free,
    .check = check,
    .reach = reach,
    .load = sf_cuda_program_load,
    .run = sf_cuda_program_run,
    .unload = sf_cuda_engine_destroy,
    .general_use = general_use,
    .open_stream = open_stream,
    .close_stream = close_stream,
    .open_event = open_event,
    .close_event = close_event,
    .record = record,
    .await = await,
    .finish = finish,
    .finish_event = finish_event,
    .wait = wait_for_device,
    .measure = measure,
    .run_now = run_now,
    .owns = owns,
    .is_capturing = is_capturing,
    .claim = claim,
    .copy = copy,
};
