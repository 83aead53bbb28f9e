/* A pass with a mapped end, a buffer of lines at a time: copy the samples in, weigh them, run the
 * plain kernel, weigh its results, and copy them out. See sf_cpu_buffer. */
#include "device/cpu/kernels/locations.h"
#include "device/cpu/kernels/samples.h"

#include <math.h>

static void window_run(const batch *b, run r, int parts, scalar *points) {
    const scalar *window = (const scalar *)b->arguments->table[SF_LOAD_WEIGHTS + b->end] + r.index;
    const int64_t stride = b->buffer->point_stride;
    for (int line = 0; line < b->lines; line++) {
        scalar *restrict row = points + line * b->buffer->line_stride;
        for (int64_t i = 0; parts == 2 && i < 2 * r.count; i++) {
            row[i] *= window[i];
        }
        for (int64_t i = 0; parts == 1 && i < r.count; i++) {
            row[i * stride] *= window[i * r.step];
        }
    }
}

/* A packed row that lies along the buffer is in the order of its window. */
static void apply_window(const batch *b) {
    const int parts =
        b->spec->interleaved && b->spec->map.spacing == 2 && !b->buffer->across ? 2 : 1;
    for (int part = 0; part < 2; part += parts) {
        for (int64_t j = 0; j < b->spec->points;) {
            const run r = samples_from(b, j, part);
            if (r.exists) {
                window_run(b, r, parts, b->points + j * b->buffer->point_stride + part);
            }
            j += r.count;
        }
    }
}

/* Complex weights by position: a table's, or each line's own in the caller's spectrum. */
typedef struct {
    const number *entries;
    int64_t stride;
    bool by_line;
    scalar sign; /* of their imaginary parts */
} weights;

SF_INLINE void weigh_by(number *restrict row, int64_t count, const number *entries, int64_t step,
                        scalar sign) {
    for (int64_t i = 0; i < count; i++) {
        const number v = row[i];
        const number w = {entries[i * step].re, entries[i * step].im * sign};
        row[i] = (number){v.re * w.re - v.im * w.im, v.re * w.im + v.im * w.re};
    }
}

static void weigh(number *row, int64_t count, const number *entries, int64_t step, scalar sign) {
    if (step == 0) {
        weigh_by(row, count, entries, 0, sign);
    } else if (step == 1) {
        weigh_by(row, count, entries, 1, sign);
    } else {
        weigh_by(row, count, entries, step, sign);
    }
}

static void weigh_run(const batch *b, weights w, run r, number *points) {
    const int64_t step = r.step * w.stride;
    const int64_t line_step = w.by_line ? b->arguments->loop[0].filter : 0;
    for (int line = 0, lines; line < b->lines; line += lines) {
        const number *own = w.entries + r.index * w.stride + (w.by_line ? b->at[line].filter : 0);
        number *first = points + line * b->buffer->line_stride / 2;
        lines = !b->buffer->across ? 1 : w.by_line ? evenly_spaced(b, line) : b->lines;
        for (int64_t i = 0; b->buffer->across && i < r.count; i++) {
            weigh(first + i * b->buffer->point_stride / 2, lines, own + i * step, line_step,
                  w.sign);
        }
        if (!b->buffer->across) {
            weigh(first, r.count, own, step, w.sign);
        }
    }
}

static void weigh_points(const batch *b, const sf_pattern *pattern, sf_weighting weighting) {
    const bool by_spectrum = weighting == SF_BY_SPECTRUM;
    const weights w = {b->arguments->table[SF_LOAD_WEIGHTS + b->end],
                       by_spectrum ? pattern->bin_stride : 1, by_spectrum,
                       by_spectrum && pattern->product == SF_TIMES_CONJUGATE ? -1 : 1};
    for (int64_t j = 0; j < b->spec->points;) {
        const run r = positions_from(b, j);
        if (r.exists) {
            weigh_run(b, w, r, (number *)(b->points + j * b->buffer->point_stride));
        }
        j += r.count;
    }
}

