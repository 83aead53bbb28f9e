/* The twiddles between the digits of a long line: see src/passes/long_axis.c. */
#ifndef SF_KERNEL_TWIDDLES_H
#define SF_KERNEL_TWIDDLES_H

#include "device/cpu/kernels/bundle.h"

/* w(step[line] k) in each line's lane. */
static point gather_twiddles(const sf_arguments *arguments, const int64_t step[SF_LANES], int k) {
    const number *coarse = arguments->table[SF_COARSE];
    const number *fine = arguments->table[SF_FINE];
    const int64_t mask = ((int64_t)1 << arguments->twiddle_shift) - 1;
    number high[SF_LANES];
    number low[SF_LANES];
    for (int line = 0; line < SF_LANES; line++) {
        high[line] = coarse[step[line] * k >> arguments->twiddle_shift];
        low[line] = fine[step[line] * k & mask];
    }
    return plus(load_point(high), times_each(load_point(high), load_point(low)));
}

/* Gathering is slow, so a twiddle is the product of two: for a multiple of BLOCK, and for the rest.
 */
static void twiddle_each(const bundle *b, point *points, const int32_t *places,
                         const int64_t step[SF_LANES]) {
    enum {
        BLOCK = 16
    };
    const int count = b->pattern->end[SF_STORE].points;
    point rest[BLOCK];
    for (int k = 1; k < BLOCK && k < count; k++) {
        point *p = &points[places ? places[k] : k];
        rest[k] = gather_twiddles(b->arguments, step, k);
        *p = times_each(*p, rest[k]);
    }
    for (int first = BLOCK; first < count; first += BLOCK) {
        const point start = gather_twiddles(b->arguments, step, first);
        for (int k = first; k < first + BLOCK && k < count; k++) {
            point *p = &points[places ? places[k] : k];
            *p = times_each(*p, k == first ? start : times_each(start, rest[k - first]));
        }
    }
}

/* Multiplies points[places[k]] by the twiddles of a long line, for coordinates moved by `shift`. */
static void twiddle_points(const bundle *b, point *points, const int32_t *places, int64_t shift) {
    const sf_arguments *arguments = b->arguments;
    const number *coarse = arguments->table[SF_COARSE];
    const number *fine = arguments->table[SF_FINE];
    const int64_t mask = ((int64_t)1 << arguments->twiddle_shift) - 1;
    int64_t step[SF_LANES];
    bool uniform = true;
    for (int line = 0; line < SF_LANES; line++) {
        const sf_location *at = &b->at[line];
        step[line] = (at->coordinate + (at->has_partner ? shift : 0)) * arguments->twiddle_step;
        uniform &= step[line] == step[0];
    }
    if (!uniform) {
        twiddle_each(b, points, places, step);
        return;
    }
    for (int k = 1; k < b->pattern->end[SF_STORE].points; k++) {
        point *p = &points[places ? places[k] : k];
        const number a = coarse[step[0] * k >> arguments->twiddle_shift];
        const number d = fine[step[0] * k & mask];
        *p = times(
            *p, (number){a.re + (a.re * d.re - a.im * d.im), a.im + (a.re * d.im + a.im * d.re)});
    }
}

#endif
