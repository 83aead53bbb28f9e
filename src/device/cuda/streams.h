/* Streams: those of the library's own, and what the caller's is doing. */
#ifndef SF_CUDA_STREAMS_H
#define SF_CUDA_STREAMS_H

#include "device/cuda/context.h"

/* Both need the stream's context to be current. Close a stream even if it failed to open. */
surefft_status sf_cuda_open_stream(sf_stream *stream);
surefft_status sf_cuda_close_stream(sf_stream *stream);

/* As `run_now` of sf_backend, in the current context. */
surefft_status sf_cuda_run_now(sf_stream_work *work, const void *subject);

/* Whether a stream is capturing a graph, and which. */
typedef struct {
    bool active;
    cu_stream stream;
    cu_graph graph;
    cu_id id;
} sf_capture;

surefft_status sf_capture_find(cu_stream stream, sf_capture *capture);

#endif
