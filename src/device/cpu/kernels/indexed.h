/* The ends of a long line's passes at which a point's index in the whole line matters: to mirror
 * it, to drop it, or to find its factor. See src/passes/long_axis.c. */
#ifndef SF_INDEXED_H
#define SF_INDEXED_H

#include "device/cpu/kernels/bundle.h"

/* A point of a long line, in one of the lines. */
typedef struct {
    scalar *address; /* NULL if it does not exist */
    int64_t index;
    bool mirrored, real;
} element;

SF_INLINE element find_element(const bundle *b, int end, int line, int j) {
    const sf_port_arguments *port = &b->arguments->port[end];
    const sf_form form = b->pattern->end[end].form;
    const int64_t whole = b->arguments->real_length;
    element e = {.index = b->at[line].coordinate + j * port->step};
    e.mirrored = form == SF_MIRRORED && 2 * e.index > whole;
    e.real = form >= SF_ONE_SIDED && (e.index == 0 || 2 * e.index == whole);
    if (e.index < port->count && !(e.mirrored && b->at[line].own_mirror)) {
        const int64_t reflection = e.mirrored ? (whole - 2 * e.index) * port->mirror : 0;
        e.address =
            (scalar *)(port->data + (b->at[line].offset[end] + j * port->stride + reflection));
    }
    return e;
}

/* Whether the lines are neighbours at the same place in their long lines, as those of a strided
 * axis are. One element then stands for a whole vector of complex numbers. */
static bool are_in_step(const bundle *b, int end) {
    bool in_step = b->pattern->end[end].form != SF_REAL;
    for (int line = 1; line < SF_LANES; line++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all are located. */
        in_step &= b->at[line].coordinate == b->at->coordinate &&
                   b->at[line].offset[end] == b->at->offset[end] + line * (int64_t)sizeof(number);
    }
    return in_step;
}

static void load_in_step(const bundle *b) {
    const sf_end *spec = &b->pattern->end[SF_LOAD];
    const number *factors = b->arguments->table[SF_LOAD_FACTORS];
    const scalar sign = b->factor[SF_LOAD][1];
    for (int j = 0; j < spec->points; j++) {
        const element e = find_element(b, SF_LOAD, 0, j);
        point value = {0};
        if (e.address) {
            value = load_point(e.address);
            value.re *= e.real && spec->form == SF_ONE_SIDED ? (scalar)0.5 : 1;
            value.im = e.real ? (lanes){0} : value.im * (e.mirrored ? -sign : sign);
            value = spec->factors ? times(value, factors[e.index]) : value;
        }
        put_point(&b->line[b->places[SF_LOAD][j]], value);
    }
}

static void store_in_step(const bundle *b) {
    const sf_end *spec = &b->pattern->end[SF_STORE];
    const number *factors = b->arguments->table[SF_STORE_FACTORS];
    const scalar *scale = b->factor[SF_STORE];
    for (int k = 0; k < spec->points; k++) {
        const element e = find_element(b, SF_STORE, 0, k);
        if (e.address) {
            point value = b->line[b->places[SF_STORE][k]];
            value = spec->factors ? times(conjugate(value), factors[e.index]) : value;
            value = scaled(value, (number){scale[0], e.mirrored ? -scale[1] : scale[1]});
            value.im = e.real ? (lanes){0} : value.im;
            store_point(e.address, value);
        }
    }
}

/* Whether the lines are neighbours within one long line, as the columns of a contiguous axis are.
 * Most of their points are then whole vectors, with the exceptions at either end. */
static bool are_in_a_row(const bundle *b, int end) {
    const int64_t bytes = b->pattern->end[end].form == SF_REAL ? sizeof(scalar) : sizeof(number);
    bool in_a_row = true;
    for (int line = 1; line < SF_LANES; line++) {
        in_a_row &= b->at[line].coordinate == b->at->coordinate + line &&
                    b->at[line].offset[end] == b->at->offset[end] + line * bytes &&
                    (line == SF_LANES - 1 || !b->at[line].own_mirror);
    }
    return in_a_row &&
           (b->pattern->end[end].form != SF_MIRRORED || b->arguments->port[end].mirror == bytes);
}

/* Point j of lines in a row, as the first line's but with the lowest address. It has none unless
 * all exist and are alike. Mirrored ones lie backwards. */
SF_INLINE element find_vector(const bundle *b, int end, int j) {
    element e = find_element(b, end, 0, j);
    const element last = find_element(b, end, SF_LANES - 1, j);
    const bool whole =
        e.address && last.address && !e.real && !last.real && e.mirrored == last.mirrored;
    e.address = !whole ? NULL : e.mirrored ? last.address : e.address;
    return e;
}

