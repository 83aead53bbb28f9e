/* A pass with a line in each lane, a tile at a time: load, transform, store. */
#include "base/integers.h"
#include "device/cpu/kernels/ends.h"
#include "device/cpu/kernels/locations.h"
#include "device/cpu/kernels/panels.h"

/* The lines of one tile. They are `regular` if they follow one another along the fastest loop and
 * fill whole vectors, of which the last may overlap the one before. */
typedef struct {
    int64_t first;
    int count, width;
    bool regular;
    sf_location at; /* of the first */
} group;

typedef struct {
    const sf_cpu_job *job;
    bool neighbours;  /* at some end, along the fastest loop */
    bool whole[2];    /* that end of a regular tile is moved all at once */
    bool by_stage[2]; /* and by a stage */
    int64_t end;
} traits;

static traits traits_of(const sf_cpu_job *job, int64_t end) {
    const sf_pattern *pattern = job->pattern;
    traits s = {.job = job, .end = end};
    for (int side = SF_LOAD; side <= SF_STORE; side++) {
        const sf_end *spec = &pattern->end[side];
        const bool neighbours = spec->across && job->arguments->loop[0].stride[side] ==
                                                    (1 + spec->interleaved) * (int)sizeof(scalar);
        s.neighbours |= neighbours;
        s.whole[side] = neighbours && spec->form != SF_REAL && spec->form != SF_ONE_SIDED &&
                        !spec->indexed && !sf_end_is_shortened(pattern, side) &&
                        !(side == SF_STORE && pattern->twiddled) &&
                        (job->arguments->paired_loop != 0 || job->arguments->rows % 2 == 0);
        s.by_stage[side] = s.whole[side] && spec->interleaved && spec->form == SF_COMPLEX;
    }
    return s;
}

SF_INLINE void find_group(const traits *s, int64_t first, group *g) {
    const sf_arguments *arguments = s->job->arguments;
    const int64_t most = (int64_t)s->job->recipe->line[0].width * SF_LANES;
    const int64_t length = arguments->loop[0].length;
    g->first = first;
    g->count = (int)sf_min(most, s->end - first);
    g->regular = false;
    if (s->neighbours && length >= SF_LANES) {
        const int64_t left = sf_min(length - first % length, s->end - first);
        g->regular = left >= SF_LANES;
        g->count = (int)(left < most + SF_LANES ? left : most);
    }
    g->width = (g->count + SF_LANES - 1) / SF_LANES;
    g->at = sf_locate(arguments, (uint64_t)first);
}

static void locate_lines(const sf_arguments *arguments, const group *g, sf_location *at) {
    sf_locate_lines(arguments, g->first, g->count, g->at, at);
    for (int i = g->count; !g->regular && i < g->width * SF_LANES; i++) {
        at[i] = at[i - 1];
    }
}

/* No rows, if the lines are too scattered for fetching them early to pay. */
static region region_of(const sf_cpu_job *job, const group *g, int end) {
    const sf_port_arguments *port = &job->arguments->port[end];
    const sf_end *spec = &job->pattern->end[end];
    const int64_t step = job->arguments->loop[0].stride[end];
    const uintptr_t first = (uintptr_t)(port->data + g->at.offset[end]);
    if (spec->across) {
        const bool dense = step > 0 && step <= 4 * (int64_t)sizeof(scalar);
        return (region){first, port->stride, g->count * step, dense ? spec->points : 0};
    }
    const int64_t row = spec->points * port->stride;
    if (row > 0 && step > 0 && step <= 3 * row && port->stride <= CACHE_LINE) {
        return (region){first, 0, g->count * step, 1};
    }
    return (region){first, step, row, spec->contiguous ? g->count : 0};
}

static void look_at(const sf_cpu_job *job, const group *next, int width, lookahead *ahead) {
    const region load = region_of(job, next, SF_LOAD);
    region store = region_of(job, next, SF_STORE);
    store.rows = store.row == load.row ? 0 : store.rows;
    if (load.rows > 0) {
        look_ahead(ahead, load, store, work_of(&job->recipe->line[0]) * width);
    }
}

static void move_bundles(bundle *b, const tile *t, const group *g, const sf_location *at, int end) {
    for (int w = 0; w < g->width; w++) {
        b->at = at + (g->regular ? sf_min(w * SF_LANES, g->count - SF_LANES) : w * SF_LANES);
        b->line = t->points + (int64_t)w * t->line->footprint;
        (end == SF_LOAD ? load_bundle : store_bundle)(b);
    }
}

static void run_group(const traits *s, const group *g, tile *t, bundle *b, sf_location *at) {
    const sf_arguments *arguments = s->job->arguments;
    panel panels[2];
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_port_arguments *port = &arguments->port[end];
        panels[end] = (panel){port->data + g->at.offset[end],
                              port->stride,
                              (g->count - SF_LANES) * (int64_t)sizeof(number),
                              {b->factor[end][0], b->factor[end][1]}};
        t->end[end] = g->regular && s->by_stage[end] ? &panels[end] : NULL;
    }
    if (!g->regular || !s->whole[SF_LOAD] || !s->whole[SF_STORE]) {
        locate_lines(arguments, g, at);
    }
    t->width = g->width;
    b->spectra = t->points + (int64_t)g->width * t->line->footprint;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (end == SF_STORE) {
            transform_tile(t);
        }
        if (!g->regular || !s->whole[end]) {
            move_bundles(b, t, g, at, end);
        } else if (!s->by_stage[end]) {
            move_tile_across(b, t, &panels[end], g->at.has_partner, end);
        }
    }
}

void transform_lanes(const sf_cpu_job *job, int64_t first, int64_t end, char *memory,
                     lookahead *ahead) {
    const double *factors = job->arguments->factors_f64;
    const traits s = traits_of(job, end);
    tile t = {&job->recipe->line[0], job->tables, (point *)memory, .ahead = ahead};
    bundle b = {
        .pattern = job->pattern,
        .arguments = job->arguments,
        .places = {places_of(&t, SF_LOAD), places_of(&t, SF_STORE)},
        .factor = {{1, (scalar)factors[0]}, {(scalar)factors[1], (scalar)factors[2]}},
    };
    sf_location at[SF_CPU_MOST_VECTORS * SF_LANES];
    group groups[2];
    find_group(&s, first, groups);
    for (int current = 0; first < end; current = !current) {
        const group *g = &groups[current];
        first += g->count;
        if (first < end) {
            find_group(&s, first, &groups[!current]);
        }
        if (first < end && job->prefetches) {
            look_at(job, &groups[!current], g->width, ahead);
        }
        run_group(&s, g, &t, &b, at);
    }
}

sf_cpu_kernel SF_NAME(run_lanes);

void SF_NAME(run_lanes)(const sf_cpu_job *job, int64_t first, int64_t end, char *memory) {
    lookahead ahead =
        look_at_upcoming(job, work_of(&job->recipe->line[0]) * ((end - first) / SF_LANES));
    transform_lanes(job, first, end, memory, &ahead);
}
