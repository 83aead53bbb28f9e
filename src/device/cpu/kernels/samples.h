/* Copies the samples of a mapped end to the buffer and back, a run at a time. */
#ifndef SF_SAMPLES_H
#define SF_SAMPLES_H

#include "device/cpu/kernels/ahead.h"
#include "device/cpu/kernels/callbacks.h"
#include "device/cpu/kernels/runs.h"

enum {
    ROWS_AHEAD = 8,        /* of a strided axis, which no processor fetches by itself */
    MOST_BYTES_AHEAD = 256 /* of each row; the processor follows a longer one */
};

typedef struct {
    sf_storage storage;
    int parts; /* that are copied together */
    bool storing;
} manner;

/* Samples `step` bytes apart, and one or both parts of points that are `spacing` scalars apart. */
typedef struct {
    char *samples;
    int64_t step;
    scalar *points;
    int64_t spacing;
    int64_t count;
    scalar sign;
} strip;

SF_INLINE void copy_point(manner how, char *restrict sample, scalar *restrict parts, scalar sign) {
    scalar *wide = (scalar *)sample;
    uint16_t *narrow = (uint16_t *)sample;
    for (int i = 0; i < how.parts; i++) {
        if (!how.storing) {
            parts[i] = sign * (how.storage ? sf_widen(how.storage, narrow[i]) : wide[i]);
        } else if (how.storage) {
            narrow[i] = (uint16_t)sf_narrow(how.storage, (float)(sign * parts[i]));
        } else {
            wide[i] = sign * parts[i];
        }
    }
}

/* The compiler makes vectors of the loop for a strip with no gaps. */
SF_INLINE void copy_strip_as(manner how, strip s) {
    char *restrict samples = s.samples;
    scalar *restrict points = s.points;
    const int64_t packed = how.parts * (int64_t)sf_stored_bytes(how.storage, sizeof(scalar));
    if (s.step == packed && s.spacing == 2) {
        for (int64_t j = 0; j < s.count; j++) {
            copy_point(how, samples + j * packed, points + 2 * j, s.sign);
        }
        return;
    }
    for (int64_t j = 0; j < s.count; j++, samples += s.step, points += s.spacing) {
        copy_point(how, samples, points, s.sign);
        SF_CONCEAL(points);
    }
}

SF_INLINE void copy_strip_of(sf_storage storage, manner how, strip s) {
    if (how.parts == 2) {
        how.storing ? copy_strip_as((manner){storage, 2, true}, s)
                    : copy_strip_as((manner){storage, 2, false}, s);
    } else {
        how.storing ? copy_strip_as((manner){storage, 1, true}, s)
                    : copy_strip_as((manner){storage, 1, false}, s);
    }
}

SF_INLINE void copy_strip(manner how, strip s) {
    if (sizeof(scalar) == 8 || !how.storage) {
        copy_strip_of(SF_AS_COMPUTED, how, s);
    } else if (how.storage == SF_F16) {
        copy_strip_of(SF_F16, how, s);
    } else {
        copy_strip_of(SF_BF16, how, s);
    }
}

/* Copies one part of a vector of neighbouring lines' points. `both` has their two parts. */
SF_INLINE void copy_part(bool storing, int part, char *samples, char *both, scalar sign) {
    const lanes low = load_lanes(both);
    const lanes high = load_lanes(both + sizeof(lanes));
    if (storing) {
        store_lanes(samples, unzip(low, high).part[part] * sign);
        return;
    }
    const lanes value = load_lanes(samples) * sign;
    const point twice = zip(value, value);
    store_lanes(both, part ? SF_SHUFFLE(low, twice.part[0], SF_IN_TURN)
                           : SF_SHUFFLE(twice.part[0], low, SF_IN_TURN));
    store_lanes(both + sizeof(lanes), part ? SF_SHUFFLE(high, twice.part[1], SF_IN_TURN)
                                           : SF_SHUFFLE(twice.part[1], high, SF_IN_TURN));
}

/* As copy_rows, for one part of the points and samples that need no converting. Such strips are
 * often short, so this decides nothing for each. */
SF_INLINE void copy_strips(bool storing, int part, strip s, int64_t rows, int64_t step,
                           int64_t pitch) {
    const manner how = {SF_AS_COMPUTED, 1, storing};
    const bool has_gaps = s.step != sizeof(scalar) || s.spacing != 2;
    const int64_t vectors = has_gaps ? 0 : s.count / SF_LANES * SF_LANES;
    for (; rows > 0; rows--, s.samples += step, s.points += pitch) {
        for (int64_t i = 0; i < vectors; i += SF_LANES) {
            char *samples = s.samples + i * (int64_t)sizeof(scalar);
            __builtin_prefetch(samples + ROWS_AHEAD * step);
            copy_part(storing, part, samples, (char *)(s.points - part + 2 * i), s.sign);
        }
        char *sample = s.samples + vectors * s.step;
        scalar *own = s.points + vectors * s.spacing;
        __builtin_prefetch(sample + ROWS_AHEAD * step);
        int64_t left = s.count - vectors;
        for (; left >= 4; left -= 4, sample += 4 * s.step, own += 4 * s.spacing) {
            SF_CONCEAL(own);
            SF_UNROLL
            for (int i = 0; i < 4; i++) {
                copy_point(how, sample + i * s.step, own + i * s.spacing, s.sign);
            }
        }
        for (; left > 0; left--, sample += s.step, own += s.spacing) {
            SF_CONCEAL(own);
            copy_point(how, sample, own, s.sign);
        }
    }
}

