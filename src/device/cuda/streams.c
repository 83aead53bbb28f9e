/* Opens and closes the library's own streams, and asks whether a stream is capturing. */
#include "device/cuda/streams.h"

#include "base/status.h"

static surefft_status open_here(sf_stream *stream) {
    SF_TRY(SF_CUDA(cuStreamCreate, (cu_stream *)&stream->handle, CU_STREAM_NON_BLOCKING));
    return SF_CUDA(cuEventCreate, (cu_event *)&stream->event, CU_EVENT_WITHOUT_TIMING);
}

surefft_status sf_cuda_open_stream(sf_stream *stream) {
    SF_RETURN_OUTSIDE_GREEN(open_here(stream));
}

surefft_status sf_cuda_close_stream(sf_stream *stream) {
    if (stream->event) {
        sf_driver.cuEventDestroy(stream->event);
    }
    if (stream->handle) {
        sf_driver.cuStreamDestroy(stream->handle);
    }
    *stream = (sf_stream){0};
    return SUREFFT_OK;
}

surefft_status sf_cuda_run_now(sf_stream_work *work, const void *subject) {
    cu_stream stream;
    SF_TRY(SF_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
    const surefft_status status = work(subject, stream);
    const cu_result finished = sf_driver.cuStreamSynchronize(stream);
    sf_driver.cuStreamDestroy(stream);
    return status ? status : sf_driver_status(finished, "cuStreamSynchronize");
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
