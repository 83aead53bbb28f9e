/* Asks for the next tile's memory a few cache lines at a time, from inside the loops that do this
 * tile's arithmetic, so that the two overlap. The processor's own prefetcher follows neither long
 * strides nor a stream that pauses. */
#ifndef SF_AHEAD_H
#define SF_AHEAD_H

#include "device/cpu/engine.h"
#include "device/cpu/kernels/shuffles.h"

enum {
    CACHE_LINE = 64
};

/* Asks the first-level cache for a constant number of bytes. */
SF_INLINE void prefetch_near(uintptr_t begin, int bytes) {
    SF_UNROLL
    for (int at = 0; at < bytes; at += CACHE_LINE) {
        __builtin_prefetch((const void *)(begin + (uintptr_t)at));
    }
}

/* Rows of `bytes` bytes. It is never read, so a wrong guess is harmless. */
typedef struct {
    uintptr_t row;
    int64_t stride, bytes, rows;
} region;

typedef struct {
    uintptr_t next, end; /* in the current row */
    region now, then;
    int64_t pace; /* cache lines for every 256 points that go through a stage */
} lookahead;

SF_INLINE void start_row(lookahead *ahead) {
    ahead->next = ahead->now.row & -(uintptr_t)CACHE_LINE;
    ahead->end = ahead->now.row + (uintptr_t)ahead->now.bytes;
}

SF_INLINE int64_t cache_lines_in(region r) {
    return r.rows * (r.bytes / CACHE_LINE + 1);
}

/* `work` is how many points will go through stages meanwhile. `then` may have no rows. */
SF_INLINE void look_ahead(lookahead *ahead, region now, region then, int64_t work) {
    ahead->now = now;
    ahead->then = then;
    ahead->pace = 256 * (cache_lines_in(now) + cache_lines_in(then)) / (work + 1) + 1;
    start_row(ahead);
}

/* `work` is that of the whole call of a kernel. */
static inline lookahead look_at_upcoming(const sf_cpu_job *job, int64_t work) {
    lookahead ahead = {0};
    const region load = {job->upcoming[SF_LOAD].begin, 0, job->upcoming[SF_LOAD].bytes, 1};
    const int64_t stored = job->upcoming[SF_STORE].bytes;
    if (load.bytes > 0) {
        look_ahead(&ahead, load, (region){job->upcoming[SF_STORE].begin, 0, stored, stored > 0},
                   work);
    }
    return ahead;
}

/* For each round of a loop that takes this many points. */
SF_INLINE int quota_for(const lookahead *ahead, int points) {
    return (int)((ahead->pace * points + 255) >> 8);
}

/* Returns the quota for next time: 0 when all is done. */
SF_INLINE int prefetch(lookahead *ahead, int quota) {
    for (int i = 0; i < quota; i++) {
        __builtin_prefetch((const void *)ahead->next, 0, 2);
        ahead->next += CACHE_LINE;
        if (ahead->next < ahead->end) {
            continue;
        }
        ahead->now.row += (uintptr_t)ahead->now.stride;
        if (--ahead->now.rows <= 0) {
            ahead->now = ahead->then;
            ahead->then.rows = 0;
            if (ahead->now.rows <= 0) {
                ahead->pace = 0;
                return 0;
            }
        }
        start_row(ahead);
    }
    return quota;
}

#endif
