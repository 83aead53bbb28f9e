/* Covers a range of pairs with patches, so that each signal's spectrum serves many pairs while it
 * is in a cache. Patches lie in bands of rows, and each is trimmed to the pairs that it has. */
#include "pairs/node.h"
#include "surefft_index.h"

#include <math.h>

static void find_cell(const sf_pair_set *set, int64_t number, int *row, int *column) {
    surefft_index i = (surefft_index)(number / set->columns);
    surefft_index j = (surefft_index)(number % set->columns);
    /* This refuses a rectangle or a list, and then leaves i and j as they are. */
    const surefft_index_status status = surefft_pair_from_index(
        (surefft_pair_order)set->kind, (surefft_index)set->rows, (surefft_index)number, &i, &j);
    (void)status;
    *row = (int)i;
    *column = (int)j;
}

/* Shrinks a patch to the box around its pairs, and returns whether it has any. It relies on neither
 * end of a row moving left from one row to the next. */
static bool trim(sf_patch *patch) {
    const sf_pair_set *set = &patch->set;
    const int end_column = patch->column + patch->columns;
    int top = patch->row;
    int bottom = patch->row + patch->rows - 1;
    if (set->kind == SF_UPPER || set->kind == SF_UPPER_DIAG) {
        bottom = (int)sf_min(bottom, end_column - 1 - sf_row_begin(set, 0));
    } else if (set->kind == SF_LOWER || set->kind == SF_LOWER_DIAG) {
        top = (int)sf_max(top, patch->column + 1 - sf_row_end(set, 0));
    }
    patch->row = top;
    patch->rows = bottom - top + 1;
    patch->column = (int)sf_max(patch->column, sf_row_begin(set, top));
    patch->columns = (int)sf_min(end_column, sf_row_end(set, bottom)) - patch->column;
    return patch->rows > 0 && patch->columns > 0;
}

sf_patches sf_patches_cover(const sf_pairs_run *run, const char *tables) {
    const sf_pairs_node *node = run->node;
    const sf_pair_set *set = &node->pairs->set;
    sf_patch whole = {
        .set = *set, .first = run->options.first, .end = run->options.first + run->options.count};
    whole.set.list = set->list ? (const int *)(tables + node->pairs->list_offset) : NULL;
    int last_row;
    int last_column;
    find_cell(set, whole.first, &whole.row, &whole.column);
    find_cell(set, whole.end - 1, &last_row, &last_column);
    whole.rows = last_row - whole.row + 1;
    whole.column = whole.rows == 1 ? whole.column : 0;
    whole.columns = (whole.rows == 1 ? last_column + 1 : set->columns) - whole.column;
    trim(&whole);
    const int64_t panels = sf_divide_up(whole.columns, node->columns);
    return (sf_patches){whole, node->rows, node->columns, panels,
                        panels * sf_divide_up(whole.rows, node->rows)};
}

bool sf_patches_get(const sf_patches *patches, int64_t index, sf_patch *patch) {
    const int down = (int)(index / patches->panels * patches->rows);
    const int across = (int)(index % patches->panels * patches->columns);
    *patch = patches->whole;
    patch->row += down;
    patch->column += across;
    patch->rows = (int)sf_min(patches->rows, patch->rows - down);
    patch->columns = (int)sf_min(patches->columns, patch->columns - across);
    return trim(patch);
}

static int side_within(int64_t most, int whole, int unit) {
    while (unit > 1 && unit > most) {
        unit /= 2;
    }
    return (int)sf_max(1, most >= whole ? whole : most / unit * unit);
}

void sf_patches_size(sf_pairs_node *node, int64_t cells, int unit) {
    const sf_pair_set *set = &node->pairs->set;
    node->rows = side_within((int64_t)sqrt((double)cells), set->rows, unit);
    node->columns = side_within(cells / node->rows, set->columns, unit);
    node->rows = side_within(cells / node->columns, set->rows, unit);
}