/* Replaces each point by its power or its magnitude. */
static void reduce(const batch *b) {
    const bool across = b->buffer->across;
    const bool power = b->spec->map.reduction == SF_POWER;
    const int64_t count = across ? b->lines : b->spec->points;
    for (int64_t row = 0; row < (across ? b->spec->points : b->lines); row++) {
        number *v = (number *)(b->points +
                               row * (across ? b->buffer->point_stride : b->buffer->line_stride));
        for (int64_t i = 0; power && i < count; i++) {
            v[i] = (number){v[i].re * v[i].re + v[i].im * v[i].im, 0};
        }
        /* A float's square cannot overflow a double. */
        for (int64_t i = 0; !power && i < count; i++) {
            const double re = v[i].re;
            const double im = v[i].im;
            v[i] = (number){(scalar)(sizeof(scalar) == 4 ? sqrt(re * re + im * im) : hypot(re, im)),
                            0};
        }
    }
}

SF_INLINE scalar gate_at(sf_storage storage, const char *address) {
    return storage ? sf_widen(storage, *(const uint16_t *)address) : *(const scalar *)address;
}

/* Multiplies one part of a run's points by a real gate, or both by a complex one. */
SF_INLINE void gate_run(const batch *b, run r, int part, scalar *points, sf_storage storage) {
    const sf_gate_arguments *gate = &b->arguments->port[b->end].gate;
    const bool both = b->spec->map.gate == SF_COMPLEX_GATE;
    const int64_t start = r.index * gate->pitch + part * gate->imaginary;
    for (int line = 0; line < b->lines; line++) {
        const char *element = gate->data + (b->at[line].gate[b->end] + start);
        scalar *v = points + line * b->buffer->line_stride;
        for (int64_t i = 0; i < r.count; i++, v += b->buffer->point_stride) {
            const char *own = element + i * r.step * gate->pitch;
            const scalar re = gate_at(storage, own);
            if (both) {
                const scalar im = gate_at(storage, own + gate->imaginary);
                *(number *)v = (number){v[0] * re - v[1] * im, v[0] * im + v[1] * re};
            } else {
                v[0] *= re;
            }
        }
    }
}

static void apply_gate(const batch *b) {
    const sf_map *map = &b->spec->map;
    for (int part = 0; part < (map->gate == SF_COMPLEX_GATE ? 1 : 2); part++) {
        for (int64_t j = 0; j < b->spec->points;) {
            const run r = samples_from(b, j, part);
            scalar *points = b->points + j * b->buffer->point_stride + part;
            if (r.exists && map->gate_storage) {
                gate_run(b, r, part, points, map->gate_storage);
            } else if (r.exists) {
                gate_run(b, r, part, points, SF_AS_COMPUTED);
            }
            j += r.count;
        }
    }
}

/* Applies one end's map to some lines of the buffer. */
static void map_batch(const batch *b, const sf_pattern *pattern) {
    const sf_map *map = &b->spec->map;
    if (b->end == SF_LOAD) {
        move_samples(b);
    }
    if (b->end == SF_LOAD && map->gate) {
        apply_gate(b);
    }
    if (map->weighting == SF_BY_SAMPLE) {
        apply_window(b);
    } else if (map->weighting) {
        weigh_points(b, pattern, map->weighting);
    }
    if (map->reduction) {
        reduce(b);
    }
    if (b->end == SF_STORE && map->gate) {
        apply_gate(b);
    }
    if (b->end == SF_STORE) {
        move_samples(b);
    }
}

static bool are_alike(const sf_location *a, const sf_location *b) {
    return a->coordinate == b->coordinate && a->has_partner == b->has_partner;
}

