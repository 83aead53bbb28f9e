/* Streams: those of the library's own, and what the caller's is doing. */
#ifndef SF_CUDA_TRACK_H
#define SF_CUDA_TRACK_H

#include "cuda/device.h"

/* One track can receive, one compute and one send, all at once. */
enum {
    SF_TRACKS = 3
};

typedef struct {
    cu_stream stream;
    cu_event event;
} sf_track;

/* Both need the track's context to be current. Close a track even if it failed to open. */
surefft_status sf_track_open(sf_track *track);
void sf_track_close(sf_track *track);

/* Whether a stream is capturing a graph, and which. */
typedef struct {
    bool active;
    cu_stream stream;
    cu_graph graph;
    cu_id id;
} sf_capture;

surefft_status sf_capture_find(cu_stream stream, sf_capture *capture);

#endif
