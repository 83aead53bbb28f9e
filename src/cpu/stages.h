/* Transforms the lines of a tile in place: src/plan/line.h, a vector of lines at a time. */
#ifndef SF_STAGES_H
#define SF_STAGES_H

#include "base/integers.h"
#include "cpu/vector.h"
#include "plan/cpu_recipe.h"
#include "plan/line.h"

#include "cpu_butterflies.inc"

/* `count` butterflies side by side, whose first is butterfly `column` of its span. */
typedef struct {
    point *first;
    int count, column;
    int64_t radix, pitch, span;
    const number *twiddles; /* NULL if the span is 1 */
    const number *roots;    /* w(k, radix), for a prime without code of its own */
    bool back;              /* twiddles come before the butterfly */
} batch;

/* As in src/butterfly/butterfly.c, but in loops. */
static void butterfly_prime(point *v, int radix, const number *roots) {
    point sums[SF_MAX_RADIX / 2];
    point differences[SF_MAX_RADIX / 2];
    const point first = v[0];
    for (int j = 1; j <= radix / 2; j++) {
        sums[j] = plus(v[j], v[radix - j]);
        differences[j] = minus(v[j], v[radix - j]);
        v[0] = plus(v[0], sums[j]);
    }
    for (int k = 1; k <= radix / 2; k++) {
        point even = first;
        point odd = {0};
        for (int j = 1, turn = k; j <= radix / 2; j++, turn += turn + k < radix ? k : k - radix) {
            even.re += sums[j].re * roots[turn].re;
            even.im += sums[j].im * roots[turn].re;
            odd.re += differences[j].re * roots[turn].im;
            odd.im += differences[j].im * roots[turn].im;
        }
        v[k] = minus(even, times_minus_i(odd));
        v[radix - k] = plus(even, times_minus_i(odd));
    }
}

/* `radix` is a constant, with `butterfly` its code, or `butterfly` is NULL. */
SF_INLINE void run_butterflies(const batch *given, int radix, void (*butterfly)(point *),
                               point *v) {
    const batch b = *given;
    for (int n = 0; n < b.count; n++) {
        point *first = b.first + n;
        const bool twiddled = b.twiddles && b.column + n > 0;
#pragma GCC unroll 16
        for (int i = 0; i < radix; i++) {
            v[i] = first[i * b.pitch];
        }
        if (twiddled && b.back) {
#pragma GCC unroll 16
            for (int i = 1; i < radix; i++) {
                v[i] = times(v[i], b.twiddles[(i - 1) * b.span + b.column + n]);
            }
        }
        if (butterfly) {
            butterfly(v);
        } else {
            butterfly_prime(v, radix, b.roots);
        }
        if (twiddled && !b.back) {
#pragma GCC unroll 16
            for (int i = 1; i < radix; i++) {
                v[i] = times(v[i], b.twiddles[(i - 1) * b.span + b.column + n]);
            }
        }
#pragma GCC unroll 16
        for (int i = 0; i < radix; i++) {
            first[i * b.pitch] = v[i];
        }
    }
}

typedef void batch_runner(const batch *b);

#define DEFINE_RUNNER(radix)                                                                       \
    static void run_##radix(const batch *b) {                                                      \
        point v[radix];                                                                            \
        run_butterflies(b, radix, butterfly_##radix, v);                                           \
    }
SF_CPU_RADICES(DEFINE_RUNNER)

static void run_prime(const batch *b) {
    point v[SF_MAX_RADIX];
    v[0] = (point){0};
    run_butterflies(b, (int)b->radix, NULL, v);
}

#define LIST_RUNNER(radix) [radix] = run_##radix,
static batch_runner *const runners[SF_MAX_RADIX + 1] = {SF_CPU_RADICES(LIST_RUNNER)};

typedef struct {
    const sf_line *line;
    const void *const *table;
    int pitch[SF_MAX_STAGES], span[SF_MAX_STAGES];
} walker;

static batch batch_of(const walker *w, int stage, bool back) {
    return (batch){
        .count = 1,
        .radix = w->line->radix[stage],
        .pitch = w->pitch[stage],
        .span = w->span[stage],
        .twiddles = w->span[stage] > 1 ? w->table[stage] : NULL,
        .roots = w->table[SF_PRIME_ROOTS + stage],
        .back = back,
    };
}

