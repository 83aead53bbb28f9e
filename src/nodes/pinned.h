/* Copies between host memory and a packed subarray on one GPU. A GPU copies only pinned memory
 * while it and the host do other work. So the data crosses in *strips*, through two small rings of
 * pinned buffers that the host's threads pack and unpack. An array that is pinned goes directly. */
#ifndef SF_PINNED_H
#define SF_PINNED_H

#include "nodes/subarrays.h"

enum {
    SF_STRIPS = 3 /* in each ring */
};

typedef struct {
    const sf_device *device;
    int threads;
    sf_resources resources; /* copies use its inward and outward streams */
    int64_t strip_bytes;
    char *rings;
    void *moved[2][SF_STRIPS]; /* events, by SF_INWARD and SF_OUTWARD */
    int64_t strips_sent;
    sf_transfer download; /* the one that is under way; it has no bytes if it goes directly */
} sf_pinned;

/* Opens the streams and rings of a zeroed struct. `threads` is 0 for the default. Close it even
 * after a failure. Closing waits for its streams. */
surefft_status sf_pinned_open(sf_pinned *pinned, const sf_device *device, int64_t most_strip_bytes,
                              int64_t threads);
void sf_pinned_close(sf_pinned *pinned);

/* The pinned memory of the two rings. */
static inline size_t sf_pinned_bytes(const sf_pinned *pinned) {
    return (size_t)pinned->strip_bytes * 2 * SF_STRIPS;
}

/* Queues a copy on the inward stream. */
surefft_status sf_pinned_upload(sf_pinned *pinned, const sf_subarray *to, const sf_subarray *from);

/* Start a copy on the outward stream, and block until it is done. One copy must finish before
 * the next starts. */
surefft_status sf_pinned_start_download(sf_pinned *pinned, const sf_subarray *to,
                                        const sf_subarray *from);
surefft_status sf_pinned_finish_download(sf_pinned *pinned);

#endif
