/* Carries pieces between host memory and one GPU. A GPU copies only pinned memory while it and the
 * host do other work, so each piece crosses in strips, through two small rings of pinned buffers
 * that the host's threads pack and unpack. An array that is pinned already is copied directly. */
#ifndef SF_FERRY_H
#define SF_FERRY_H

#include "split/pieces.h"

enum {
    SF_STRIPS = 3 /* in each ring */
};

/* How far one kind of work on the pieces has got. */
typedef struct {
    int64_t turn;   /* pieces finished */
    int64_t byte;   /* in the next one */
    int64_t strips; /* in all */
} sf_cursor;

/* One GPU's part in a trip. */
typedef struct {
    const sf_pieces *pieces;
    int64_t first, step; /* it takes these pieces */
    int slots, threads;
    sf_direction direction;
    sf_block from, to;
    bool pinned;
    sf_cursor sent, asked, received;
} sf_crossing;

typedef struct {
    const sf_context *context;
    sf_track track[SF_TRACKS]; /* one for each slot */
    int64_t strip_bytes;
    char *rings;
    cu_event moved[2][SF_STRIPS];
    char *slots; /* only during a run */
    sf_crossing crossing;
} sf_ferry;

/* Takes a zeroed ferry. Close it even after a failure: that waits for its tracks. */
surefft_status sf_ferry_open(sf_ferry *ferry, const sf_context *context, int64_t strip_bytes);
void sf_ferry_close(sf_ferry *ferry);

surefft_status sf_ferry_take_slots(sf_ferry *ferry, size_t bytes);
surefft_status sf_ferry_free_slots(sf_ferry *ferry);

bool sf_ferry_is_done(const sf_ferry *ferry);

/* Does the host's next bit of work on the crossing, and adds the bytes of output that it finished
 * to *delivered. */
surefft_status sf_ferry_advance(sf_ferry *ferry, int64_t *delivered);

#endif
