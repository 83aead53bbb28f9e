/* Cuts the lines of a mapped end into *runs*, within which both the samples and the points are
 * evenly spaced. A line has only a few, since a map has only a few pieces: see passes/map.h. */
#ifndef SF_RUNS_H
#define SF_RUNS_H

#include "device/cpu/engine.h"
#include "device/cpu/vector.h"

enum {
    FEWEST_ACROSS = 4 /* lines that make a loop across them worth starting */
};

/* Neighbouring lines of the buffer. If they are pieces of long lines, their coordinates are evenly
 * spaced, as along the pass's fastest loop. */
typedef struct {
    const sf_pattern *pattern;
    const sf_end *spec;
    const sf_arguments *arguments;
    const sf_cpu_buffer *buffer;
    const sf_numbering *numbering; /* by end */
    int end;
    const sf_location *at;
    int lines;
    char *data;     /* what the locations count from */
    scalar *points; /* of the first line, in the buffer */
} batch;

/* Runs are of the samples of one part of the points, or else of the points' positions. */
enum {
    REAL_PARTS,
    IMAGINARY_PARTS,
    POSITIONS
};

typedef struct {
    int64_t count;
    int64_t index, step; /* of the first line's samples or positions */
    int64_t shift;       /* of the index, from line to line */
    int sides;           /* a bit for each bound of the map, which says on which side the run is */
    bool exists, negated;
    int part;
    scalar *points; /* the first, in the buffer */
} run;

/* Ends the run before its index crosses a bound. Returns whether it lies below that. */
static bool stop_at(run *r, int64_t bound) {
    const bool below = r->index < bound;
    if (below && r->step > 0) {
        r->count = sf_min(r->count, sf_divide_up(bound - r->index, r->step));
    } else if (!below && r->step < 0) {
        r->count = sf_min(r->count, (r->index - bound) / -r->step + 1);
    }
    r->sides = 2 * r->sides + below;
    return below;
}

/* Returns the positions of one line's points from j on, up to `end` at most. */
static run positions_from(const batch *b, const sf_location *at, int64_t j, int64_t end) {
    const sf_end *spec = b->spec;
    const sf_port_arguments *port = &b->arguments->port[b->end];
    if (!spec->indexed) {
        return (run){end - j, j * spec->map.spacing, spec->map.spacing, .exists = true};
    }
    run r = {end - j, at->coordinate + j * port->step, .step = port->step};
    r.exists = stop_at(&r, port->count);
    const int64_t whole = b->arguments->real_length;
    if (spec->form == SF_MIRRORED && !stop_at(&r, whole / 2 + 1)) {
        r.index = whole - r.index;
        r.step = -r.step;
        r.exists &= !at->own_mirror;
    }
    return r;
}

static run run_from(const batch *b, const sf_location *at, int part, int64_t j, int64_t end) {
    run r = positions_from(b, at, j, end);
    if (part == POSITIONS) {
        return r;
    }
    const sf_map *map = &b->spec->map;
    const sf_indexing *indexing = &map->part[part];
    r.index += part * map->lead;
    const int piece = !stop_at(&r, indexing->split);
    r.index = indexing->start[piece] + indexing->slope[piece] * r.index;
    r.step *= indexing->slope[piece];
    r.exists &= !stop_at(&r, 0);
    r.exists &= stop_at(&r, map->samples);
    const bool has_row = b->spec->form == SF_TWO_REALS ? at->has_partner : b->spec->form != SF_REAL;
    r.exists &= part == REAL_PARTS || has_row;
    r.negated = indexing->negated[piece];
    r.part = part;
    return r;
}

/* Returns the batch's lines from `first` on. */
SF_INLINE batch lines_of(batch b, int first, int lines) {
    b.at += first;
    b.points += first * b.buffer->line_stride;
    b.lines = lines;
    return b;
}

typedef void run_visitor(const batch *b, const run *r);

/* Visits the points from j up to `end`. If the first and the last line are on the same sides of all
 * bounds, so are those between them. Where they are not, each half of the lines goes by itself. */
static void visit_points(const batch *b, int part, int64_t j, int64_t end, run_visitor *visit) {
    const sf_location *last = b->at + b->lines - 1;
    while (j < end) {
        run r = run_from(b, b->at, part, j, end);
        const run other =
            last->coordinate == b->at->coordinate ? r : run_from(b, last, part, j, end);
        r.count = sf_min(r.count, other.count);
        if (r.sides == other.sides) {
            r.shift = other.index == r.index ? 0 : (other.index - r.index) / (b->lines - 1);
            r.points = b->points + j * b->buffer->point_stride + r.part;
            visit(b, &r);
        } else {
            const int half = b->lines / 2;
            const batch halves[2] = {lines_of(*b, 0, half), lines_of(*b, half, b->lines - half)};
            visit_points(&halves[0], part, j, j + r.count, visit);
            visit_points(&halves[1], part, j, j + r.count, visit);
        }
        j += r.count;
    }
}

/* Visits every run of a batch, also those that do not exist. */
static void visit_runs(const batch *b, int part, run_visitor *visit) {
    visit_points(b, part, 0, b->spec->points, visit);
}

/* Returns how many lines from this one on follow the fastest loop. */
static int evenly_spaced(const batch *b, int first) {
    const sf_loop_arguments *loop = &b->arguments->loop[0];
    int line = first + 1;
    while (line < b->lines &&
           b->at[line].offset[b->end] == b->at[line - 1].offset[b->end] + loop->stride[b->end] &&
           b->at[line].filter == b->at[line - 1].filter + loop->filter) {
        line++;
    }
    return line - first;
}

/* The two loops over a run of several lines. Distances are in the buffer, and in scalars. */
typedef struct {
    bool along; /* the inner loop follows a line */
    int64_t rows, pitch;
    int64_t count, spacing;
} nesting;

/* The inner loop follows the buffer, unless that would make it very short. */
SF_INLINE nesting nesting_of(const batch *b, int lines, int64_t count) {
    const sf_cpu_buffer *buffer = b->buffer;
    return !buffer->across || lines < sf_min(count, FEWEST_ACROSS)
               ? (nesting){true, lines, buffer->line_stride, count, buffer->point_stride}
               : (nesting){false, count, buffer->point_stride, lines, buffer->line_stride};
}

#endif
