/* Copies the samples of a mapped end to the buffer and back: see passes/map.h. A line's points fall
 * into a few runs, within which both the samples and the points are evenly spaced. */
#ifndef SF_SAMPLES_H
#define SF_SAMPLES_H

#include "device/cpu/kernels/callbacks.h"

enum {
    ROWS_AHEAD = 8 /* of a strided axis, which no processor fetches by itself */
};

/* Lines that are at the same place in their long lines, and so have the same runs. */
typedef struct {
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

typedef struct {
    int64_t count;
    int64_t index, step; /* of the samples, or of positions */
    bool exists, negated;
} run;

/* For how many steps from here on a number stays on its side of a bound, at most `most`. */
static int64_t steps_to(int64_t value, int64_t step, int64_t bound, int64_t most) {
    if (value < bound) {
        return step > 0 ? sf_min(most, sf_divide_up(bound - value, step)) : most;
    }
    return step < 0 ? sf_min(most, (value - bound) / -step + 1) : most;
}

/* The positions of the points from j on. */
static run positions_from(const batch *b, int64_t j) {
    const sf_end *spec = b->spec;
    const sf_port_arguments *port = &b->arguments->port[b->end];
    if (!spec->indexed) {
        return (run){spec->points - j, j * spec->map.spacing, spec->map.spacing, true, false};
    }
    const int64_t index = b->at->coordinate + j * port->step;
    const int64_t whole = b->arguments->real_length;
    run r = {steps_to(index, port->step, port->count, spec->points - j), index, port->step,
             index < port->count, false};
    if (spec->form == SF_MIRRORED) {
        r.count = steps_to(index, port->step, whole / 2 + 1, r.count);
        if (index > whole / 2) {
            r = (run){r.count, whole - index, -r.step, r.exists && !b->at->own_mirror, false};
        }
    }
    return r;
}

static run samples_from(const batch *b, int64_t j, int part) {
    const sf_map *map = &b->spec->map;
    const sf_indexing *indexing = &map->part[part];
    run r = positions_from(b, j);
    const int64_t t = r.index + part * map->lead;
    const int piece = t >= indexing->split;
    r.count = steps_to(t, r.step, indexing->split, r.count);
    r.index = indexing->start[piece] + indexing->slope[piece] * t;
    r.step *= indexing->slope[piece];
    r.count = steps_to(r.index, r.step, 0, steps_to(r.index, r.step, map->samples, r.count));
    const bool has_row =
        b->spec->form == SF_TWO_REALS ? b->at->has_partner : b->spec->form != SF_REAL;
    r.exists &= r.index >= 0 && r.index < map->samples && (part == 0 || has_row);
    r.negated = indexing->negated[piece];
    return r;
}

typedef struct {
    sf_storage storage;
    int parts; /* that are copied together */
    bool storing;
} manner;

/* Samples `step` bytes apart, and one or both parts of neighbouring points. */
typedef struct {
    char *samples;
    int64_t step;
    scalar *points;
    int64_t count;
    scalar sign;
} strip;

SF_INLINE void copy_strip_by(manner how, strip s, int64_t step) {
    char *restrict samples = s.samples;
    scalar *restrict points = s.points;
    for (int64_t j = 0; j < s.count; j++) {
        scalar *wide = (scalar *)samples + j * step;
        uint16_t *narrow = (uint16_t *)samples + j * step;
        for (int i = 0; i < how.parts; i++) {
            if (!how.storing) {
                points[2 * j + i] =
                    s.sign * (how.storage ? sf_widen(how.storage, narrow[i]) : wide[i]);
            } else if (how.storage) {
                narrow[i] = (uint16_t)sf_narrow(how.storage, (float)(s.sign * points[2 * j + i]));
            } else {
                wide[i] = s.sign * points[2 * j + i];
            }
        }
    }
}

/* The compiler makes a loop of its own, in vectors if it can, for each case that is spelt out. */
SF_INLINE void copy_strip_as(manner how, strip s) {
    const int64_t step = s.step / sf_stored_bytes(how.storage, sizeof(scalar));
    if (step == how.parts) {
        copy_strip_by(how, s, how.parts);
    } else {
        copy_strip_by(how, s, step);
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

/* The even lanes of one vector, and the odd lanes of another. */
#define SF_IN_TURN(i) ((i) + (i) % 2 * SF_LANES)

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

/* Copies one part of `rows` strips across the buffer, whose samples lie `step` bytes apart, and
 * whose points `pitch` scalars. Such strips are short, so this does without a call for each. */
SF_INLINE void copy_strips(bool storing, int part, strip s, int64_t rows, int64_t step,
                           int64_t pitch) {
    const int64_t vectors = s.step == sizeof(scalar) ? s.count / SF_LANES * SF_LANES : 0;
    for (; rows > 0; rows--, s.samples += step, s.points += pitch) {
        for (int64_t i = 0; i < vectors; i += SF_LANES) {
            char *samples = s.samples + i * (int64_t)sizeof(scalar);
            __builtin_prefetch(samples + ROWS_AHEAD * step);
            copy_part(storing, part, samples, (char *)(s.points - part + 2 * i), s.sign);
        }
        for (int64_t i = vectors; i < s.count; i++) {
            /* This keeps the compiler from preparing vectors for so few scalars. */
            __asm__("" : "+r"(i));
            scalar *sample = (scalar *)(s.samples + i * s.step);
            if (storing) {
                *sample = s.sign * s.points[2 * i];
            } else {
                s.points[2 * i] = s.sign * *sample;
            }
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

/* How many lines from this one on follow the fastest loop. */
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

/* Strips go the way of the buffer: across some of the lines, or along one. */
static void copy_run(const batch *b, run r, int part, int64_t offset, scalar *points) {
    const manner how = {b->spec->map.storage, 1 + b->spec->interleaved, b->end == SF_STORE};
    const int64_t step = r.step * b->arguments->port[b->end].mirror;
    const bool across = b->buffer->across;
    for (int line = 0, lines; line < b->lines; line += lines) {
        lines = across ? evenly_spaced(b, line) : 1;
        strip s = {.samples = b->data + (b->at[line].offset[b->end] + offset),
                   .step = across ? b->arguments->loop[0].stride[b->end] : step,
                   .points = points + line * b->buffer->line_stride,
                   .count = across ? lines : r.count,
                   .sign = r.negated ? -1 : 1};
        if (across && how.parts == 1 && how.storage == SF_AS_COMPUTED) {
            copy_strips_of(how.storing, part, s, r.count, step, b->buffer->point_stride);
            continue;
        }
        for (int64_t left = across ? r.count : 1;;
             s.samples += step, s.points += b->buffer->point_stride) {
            for (int64_t at = 0; left > ROWS_AHEAD && at < sf_min(lines * s.step, 256); at += 64) {
                __builtin_prefetch(s.samples + ROWS_AHEAD * step + at);
            }
            if (sf_is_called(how.storage)) {
                call_on_points(&b->numbering[b->end], &b->arguments->port[b->end].call, how.storing,
                               how.parts,
                               (called_strip){s.samples, s.step, s.count, s.points, 2, s.sign});
            } else {
                copy_strip(how, s);
            }
            if (--left == 0) {
                break;
            }
        }
    }
}

static void clear_run(const batch *b, int64_t count, scalar *points) {
    const bool across = b->buffer->across;
    for (int64_t row = 0; row < (across ? count : b->lines); row++) {
        scalar *first = points + row * (across ? b->buffer->point_stride : b->buffer->line_stride);
        const int64_t scalars = 2 * (across ? b->lines : count);
        if (b->spec->interleaved) {
            memset(first, 0, (size_t)scalars * sizeof(scalar));
        }
        for (int64_t i = 0; !b->spec->interleaved && i < scalars; i += 2) {
            first[i] = 0;
        }
    }
}

static void move_samples(const batch *b) {
    const sf_map *map = &b->spec->map;
    const sf_port_arguments *port = &b->arguments->port[b->end];
    const int64_t start = b->spec->indexed ? b->at->coordinate : 0;
    for (int part = 0; part < (b->spec->interleaved ? 1 : 2); part++) {
        const int64_t apart =
            part && !map->one_row ? port->imaginary - map->lead * port->mirror : 0;
        for (int64_t j = 0; j < b->spec->points;) {
            const run r = samples_from(b, j, part);
            const int64_t offset = r.exists ? (r.index - start) * port->mirror + apart : 0;
            scalar *points = b->points + j * b->buffer->point_stride + part;
            if (r.exists) {
                copy_run(b, r, part, offset, points);
            } else if (b->end == SF_LOAD) {
                clear_run(b, r.count, points);
            }
            j += r.count;
        }
    }
}

#endif