static void copy_strips_of(bool storing, int part, strip s, int64_t rows, int64_t step,
                           int64_t pitch) {
    if (storing) {
        part ? copy_strips(true, 1, s, rows, step, pitch)
             : copy_strips(true, 0, s, rows, step, pitch);
    } else {
        part ? copy_strips(false, 1, s, rows, step, pitch)
             : copy_strips(false, 0, s, rows, step, pitch);
    }
}

/* Copies the strip, and as many more as make `rows`. Their samples lie `step` bytes apart, and
 * their points `pitch` scalars. */
static void copy_rows(const batch *b, int part, strip s, int64_t rows, int64_t step,
                      int64_t pitch) {
    const manner how = {b->spec->map.storage, 1 + b->spec->interleaved, b->end == SF_STORE};
    if (how.parts == 1 && how.storage == SF_AS_COMPUTED) {
        copy_strips_of(how.storing, part, s, rows, step, pitch);
        return;
    }
    const int64_t fetched = sf_min(s.count * s.step, MOST_BYTES_AHEAD);
    for (; rows > 0; rows--, s.samples += step, s.points += pitch) {
        for (int64_t at = 0; rows > ROWS_AHEAD && at < fetched; at += CACHE_LINE) {
            __builtin_prefetch(s.samples + ROWS_AHEAD * step + at);
        }
        if (sf_is_called(how.storage)) {
            call_on_points(&b->numbering[b->end], &b->arguments->port[b->end].call, how.storing,
                           how.parts,
                           (called_strip){s.samples, s.step, s.count, s.points, 2, s.sign});
        } else {
            copy_strip(how, s);
        }
    }
}

static void copy_run(const batch *b, const run *r) {
    const sf_cpu_buffer *buffer = b->buffer;
    const sf_map *map = &b->spec->map;
    const sf_port_arguments *port = &b->arguments->port[b->end];
    const sf_loop_arguments *loop = b->arguments->loop;
    /* The location of a piece of a long line is that of the sample at its coordinate. */
    const int64_t start = b->spec->indexed ? b->at->coordinate : 0;
    const int64_t drift = (r->shift - (b->spec->indexed ? loop->weight : 0)) * port->mirror;
    const int64_t apart = r->part && !map->one_row ? port->imaginary - map->lead * port->mirror : 0;
    const int64_t offset = (r->index - start) * port->mirror + apart;
    const int64_t step = r->step * port->mirror;
    const int64_t line_step = loop->stride[b->end] + drift;
    for (int line = 0, lines; line < b->lines; line += lines) {
        lines = evenly_spaced(b, line);
        /* A callback takes only points that are neighbours in the buffer. */
        const nesting n = nesting_of(b, lines, sf_is_called(map->storage) ? 0 : r->count);
        const strip s = {.samples = b->data + (b->at[line].offset[b->end] + offset + line * drift),
                         .step = n.along ? step : line_step,
                         .points = r->points + line * buffer->line_stride,
                         .spacing = n.spacing,
                         .count = n.along ? r->count : lines,
                         .sign = r->negated ? -1 : 1};
        copy_rows(b, r->part, s, n.along ? lines : r->count, n.along ? line_step : step, n.pitch);
    }
}

static void clear_run(const batch *b, const run *r) {
    const nesting n = nesting_of(b, b->lines, r->count);
    const int last = b->spec->interleaved;
    for (int64_t row = 0; row < n.rows; row++) {
        scalar *points = r->points + row * n.pitch;
        if (b->spec->interleaved && n.spacing == 2) {
            memset(points, 0, (size_t)n.count * sizeof(number));
            continue;
        }
        for (int64_t i = 0; i < n.count; i++, points += n.spacing) {
            SF_CONCEAL(points);
            points[0] = points[last] = 0;
        }
    }
}

static void move_run(const batch *b, const run *r) {
    if (r->exists) {
        copy_run(b, r);
    } else if (b->end == SF_LOAD) {
        clear_run(b, r);
    }
}

static void move_samples(const batch *b) {
    visit_runs(b, REAL_PARTS, move_run);
    if (!b->spec->interleaved) {
        visit_runs(b, IMAGINARY_PARTS, move_run);
    }
}

#endif