static void run_batch(const batch *b) {
    if (b->radix > 1) {
        (runners[b->radix] ? runners[b->radix] : run_prime)(b);
    }
}

/* One block of a stage. Its butterflies are side by side for as long as the last stage's points
 * are, so the digits of the stages between are walked through; `later` is the next of them. */
static void run_block(const walker *w, batch *b, int later, point *first, int column) {
    const sf_line *line = w->line;
    if (later >= line->stage_count - 1) {
        b->first = first;
        b->column = column;
        b->count = later < line->stage_count ? line->radix[later] : 1;
        run_batch(b);
        return;
    }
    for (int i = 0; i < line->radix[later]; i++) {
        run_block(w, b, later + 1, first + (int64_t)i * w->pitch[later],
                  column + i * w->span[later]);
    }
}

/* A split stage above a convolution finds each point by the table of places. */
static void run_scattered_block(const walker *w, batch *b, point *first) {
    const int32_t *places = w->table[SF_LOAD_PLACES];
    for (b->column = 0; b->column < b->span; b->column++) {
        b->first = first + places[b->column];
        run_batch(b);
    }
}

/* `filter` is the entry for the butterfly's first point. `zero` is Rader's point 0, or NULL. */
static void run_middle(const walker *w, point *first, const number *filter, point *zero) {
    const sf_line *line = w->line;
    batch b = batch_of(w, line->stage_count - 1, false);
    b.first = first;
    run_batch(&b);
    const point sum = first[0];
    const int64_t step = line->padded / b.radix;
    for (int i = 0; i < b.radix; i++) {
        first[i] =
            times(line->method == SF_RADER ? first[i] : conjugate(first[i]), filter[i * step]);
    }
    if (zero) {
        first[0] = plus(first[0], *zero);
        *zero = plus(*zero, sum);
    }
    run_batch(&b);
}

/* Depth first, so that a block is finished while it is in the cache. `slot` is its first. */
static void convolve(const walker *w, int stage, point *first, int slot, point *zero) {
    const sf_line *line = w->line;
    if (stage == line->stage_count - 1) {
        run_middle(w, first, (const number *)w->table[SF_FILTER] + slot / line->radix[stage], zero);
        return;
    }
    batch b = batch_of(w, stage, false);
    run_block(w, &b, stage + 1, first, 0);
    for (int i = 0; i < b.radix; i++) {
        convolve(w, stage + 1, first + i * b.pitch, slot + i * w->span[stage], i ? NULL : zero);
    }
    b.back = true;
    run_block(w, &b, stage + 1, first, 0);
}

static void transform_sub_line(const walker *w, point *first) {
    const sf_line *line = w->line;
    const int opening = line->split_count;
    const int64_t room = (int64_t)line->radix[opening] * w->pitch[opening];
    if (line->method == SF_RADER) {
        convolve(w, opening, first, 0, first + room);
        return;
    }
    const int32_t *places = w->table[SF_LOAD_PLACES];
    const number *chirp = w->table[SF_CHIRP];
    const int inputs = sf_line_rough_inputs(line);
    const int outputs = sf_line_rough_outputs(line);
    for (int j = 0; j < inputs; j++) {
        first[places[j]] = times(first[places[j]], chirp[j]);
    }
    const int32_t used = places[inputs - 1] + 1;
    memset(first + used, 0, (size_t)(room - used) * sizeof *first);
    convolve(w, opening, first, 0, NULL);
    for (int k = 0; k < outputs; k++) {
        first[places[k]] = times(conjugate(first[places[k]]), chirp[k]);
    }
}

static void split(const walker *w, int stage, point *first) {
    const sf_line *line = w->line;
    if (stage == line->split_count) {
        transform_sub_line(w, first);
        return;
    }
    batch b = batch_of(w, stage, false);
    if (line->method == SF_DIRECT) {
        run_block(w, &b, stage + 1, first, 0);
    } else {
        run_scattered_block(w, &b, first);
    }
    for (int i = 0; stage + 1 < line->stage_count && i < b.radix; i++) {
        split(w, stage + 1, first + i * b.pitch);
    }
}

static void transform_lines(const sf_line *line, const void *const *table, point *first) {
    walker w = {.line = line, .table = table};
    for (int stage = 0; stage < line->stage_count; stage++) {
        w.pitch[stage] = sf_line_pitch(line, stage);
        w.span[stage] = sf_line_span(line, stage);
    }
    split(&w, 0, first);
}

#endif
