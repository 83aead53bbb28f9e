/* One vector of a tile's lines, as loading and storing see it. */
#ifndef SF_BUNDLE_H
#define SF_BUNDLE_H

#include "device/cpu/kernels/move.h"
#include "passes/pass.h"

typedef struct {
    const sf_pattern *pattern;
    const sf_arguments *arguments;
    const int32_t *places[2];
    const sf_location *at; /* by line; if there are fewer lines than lanes, the last is repeated */
    scalar factor[2][2];   /* by end and part */
    point *line;
    point *spectra; /* in order, for a form that mixes */
} bundle;

/* The rows that lie `offset` bytes after the lines. If these are `second` rows, a line that has
 * none gets its first again. */
SF_INLINE rows rows_of(const bundle *b, int end, int64_t offset, bool second) {
    const sf_port_arguments *port = &b->arguments->port[end];
    rows r;
    r.stride = port->stride;
    r.count = b->pattern->end[end].points;
    r.first_part = 0;
    r.tile = b->line;
    r.places = b->places[end];
    r.factor[0] = end == SF_LOAD ? 1 : b->factor[end][0];
    r.factor[1] = b->factor[end][1];
    SF_UNROLL
    for (int lane = 0; lane < SF_LANES; lane++) {
        const sf_location *at = &b->at[SF_LINE_IN(lane)];
        r.start[lane] = port->data + at->offset[end] + (second && !at->has_partner ? 0 : offset);
    }
    return r;
}

#endif
