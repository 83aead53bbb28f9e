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
           a->edges.last == b->edges.last && memcmp(&a->line, &b->line, sizeof a->line) == 0;
}

surefft_status sf_tables_add(sf_tables *tables, sf_table *table) {
    for (int i = 0; i < tables->count; i++) {
        if (same_table(&tables->table[i], table)) {
            table->offset = tables->table[i].offset;
            return SUREFFT_OK;
        }
    }
    const int entry_bytes = table->kind >= SF_TABLE_POWERS ? 4 : 2 * tables->scalar_bytes;
    table->offset = tables->bytes;
    SF_TRY(sf_append((void *)&tables->table, &tables->count, table, sizeof *table));
    tables->bytes += sf_round_up(table->count * entry_bytes, SF_ALIGNMENT);
    return SUREFFT_OK;
}

surefft_status sf_tables_place(sf_tables *tables, sf_table table, int64_t *offset) {
    SF_TRY(sf_tables_add(tables, &table));
    *offset = table.offset;
    return SUREFFT_OK;
}

static sf_table plain(sf_table_kind kind, int64_t order, int64_t step, int64_t count) {
    return (sf_table){.kind = kind, .order = order, .step = step, .count = count};
}

static sf_table of_line(sf_table_kind kind, const sf_line *line, int64_t count) {
    return (sf_table){.kind = kind, .count = count, .line = *line};
}

/* A table with no entries is not wanted. */
static void list_line_tables(const sf_line *line, sf_table wanted[SF_TABLE_ROLES]) {
    for (int stage = 0; stage < line->stage_count; stage++) {
        const int64_t span = sf_line_span(line, stage);
        const int64_t order = span * line->radix[stage];
        wanted[stage] = plain(SF_TABLE_TWIDDLES, order, span, span > 1 ? order - span : 0);
    }
    if (line->method == SF_RADER || line->method == SF_BLUESTEIN) {
        wanted[SF_FILTER] = of_line(SF_TABLE_FILTER, line, line->padded);
    }
    if (line->method == SF_BLUESTEIN) {
        wanted[SF_CHIRP] = plain(SF_TABLE_CHIRP, line->rough, 0, line->rough);
    }
    if (line->method == SF_RADER) {
        wanted[SF_POWERS] = of_line(SF_TABLE_POWERS, line, line->padded);
        wanted[SF_SLOTS] = of_line(SF_TABLE_SLOTS, line, line->rough);
    }
}

static surefft_status add_wanted(sf_tables *tables, const sf_table *wanted, sf_pass *pass) {
    for (int role = 0; role < SF_TABLE_ROLES; role++) {
        if (wanted[role].count > 0) {
            SF_TRY(sf_tables_place(tables, wanted[role], &pass->table[role]));
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_tables_add_for_hooks(sf_tables *tables, sf_pass *pass) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    const int64_t length = pattern->length;
    sf_table wanted[SF_TABLE_ROLES] = {0};
    if (pattern->unpacks || pattern->end[SF_LOAD].form == SF_PACKED ||
        pattern->end[SF_STORE].form == SF_PACKED) {
        wanted[SF_HALF_TURN] = plain(SF_TABLE_ROOTS, 2 * length, 1, length / 2 + 1);
    }
    if (pattern->twiddled) {
        const int64_t order = pass->twiddle_order;
        const int64_t fine = (int64_t)1 << sf_roots_shift(order);
        wanted[SF_FINE] = plain(SF_TABLE_INCREMENTS, order, 1, fine);
        wanted[SF_COARSE] = plain(SF_TABLE_ROOTS, order, fine, sf_divide_up(order, fine));
    }
    return add_wanted(tables, wanted, pass);
}

surefft_status sf_tables_add_for_pass(sf_tables *tables, sf_pass *pass) {
    sf_table wanted[SF_TABLE_ROLES] = {0};
    list_line_tables(&pass->recipe.line, wanted);
    SF_TRY(add_wanted(tables, wanted, pass));
    return sf_tables_add_for_hooks(tables, pass);
}
