/* The CPU's twiddles, and the tables that say where points lie in its tiles. */
#include "device/cpu/engine.h"

#include "base/integers.h"
#include "base/memo.h"
#include "base/odometer.h"
#include "device/cpu/recipe.h"

enum {
    MOST_LANES = 16,
    MOST_REMEMBERED_ROOTS = 1 << 11 /* larger tables would crowd the searches out of the memo */
};

/* A vector has all its real parts first. */
static void fill_lanes(sf_column to, int64_t at, const sf_roots *roots, int64_t k, int64_t first,
                       int lanes, const int *line_in_lane) {
    for (int lane = 0; lane < lanes; lane++) {
        const int64_t row = first + line_in_lane[lane];
        const sf_complex root = sf_roots_at(roots, k * row, to.scalar_bytes);
        sf_put_scalar(to, at + lane, root[0]);
        sf_put_scalar(to, at + lane + lanes, root[1]);
    }
}

static void fill_fold(const sf_table *table, const sf_roots *roots, sf_column to) {
    const int lanes = (int)table->step;
    const int piece = 16 / (int)to.scalar_bytes;
    int line_in_lane[MOST_LANES];
    for (int lane = 0; lane < lanes; lane++) {
        line_in_lane[lane] = SF_LINE_IN_LANE(lane, lanes, piece);
    }
    const bool by_lane = table->kind == SF_TABLE_LANE_ROOTS;
    const int64_t vectors = table->count / table->inputs / (by_lane ? lanes : 1);
    const int64_t last = table->order / table->inputs - lanes;
    for (int64_t v = 0; v < vectors; v++) {
        const int64_t first = sf_min(v * lanes, last);
        for (int64_t k = 0; k < table->inputs; k++) {
            const int64_t index = v * table->inputs + k;
            if (by_lane) {
                fill_lanes(to, 2 * index * lanes, roots, k, first, lanes, line_in_lane);
            } else {
                sf_put_root(to, index, roots, k * first);
            }
        }
    }
}

/* Many lengths are padded to the same multiple of 64, so the roots of those are remembered. */
static void recall_or_fill_fold(const sf_table *table, const sf_roots *roots, sf_column to) {
    static const char topic[] = "CPU fold";
    const int64_t arguments[] = {table->kind,  table->order,  table->step,
                                 table->count, table->inputs, (int64_t)to.scalar_bytes};
    const sf_memo_key key = {topic, arguments, sizeof arguments};
    const size_t bytes = (size_t)table->count * 2 * to.scalar_bytes;
    if (table->order % 64 != 0 || table->count > MOST_REMEMBERED_ROOTS) {
        fill_fold(table, roots, to);
    } else if (!sf_memo_find(key, to.data, bytes)) {
        fill_fold(table, roots, to);
        sf_memo_keep(key, to.data, bytes);
    }
}

/* The point in a slot of a sub-line, given the one in the slot before. */
static int next_point(const sf_line *line, int64_t g, int point, int slot) {
    if (line->method != SF_RADER) {
        return slot;
    }
    return slot == 0 ? 1 : slot == line->padded ? 0 : (int)(point * g % line->rough);
}

/* Counts through the places that the stages from `first` up to `end` span. The last stage's digit
 * is the lowest, unless they are `reversed`. The digit of stage `skipped` stays 0. */
static sf_odometer places_of(const sf_line *line, int first, int end, bool reversed, int skipped) {
    sf_odometer places = {0};
    for (int i = first; i < end; i++) {
        const int stage = reversed ? i : first + end - 1 - i;
        if (stage != skipped) {
            sf_odometer_add_digit(&places, line->radix[stage], sf_line_pitch(line, stage));
        }
    }
    return places;
}

/* A place is the sum of a slot's and a sub-line's, so the first sub-line's give all the others.
 * Bluestein's result is in reverse order. A split stage starts where it finds a loaded point. */
