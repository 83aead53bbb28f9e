/* The values in a plan's tables, computed in more precision than they keep.
 *
 * Bluestein: with c[j] = w(j^2, 2 n), bin k is c[k] times the convolution of x c with conj(c).
 * Rader: with g a primitive root of n, bin g^-s is x[0] plus the convolution of x[g^t] with
 * w(g^-t, n). */
#include "base/integers.h"
#include "base/memo.h"
#include "base/roots.h"
#include "base/status.h"
#include "base/twofold_transform.h"
#include "passes/tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void fill_twiddles(sf_column to, const sf_roots *roots, int64_t order, int64_t span) {
    for (int64_t i = 1; i < order / span; i++) {
        for (int64_t k = 0; k < span; k++) {
            sf_put_root(to, (i - 1) * span + k, roots, i * k);
        }
    }
}

static inline sf_complex get(sf_column from, int64_t index) {
    const float *narrow = from.data;
    const double *wide = from.data;
    return from.scalar_bytes == sizeof(float)
               ? (sf_complex){narrow[2 * index], narrow[2 * index + 1]}
               : (sf_complex){wide[2 * index], wide[2 * index + 1]};
}

/* As sf_put_root, but the column may also hold the sf_twofolds of a filter to be transformed. */
static inline void put_tap(sf_column to, int64_t index, const sf_roots *roots, int64_t power) {
    if (2 * to.scalar_bytes == sizeof(sf_twofold)) {
        ((sf_twofold *)to.data)[index] = sf_twofold_normalise(sf_roots_twofold(roots, power));
    } else {
        sf_put_root(to, index, roots, power);
    }
}

static inline void copy_tap(sf_column to, int64_t index, int64_t from) {
    if (2 * to.scalar_bytes == sizeof(sf_twofold)) {
        ((sf_twofold *)to.data)[index] = ((sf_twofold *)to.data)[from];
    } else {
        sf_put(to, index, get(to, from));
    }
}

/* Puts c[j], or its conjugate, at j for j < ahead, and at slots - j for 0 < j < behind. */
static void fill_chirp(sf_column to, const sf_roots *roots, int64_t n, int64_t ahead,
                       int64_t behind, int64_t slots, bool conjugate) {
    memset(to.data, 0, (size_t)slots * 2 * to.scalar_bytes);
    int64_t square = 0; /* j^2 modulo 2 n */
    for (int64_t j = 0; j < sf_max(ahead, behind); j++) {
        const int64_t power = conjugate && square > 0 ? 2 * n - square : square;
        put_tap(to, j < ahead ? j : slots - j, roots, power);
        if (j > 0 && j < ahead && j < behind) {
            copy_tap(to, slots - j, j);
        }
        square += 2 * j + 1;
        square -= square >= 2 * n ? 2 * n : 0;
    }
}

static void fill_rader_filter(sf_column to, const sf_roots *roots, int prime) {
    const int64_t g = sf_primitive_root(prime);
    int64_t power = 1;
    for (int t = 0; t < prime - 1; t++) {
        put_tap(to, t == 0 ? 0 : prime - 1 - t, roots, power);
        power = power * g % prime;
    }
}

/* All that decides the spectrum of a convolution's filter. */
typedef struct {
    int method, rough, padded, ahead, behind, scalar_bytes;
} filter;

/* Puts the bins in their natural order, divided by their count. */
static surefft_status compute_spectrum(sf_column to, const sf_roots *roots, const filter *of) {
    const size_t bytes = (size_t)of->padded * sizeof(sf_twofold);
    sf_twofold *values = malloc(bytes);
    if (!values) {
        return SF_OUT_OF_MEMORY(bytes, "a convolution's filter");
    }
    const sf_column taps = {values, sizeof(sf_twofold) / 2};
    if (of->method == SF_RADER) {
        fill_rader_filter(taps, roots, of->rough);
    } else {
        fill_chirp(taps, roots, of->rough, of->ahead, of->behind, of->padded, true);
    }
    sf_odometer places;
    const surefft_status status = sf_twofold_transform(values, of->padded, &places);
    const long double scale = 1.0L / of->padded;
    for (int k = 0; k < of->padded && status == SUREFFT_OK; k++) {
        const sf_wide bin = sf_wide_of(values[sf_odometer_next(&places)]);
        sf_put(to, k, (sf_complex){(double)(bin.re * scale), (double)(bin.im * scale)});
    }
    free(values);
    return status;
}

