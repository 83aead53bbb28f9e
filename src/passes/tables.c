/* Which tables a pass needs, and where they lie. */
#include "passes/tables.h"

#include "base/arrays.h"
#include "base/integers.h"
#include "base/roots.h"
#include "base/status.h"

#include <string.h>

static bool same_table(const sf_table *a, const sf_table *b) {
    return a->kind == b->kind && a->order == b->order && a->step == b->step &&
           a->count == b->count && a->inputs == b->inputs && a->outputs == b->outputs &&
           a->first == b->first && a->values == b->values && a->edges.first == b->edges.first &&
           a->edges.last == b->edges.last && memcmp(&a->line, &b->line, sizeof a->line) == 0 &&
           sf_matrices_are_same(&a->matrix, &b->matrix);
}

surefft_status sf_tables_add(sf_tables *tables, sf_table table, int64_t *offset) {
    for (int i = 0; i < tables->count; i++) {
        if (same_table(&tables->table[i], &table)) {
            *offset = tables->table[i].offset;
            return SUREFFT_OK;
        }
    }
    const int entry_bytes = table.kind >= SF_TABLE_POWERS ? 4 : 2 * tables->scalar_bytes;
    *offset = table.offset = tables->bytes;
    SF_TRY(sf_append((void *)&tables->table, &tables->count, &table, sizeof table));
    tables->bytes += sf_round_up(table.count * entry_bytes, SF_ALIGNMENT);
    return SUREFFT_OK;
}

surefft_status sf_tables_add_for_ends(sf_tables *tables, sf_pass *pass) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    if (pattern->unpacks || pattern->end[SF_LOAD].form == SF_PACKED ||
        pattern->end[SF_STORE].form == SF_PACKED) {
        const sf_table roots = {SF_TABLE_ROOTS, 2 * (int64_t)pattern->length, 1,
                                .count = pattern->length / 2 + 1};
        SF_TRY(sf_tables_add(tables, roots, &pass->table[SF_PACKING_ROOTS]));
    }
    if (!pattern->twiddled) {
        return SUREFFT_OK;
    }
    const int64_t order = pass->twiddle_order;
    const int64_t step = (int64_t)1 << sf_roots_shift(order);
    const sf_table coarse = {SF_TABLE_ROOTS, order, step, .count = sf_divide_up(order, step)};
    const sf_table fine = {SF_TABLE_INCREMENTS, order, 1, .count = step};
    SF_TRY(sf_tables_add(tables, coarse, &pass->table[SF_COARSE]));
    return sf_tables_add(tables, fine, &pass->table[SF_FINE]);
}

surefft_status sf_tables_add_for_method(sf_tables *tables, const sf_line *line,
                                        int64_t offsets[SF_TABLE_ROLES]) {
    if (line->method == SF_BLUESTEIN) {
        const sf_table chirp = {SF_TABLE_CHIRP, line->rough, .count = line->rough};
        return sf_tables_add(tables, chirp, &offsets[SF_CHIRP]);
    }
    const sf_table powers = {SF_TABLE_POWERS, .count = line->padded, .line = *line};
    const sf_table slots = {SF_TABLE_SLOTS, .count = line->rough, .line = *line};
    SF_TRY(sf_tables_add(tables, powers, &offsets[SF_POWERS]));
    return sf_tables_add(tables, slots, &offsets[SF_SLOTS]);
}

surefft_status sf_tables_add_for_pass(sf_tables *tables, sf_pass *pass) {
    const sf_line *line = &pass->recipe.line;
    for (int stage = 0; stage < line->stage_count; stage++) {
        const int64_t span = sf_line_span(line, stage);
        const int64_t order = span * line->radix[stage];
        const sf_table twiddles = {SF_TABLE_TWIDDLES, order, span, .count = order - span};
        SF_TRY(span > 1 ? sf_tables_add(tables, twiddles, &pass->table[stage]) : SUREFFT_OK);
    }
    if (line->method == SF_RADER || line->method == SF_BLUESTEIN) {
        const sf_table filter = {SF_TABLE_FILTER, .count = line->padded, .line = *line};
        SF_TRY(sf_tables_add(tables, filter, &pass->table[SF_FILTER]));
        SF_TRY(sf_tables_add_for_method(tables, line, pass->table));
    }
    return sf_tables_add_for_ends(tables, pass);
}