/* `all` has every line of the buffer. A line with two spectra has the second after the first. */
static void map_end(batch all, const sf_pattern *pattern, int end) {
    all.end = end;
    all.spec = &pattern->end[end];
    all.data = all.arguments->port[end].data;
    for (int line = 0; all.spec->map.on && line < all.lines;) {
        batch b = all;
        b.at += line;
        b.points += line * all.buffer->line_stride;
        for (b.lines = 1; line + b.lines < all.lines && are_alike(b.at, b.at + b.lines);) {
            b.lines++;
        }
        map_batch(&b, pattern);
        if (b.spec->form == SF_TWO_SPECTRA && b.at->has_partner) {
            b.data += all.arguments->port[end].partner;
            b.points += b.spec->points * all.buffer->point_stride;
            map_batch(&b, pattern);
        }
        line += b.lines;
    }
}

/* The loops stay, for the sake of what they say about each line, but at a mapped end they count
 * lines. So line n lies n strides from `data`, which is set for each bufferful. */
static sf_arguments buffered_arguments(const sf_cpu_job *job) {
    const sf_cpu_buffer *buffer = &job->recipe->buffer;
    sf_arguments inner = *job->arguments;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (!job->pattern->end[end].map.on) {
            continue;
        }
        sf_port_arguments *port = &inner.port[end];
        port->stride = buffer->point_stride * (int64_t)sizeof(scalar);
        port->imaginary = sizeof(scalar);
        port->partner = job->pattern->end[end].points * port->stride;
        port->mirror = 0;
        int64_t stride = buffer->line_stride * (int64_t)sizeof(scalar);
        for (int d = 0; d < inner.loop_count; d++) {
            inner.loop[d].stride[end] = stride;
            stride *= inner.loop[d].length;
        }
    }
    return inner;
}

static void set_factors(sf_arguments *arguments, double loaded, const double stored[2]) {
    arguments->factors_f64[0] = loaded;
    arguments->factors_f64[1] = stored[0];
    arguments->factors_f64[2] = stored[1];
    for (int i = 0; i < 3; i++) {
        arguments->factors_f32[i] = (float)arguments->factors_f64[i];
    }
}

sf_cpu_kernel SF_NAME(run_buffered);

void SF_NAME(run_buffered)(const sf_cpu_job *job, int64_t first, int64_t end, char *memory) {
    const sf_pattern *pattern = job->pattern;
    const sf_cpu_buffer *buffer = &job->recipe->buffer;
    const sf_pattern plain = sf_cpu_buffered_pattern(pattern, buffer);
    sf_arguments arguments = buffered_arguments(job);
    const sf_cpu_job inner = {.pattern = &plain,
                              .recipe = job->recipe,
                              .arguments = &arguments,
                              .tables = job->tables,
                              .tiles = job->tiles,
                              .threads = job->threads};
    sf_location at[SF_CPU_BUFFERED_LINES];
    batch all = {.spec = &pattern->end[SF_LOAD],
                 .arguments = job->arguments,
                 .buffer = buffer,
                 .numbering = job->numbering,
                 .end = SF_LOAD,
                 .at = at,
                 .points = (scalar *)(memory + buffer->at)};
    for (; first < end; first += all.lines) {
        all.lines = (int)sf_min(buffer->lines, end - first);
        at[0] = sf_locate(job->arguments, (uint64_t)first);
        sf_locate_lines(job->arguments, first, all.lines, at[0], at);
        for (int side = SF_LOAD; side <= SF_STORE; side++) {
            if (pattern->end[side].map.on) {
                arguments.port[side].data = (char *)(all.points - first * buffer->line_stride);
            }
        }
        map_end(all, pattern, SF_LOAD);
        if (pattern->filtered) {
            /* Both ends are the buffer. The way back is a forward transform, conjugated. */
            set_factors(&arguments, 1, (const double[]){1, 1});
            sf_cpu_run(&inner, first, first + all.lines, memory);
            weigh_points(&all, pattern, SF_BY_SPECTRUM);
            set_factors(&arguments, -1, job->arguments->factors_f64 + 1);
        }
        sf_cpu_run(&inner, first, first + all.lines, memory);
        map_end(all, pattern, SF_STORE);
    }
}
