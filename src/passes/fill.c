/* The values in a plan's tables, computed in long double and rounded once.
 *
 * Bluestein: with c[j] = w(j^2, 2 n), bin k is c[k] times the convolution of x c with conj(c).
 * Rader: with g a primitive root of n, bin g^-s is x[0] plus the convolution of x[g^t] with
 * w(g^-t, n). */
#include "base/integers.h"
#include "base/roots.h"
#include "base/status.h"
#include "passes/tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void fill_twiddles(sf_column to, const sf_roots *roots, int64_t order, int64_t span) {
    for (int64_t i = 1; i < order / span; i++) {
        for (int64_t k = 0; k < span; k++) {
            sf_put(to, (i - 1) * span + k, sf_roots_at(roots, i * k));
        }
    }
}

/* Puts c[j], or its conjugate, at j for j < ahead, and at slots - j for 0 < j < behind. */
static void fill_chirp(sf_column to, const sf_roots *roots, int64_t n, int64_t ahead,
                       int64_t behind, int64_t slots, bool conjugate) {
    memset(to.data, 0, (size_t)slots * 2 * to.scalar_bytes);
    int64_t square = 0; /* j^2 modulo 2 n */
    for (int64_t j = 0; j < sf_max(ahead, behind); j++) {
        sf_wide value = sf_roots_at(roots, square);
        value.im = conjugate ? -value.im : value.im;
        if (j < ahead) {
            sf_put(to, j, value);
        }
        if (j > 0 && j < behind) {
            sf_put(to, slots - j, value);
        }
        square += 2 * j + 1;
        square -= square >= 2 * n ? 2 * n : 0;
    }
}

static void fill_rader_filter(sf_column to, const sf_roots *roots, int prime) {
    const int64_t g = sf_primitive_root(prime);
    int64_t power = 1;
    for (int t = 0; t < prime - 1; t++) {
        sf_put(to, t == 0 ? 0 : prime - 1 - t, sf_roots_at(roots, power));
        power = power * g % prime;
    }
}

/* Both halves of the convolution are forward transforms, which would reverse the result. With
 * SF_TABLE_FILTER, Bluestein undoes that by conjugating between them, and point i of middle
 * butterfly b is at i * butterflies + b. */
static void put_filter_spectrum(sf_column to, const sf_table *table, const sf_wide *spectrum) {
    const sf_line *line = &table->line;
    const bool by_butterfly = table->kind == SF_TABLE_FILTER;
    const int radix = by_butterfly ? line->radix[line->stage_count - 1] : 1;
    const long double sign = by_butterfly && line->method == SF_BLUESTEIN ? -1 : 1;
    for (int k = 0; k < line->padded; k++) {
        int slot = 0;
        for (int stage = line->split_count, rest = k; stage < line->stage_count; stage++) {
            slot = slot * line->radix[stage] + rest % line->radix[stage];
            rest /= line->radix[stage];
        }
        sf_put(to, slot % radix * (line->padded / radix) + slot / radix,
               (sf_wide){spectrum[k].re / line->padded, sign * spectrum[k].im / line->padded});
    }
}

static surefft_status fill_filter(sf_column to, const sf_roots *roots, const sf_table *table) {
    const sf_line *line = &table->line;
    const size_t bytes = 2 * (size_t)line->padded * sizeof(sf_wide);
    sf_wide *filter = malloc(bytes);
    if (!filter) {
        return SF_OUT_OF_MEMORY(bytes, "a convolution's filter");
    }
    sf_wide *spectrum = filter + line->padded;
    const sf_column wide = {filter, sizeof(long double)};
    if (line->method == SF_RADER) {
        fill_rader_filter(wide, roots, line->rough);
    } else {
        fill_chirp(wide, roots, line->rough, sf_line_rough_outputs(line),
                   sf_line_rough_inputs(line), line->padded, true);
    }
    const surefft_status status = sf_wide_transform(filter, spectrum, line->padded);
    if (status == SUREFFT_OK) {
        put_filter_spectrum(to, table, spectrum);
    }
    free(filter);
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

/* Returns the order of the roots of unity that a table is made from, or 1 if it needs none. A sine
 * takes as long as twenty products, so only a short table of plain roots does without them. */
static int64_t order_of_roots(const sf_table *table) {
    const sf_table_kind kind = table->kind;
    if (kind == SF_TABLE_ROOTS || kind == SF_TABLE_INCREMENTS) {
        return table->count > (int64_t)4 << sf_roots_shift(table->order) ? table->order : 1;
    }
    if (kind == SF_TABLE_FILTER || kind == SF_TABLE_SLOT_FILTER) {
        return (int64_t)table->line.rough * (table->line.method == SF_RADER ? 1 : 2);
    }
    return sf_max(table->order, 1) *
           (kind == SF_TABLE_CHIRP || kind == SF_TABLE_LONG_FILTER ? 2 : 1);
}

static void fill_roots(sf_column to, const sf_roots *roots, const sf_table *table) {
    const bool by_products = order_of_roots(table) == table->order;
    for (int64_t k = 0; k < table->count; k++) {
        const int64_t power = table->first + k * sf_abs(table->step);
        const sf_wide root = by_products ? sf_roots_at(roots, power) : sf_root(power, table->order);
        const long double factor = edge_factor(&table->edges, k, table->count);
        sf_put(to, k,
               (sf_wide){root.re * factor - (table->kind == SF_TABLE_INCREMENTS),
                         root.im * (table->step < 0 ? -factor : factor)});
    }
}

const long double sf_window_terms[][3] = {[SUREFFT_NO_WINDOW] = {1},
                                          [SUREFFT_HANN] = {0.5L, -0.5L},
                                          [SUREFFT_HAMMING] = {0.54L, -0.46L},
                                          [SUREFFT_BLACKMAN] = {0.42L, -0.5L, 0.08L}};

/* Returns the weight of sample i. The table's `order` is the number of samples, and its `step` is
 * the surefft_window. The named windows are sums of cosines, and a window of one sample is 1.
 * cosine.c uses SUREFFT_NO_WINDOW for a table of ones with other values at its edges. */
static long double window_at(const sf_table *table, const sf_roots *roots, int64_t i) {
    const int64_t n = table->order;
    if (i >= n || table->values || n == 1) {
        return i >= n ? 0 : table->values ? table->values[i] : 1;
    }
    const long double *term = sf_window_terms[table->step];
    return edge_factor(&table->edges, i, n) * (term[0] + term[1] * sf_roots_at(roots, i).re +
                                               term[2] * sf_roots_at(roots, 2 * i % n).re);
}

static void fill_window(sf_column to, const sf_roots *roots, const sf_table *table) {
    for (int64_t k = 0; k < table->count; k++) {
        sf_put(to, k,
               (sf_wide){window_at(table, roots, 2 * k), window_at(table, roots, 2 * k + 1)});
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

surefft_status sf_tables_fill(const sf_tables *tables, sf_table_filler *own, char *memory) {
    for (int i = 0; i < tables->count; i++) {
        const sf_table *table = &tables->table[i];
        const sf_column to = {memory + table->offset, (size_t)tables->scalar_bytes};
        sf_roots roots;
        SF_TRY(sf_roots_create(&roots, order_of_roots(table)));
        const surefft_status status = fill_table(to, &roots, table, own);
        sf_roots_destroy(&roots);
        SF_TRY(status);
    }
    return SUREFFT_OK;
}
