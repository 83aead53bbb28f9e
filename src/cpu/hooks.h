/* Loading and storing a tile, with all that a pass does to its points on the way: see sf_form. The
 * formulas are those of src/cuda/kernels/hooks.cuh and ends.cuh. */
#ifndef SF_HOOKS_H
#define SF_HOOKS_H

#include "cpu/move.h"
#include "plan/pass.h"

typedef struct {
    const sf_recipe *recipe;
    const sf_arguments *arguments;
    sf_location at[SF_LANES];
    int used;            /* lanes from here on repeat the last line */
    scalar factor[2][2]; /* by end and part */
    point *line;
    point *spectra; /* in order, for a form that mixes */
} tile;

static const int32_t *places_of(const tile *t, int end) {
    return t->arguments->table[end == SF_LOAD ? SF_LOAD_PLACES : SF_STORE_PLACES];
}

/* Moves the line itself, or one of its spectra, or one part of it, which lies `offset` bytes on.
 * If `second`, lines with one row load that row again, and store nothing. */
static void move_part(const tile *t, int end, rows r, int64_t offset, bool second) {
    const sf_port_arguments *port = &t->arguments->port[end];
    r.stride = port->stride;
    r.count = t->recipe->pattern.end[end].points;
    r.used = t->used;
    memcpy(r.factor, t->factor[end], sizeof r.factor);
    for (int lane = 0; lane < SF_LANES; lane++) {
        const bool absent = second && !t->at[lane].has_partner;
        r.start[lane] = port->data + t->at[lane].offset[end] + (absent ? 0 : offset);
    }
    move_rows(&r, t->recipe->pattern.end[end].interleaved, end == SF_STORE);
}

/* The second rows go first: where a line has none, they land on its first row and are overwritten.
 */
static void move_points(const tile *t, int end) {
    const sf_end *shape = &t->recipe->pattern.end[end];
    const sf_port_arguments *port = &t->arguments->port[end];
    const rows line = {.tile = t->line, .places = places_of(t, end)};
    if (shape->form == SF_TWO_SPECTRA) {
        move_part(t, end, (rows){.tile = t->spectra + shape->points}, port->partner, true);
    } else if (!shape->interleaved && shape->form != SF_REAL) {
        rows imaginary = line;
        imaginary.first_part = 1;
        move_part(t, end, imaginary, port->imaginary, true);
    }
    move_part(t, end, sf_form_mixes(shape->form) ? (rows){.tile = t->spectra} : line, 0, false);
}

SF_INLINE void unpack(point *low, point *high, number w) {
    const point even = plus(*low, conjugate(*high));
    const point odd = times_minus_i(times(minus(*low, conjugate(*high)), w));
    *low = plus(even, odd);
    *high = conjugate(minus(even, odd));
}

/* Where the second of the two points that belong to bins k and n - k lies among the spectra. */
static int second_point(const sf_end *shape, int length, int k) {
    return shape->form == SF_PACKED ? length - k : shape->points + k;
}

static void mix_spectra(const tile *t) {
    const sf_end *shape = &t->recipe->pattern.end[SF_LOAD];
    const int length = t->recipe->line.length;
    const int32_t *places = places_of(t, SF_LOAD);
    const number *half_turn = t->arguments->table[SF_HALF_TURN];
    for (int k = 0; 2 * k <= length; k++) {
        point low = t->spectra[k];
        point high = t->spectra[second_point(shape, length, k)];
        if (k == 0 || (shape->form == SF_TWO_SPECTRA && 2 * k == length)) {
            low.im = high.im = (lanes){0};
        }
        if (shape->form == SF_PACKED) {
            unpack(&low, &high, half_turn[k]);
        } else {
            const point turned = times_minus_i(high);
            high = conjugate(minus(low, turned));
            low = plus(low, turned);
        }
        t->line[places[k == 0 ? 0 : length - k]] = high;
        t->line[places[k]] = low;
    }
}

static void separate_spectra(const tile *t) {
    const sf_end *shape = &t->recipe->pattern.end[SF_STORE];
    const int length = t->recipe->line.length;
    const int32_t *places = places_of(t, SF_STORE);
    const number *half_turn = t->arguments->table[SF_HALF_TURN];
    for (int k = 0; 2 * k <= length; k++) {
        point low = t->line[places[k]];
        point high = t->line[places[k == 0 ? 0 : length - k]];
        if (shape->form == SF_PACKED) {
            unpack(&low, &high, half_turn[k]);
        } else {
            const point mirror = conjugate(high);
            high = times_minus_i(minus(low, mirror));
            low = plus(low, mirror);
        }
        t->spectra[second_point(shape, length, k)] = high;
        t->spectra[k] = low;
    }
}

/* A point of a long line, lane by lane. */
typedef struct {
    scalar *address; /* NULL if it does not exist */
    int64_t index;
    bool mirrored, real;
} element;

SF_INLINE element find_element(const tile *t, int end, int lane, int j) {
    const sf_port_arguments *port = &t->arguments->port[end];
    const sf_form form = t->recipe->pattern.end[end].form;
    const int64_t whole = t->arguments->real_length;
    element e = {.index = t->at[lane].coordinate + j * port->step};
    e.mirrored = form == SF_MIRRORED && 2 * e.index > whole;
    e.real = form >= SF_ONE_SIDED && (e.index == 0 || 2 * e.index == whole);
    if (e.index < port->count && !(e.mirrored && t->at[lane].own_mirror)) {
        const int64_t reflection = e.mirrored ? (whole - 2 * e.index) * port->mirror : 0;
        e.address =
            (scalar *)(port->data + (t->at[lane].offset[end] + j * port->stride + reflection));
    }
    return e;
}

