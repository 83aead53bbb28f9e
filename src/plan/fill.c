/* The values in a plan's tables, computed in long double and rounded once.
 *
 * Bluestein: with c[j] = w(j^2, 2 n), bin k is c[k] times the convolution of x c with conj(c).
 * Rader: with g a primitive root of n, bin g^-s is x[0] plus the convolution of x[g^t] with
 * w(g^-t, n). */
#include "base/integers.h"
#include "base/roots.h"
#include "base/status.h"
#include "plan/tables.h"

#include <stdlib.h>
#include <string.h>

/* An array of complex numbers in any of the three precisions. */
typedef struct {
    void *data;
    size_t scalar_bytes;
} column;

static void put(column to, int64_t index, sf_wide value) {
    if (to.scalar_bytes == sizeof(float)) {
        ((float *)to.data)[2 * index] = (float)value.re;
        ((float *)to.data)[2 * index + 1] = (float)value.im;
    } else if (to.scalar_bytes == sizeof(double)) {
        ((double *)to.data)[2 * index] = (double)value.re;
        ((double *)to.data)[2 * index + 1] = (double)value.im;
    } else {
        ((sf_wide *)to.data)[index] = value;
    }
}

static surefft_status fill_twiddles(column to, int64_t order, int64_t span) {
    sf_roots roots;
    SF_TRY(sf_roots_create(&roots, order));
    for (int64_t i = 1; i < order / span; i++) {
        for (int64_t k = 0; k < span; k++) {
            put(to, (i - 1) * span + k, sf_roots_at(&roots, i * k));
        }
    }
    sf_roots_destroy(&roots);
    return SUREFFT_OK;
}

/* Puts c[j], or its conjugate, at j for j < ahead, and at slots - j for 0 < j < behind. */
static surefft_status fill_chirp(column to, int64_t n, int64_t ahead, int64_t behind, int64_t slots,
                                 bool conjugate) {
    sf_roots roots;
    SF_TRY(sf_roots_create(&roots, 2 * n));
    memset(to.data, 0, (size_t)slots * 2 * to.scalar_bytes);
    int64_t square = 0; /* j^2 modulo 2 n */
    for (int64_t j = 0; j < sf_max(ahead, behind); j++) {
        sf_wide value = sf_roots_at(&roots, square);
        value.im = conjugate ? -value.im : value.im;
        if (j < ahead) {
            put(to, j, value);
        }
        if (j > 0 && j < behind) {
            put(to, slots - j, value);
        }
        square += 2 * j + 1;
        square -= square >= 2 * n ? 2 * n : 0;
    }
    sf_roots_destroy(&roots);
    return SUREFFT_OK;
}

static surefft_status fill_rader_filter(sf_wide *filter, int prime) {
    sf_roots roots;
    SF_TRY(sf_roots_create(&roots, prime));
    const int64_t g = sf_primitive_root(prime);
    int64_t power = 1;
    for (int t = 0; t < prime - 1; t++) {
        filter[t == 0 ? 0 : prime - 1 - t] = sf_roots_at(&roots, power);
        power = power * g % prime;
    }
    sf_roots_destroy(&roots);
    return SUREFFT_OK;
}

/* Point i of middle butterfly b is at i * butterflies + b. Both halves of the convolution are
 * forward transforms: Bluestein conjugates between them, and Rader lets the result be reversed. */
static void put_filter_spectrum(column to, const sf_line *line, const sf_wide *spectrum) {
    const int radix = line->radix[line->stage_count - 1];
    const long double sign = line->method == SF_BLUESTEIN ? -1 : 1;
    for (int k = 0; k < line->padded; k++) {
        int slot = 0;
        for (int stage = line->split_count, rest = k; stage < line->stage_count; stage++) {
            slot = slot * line->radix[stage] + rest % line->radix[stage];
            rest /= line->radix[stage];
        }
        put(to, slot % radix * (line->padded / radix) + slot / radix,
            (sf_wide){spectrum[k].re / line->padded, sign * spectrum[k].im / line->padded});
    }
}

static surefft_status fill_filter(column to, const sf_line *line) {
    const size_t bytes = 2 * (size_t)line->padded * sizeof(sf_wide);
    sf_wide *filter = malloc(bytes);
    if (!filter) {
        return SF_OUT_OF_MEMORY(bytes, "a convolution's filter");
    }
    sf_wide *spectrum = filter + line->padded;
    surefft_status status = line->method == SF_RADER
                                ? fill_rader_filter(filter, line->rough)
                                : fill_chirp((column){filter, sizeof(long double)}, line->rough,
                                             sf_line_rough_outputs(line),
                                             sf_line_rough_inputs(line), line->padded, true);
    if (status == SUREFFT_OK) {
        status = sf_wide_transform(filter, spectrum, line->padded);
    }
    if (status == SUREFFT_OK) {
        put_filter_spectrum(to, line, spectrum);
    }
    free(filter);
    return status;
}

/* Visits every slot of a sub-line with the point that it holds, before and after. */
static void fill_indices(int32_t *to, sf_table_kind kind, const sf_line *line) {
    const bool rader = line->method == SF_RADER;
    const int64_t g = rader ? sf_primitive_root(line->rough) : 1;
    const int sub_lines = line->length / line->rough;
    int64_t power = 1;
    for (int slot = 0; slot < line->rough; slot++, power = power * g % line->rough) {
        const int point = !rader ? slot : slot < line->padded ? (int)power : 0;
        if (kind == SF_TABLE_POWERS && slot < line->padded) {
            to[slot] = point;
        } else if (kind == SF_TABLE_SLOTS) {
            to[point] = slot;
        }
        for (int sub = 0; kind == SF_TABLE_LOAD_PLACES && sub < sub_lines; sub++) {
            to[sub * line->rough + point] = sf_line_place(line, sub, slot);
        }
        for (int k = 0; kind == SF_TABLE_STORE_PLACES && k < sub_lines; k++) {
            to[k + sub_lines * point] = sf_line_place(line, sf_line_reverse(line, k), slot);
        }
    }
}

static surefft_status fill_table(const sf_table *table, column to) {
    switch (table->kind) {
    case SF_TABLE_ROOTS:
    case SF_TABLE_INCREMENTS:
        for (int64_t k = 0; k < table->count; k++) {
            const sf_wide root = sf_root(k * table->step, table->order);
            put(to, k, (sf_wide){root.re - (table->kind == SF_TABLE_INCREMENTS), root.im});
        }
        return SUREFFT_OK;
    case SF_TABLE_TWIDDLES:
        return fill_twiddles(to, table->order, table->step);
    case SF_TABLE_CHIRP:
        return fill_chirp(to, table->order, table->count, 0, table->count, false);
    case SF_TABLE_LONG_FILTER:
        return fill_chirp(to, table->order, table->outputs, table->inputs, table->count, true);
    case SF_TABLE_FILTER:
        return fill_filter(to, &table->line);
    default:
        fill_indices(to.data, table->kind, &table->line);
        return SUREFFT_OK;
    }
}

surefft_status sf_tables_fill(const sf_tables *tables, char *memory) {
    for (int i = 0; i < tables->count; i++) {
        const sf_table *table = &tables->table[i];
        SF_TRY(fill_table(table, (column){memory + table->offset, (size_t)tables->scalar_bytes}));
    }
    return SUREFFT_OK;
}
