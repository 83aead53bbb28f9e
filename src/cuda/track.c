/* Streams, and copies between GPUs or pinned memory that do not block. */
#include "cuda/track.h"

#include "base/status.h"

surefft_status sf_track_open(sf_track *track) {
    SF_TRY(SF_CUDA(cuStreamCreate, &track->stream, CU_STREAM_NON_BLOCKING));
    return SF_CUDA(cuEventCreate, &track->event, CU_EVENT_WITHOUT_TIMING);
}

void sf_track_close(sf_track *track) {
    if (track->event) {
        sf_driver.cuEventDestroy(track->event);
    }
    if (track->stream) {
        sf_driver.cuStreamDestroy(track->stream);
    }
    *track = (sf_track){0};
}

static cu_peer_rows peer_rows(const char *first, cu_context context, size_t pitch, size_t count) {
    return (cu_peer_rows){.memory_type = CU_MEMORY_DEVICE,
                          .device = first,
                          .context = context,
                          .pitch = pitch,
                          .height = count};
}

static surefft_status queue_rows(const sf_copy_path *route, const sf_rows *rows) {
    if (route->to && route->from) {
        const cu_peer_copy copy = {
            .from = peer_rows(rows->from, route->from, rows->from_pitch, rows->count),
            .to = peer_rows(rows->to, route->to, rows->to_pitch, rows->count),
            .width_bytes = rows->bytes,
            .height = rows->count,
            .depth = 1,
        };
        return SF_CUDA(cuMemcpy3DPeerAsync, &copy, route->stream);
    }
    const cu_row_copy copy = {
        .from = {.memory_type = CU_MEMORY_UNIFIED, .device = rows->from, .pitch = rows->from_pitch},
        .to = {.memory_type = CU_MEMORY_UNIFIED, .device = rows->to, .pitch = rows->to_pitch},
        .width_bytes = rows->bytes,
        .height = rows->count,
    };
    return SF_CUDA(cuMemcpy2DAsync, &copy, route->stream);
}

surefft_status sf_copy_path_rows(void *context, const sf_rows *rows) {
    const sf_copy_path *route = context;
    /* The driver takes rows at once if they are under 2 GiB apart. */
    if (rows->count > 1 && rows->to_pitch <= INT32_MAX && rows->from_pitch <= INT32_MAX) {
        return queue_rows(route, rows);
    }
    for (size_t row = 0; row < rows->count; row++) {
        SF_TRY(SF_CUDA(cuMemcpyAsync, rows->to + row * rows->to_pitch,
                       rows->from + row * rows->from_pitch, rows->bytes, route->stream));
    }
    return SUREFFT_OK;
}

surefft_status sf_cuda_reach_peer(const sf_context *current, const sf_context *peer) {
    int possible = 0;
    if (current->ordinal != peer->ordinal) {
        SF_TRY(SF_CUDA(cuDeviceCanAccessPeer, &possible, current->ordinal, peer->ordinal));
    }
    const cu_result result = possible ? sf_driver.cuCtxEnablePeerAccess(peer->handle, 0) : 0;
    const bool harmless = result == CU_PEER_IS_ENABLED || result == CU_TOO_MANY_PEERS;
    return sf_driver_status(harmless ? 0 : result, "cuCtxEnablePeerAccess");
}

surefft_status sf_capture_find(cu_stream stream, sf_capture *capture) {
    int state = CU_CAPTURE_NONE;
    *capture = (sf_capture){.stream = stream};
    SF_TRY(
        SF_CUDA(cuStreamGetCaptureInfo, stream, &state, &capture->id, &capture->graph, NULL, NULL));
    capture->active = state == CU_CAPTURE_ACTIVE;
    if (state != CU_CAPTURE_NONE && !capture->active) {
        return SF_FAIL(
            SUREFFT_ERROR_DEVICE,
            "the stream's capture was broken by an earlier call; end it and capture again");
    }
    return SUREFFT_OK;
}