/* Both halves of the convolution are forward transforms, which would reverse the result. With
 * SF_TABLE_FILTER, Bluestein undoes that by conjugating between them, and point i of middle
 * butterfly b is at i * butterflies + b. If `mirrored`, bin k is at -k in the spectrum. */
static void put_in_slots(sf_column to, const sf_table *table, sf_column spectrum, bool mirrored) {
    const sf_line *line = &table->line;
    const bool by_butterfly = table->kind == SF_TABLE_FILTER;
    const int last = line->stage_count - 1;
    sf_odometer slots = {0};
    for (int stage = line->split_count; stage < last; stage++) {
        sf_odometer_add_digit(&slots, line->radix[stage],
                              sf_line_span(line, stage) / (by_butterfly ? line->radix[last] : 1));
    }
    sf_odometer_add_digit(&slots, line->radix[last],
                          by_butterfly ? line->padded / line->radix[last] : 1);
    const sf_complex signs = {1, by_butterfly && line->method == SF_BLUESTEIN ? -1 : 1};
    for (int k = 0; k < line->padded; k++) {
        const sf_complex bin = get(spectrum, mirrored && k > 0 ? line->padded - k : k);
        sf_put(to, sf_odometer_next(&slots), bin * signs);
    }
}

/* A spectrum is remembered, since it costs much more to compute than to copy. It serves any
 * radices, and both directions of a real line, whose filters are mirror images. */
static surefft_status fill_filter(sf_column to, const sf_roots *roots, const sf_table *table) {
    const sf_line *line = &table->line;
    const int ahead = line->method == SF_RADER ? 0 : sf_line_rough_outputs(line);
    const int behind = line->method == SF_RADER ? 0 : sf_line_rough_inputs(line);
    const filter wanted = {
        (int)line->method,          line->rough,         line->padded, (int)sf_max(ahead, behind),
        (int)sf_min(ahead, behind), (int)to.scalar_bytes};
    const size_t bytes = (size_t)line->padded * 2 * to.scalar_bytes;
    const sf_column spectrum = {malloc(bytes), to.scalar_bytes};
    if (!spectrum.data) {
        return SF_OUT_OF_MEMORY(bytes, "a filter's spectrum");
    }
    static const char topic[] = "filter";
    const sf_memo_key key = {topic, &wanted, sizeof wanted};
    const bool known = sf_memo_find(key, spectrum.data, bytes);
    const surefft_status status = known ? SUREFFT_OK : compute_spectrum(spectrum, roots, &wanted);
    if (status == SUREFFT_OK) {
        if (!known) {
            sf_memo_keep(key, spectrum.data, bytes);
        }
        put_in_slots(to, table, spectrum, ahead < behind);
    }
    free(spectrum.data);
    return status;
}

static void fill_powers(int32_t *to, sf_table_kind kind, int prime) {
    const int64_t g = sf_primitive_root(prime);
    int64_t power = 1;
    to[0] = prime - 1;
    for (int slot = 0; slot < prime - 1; slot++, power = power * g % prime) {
        if (kind == SF_TABLE_POWERS) {
            to[slot] = (int32_t)power;
        } else {
            to[power] = slot;
        }
    }
}

static long double edge_factor(const sf_edges *edges, int64_t index, int64_t count) {
    const double square = index == 0 ? edges->first : index == count - 1 ? edges->last : 0;
    return square > 0 ? sqrtl(square) : 1;
}

/* Returns the order of the roots of unity that a table is made from. */
static int64_t order_of_roots(const sf_table *table) {
    const sf_table_kind kind = table->kind;
    if (kind == SF_TABLE_FILTER || kind == SF_TABLE_SLOT_FILTER) {
        return (int64_t)table->line.rough * (table->line.method == SF_RADER ? 1 : 2);
    }
    return sf_max(table->order, 1) *
           (kind == SF_TABLE_CHIRP || kind == SF_TABLE_LONG_FILTER ? 2 : 1);
}

