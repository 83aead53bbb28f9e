/* Moves whole tiles of neighbouring lines whose form keeps the stages from doing it themselves. */
#ifndef SF_PANELS_H
#define SF_PANELS_H

#include "base/integers.h"
#include "device/cpu/kernels/spectra.h"
#include "device/cpu/kernels/stages.h"

/* `partner` is 0 if the lines have no second row. */
SF_INLINE void move_spectra_across(const bundle *b, const tile *t, panel outer, int64_t partner,
                                   int end, bool packed) {
    mixer m = mixer_of(b, end, packed);
    const int64_t footprint = t->line->footprint;
    const int64_t breadth = t->width * (int64_t)sizeof(point);
    for (int k = 0; 2 * k <= m.length; k++) {
        char *first = outer.data + k * outer.stride;
        char *second = packed ? outer.data + (m.length - k) * outer.stride : first + partner;
        m.line = t->points;
        for (int64_t next = 0; next < breadth; next += (int64_t)sizeof(point)) {
            const int64_t offset = sf_min(next, outer.last);
            if (end == SF_LOAD) {
                mix(&m, k, scaled(load_point(first + offset), outer.factors),
                    scaled(load_point(second + offset), outer.factors));
            } else {
                point low;
                point high;
                separate(&m, k, &low, &high);
                store_point(second + offset, scaled(high, outer.factors));
                store_point(first + offset, scaled(low, outer.factors));
            }
            m.line += footprint;
        }
    }
}

/* Real and imaginary parts that lie `imaginary` bytes apart: 0 if the lines have no second row. */
SF_INLINE void move_parts_across(const bundle *b, const tile *t, panel outer, int64_t imaginary,
                                 int end) {
    const int64_t footprint = t->line->footprint;
    const int64_t breadth = t->width * (int64_t)sizeof(lanes);
    const int length = b->pattern->length;
    for (int j = 0; j < length; j++) {
        point *inner = t->points + b->places[end][j];
        for (int64_t next = 0; next < breadth; next += (int64_t)sizeof(lanes)) {
            char *address = outer.data + j * outer.stride + sf_min(next, outer.last / 2);
            if (end == SF_LOAD) {
                inner->re = load_reals(address);
                inner->im = load_reals(address + imaginary) * outer.factors.im;
            } else {
                store_reals(address + imaginary, inner->im * outer.factors.im);
                store_reals(address, inner->re * outer.factors.re);
            }
            inner += footprint;
        }
    }
}

SF_INLINE void move_across_at(const bundle *b, const tile *t, const panel *outer, bool has_partner,
                              int end) {
    const sf_port_arguments *port = &b->arguments->port[end];
    const sf_form form = b->pattern->end[end].form;
    if (form == SF_PACKED) {
        move_spectra_across(b, t, *outer, 0, end, true);
    } else if (form == SF_TWO_SPECTRA) {
        move_spectra_across(b, t, *outer, has_partner * port->partner, end, false);
    } else {
        move_parts_across(b, t, *outer, has_partner * port->imaginary, end);
    }
}

static void move_tile_across(const bundle *b, const tile *t, const panel *outer, bool has_partner,
                             int end) {
    end == SF_LOAD ? move_across_at(b, t, outer, has_partner, SF_LOAD)
                   : move_across_at(b, t, outer, has_partner, SF_STORE);
}

#endif
