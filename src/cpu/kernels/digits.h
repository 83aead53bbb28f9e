/* The hooks of a pass that is one digit of a long line: see src/plan/long_axis.c. */
#ifndef SF_KERNEL_DIGITS_H
#define SF_KERNEL_DIGITS_H

#include "cpu/kernels/bundle.h"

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
    const sf_end *shape = &b->pattern->end[SF_LOAD];
    const number *factors = b->arguments->table[SF_LOAD_FACTORS];
    const scalar sign = b->factor[SF_LOAD][1];
    for (int j = 0; j < shape->points; j++) {
        const element e = find_element(b, SF_LOAD, 0, j);
        point value = {0};
        if (e.address) {
            value = load_point(e.address);
            value.re *= e.real && shape->form == SF_ONE_SIDED ? (scalar)0.5 : 1;
            value.im = e.real ? (lanes){0} : value.im * (e.mirrored ? -sign : sign);
            value = shape->factors ? times(value, factors[e.index]) : value;
        }
        put_point(&b->line[b->places[SF_LOAD][j]], value);
    }
}

static void store_in_step(const bundle *b) {
    const sf_end *shape = &b->pattern->end[SF_STORE];
    const number *factors = b->arguments->table[SF_STORE_FACTORS];
    const scalar *scale = b->factor[SF_STORE];
    for (int k = 0; k < shape->points; k++) {
        const element e = find_element(b, SF_STORE, 0, k);
        if (e.address) {
            point value = b->line[b->places[SF_STORE][k]];
            value = shape->factors ? times(conjugate(value), factors[e.index]) : value;
            value = scaled(value, (number){scale[0], e.mirrored ? -scale[1] : scale[1]});
            value.im = e.real ? (lanes){0} : value.im;
            store_point(e.address, value);
        }
    }
}

static void load_indexed(const bundle *b) {
    const sf_end *shape = &b->pattern->end[SF_LOAD];
    const number *factors = b->arguments->table[SF_LOAD_FACTORS];
    const scalar sign = b->factor[SF_LOAD][1];
    for (int j = 0; j < shape->points; j++) {
        number value[SF_LANES] = {0};
        number factor[SF_LANES] = {0};
        for (int line = 0; line < SF_LANES; line++) {
            const element e = find_element(b, SF_LOAD, line, j);
            if (!e.address) {
                continue;
            }
            const bool complex = shape->form != SF_REAL && !e.real;
            value[line].re =
                e.real && shape->form == SF_ONE_SIDED ? e.address[0] / 2 : e.address[0];
            value[line].im = complex ? e.address[1] * (e.mirrored ? -sign : sign) : 0;
            if (shape->factors) {
                factor[line] = factors[e.index];
            }
        }
        b->line[b->places[SF_LOAD][j]] =
            shape->factors ? times_each(load_point(value), load_point(factor)) : load_point(value);
    }
}

static void store_indexed(const bundle *b) {
    const sf_end *shape = &b->pattern->end[SF_STORE];
    const number *factors = b->arguments->table[SF_STORE_FACTORS];
    for (int k = 0; k < shape->points; k++) {
        element e[SF_LANES];
        number factor[SF_LANES] = {0};
        for (int line = 0; line < SF_LANES; line++) {
            e[line] = find_element(b, SF_STORE, line, k);
            if (shape->factors && e[line].address) {
                factor[line] = factors[e[line].index];
            }
        }
        point value = b->line[b->places[SF_STORE][k]];
        value = shape->factors ? times_each(conjugate(value), load_point(factor)) : value;
        value.re *= b->factor[SF_STORE][0];
        value.im *= b->factor[SF_STORE][1];
        for (int line = 0; line < SF_LANES; line++) {
            if (e[line].address) {
                e[line].address[0] = value.re[SF_LANE_OF(line)];
            }
            if (e[line].address && shape->form != SF_REAL) {
                const scalar im = value.im[SF_LANE_OF(line)] * (e[line].mirrored ? -1 : 1);
                e[line].address[1] = e[line].real ? 0 : im;
            }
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
    for (int line = 0; line < SF_LANES; line++) {
        const sf_location *at = &b->at[line];
        step[line] = (at->coordinate + (at->has_partner ? shift : 0)) * arguments->twiddle_step;
    }
    bool uniform = true;
    for (int line = 1; line < SF_LANES; line++) {
        uniform &= step[line] == step[0];
    }
    for (int k = 1; k < b->pattern->end[SF_STORE].points; k++) {
        point *p = &points[places ? places[k] : k];
        if (uniform) {
            const number a = coarse[step[0] * k >> arguments->twiddle_shift];
            const number d = fine[step[0] * k & mask];
            *p = times(*p, (number){a.re + (a.re * d.re - a.im * d.im),
                                    a.im + (a.re * d.im + a.im * d.re)});
            continue;
        }
        number high[SF_LANES];
        number low[SF_LANES];
        for (int line = 0; line < SF_LANES; line++) {
            high[line] = coarse[step[line] * k >> arguments->twiddle_shift];
            low[line] = fine[step[line] * k & mask];
        }
        *p = times_each(*p, plus(load_point(high), times_each(load_point(high), load_point(low))));
    }
}

#endif
