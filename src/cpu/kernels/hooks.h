/* Loading and storing a vector of lines, with all that a pass does to its points on the way: see
 * sf_form. The formulas are those of src/cuda/kernels/hooks.cuh and ends.cuh. */
#ifndef SF_HOOKS_H
#define SF_HOOKS_H

#include "cpu/kernels/digits.h"

/* Moves the line itself, or one of its spectra, or one part of it, which lies `offset` bytes on.
 * If `second`, lines with one row load that row again, and store nothing. */
static void move_part(const bundle *b, int end, rows r, int64_t offset, bool second) {
    const sf_port_arguments *port = &b->arguments->port[end];
    r.stride = port->stride;
    r.count = b->pattern->end[end].points;
    memcpy(r.factor, b->factor[end], sizeof r.factor);
    SF_UNROLL
    for (int lane = 0; lane < SF_LANES; lane++) {
        const sf_location *at = &b->at[SF_LINE_IN(lane)];
        r.start[lane] = port->data + at->offset[end] + (second && !at->has_partner ? 0 : offset);
    }
    move_rows(&r, b->pattern->end[end].interleaved, end == SF_STORE);
}

/* The second rows go first: where a line has none, they land on its first row and are overwritten.
 */
static void move_points(const bundle *b, int end) {
    const sf_end *shape = &b->pattern->end[end];
    const sf_port_arguments *port = &b->arguments->port[end];
    const rows line = {.tile = b->line, .places = b->places[end]};
    if (shape->form == SF_TWO_SPECTRA) {
        move_part(b, end, (rows){.tile = b->spectra + shape->points}, port->partner, true);
    } else if (!shape->interleaved && shape->form != SF_REAL) {
        rows imaginary = line;
        imaginary.first_part = 1;
        move_part(b, end, imaginary, port->imaginary, true);
    }
    move_part(b, end, sf_form_mixes(shape->form) ? (rows){.tile = b->spectra} : line, 0, false);
}

/* Where the second of the two points that belong to bins k and n - k lies among the spectra. */
static int second_point(const sf_end *shape, int length, int k) {
    return shape->form == SF_PACKED ? length - k : shape->points + k;
}

static void mix_spectra(const bundle *b) {
    const sf_end *shape = &b->pattern->end[SF_LOAD];
    const int length = b->pattern->length;
    const int32_t *places = b->places[SF_LOAD];
    const number *half_turn = b->arguments->table[SF_HALF_TURN];
    for (int k = 0; 2 * k <= length; k++) {
        point low = b->spectra[k];
        point high = b->spectra[second_point(shape, length, k)];
        if (k == 0 || (shape->form == SF_TWO_SPECTRA && 2 * k == length)) {
            low.im = high.im = (lanes){0};
        }
        if (shape->form == SF_PACKED) {
            unpack(&low, &high, times(minus(low, conjugate(high)), half_turn[k]));
        } else {
            const point turned = times_minus_i(high);
            high = conjugate(minus(low, turned));
            low = plus(low, turned);
        }
        b->line[places[k == 0 ? 0 : length - k]] = high;
        b->line[places[k]] = low;
    }
}

static void separate_spectra(const bundle *b) {
    const sf_end *shape = &b->pattern->end[SF_STORE];
    const int length = b->pattern->length;
    const int32_t *places = b->places[SF_STORE];
    const number *half_turn = b->arguments->table[SF_HALF_TURN];
    for (int k = 0; 2 * k <= length; k++) {
        point low = b->line[places[k]];
        point high = b->line[places[k == 0 ? 0 : length - k]];
        if (shape->form == SF_PACKED) {
            unpack(&low, &high, times(minus(low, conjugate(high)), half_turn[k]));
        } else {
            const point mirror = conjugate(high);
            high = times_minus_i(minus(low, mirror));
            low = plus(low, mirror);
        }
        b->spectra[second_point(shape, length, k)] = high;
        b->spectra[k] = low;
    }
}

static void load_bundle(const bundle *b) {
    const sf_end *shape = &b->pattern->end[SF_LOAD];
    const int32_t *places = b->places[SF_LOAD];
    if (shape->indexed) {
        load_indexed(b);
        return;
    }
    move_points(b, SF_LOAD);
    if (sf_form_mixes(shape->form)) {
        mix_spectra(b);
    }
    for (int j = 0; shape->form == SF_REAL && j < shape->points; j++) {
        b->line[places[j]].im = (lanes){0};
    }
    if (shape->form == SF_ONE_SIDED) {
        b->line[places[0]] = (point){{b->line[places[0]].re / 2, {0}}};
        for (int j = shape->points; j < b->pattern->length; j++) {
            b->line[places[j]] = (point){0};
        }
    }
}

static void store_bundle(const bundle *b) {
    const sf_pattern *pattern = b->pattern;
    const sf_end *shape = &pattern->end[SF_STORE];
    if (shape->indexed) {
        store_indexed(b);
        return;
    }
    if (sf_form_mixes(shape->form)) {
        separate_spectra(b);
    } else if (shape->form == SF_ONE_SIDED) {
        b->line[b->places[SF_STORE][0]].im = (lanes){0};
    }
    if (pattern->twiddled && shape->form == SF_TWO_SPECTRA) {
        twiddle_points(b, b->spectra, NULL, 0);
        twiddle_points(b, b->spectra + shape->points, NULL, b->arguments->partner_weight);
    } else if (pattern->twiddled) {
        twiddle_points(b, b->line, b->places[SF_STORE], 0);
    }
    move_points(b, SF_STORE);
}

#endif