static void fill_points(const sf_table *table, int32_t *to) {
    const sf_line *line = &table->line;
    const bool stores = table->kind == SF_TABLE_STORE_PLACES;
    const int64_t sub_lines = table->count / line->rough;
    const int64_t point_step = stores ? sub_lines : 1;
    const int64_t sub_line_step = stores ? 1 : line->rough;
    const int64_t g = line->method == SF_RADER ? sf_primitive_root(line->rough) : 1;
    const int last = sf_line_place(line, 0, line->padded - 1);
    sf_odometer slots = places_of(line, line->split_count, line->stage_count, false, -1);
    for (int slot = 0, point = 0, before = 0; slot < line->rough; slot++) {
        point = next_point(line, g, point, slot);
        const int place = sf_odometer_next(&slots);
        const bool mirrored = stores && line->method == SF_BLUESTEIN && slot > 0;
        to[point * point_step] = mirrored ? last - before : place;
        before = place;
    }
    sf_odometer starts = places_of(line, 0, line->split_count, stores,
                                   table->kind == SF_TABLE_STARTS ? (int)table->step : -1);
    for (int64_t sub = 0; sub < sub_lines; sub++) {
        const int start = sf_odometer_next(&starts);
        for (int64_t point = 0; point < line->rough; point++) {
            to[sub * sub_line_step + point * point_step] = to[point * point_step] + start;
        }
    }
}

/* Puts w(j k, order) by rows of j, for `first` <= j and 0 < k <= `row`. */
static void fill_rows(sf_column to, const sf_roots *roots, const sf_table *table, int64_t first,
                      int64_t row) {
    for (int64_t j = first, index = 0; index < table->count; j++) {
        for (int64_t k = 0, power = j; k < row; k++) {
            sf_put_root(to, index++, roots, power);
            power += power + j < table->order ? j : j - table->order;
        }
    }
}

/* ---- The interleaved kernel. In its tables, `inputs` is the complex numbers in a vector. ---- */

/* The first of `count` things in a vector, where the last vector overlaps the one before. */
static int64_t first_in_vector(int64_t vector, int64_t size, int64_t count) {
    return sf_min(vector * size, sf_max(count - size, 0));
}

/* The first stage has, for each butterfly, the place of its columns and then the row of each one.
 * Its table's `first` is the distance between groups of rows. A later stage has the place of each
 * butterfly's first bin. */
static void fill_offsets(const sf_table *table, int64_t number_bytes, int32_t *to) {
    const sf_line *line = &table->line;
    const int64_t a = line->radix[0];
    const int64_t row_vectors = sf_divide_up(a, table->inputs);
    const int64_t columns = line->length / a;
    const int64_t b = line->stage_count == 3 ? line->radix[1] : 1;
    const int64_t c = columns / b;
    const int32_t *end = to + table->count;
    for (int64_t v = 0; table->step == 0 && to < end; v++) {
        const int64_t first = first_in_vector(v, table->outputs, columns);
        *to++ = (int32_t)(first * number_bytes);
        for (int64_t j = first; j < first + table->outputs; j++) {
            *to++ = (int32_t)(j % c * table->first +
                              j / c * row_vectors * table->inputs * number_bytes);
        }
    }
    const bool in_place = table->step + 1 < line->stage_count;
    for (int64_t row = 0; to < end; row++) {
        for (int64_t v = 0; v < row_vectors; v++) {
            const int64_t k = in_place ? v * table->inputs : first_in_vector(v, table->inputs, a);
            *to++ = (int32_t)((row * a + k) * number_bytes);
        }
    }
}

