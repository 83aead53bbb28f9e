/* Gives rows to the driver in one call where it can take them so, and else one at a time. */
#include "device/cuda/copies.h"

#include "base/status.h"

/* The driver's rows may not overlap, and must be under 2 GiB apart. */
static bool takes_pitch(const sf_rows *rows, size_t pitch) {
    return pitch >= rows->bytes && pitch <= INT32_MAX;
}

static bool is_one_call(const sf_rows *rows) {
    return rows->count > 1 && takes_pitch(rows, rows->from_pitch) &&
           takes_pitch(rows, rows->to_pitch);
}

static surefft_status queue_each_row(const sf_rows *rows, cu_stream stream) {
    for (size_t row = 0; row < rows->count; row++) {
        SF_TRY(SF_CUDA(cuMemcpyAsync, rows->to + row * rows->to_pitch,
                       rows->from + row * rows->from_pitch, rows->bytes, stream));
    }
    return SUREFFT_OK;
}

static cu_row_copy by_addresses(const sf_rows *rows) {
    return (cu_row_copy){
        .from = {.memory_type = CU_MEMORY_UNIFIED, .device = rows->from, .pitch = rows->from_pitch},
        .to = {.memory_type = CU_MEMORY_UNIFIED, .device = rows->to, .pitch = rows->to_pitch},
        .width_bytes = rows->bytes,
        .height = rows->count,
    };
}

static cu_peer_rows peer_rows(const char *first, cu_context context, size_t pitch, size_t count) {
    return (cu_peer_rows){.memory_type = CU_MEMORY_DEVICE,
                          .device = first,
                          .context = context,
                          .pitch = pitch,
                          .height = count};
}

surefft_status sf_cuda_queue_rows(const sf_rows *rows, cu_stream stream, cu_context to,
                                  cu_context from) {
    if (!is_one_call(rows)) {
        return queue_each_row(rows, stream);
    }
    if (!to || !from) {
        const cu_row_copy copy = by_addresses(rows);
        return SF_CUDA(cuMemcpy2DAsync, &copy, stream);
    }
    const cu_peer_copy copy = {
        .from = peer_rows(rows->from, from, rows->from_pitch, rows->count),
        .to = peer_rows(rows->to, to, rows->to_pitch, rows->count),
        .width_bytes = rows->bytes,
        .height = rows->count,
        .depth = 1,
    };
    return SF_CUDA(cuMemcpy3DPeerAsync, &copy, stream);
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
