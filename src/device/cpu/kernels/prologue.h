/* The prologue and the epilogue of a line whose first or last stage cannot reach memory itself:
 * plain copies, and Bluestein's chirps. */
#ifndef SF_PROLOGUE_H
#define SF_PROLOGUE_H

#include "base/integers.h"
#include "device/cpu/kernels/stages.h"

typedef enum {
    COPIED,
    CHIRPED,
    /* Half of the convolution's inputs are zero, and half of its outputs unwanted. So its outermost
     * stage, of radix 2, is only a twiddle, and is done with the chirp. */
    PRUNED
} end_kind;

enum {
    ROWS_AHEAD = 12 /* of a panel: enough to hide the latency of the outer caches */
};

/* Takes `count` points of a sub-line in from `outer`, or puts them out. If that is NULL they stay
 * in their places, which in the table are `step` apart. */
SF_INLINE void move_end(const tile *t, const panel *given, int end, end_kind kind, int count,
                        int64_t step) {
    const panel outer = given ? *given : (panel){0};
    const sf_cpu_stage *opening = &t->line->stage[t->line->line.split_count];
    const int32_t *places = places_of(t, end);
    const number *chirp = (const number *)(t->tables + t->line->chirp);
    const number *twiddles = (const number *)(t->tables + opening->twiddles);
    const int64_t half = kind == PRUNED ? opening->pitch : 0;
    const int span = kind == PRUNED ? opening->span : 0;
    const int64_t footprint = t->line->footprint;
    const int64_t breadth = t->width * (int64_t)sizeof(point);
    for (int j = 0; j < count; j++) {
        point *inner = t->points + places[j * step];
        for (int64_t next = 0; next < breadth; next += (int64_t)sizeof(point)) {
            char *address = given ? outer.data + j * outer.stride + sf_min(next, outer.last) : NULL;
            SF_UNROLL
            for (int byte = sizeof(point) - 1; given && byte >= 0; byte -= CACHE_LINE) {
                const int64_t later = ROWS_AHEAD * outer.stride + byte;
                __builtin_prefetch((const void *)((uintptr_t)address + (uintptr_t)later));
            }
            point value =
                given && end == SF_LOAD ? scaled(load_point(address), outer.factors) : *inner;
            if (kind == PRUNED && end == SF_STORE) {
                /* The result is in reverse order, so all but point 0 are in the second half. */
                value = j == 0 ? plus(value, inner[half])
                               : minus(inner[-half], times(value, twiddles[span - j]));
            }
            value = kind == COPIED ? value : times(value, chirp[j]);
            if (given && end == SF_STORE) {
                store_point(address, scaled(value, outer.factors));
            } else {
                put_point(inner, value);
            }
            if (kind == PRUNED && end == SF_LOAD) {
                put_point(inner + half, times(value, twiddles[j]));
            }
            inner += footprint;
        }
    }
}

SF_INLINE void copy_panel(const tile *t, int end) {
    if (t->end[end]) {
        move_end(t, t->end[end], end, COPIED, t->line->line.length, 1);
    }
}

static void pad_with_zeros(const tile *t) {
    const sf_line *line = &t->line->line;
    const sf_cpu_stage *opening = &t->line->stage[line->split_count];
    const int64_t used = places_of(t, SF_LOAD)[sf_line_rough_inputs(line) - 1] + 1;
    const int parts = t->line->pruned ? 2 : 1;
    const int64_t room = (int64_t)opening->radix * opening->pitch / parts;
    for (int64_t w = 0; w < t->width; w++) {
        for (int part = 0; part < parts; part++) {
            memset(t->points + w * t->line->footprint + part * room + used, 0,
                   (size_t)(room - used) * sizeof(point));
        }
    }
}

/* For one sub-line. The first's places serve for all. */
SF_INLINE void apply_chirp(const tile *t, const panel *outer, int end) {
    const sf_line *line = &t->line->line;
    const int count = end == SF_LOAD ? sf_line_rough_inputs(line) : sf_line_rough_outputs(line);
    const int64_t step = end == SF_LOAD ? 1 : line->length / line->rough;
    if (outer) {
        t->line->pruned ? move_end(t, outer, end, PRUNED, count, 1)
                        : move_end(t, outer, end, CHIRPED, count, 1);
    } else {
        t->line->pruned ? move_end(t, NULL, end, PRUNED, count, step)
                        : move_end(t, NULL, end, CHIRPED, count, step);
    }
    if (end == SF_LOAD) {
        pad_with_zeros(t);
    }
}

#endif
