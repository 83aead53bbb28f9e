/* Opens and closes the library's own streams, and asks whether a stream is capturing. */
#include "cuda/track.h"

#include "base/status.h"
#include "cuda/device.h"

static surefft_status open_here(sf_track *track) {
    SF_TRY(SF_CUDA(cuStreamCreate, &track->stream, CU_STREAM_NON_BLOCKING));
    return SF_CUDA(cuEventCreate, &track->event, CU_EVENT_WITHOUT_TIMING);
}

surefft_status sf_track_open(sf_track *track) {
    SF_RETURN_OUTSIDE_GREEN(open_here(track));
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
