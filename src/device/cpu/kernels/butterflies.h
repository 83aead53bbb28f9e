/* The loop over a stage's butterflies, for every radix and every kind of stage. */
#ifndef SF_BUTTERFLIES_H
#define SF_BUTTERFLIES_H

#include "base/integers.h"
#include "device/cpu/kernels/stages.h"

typedef enum {
    PLAIN,     /* in place */
    ENTERING,  /* from a panel */
    CLOSING,   /* to a panel */
    PASSING,   /* from a panel to a panel */
    TWIDDLED,  /* in place, then twiddles */
    OPENING,   /* from a panel, then twiddles */
    RETURNING, /* twiddles first, on a convolution's way back */
    FILTERING, /* a convolution's middle: a butterfly, the filter, and the butterfly again */
    KINDS
} stage_kind;

SF_INLINE bool loads(stage_kind kind) {
    return kind == ENTERING || kind == PASSING || kind == OPENING;
}

SF_INLINE bool stores(stage_kind kind) {
    return kind == CLOSING || kind == PASSING;
}

/* Where one butterfly's points come from and go to. */
typedef struct {
    const char *from;
    char *to;
    int64_t from_pitch, to_pitch;
    const number *twiddles;
    number factors[2]; /* by end */
} flow;

SF_INLINE point fetch(stage_kind kind, const flow *io, int i) {
    const char *address = io->from + i * io->from_pitch;
    if (loads(kind)) {
        const point value = load_point(address);
        return (point){{value.re, value.im * io->factors[SF_LOAD].im}};
    }
    const point value = {{((const lanes *)address)[0], ((const lanes *)address)[1]}};
    return kind == RETURNING && i > 0 ? times(value, io->twiddles[i - 1]) : value;
}

SF_INLINE void deliver(stage_kind kind, const flow *io, int i, point value) {
    char *address = io->to + i * io->to_pitch;
    if (stores(kind)) {
        store_point(address, scaled(value, io->factors[SF_STORE]));
        return;
    }
    if (kind == FILTERING) {
        value = times(value, io->twiddles[i]);
    } else if ((kind == TWIDDLED || kind == OPENING) && i > 0) {
        value = times(value, io->twiddles[i - 1]);
    }
    ((lanes *)address)[0] = value.re;
    ((lanes *)address)[1] = value.im;
}

typedef void butterfly(stage_kind kind, const flow *io, int radix, const number *matrix);

#include "cpu_butterflies.inc"

/* `count` rows of the product of one part of the matrix with `terms`. */
SF_INLINE void add_rows(int count, const scalar *matrix, int half, const point *terms, point *out) {
    point sums[6] = {0};
    for (int j = 0; j < half; j++, matrix += 2 * half) {
        SF_UNROLL
        for (int k = 0; k < count; k++) {
            sums[k].re += terms[j].re * matrix[2 * k];
            sums[k].im += terms[j].im * matrix[2 * k];
        }
    }
    SF_UNROLL
    for (int k = 0; k < count; k++) {
        out[k].re = sums[k].re;
        out[k].im = sums[k].im;
    }
}

/* Four to six rows at a time: enough sums to keep the multipliers busy, and no more than fit in
 * sixteen registers. Any `half` from 8 on is a sum of such numbers. */
static void multiply_matrix(const scalar *matrix, int half, const point *terms, point *out) {
    for (int k = 0; k < half;) {
        const int left = half - k;
        if (left % 4 == 0 && left <= 8) {
            add_rows(4, matrix + 2 * k, half, terms, out + k);
            k += 4;
        } else if (left % 6 == 0) {
            add_rows(6, matrix + 2 * k, half, terms, out + k);
            k += 6;
        } else {
            add_rows(5, matrix + 2 * k, half, terms, out + k);
            k += 5;
        }
    }
}

/* As odd_prime in src/butterfly/butterfly.c, but in loops. */
SF_INLINE void butterfly_prime(stage_kind kind, const flow *io, int radix, const number *matrix) {
    point terms[2][SF_MAX_RADIX / 2];
    point sums[2][SF_MAX_RADIX / 2];
    const int half = radix / 2;
    const point first = fetch(kind, io, 0);
    /* Two sums take the terms in turn. A signal with a mean would make the roundings of one long
     * sum add up. */
    point total = first;
    point other = {0};
    for (int j = 1; j <= half; j++) {
        const point low = fetch(kind, io, j);
        const point high = fetch(kind, io, radix - j);
        terms[0][j - 1] = plus(low, high);
        terms[1][j - 1] = minus(low, high);
        const point sum = plus(other, plus(low, high));
        other = total;
        total = sum;
    }
    deliver(kind, io, 0, plus(total, other));
    multiply_matrix(&matrix->re, half, terms[0], sums[0]);
    multiply_matrix(&matrix->im, half, terms[1], sums[1]);
    for (int k = 1; k <= half; k++) {
        const point even = plus(first, sums[0][k - 1]);
        deliver(kind, io, k, minus(even, times_minus_i(sums[1][k - 1])));
        deliver(kind, io, radix - k, plus(even, times_minus_i(sums[1][k - 1])));
    }
}

/* Butterflies `first` up to `end`, on every vector of the tile. `first` starts a span. */
SF_INLINE void run_stage(stage_kind kind, int radix, butterfly *code, const tile *t,
                         const sf_cpu_stage *stage, int first, int end) {
    const int32_t *starts = (const int32_t *)(t->tables + stage->starts);
    const int32_t *bins = (const int32_t *)(t->tables + t->line->bins);
    const number *table = (const number *)(t->tables + stage->twiddles);
    const number *table_end = table + (int64_t)stage->span * (radix - 1);
    const number *matrix = (const number *)(t->tables + stage->matrix);
    const bool twiddled = kind >= TWIDDLED && kind != FILTERING;
    const int64_t pitch = (twiddled ? stage->pitch : 1) * (int64_t)sizeof(point);
    const int64_t footprint = t->line->footprint;
    const int64_t breadth = t->width * (int64_t)sizeof(point);
    const panel from = loads(kind) ? *t->end[SF_LOAD] : (panel){0};
    const panel to = stores(kind) ? *t->end[SF_STORE] : (panel){0};
    flow io = {.from_pitch = loads(kind) ? from.stride * stage->count : pitch,
               .to_pitch = stores(kind) ? to.stride * stage->count : pitch,
               .factors = {from.factors, to.factors}};
    point *const points = t->points;
    lookahead *const ahead = t->ahead;
    int quota = quota_for(ahead, radix);
    const number *twiddles = kind == FILTERING ? table + (int64_t)first * radix : table;
    for (int64_t b = first; b < end; b++) {
        point *inner = points + starts[b];
        const char *from_row = loads(kind) ? from.data + b * from.stride : NULL;
        char *to_row = stores(kind) ? to.data + bins[b] * to.stride : NULL;
        for (int64_t offset = 0; offset < breadth; offset += (int64_t)sizeof(point)) {
            io.from = loads(kind) ? from_row + sf_min(offset, from.last) : (char *)inner;
            io.to = stores(kind) ? to_row + sf_min(offset, to.last) : (char *)inner;
            io.twiddles = twiddles;
            code(kind, &io, radix, matrix);
            if (kind == FILTERING) {
                code(PLAIN, &io, radix, matrix);
            }
            inner += footprint;
            if (quota > 0) {
                quota = prefetch(ahead, quota);
            }
        }
        twiddles += kind == FILTERING ? radix : radix - 1;
        twiddles = twiddled && twiddles == table_end ? table : twiddles;
    }
}

#endif
