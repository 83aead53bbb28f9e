/* A stream of the library's own, and the copies and waits that it queues there. */
#ifndef SF_CUDA_TRACK_H
#define SF_CUDA_TRACK_H

#include "cuda/device.h"
#include "problem/copy.h"

/* One track can receive, one compute and one send, all at once. */
enum {
    SF_TRACKS = 3
};

typedef struct {
    cu_stream stream;
    cu_event event;
} sf_track;

/* All of these need the track's context to be current. Close a track even if it failed to open. */
surefft_status sf_track_open(sf_track *track);
void sf_track_close(sf_track *track);

/* A copy of rows that is only queued. With a NULL context, as for pinned host memory, the driver
 * goes by the addresses. */
typedef struct {
    cu_stream stream;
    cu_context to, from;
} sf_copy_path;

/* Its context is an sf_copy_path. Pitches must be at least a row. */
sf_row_copier sf_copy_path_rows;

/* Lets copies go straight to and from another context's GPU if the hardware can. Otherwise the
 * driver takes them through the host. */
surefft_status sf_cuda_reach_peer(const sf_context *current, const sf_context *peer);

/* Whether a stream is capturing a graph, and which. */
typedef struct {
    bool active;
    cu_stream stream;
    cu_graph graph;
    cu_id id;
} sf_capture;

surefft_status sf_capture_find(cu_stream stream, sf_capture *capture);

#endif
