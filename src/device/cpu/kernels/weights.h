/* What a map does to the points in the buffer: windows, complex weights, reductions and gates. */
#ifndef SF_WEIGHTS_H
#define SF_WEIGHTS_H

#include "device/cpu/kernels/runs.h"

#include <math.h>

/* Whether the batch has packed rows along the buffer, which are in the order of their window. */
static bool follows_window(const batch *b) {
    return b->spec->interleaved && b->spec->map.spacing == 2 && !b->buffer->across;
}

static void window_run(const batch *b, const run *given) {
    const run r = *given;
    const scalar *table = b->arguments->table[SF_LOAD_WEIGHTS + b->end];
    const int64_t stride = b->buffer->point_stride;
    const bool both_parts = follows_window(b);
    for (int line = 0; r.exists && line < b->lines; line++) {
        const scalar *window = table + (r.index + line * r.shift);
        scalar *restrict row = r.points + line * b->buffer->line_stride;
        for (int64_t i = 0; both_parts && i < 2 * r.count; i++) {
            row[i] *= window[i];
        }
        for (int64_t i = 0; !both_parts && i < r.count; i++) {
            row[i * stride] *= window[i * r.step];
        }
    }
}

static void apply_window(const batch *b) {
    visit_runs(b, REAL_PARTS, window_run);
    if (!follows_window(b)) {
        visit_runs(b, IMAGINARY_PARTS, window_run);
    }
}

/* `spacing` is that of the points, and `step` that of the entries. */
SF_INLINE void weigh_by(number *restrict row, int64_t spacing, int64_t count, const number *entries,
                        int64_t step, scalar sign) {
    for (int64_t i = 0; i < count; i++) {
        const number v = row[i * spacing];
        const number w = {entries[i * step].re, entries[i * step].im * sign};
        row[i * spacing] = (number){v.re * w.re - v.im * w.im, v.re * w.im + v.im * w.re};
    }
}

/* The compiler makes a loop of its own, in vectors if it can, for each case that is spelt out. */
static void weigh(number *row, int64_t spacing, int64_t count, const number *entries, int64_t step,
                  scalar sign) {
    if (spacing == 1 && step == 0) {
        weigh_by(row, 1, count, entries, 0, sign);
    } else if (spacing == 1 && step == 1) {
        weigh_by(row, 1, count, entries, 1, sign);
    } else {
        weigh_by(row, spacing, count, entries, step, sign);
    }
}

/* The complex weights are a table's, or each line's own in the caller's spectrum. */
SF_INLINE void weigh_run(const batch *b, const run *r, bool by_spectrum) {
    const number *table = b->arguments->table[SF_LOAD_WEIGHTS + b->end];
    const scalar sign = by_spectrum && b->pattern->product == SF_TIMES_CONJUGATE ? -1 : 1;
    const int64_t stride = by_spectrum ? b->pattern->bin_stride : 1;
    const int64_t step = r->step * stride;
    const int64_t line_step = r->shift * stride + (by_spectrum ? b->arguments->loop[0].filter : 0);
    for (int line = 0, lines; r->exists && line < b->lines; line += lines) {
        lines = by_spectrum ? evenly_spaced(b, line) : b->lines;
        const int64_t first =
            (r->index + line * r->shift) * stride + (by_spectrum ? b->at[line].filter : 0);
        scalar *points = r->points + line * b->buffer->line_stride;
        const nesting n = nesting_of(b, lines, r->count);
        for (int64_t row = 0; row < n.rows; row++) {
            weigh((number *)(points + row * n.pitch), n.spacing / 2, n.count,
                  table + (first + row * (n.along ? line_step : step)), n.along ? step : line_step,
                  sign);
        }
    }
}

static void weigh_by_table(const batch *b, const run *r) {
    weigh_run(b, r, false);
}

static void weigh_by_spectrum(const batch *b, const run *r) {
    weigh_run(b, r, true);
}

/* Replaces each point by its power or its magnitude. */
static void reduce(const batch *b) {
    const bool power = b->spec->map.reduction == SF_POWER;
    const bool across = b->buffer->across;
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
SF_INLINE void gate_run_as(const batch *b, run r, sf_storage storage) {
    const sf_gate_arguments *gate = &b->arguments->port[b->end].gate;
    const bool both = b->spec->map.gate == SF_COMPLEX_GATE;
    for (int line = 0; line < b->lines; line++) {
        const int64_t start = (r.index + line * r.shift) * gate->pitch + r.part * gate->imaginary;
        const char *element = gate->data + (b->at[line].gate[b->end] + start);
        scalar *v = r.points + line * b->buffer->line_stride;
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

static void gate_run(const batch *b, const run *r) {
    if (r->exists && b->spec->map.gate_storage) {
        gate_run_as(b, *r, b->spec->map.gate_storage);
    } else if (r->exists) {
        gate_run_as(b, *r, SF_AS_COMPUTED);
    }
}

static void apply_gate(const batch *b) {
    visit_runs(b, REAL_PARTS, gate_run);
    if (b->spec->map.gate != SF_COMPLEX_GATE) {
        visit_runs(b, IMAGINARY_PARTS, gate_run);
    }
}

#endif