/* The roots of a first stage that sums, by rows of j. */
static void fill_summed_roots(sf_column to, const sf_roots *roots, const sf_table *table) {
    const int64_t radix = table->line.radix[0];
    const int64_t half = radix / 2;
    const int64_t row = sf_round_up(half, table->inputs);
    sf_complex known[SF_CPU_LARGEST_SUMMED];
    for (int64_t k = 0; k <= half; k++) {
        known[k] = sf_roots_at(roots, k * (table->order / radix), to.scalar_bytes);
        known[k == 0 ? 0 : radix - k] = known[k] * (sf_complex){1, -1};
    }
    for (int64_t i = 0; i < row; i++) {
        const int64_t k =
            1 + first_in_vector(i / table->inputs, table->inputs, half) + i % table->inputs;
        for (int64_t j = 0, power = k; j < half; j++) {
            sf_put(to, j * row + i, known[power]);
            power += power + k < radix ? k : k - radix;
        }
    }
}

/* A later stage's twiddles: for each butterfly, a vector for each point but the first. They are
 * conjugated if the table's `first` is set. */
static void fill_row_roots(sf_column to, const sf_roots *roots, const sf_table *table) {
    const sf_line *line = &table->line;
    const int64_t a = line->radix[0];
    const int64_t radix = line->radix[table->step];
    const int64_t rows = table->step == 2 ? line->radix[1] : 1;
    const int64_t step = table->order / (a * rows * radix);
    const sf_complex signs = {1, table->first ? -1 : 1};
    int64_t index = 0;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t v = 0; v * table->inputs < a; v++) {
            const int64_t first = row * a + first_in_vector(v, table->inputs, a);
            for (int64_t i = 1; i < radix; i++) {
                for (int64_t k = first; k < first + table->inputs; k++) {
                    sf_put(to, index++, signs * sf_roots_at(roots, i * k * step, to.scalar_bytes));
                }
            }
        }
    }
}

/* ---- The dense kernel ---- */

/* The table has a row for each input, in vectors of `step` outputs. A row that is shorter than a
 * vector ends in zeros. */
static void fill_dense(sf_column to, const sf_roots *roots, const sf_table *table) {
    const int64_t row = sf_round_up(table->outputs, table->step);
    for (int64_t i = 0; i < row; i++) {
        const int64_t k =
            first_in_vector(i / table->step, table->step, table->outputs) + i % table->step;
        double column[SF_CPU_LONGEST_DENSE] = {0};
        if (k < table->outputs) {
            sf_matrix_weights(&table->matrix, roots, to.scalar_bytes, k, table->inputs, column);
        }
        for (int64_t j = 0; j < table->inputs; j++) {
            sf_put_scalar(to, j * row + i, column[j]);
        }
    }
}

void sf_cpu_fill_table(sf_column to, const sf_roots *roots, const sf_table *table) {
    const sf_line *line = &table->line;
    int32_t *places = to.data;
    if (table->kind == SF_TABLE_COLUMNS) {
        fill_rows(to, roots, table, 0, table->order / table->step - 1);
    } else if (table->kind == SF_TABLE_MATRIX) {
        fill_rows(to, roots, table, 1, table->order / 2);
    } else if (table->kind == SF_TABLE_VECTOR_ROOTS || table->kind == SF_TABLE_LANE_ROOTS) {
        recall_or_fill_fold(table, roots, to);
    } else if (table->kind == SF_TABLE_ROW_ROOTS) {
        (table->step == 0 ? fill_summed_roots : fill_row_roots)(to, roots, table);
        sf_put(to, table->count - 1, (sf_complex){0, 0});
    } else if (table->kind == SF_TABLE_OFFSETS) {
        fill_offsets(table, 2 * (int64_t)to.scalar_bytes, places);
    } else if (table->kind == SF_TABLE_DENSE) {
        fill_dense(to, roots, table);
    } else if (table->kind == SF_TABLE_BINS) {
        for (int k = 0; k < table->count; k++) {
            places[sf_line_reverse(line, k) / line->radix[line->stage_count - 1]] = k;
        }
    } else if (table->kind == SF_TABLE_STARTS && table->step >= line->split_count) {
        sf_odometer starts =
            places_of(line, line->split_count, line->stage_count, false, (int)table->step);
        for (int b = 0; b < table->count; b++) {
            places[b] = sf_odometer_next(&starts);
        }
    } else {
        fill_points(table, places);
    }
}
