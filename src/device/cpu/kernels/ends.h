/* Loading and storing a vector of lines, with all that a pass does to its points on the way: see
 * sf_form. The formulas are those of src/device/gpu/kernels/points.cuh and ends.cuh. */
#ifndef SF_ENDS_H
#define SF_ENDS_H

#include "device/cpu/kernels/indexed.h"
#include "device/cpu/kernels/spectra.h"

/* Imaginary parts that lie apart go first: where a line has no second row, they
 * land on its first and are overwritten. */
SF_INLINE void move_points(const bundle *b, int end) {
    const sf_end *spec = &b->pattern->end[end];
    if (spec->interleaved && spec->contiguous && 2 * spec->points >= SF_LANES) {
        /* The commonest case keeps its rows in registers. */
        const rows line = rows_of(b, end, 0, false);
        move_along(&line, 2, end == SF_STORE);
        return;
    }
    if (!spec->interleaved && spec->form != SF_REAL) {
        rows imaginary = rows_of(b, end, b->arguments->port[end].imaginary, true);
        imaginary.first_part = 1;
        move_rows(&imaginary, false, end == SF_STORE);
    }
    const rows line = rows_of(b, end, 0, false);
    move_rows(&line, spec->interleaved, end == SF_STORE);
}

static void load_bundle(const bundle *b) {
    const sf_end *spec = &b->pattern->end[SF_LOAD];
    const int32_t *places = b->places[SF_LOAD];
    if (sf_form_mixes(spec->form)) {
        load_spectra(b);
        return;
    }
    if (spec->indexed) {
        (are_in_step(b, SF_LOAD) ? load_in_step : load_indexed)(b);
    } else {
        move_points(b, SF_LOAD);
        for (int j = 0; spec->form == SF_REAL && j < spec->points; j++) {
            b->line[places[j]].im = (lanes){0};
        }
        if (spec->form == SF_ONE_SIDED) {
            b->line[places[0]] = (point){{b->line[places[0]].re / 2, {0}}};
        }
    }
    for (int j = spec->points; j < b->pattern->length; j++) {
        put_point(&b->line[places[j]], (point){0});
    }
}

static void store_bundle(const bundle *b) {
    const sf_pattern *pattern = b->pattern;
    const sf_end *spec = &pattern->end[SF_STORE];
    if (has_only_factors(b)) {
        apply_store_factors(b);
        move_points(b, SF_STORE);
        return;
    }
    if (spec->indexed) {
        (are_in_step(b, SF_STORE) ? store_in_step : store_indexed)(b);
        return;
    }
    if (sf_form_mixes(spec->form)) {
        store_spectra(b);
        return;
    }
    if (spec->form == SF_ONE_SIDED) {
        b->line[b->places[SF_STORE][0]].im = (lanes){0};
    }
    if (pattern->twiddled) {
        twiddle_points(b, b->line, b->places[SF_STORE], 0);
    }
    move_points(b, SF_STORE);
}

#endif
