/* What a folded line needs besides its transforms: steps that sweep along it once. */
#ifndef SF_SWEEPS_H
#define SF_SWEEPS_H

#include "base/integers.h"
#include "device/cpu/kernels/stages.h"

/* One step's arrays. A step does the items from `first` up to `end` of as many as it was given. */
typedef struct {
    const sf_cpu_job *job;
    const sf_cpu_recipe *recipe;
    char *memory; /* the line's */
    lookahead *ahead;
    const sf_location *at;
    const number *from;
    number *to;
    number factors[2]; /* by end */
    const void *table;
} sweep;

typedef void step(const sweep *s, int64_t first, int64_t end, char *tile_memory);

static void multiply(const sweep *s, int64_t first, int64_t end, char *unused) {
    (void)unused;
    const sweep own = *s;
    const number *table = own.table;
    for (; first + SF_LANES <= end; first += SF_LANES) {
        const point value = scaled(load_point(own.from + first), own.factors[SF_LOAD]);
        store_point(own.to + first,
                    scaled(times_each(value, load_point(table + first)), own.factors[SF_STORE]));
    }
    for (; first < end; first++) {
        const point value = scaled(broadcast(own.from[first]), own.factors[SF_LOAD]);
        own.to[first] = first_lane(scaled(times(value, table[first]), own.factors[SF_STORE]));
    }
}

static void permute(const sweep *s, int64_t first, int64_t end, char *unused) {
    (void)unused;
    const sweep own = *s;
    const int32_t *indices = own.table;
    for (; first < end; first++) {
        memcpy(&own.to[first], &own.from[indices[first]], sizeof(number));
    }
}

static void clear(const sweep *s, int64_t first, int64_t end, char *unused) {
    (void)unused;
    memset(s->to + first, 0, (size_t)(end - first) * sizeof(number));
}

typedef struct {
    point low, high;
} bin_pair;

/* Bins from k on, and their mirrors. */
SF_INLINE bin_pair unpack_at(const sweep *s, int64_t length, int64_t k) {
    const number sign = s->factors[SF_LOAD];
    bin_pair p = {scaled(load_point(s->from + k), sign),
                  scaled(backwards(load_point(s->from + length - k - SF_LANES + 1)), sign)};
    const point w = load_point((const number *)s->table + k);
    unpack(&p.low, &p.high, times_each(minus(p.low, conjugate(p.high)), w));
    return p;
}

SF_INLINE void store_pair(const sweep *s, int64_t length, int64_t k, bin_pair p) {
    store_point(s->to + length - k - SF_LANES + 1, backwards(p.high));
    store_point(s->to + k, p.low);
}

/* Item i is the bins from 1 + i SF_LANES on. The last item also takes the vector that ends at the
 * middle, which it reads first, since the two may overlap and the step may be in place. */
static void unpack_bins(const sweep *s, int64_t first, int64_t end, char *unused) {
    (void)unused;
    const sweep own = *s;
    const int64_t length = own.job->pattern->length;
    const int64_t middle = length / 2 - SF_LANES + 1;
    const bool last = end == length / 2 / SF_LANES;
    const bin_pair inner = last ? unpack_at(&own, length, middle) : (bin_pair){0};
    for (int64_t k = 1 + first * SF_LANES; k < 1 + end * SF_LANES; k += SF_LANES) {
        store_pair(&own, length, k, unpack_at(&own, length, k));
    }
    if (last) {
        store_pair(&own, length, middle, inner);
    }
}

/* Copies between a buffer and a row whose strides, in scalars, may be constants. */
SF_INLINE void copy_row(number *restrict buffer, scalar *restrict row, int64_t stride,
                        int64_t imaginary, int64_t first, int64_t end, bool storing) {
    for (int64_t j = first; j < end; j++) {
        if (!storing) {
            buffer[j] = (number){row[j * stride], imaginary ? row[j * stride + imaginary] : 0};
            continue;
        }
        row[j * stride] = buffer[j].re;
        if (imaginary) {
            row[j * stride + imaginary] = buffer[j].im;
        }
    }
}

SF_INLINE void copy_points(const sweep *s, int side, int64_t first, int64_t end) {
    const sf_port_arguments *port = &s->job->arguments->port[side];
    const sf_form form = s->job->pattern->end[side].form;
    const bool alone = form == SF_REAL || (form == SF_TWO_REALS && !s->at->has_partner);
    const int64_t stride = port->stride / (int64_t)sizeof(scalar);
    scalar *row = (scalar *)(port->data + s->at->offset[side]);
    if (alone && stride == 1) {
        copy_row(s->to, row, 1, 0, first, end, side == SF_STORE);
    } else if (alone) {
        copy_row(s->to, row, stride, 0, first, end, side == SF_STORE);
    } else if (port->imaginary == sizeof(scalar) && stride == 2) {
        copy_row(s->to, row, 2, 1, first, end, side == SF_STORE);
    } else {
        /* Rows of a stride of 0 are read from one place. */
        const int64_t imaginary = port->imaginary / (int64_t)sizeof(scalar);
        copy_row(s->to, row, stride, imaginary, first, end, side == SF_STORE);
        for (int64_t j = first; imaginary == 0 && side == SF_LOAD && j < end; j++) {
            s->to[j].im = s->to[j].re;
        }
    }
}

/* Into the buffer `to`. Two spectra are conjugated here, if at all, and become the first less i
 * times the second. */
static void gather(const sweep *s, int64_t first, int64_t end, char *unused) {
    (void)unused;
    const sf_pattern *pattern = s->job->pattern;
    if (pattern->end[SF_LOAD].form != SF_TWO_SPECTRA) {
        copy_points(s, SF_LOAD, first, end);
        return;
    }
    const sf_port_arguments *port = &s->job->arguments->port[SF_LOAD];
    const char *row = port->data + s->at->offset[SF_LOAD];
    for (int64_t k = first; k < end; k++) {
        const number a = *(const number *)(row + k * port->stride);
        const number b =
            s->at->has_partner ? *(const number *)(row + k * port->stride + port->partner) : a;
        const scalar sign = s->factors[SF_LOAD].im;
        if (k > 0) {
            s->to[k] = (number){a.re + sign * b.im, sign * a.im - b.re};
            s->to[pattern->length - k] = (number){a.re - sign * b.im, -sign * a.im - b.re};
        } else {
            s->to[0] = (number){a.re, -b.re};
        }
    }
}

/* Out of the buffer `to`. */
static void scatter(const sweep *s, int64_t first, int64_t end, char *unused) {
    (void)unused;
    const sf_pattern *pattern = s->job->pattern;
    if (pattern->end[SF_STORE].form != SF_TWO_SPECTRA) {
        copy_points(s, SF_STORE, first, end);
        return;
    }
    const sf_port_arguments *port = &s->job->arguments->port[SF_STORE];
    char *row = port->data + s->at->offset[SF_STORE];
    for (int64_t k = first; k < end; k++) {
        const number low = s->to[k];
        const number high = s->to[k == 0 ? 0 : pattern->length - k];
        *(number *)(row + k * port->stride) = (number){low.re + high.re, low.im - high.im};
        if (s->at->has_partner) {
            *(number *)(row + k * port->stride + port->partner) =
                (number){low.im + high.im, high.re - low.re};
        }
    }
}

#endif
