/* The CPU's twiddles, and the tables that say where points lie in its tiles. */
#include "device/cpu/engine.h"

#include "base/integers.h"
#include "device/cpu/recipe.h"

/* A vector has all its real parts first. */
static void fill_fold(const sf_table *table, const sf_roots *roots, sf_column to) {
    const int lanes = (int)table->step;
    const int piece = 16 / (int)to.scalar_bytes;
    const bool by_lane = table->kind == SF_TABLE_LANE_ROOTS;
    const int64_t vectors = table->count / table->inputs / (by_lane ? lanes : 1);
    const int64_t last = table->order / table->inputs - lanes;
    for (int64_t v = 0; v < vectors; v++) {
        for (int64_t k = 0; k < table->inputs; k++) {
            const int64_t first = sf_min(v * lanes, last);
            if (!by_lane) {
                sf_put(to, v * table->inputs + k, sf_roots_at(roots, k * first));
            }
            for (int lane = 0; by_lane && lane < lanes; lane++) {
                const int64_t row = first + SF_LINE_IN_LANE(lane, lanes, piece);
                const sf_wide root = sf_roots_at(roots, k * row);
                const int64_t index = 2 * (v * table->inputs + k) * lanes + lane;
                sf_put_scalar(to, index, root.re);
                sf_put_scalar(to, index + lanes, root.im);
            }
        }
    }
}

/* The point in a slot of a sub-line, given the one in the slot before. */
static int next_point(const sf_line *line, int64_t g, int point, int slot) {
    if (line->method != SF_RADER) {
        return slot;
    }
    return slot == 0 ? 1 : slot == line->padded ? 0 : (int)(point * g % line->rough);
}

/* Bluestein's result is in reverse order. A split stage starts where it finds a loaded point. */
static void fill_points(const sf_table *table, int32_t *to) {
    const sf_line *line = &table->line;
    const int64_t g = line->method == SF_RADER ? sf_primitive_root(line->rough) : 1;
    const int sub_lines = line->length / line->rough;
    const int span = table->kind == SF_TABLE_STARTS ? sf_line_span(line, (int)table->step) : 1;
    const int order = table->kind == SF_TABLE_STARTS ? span * line->radix[table->step] : 1;
    for (int slot = 0, point = 0; slot < line->rough; slot++) {
        point = next_point(line, g, point, slot);
        const int result = line->method == SF_BLUESTEIN && slot > 0 ? line->padded - slot : slot;
        for (int sub = 0; sub < sub_lines; sub++) {
            const int j = sub * line->rough + point;
            if (table->kind == SF_TABLE_STORE_PLACES) {
                to[sub + sub_lines * point] =
                    sf_line_place(line, sf_line_reverse(line, sub), result);
            } else if (j % order < span) {
                to[j / order * span + j % order] = sf_line_place(line, sub, slot);
            }
        }
    }
}

void sf_cpu_fill_table(sf_column to, const sf_roots *roots, const sf_table *table) {
    const sf_line *line = &table->line;
    int32_t *places = to.data;
    if (table->kind == SF_TABLE_COLUMNS || table->kind == SF_TABLE_MATRIX) {
        const bool matrix = table->kind == SF_TABLE_MATRIX;
        const int64_t row = matrix ? table->order / 2 : table->order / table->step - 1;
        for (int64_t i = 0; i < table->count; i++) {
            sf_put(to, i, sf_roots_at(roots, (i / row + matrix) * (i % row + 1) % table->order));
        }
    } else if (table->kind == SF_TABLE_VECTOR_ROOTS || table->kind == SF_TABLE_LANE_ROOTS) {
        fill_fold(table, roots, to);
    } else if (table->kind == SF_TABLE_BINS) {
        for (int k = 0; k < table->count; k++) {
            places[sf_line_reverse(line, k) / line->radix[line->stage_count - 1]] = k;
        }
    } else if (table->kind == SF_TABLE_STARTS && table->step >= line->split_count) {
        const int span = sf_line_span(line, (int)table->step);
        for (int b = 0; b < table->count; b++) {
            places[b] =
                sf_line_place(line, 0, b / span * span * line->radix[table->step] + b % span);
        }
    } else {
        fill_points(table, places);
    }
}