SF_INLINE point load_vector(const bundle *b, element e) {
    const sf_end *spec = &b->pattern->end[SF_LOAD];
    const number *factors = b->arguments->table[SF_LOAD_FACTORS];
    point value = spec->form == SF_REAL ? (point){{load_reals((const char *)e.address), {0}}}
                                        : load_point(e.address);
    value.im *= b->factor[SF_LOAD][1];
    value = e.mirrored ? conjugate(backwards(value)) : value;
    return spec->factors ? times_each(value, load_point(factors + e.index)) : value;
}

SF_INLINE void store_vector(const bundle *b, element e, point value) {
    const sf_end *spec = &b->pattern->end[SF_STORE];
    const number *factors = b->arguments->table[SF_STORE_FACTORS];
    value = spec->factors ? times_each(conjugate(value), load_point(factors + e.index)) : value;
    value = scaled(value, (number){b->factor[SF_STORE][0], b->factor[SF_STORE][1]});
    if (spec->form == SF_REAL) {
        store_reals((char *)e.address, value.re);
    } else {
        store_point(e.address, e.mirrored ? conjugate(backwards(value)) : value);
    }
}

static point load_elements(const bundle *b, int j) {
    const sf_end *spec = &b->pattern->end[SF_LOAD];
    const number *factors = b->arguments->table[SF_LOAD_FACTORS];
    const scalar sign = b->factor[SF_LOAD][1];
    number value[SF_LANES] = {0};
    number factor[SF_LANES] = {0};
    for (int line = 0; line < SF_LANES; line++) {
        const element e = find_element(b, SF_LOAD, line, j);
        if (!e.address) {
            continue;
        }
        const bool complex = spec->form != SF_REAL && !e.real;
        value[line].re = e.real && spec->form == SF_ONE_SIDED ? e.address[0] / 2 : e.address[0];
        value[line].im = complex ? e.address[1] * (e.mirrored ? -sign : sign) : 0;
        if (spec->factors) {
            factor[line] = factors[e.index];
        }
    }
    return spec->factors ? times_each(load_point(value), load_point(factor)) : load_point(value);
}

static void store_elements(const bundle *b, int k, point value) {
    const sf_end *spec = &b->pattern->end[SF_STORE];
    const number *factors = b->arguments->table[SF_STORE_FACTORS];
    element e[SF_LANES];
    number factor[SF_LANES] = {0};
    for (int line = 0; line < SF_LANES; line++) {
        e[line] = find_element(b, SF_STORE, line, k);
        if (spec->factors && e[line].address) {
            factor[line] = factors[e[line].index];
        }
    }
    value = spec->factors ? times_each(conjugate(value), load_point(factor)) : value;
    value.re *= b->factor[SF_STORE][0];
    value.im *= b->factor[SF_STORE][1];
    for (int line = 0; line < SF_LANES; line++) {
        if (e[line].address) {
            e[line].address[0] = value.re[SF_LANE_OF(line)];
        }
        if (e[line].address && spec->form != SF_REAL) {
            const scalar im = value.im[SF_LANE_OF(line)] * (e[line].mirrored ? -1 : 1);
            e[line].address[1] = e[line].real ? 0 : im;
        }
    }
}

static void load_indexed(const bundle *b) {
    const bool in_a_row = are_in_a_row(b, SF_LOAD);
    for (int j = 0; j < b->pattern->end[SF_LOAD].points; j++) {
        const element e = find_vector(b, SF_LOAD, j);
        put_point(&b->line[b->places[SF_LOAD][j]],
                  in_a_row && e.address ? load_vector(b, e) : load_elements(b, j));
    }
}

static void store_indexed(const bundle *b) {
    const bool in_a_row = are_in_a_row(b, SF_STORE);
    for (int k = 0; k < b->pattern->end[SF_STORE].points; k++) {
        const element e = find_vector(b, SF_STORE, k);
        const point value = b->line[b->places[SF_STORE][k]];
        if (in_a_row && e.address) {
            store_vector(b, e, value);
        } else {
            store_elements(b, k, value);
        }
    }
}

/* Whether every point is stored as it is, but for its factor: as Bluestein's filter needs. */
static bool has_only_factors(const bundle *b) {
    const sf_end *spec = &b->pattern->end[SF_STORE];
    bool only = spec->factors && spec->form == SF_COMPLEX && !spec->across;
    for (int line = 0; only && line < SF_LANES; line++) {
        only = find_element(b, SF_STORE, line, spec->points - 1).address != NULL;
    }
    return only;
}

static void apply_store_factors(const bundle *b) {
    const number *factors = b->arguments->table[SF_STORE_FACTORS];
    for (int k = 0; k < b->pattern->end[SF_STORE].points; k++) {
        const number *first = factors + k * b->arguments->port[SF_STORE].step;
        char *at[SF_LANES];
        SF_UNROLL
        for (int line = 0; line < SF_LANES; line++) {
            at[line] = (char *)(first + b->at[line].coordinate);
        }
        point *p = &b->line[b->places[SF_STORE][k]];
        put_point(p, times_each(conjugate(*p), gather_point(at)));
    }
}

#endif