SF_INLINE point spread(const number each[SF_LANES]) {
    return unzip(load_lanes((const char *)each), load_lanes((const char *)each + sizeof(lanes)));
}

static void load_indexed(const tile *t) {
    const sf_end *shape = &t->recipe->pattern.end[SF_LOAD];
    const number *factors = t->arguments->table[SF_LOAD_FACTORS];
    const scalar sign = t->factor[SF_LOAD][1];
    for (int j = 0; j < shape->points; j++) {
        number value[SF_LANES] = {0};
        number factor[SF_LANES] = {0};
        for (int lane = 0; lane < SF_LANES; lane++) {
            const element e = find_element(t, SF_LOAD, lane, j);
            if (!e.address) {
                continue;
            }
            const bool complex = shape->form != SF_REAL && !e.real;
            value[lane].re =
                e.real && shape->form == SF_ONE_SIDED ? e.address[0] / 2 : e.address[0];
            value[lane].im = complex ? e.address[1] * (e.mirrored ? -sign : sign) : 0;
            if (shape->factors) {
                factor[lane] = factors[e.index];
            }
        }
        t->line[places_of(t, SF_LOAD)[j]] =
            shape->factors ? times_each(spread(value), spread(factor)) : spread(value);
    }
}

static void store_indexed(const tile *t) {
    const sf_end *shape = &t->recipe->pattern.end[SF_STORE];
    const number *factors = t->arguments->table[SF_STORE_FACTORS];
    for (int k = 0; k < shape->points; k++) {
        element e[SF_LANES];
        number factor[SF_LANES] = {0};
        for (int lane = 0; lane < t->used; lane++) {
            e[lane] = find_element(t, SF_STORE, lane, k);
            if (shape->factors && e[lane].address) {
                factor[lane] = factors[e[lane].index];
            }
        }
        point value = t->line[places_of(t, SF_STORE)[k]];
        value = shape->factors ? times_each(conjugate(value), spread(factor)) : value;
        value.re *= t->factor[SF_STORE][0];
        value.im *= t->factor[SF_STORE][1];
        for (int lane = 0; lane < t->used; lane++) {
            if (e[lane].address) {
                e[lane].address[0] = value.re[lane];
            }
            if (e[lane].address && shape->form != SF_REAL) {
                const scalar im = e[lane].mirrored ? -value.im[lane] : value.im[lane];
                e[lane].address[1] = e[lane].real ? 0 : im;
            }
        }
    }
}

/* Multiplies points[places[k]] by the twiddles of a long line, for coordinates moved by `shift`. */
static void twiddle_points(const tile *t, point *points, const int32_t *places, int64_t shift) {
    const sf_arguments *arguments = t->arguments;
    const number *coarse = arguments->table[SF_COARSE];
    const number *fine = arguments->table[SF_FINE];
    const int64_t mask = ((int64_t)1 << arguments->twiddle_shift) - 1;
    int64_t step[SF_LANES];
    for (int lane = 0; lane < SF_LANES; lane++) {
        const sf_location *at = &t->at[lane];
        step[lane] = (at->coordinate + (at->has_partner ? shift : 0)) * arguments->twiddle_step;
    }
    for (int k = 1; k < t->recipe->pattern.end[SF_STORE].points; k++) {
        number high[SF_LANES];
        number low[SF_LANES];
        for (int lane = 0; lane < SF_LANES; lane++) {
            high[lane] = coarse[step[lane] * k >> arguments->twiddle_shift];
            low[lane] = fine[step[lane] * k & mask];
        }
        point *p = &points[places ? places[k] : k];
        *p = times_each(*p, plus(spread(high), times_each(spread(high), spread(low))));
    }
}

static void load_tile(const tile *t) {
    const sf_end *shape = &t->recipe->pattern.end[SF_LOAD];
    const int32_t *places = places_of(t, SF_LOAD);
    if (shape->indexed) {
        load_indexed(t);
        return;
    }
    move_points(t, SF_LOAD);
    if (sf_form_mixes(shape->form)) {
        mix_spectra(t);
    }
    for (int j = 0; shape->form == SF_REAL && j < shape->points; j++) {
        t->line[places[j]].im = (lanes){0};
    }
    if (shape->form == SF_ONE_SIDED) {
        t->line[places[0]] = (point){{t->line[places[0]].re / 2, {0}}};
        for (int j = shape->points; j < t->recipe->line.length; j++) {
            t->line[places[j]] = (point){0};
        }
    }
}

static void store_tile(const tile *t) {
    const sf_pattern *pattern = &t->recipe->pattern;
    const sf_end *shape = &pattern->end[SF_STORE];
    if (shape->indexed) {
        store_indexed(t);
        return;
    }
    if (sf_form_mixes(shape->form)) {
        separate_spectra(t);
    } else if (shape->form == SF_ONE_SIDED) {
        t->line[places_of(t, SF_STORE)[0]].im = (lanes){0};
    }
    if (pattern->twiddled && shape->form == SF_TWO_SPECTRA) {
        twiddle_points(t, t->spectra, NULL, 0);
        twiddle_points(t, t->spectra + shape->points, NULL, t->arguments->partner_weight);
    } else if (pattern->twiddled) {
        twiddle_points(t, t->line, places_of(t, SF_STORE), 0);
    }
    move_points(t, SF_STORE);
}

#endif