static void fill_roots(sf_column to, const sf_roots *roots, const sf_table *table) {
    const sf_complex subtracted = {table->kind == SF_TABLE_INCREMENTS, 0};
    const sf_complex signs = {1, table->step < 0 ? -1 : 1};
    for (int64_t k = 0; k < table->count; k++) {
        const sf_twofold root = sf_roots_twofold(roots, table->first + k * sf_abs(table->step));
        sf_complex value = root.high - subtracted + root.low;
        if (table->kind == SF_TABLE_ROTATIONS && (k == 0 || k == table->count - 1)) {
            const long double factor = edge_factor(&table->edges, k, table->count);
            const sf_wide wide = sf_wide_of(root);
            value = (sf_complex){(double)(wide.re * factor), (double)(wide.im * factor)};
        }
        sf_put(to, k, value * signs);
    }
}

const long double sf_window_terms[][3] = {[SUREFFT_NO_WINDOW] = {1},
                                          [SUREFFT_HANN] = {0.5L, -0.5L},
                                          [SUREFFT_HAMMING] = {0.54L, -0.46L},
                                          [SUREFFT_BLACKMAN] = {0.42L, -0.5L, 0.08L}};

/* Returns the weight of sample i. The table's `order` is the number of samples, and its `step` is
 * the surefft_window. The named windows are sums of cosines, and a window of one sample is 1.
 * cosine.c uses SUREFFT_NO_WINDOW for a table of ones with other values at its edges. */
static double window_at(const sf_table *table, const sf_roots *roots, int64_t i) {
    const int64_t n = table->order;
    if (i >= n || table->values || n == 1) {
        return i >= n ? 0 : table->values ? table->values[i] : 1;
    }
    const long double *term = sf_window_terms[table->step];
    const long double once = sf_wide_of(sf_roots_twofold(roots, i)).re;
    const long double twice = sf_wide_of(sf_roots_twofold(roots, 2 * i % n)).re;
    return (double)(edge_factor(&table->edges, i, n) *
                    (term[0] + term[1] * once + term[2] * twice));
}

static void fill_window(sf_column to, const sf_roots *roots, const sf_table *table) {
    for (int64_t k = 0; k < table->count; k++) {
        sf_put(to, k,
               (sf_complex){window_at(table, roots, 2 * k), window_at(table, roots, 2 * k + 1)});
    }
}

static surefft_status fill_table(sf_column to, const sf_roots *roots, const sf_table *table,
                                 sf_table_filler *own) {
    const sf_table_kind kind = table->kind;
    if (kind == SF_TABLE_FILTER || kind == SF_TABLE_SLOT_FILTER) {
        return fill_filter(to, roots, table);
    }
    if (kind == SF_TABLE_ROOTS || kind == SF_TABLE_INCREMENTS || kind == SF_TABLE_ROTATIONS) {
        fill_roots(to, roots, table);
    } else if (kind == SF_TABLE_TWIDDLES) {
        fill_twiddles(to, roots, table->order, table->step);
    } else if (kind == SF_TABLE_CHIRP) {
        fill_chirp(to, roots, table->order, table->count, 0, table->count, false);
    } else if (kind == SF_TABLE_LONG_FILTER) {
        fill_chirp(to, roots, table->order, table->outputs, table->inputs, table->count, true);
    } else if (kind == SF_TABLE_RADER_FILTER) {
        fill_rader_filter(to, roots, (int)table->order);
    } else if (kind == SF_TABLE_WINDOW) {
        fill_window(to, roots, table);
    } else if (kind == SF_TABLE_POWERS || kind == SF_TABLE_SLOTS) {
        fill_powers(to.data, kind, table->line.rough);
    } else {
        own(to, roots, table);
    }
    return SUREFFT_OK;
}

/* A table uses the roots of the one before it, if they are of the right order. */
surefft_status sf_tables_fill(const sf_tables *tables, sf_table_filler *own, char *memory) {
    sf_roots roots = {0};
    surefft_status status = SUREFFT_OK;
    for (int64_t i = 0, order = 0; i < tables->count && status == SUREFFT_OK; i++) {
        const sf_table *table = &tables->table[i];
        if (table->kind < SF_TABLE_POWERS && order_of_roots(table) != order) {
            order = order_of_roots(table);
            sf_roots_destroy(&roots);
            status = sf_roots_create(&roots, order);
        }
        const sf_column to = {memory + table->offset, (size_t)tables->scalar_bytes};
        status = status ? status : fill_table(to, &roots, table, own);
    }
    sf_roots_destroy(&roots);
    return status;
}
