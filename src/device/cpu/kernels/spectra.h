/* The forms that mix: a line's points k and n - k are made from two bins, and the reverse. For
 * SF_PACKED those are bins k and n - k of one row; for SF_TWO_SPECTRA, bin k of each of two. */
#ifndef SF_SPECTRA_H
#define SF_SPECTRA_H

#include "device/cpu/kernels/twiddles.h"

enum {
    BLOCK_BINS = SF_LANES / 2 /* of each row, in a square of scalars */
};

typedef struct {
    point *line;
    const int32_t *places;
    const number *half_turn;
    int length;
    bool packed;
} mixer;

SF_INLINE mixer mixer_of(const bundle *b, int end, bool packed) {
    return (mixer){b->line, b->places[end], b->arguments->table[SF_PACKING_ROOTS],
                   b->pattern->length, packed};
}

SF_INLINE void mix(const mixer *m, int k, point low, point high) {
    if (k == 0 || (!m->packed && 2 * k == m->length)) {
        low.im = high.im = (lanes){0};
    }
    if (m->packed) {
        unpack(&low, &high, times(minus(low, conjugate(high)), m->half_turn[k]));
    } else {
        const point turned = times_minus_i(high);
        high = conjugate(minus(low, turned));
        low = plus(low, turned);
    }
    m->line[m->places[k == 0 ? 0 : m->length - k]] = high;
    m->line[m->places[k]] = low;
}

SF_INLINE void separate(const mixer *m, int k, point *low, point *high) {
    *low = m->line[m->places[k]];
    *high = m->line[m->places[k == 0 ? 0 : m->length - k]];
    if (m->packed) {
        unpack(low, high, times(minus(*low, conjugate(*high)), m->half_turn[k]));
    } else {
        const point mirror = conjugate(*high);
        *high = times_minus_i(minus(*low, mirror));
        *low = plus(*low, mirror);
    }
}

/* Contiguous spectra go through the transposes directly, the last square overlapping the one
 * before. Second rows are stored first: where a line has none, they are overwritten. */
SF_INLINE void move_spectra_along(const bundle *b, int end, bool packed) {
    const mixer m = mixer_of(b, end, packed);
    const rows first = rows_of(b, end, 0, false);
    const rows second = packed ? first : rows_of(b, end, b->arguments->port[end].partner, true);
    const number factors = {first.factor[0], first.factor[1]};
    const int count = m.length / 2 + 1;
    for (int next = 0; next < count; next += BLOCK_BINS) {
        const int k = next + BLOCK_BINS <= count ? next : count - BLOCK_BINS;
        const int mirror = packed ? m.length - k - BLOCK_BINS + 1 : k;
        lanes low[SF_LANES];
        lanes high[SF_LANES];
        if (end == SF_LOAD) {
            load_square(first.start, k * (int64_t)sizeof(number), low);
            load_square(second.start, mirror * (int64_t)sizeof(number), high);
        }
        SF_UNROLL
        for (int i = 0; i < BLOCK_BINS; i++) {
            lanes *a = &low[2 * i];
            lanes *z = &high[2 * (packed ? BLOCK_BINS - 1 - i : i)];
            if (end == SF_LOAD) {
                mix(&m, k + i, (point){{a[0], a[1] * factors.im}},
                    (point){{z[0], z[1] * factors.im}});
                continue;
            }
            point p[2];
            separate(&m, k + i, &p[0], &p[1]);
            a[0] = p[0].re * factors.re;
            a[1] = p[0].im * factors.im;
            z[0] = p[1].re * factors.re;
            z[1] = p[1].im * factors.im;
        }
        if (end == SF_STORE) {
            store_square(second.start, mirror * (int64_t)sizeof(number), high);
            store_square(first.start, k * (int64_t)sizeof(number), low);
        }
    }
}

static bool is_along(const bundle *b, int end) {
    return b->pattern->end[end].contiguous && b->pattern->length / 2 + 1 >= BLOCK_BINS &&
           !(end == SF_STORE && b->pattern->twiddled);
}

/* Any others go through b->spectra, in order. */
static void move_spectra(const bundle *b, int end) {
    const sf_end *spec = &b->pattern->end[end];
    for (int second = spec->form == SF_TWO_SPECTRA; second >= 0; second--) {
        rows r = rows_of(b, end, second * b->arguments->port[end].partner, second);
        r.tile = b->spectra + (int64_t)second * spec->points;
        r.places = NULL;
        move_rows(&r, true, end == SF_STORE);
    }
}

SF_INLINE point *second_bin(const bundle *b, const mixer *m, int k) {
    return &b->spectra[m->packed ? m->length - k : m->length / 2 + 1 + k];
}

static void load_spectra(const bundle *b) {
    const mixer m = mixer_of(b, SF_LOAD, b->pattern->end[SF_LOAD].form == SF_PACKED);
    if (is_along(b, SF_LOAD)) {
        m.packed ? move_spectra_along(b, SF_LOAD, true) : move_spectra_along(b, SF_LOAD, false);
        return;
    }
    move_spectra(b, SF_LOAD);
    for (int k = 0; 2 * k <= m.length; k++) {
        mix(&m, k, b->spectra[k], *second_bin(b, &m, k));
    }
}

static void store_spectra(const bundle *b) {
    const mixer m = mixer_of(b, SF_STORE, b->pattern->end[SF_STORE].form == SF_PACKED);
    if (is_along(b, SF_STORE)) {
        m.packed ? move_spectra_along(b, SF_STORE, true) : move_spectra_along(b, SF_STORE, false);
        return;
    }
    for (int k = 0; 2 * k <= m.length; k++) {
        point low;
        point high;
        separate(&m, k, &low, &high);
        *second_bin(b, &m, k) = high;
        b->spectra[k] = low;
    }
    if (b->pattern->twiddled) {
        twiddle_points(b, b->spectra, NULL, 0);
        twiddle_points(b, second_bin(b, &m, 0), NULL, b->arguments->partner_weight);
    }
    move_spectra(b, SF_STORE);
}

#endif
