/* Patches lie in bands of rows, and each is trimmed to the pairs that it has. */
#include "pairs/patches.h"

#include "base/integers.h"
#include "surefft_index.h"

#include <math.h>

static void find_cell(const sf_grid *grid, int64_t number, int *row, int *column) {
    surefft_index i = (surefft_index)(number / grid->columns);
    surefft_index j = (surefft_index)(number % grid->columns);
    /* A rectangle and a list are no order, so they keep those two. */
    const surefft_index_status status = surefft_pair_from_index(
        (surefft_pair_order)grid->kind, (surefft_index)grid->rows, (surefft_index)number, &i, &j);
    (void)status;
    *row = (int)i;
    *column = (int)j;
}

/* Neither end of a row ever moves left from one row to the next. */
static bool trim(sf_patch *patch) {
    const sf_grid *grid = &patch->grid;
    const int end_column = patch->column + patch->columns;
    int top = patch->row;
    int bottom = patch->row + patch->rows - 1;
    if (grid->kind == SF_UPPER || grid->kind == SF_UPPER_DIAG) {
        bottom = (int)sf_min(bottom, end_column - 1 - sf_row_begin(grid, 0));
    } else if (grid->kind == SF_LOWER || grid->kind == SF_LOWER_DIAG) {
        top = (int)sf_max(top, patch->column + 1 - sf_row_end(grid, 0));
    }
    patch->row = top;
    patch->rows = bottom - top + 1;
    patch->column = (int)sf_max(patch->column, sf_row_begin(grid, top));
    patch->columns = (int)sf_min(end_column, sf_row_end(grid, bottom)) - patch->column;
    return patch->rows > 0 && patch->columns > 0;
}

sf_patches sf_patches_cover(const sf_grid *grid, int64_t first, int64_t count, int rows,
                            int columns) {
    sf_patch whole = {.grid = *grid, .first = first, .end = first + count};
    int last_row;
    int last_column;
    find_cell(grid, first, &whole.row, &whole.column);
    find_cell(grid, first + count - 1, &last_row, &last_column);
    whole.rows = last_row - whole.row + 1;
    whole.column = whole.rows == 1 ? whole.column : 0;
    whole.columns = (whole.rows == 1 ? last_column + 1 : grid->columns) - whole.column;
    trim(&whole);
    const int64_t panels = sf_divide_up(whole.columns, columns);
    return (sf_patches){whole, rows, columns, panels, panels * sf_divide_up(whole.rows, rows)};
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

void sf_patch_shape(const sf_grid *grid, int64_t cells, int unit, int *rows, int *columns) {
    *rows = side_within((int64_t)sqrt((double)cells), grid->rows, unit);
    *columns = side_within(cells / *rows, grid->columns, unit);
    *rows = side_within(cells / *columns, grid->rows, unit);
}
