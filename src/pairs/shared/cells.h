/* Every set of pairs is cells of a grid, numbered row by row: a triangle, a rectangle, or for a
 * list one long row. The files of this folder are also compiled for GPUs, so they include nothing
 * but each other, and are valid C and C++. */
#ifndef SF_CELLS_H
#define SF_CELLS_H

typedef enum {
    SF_UPPER, /* the first four are surefft_pair_order's */
    SF_UPPER_DIAG,
    SF_LOWER,
    SF_LOWER_DIAG,
    SF_RECTANGLE,
    SF_LIST
} sf_grid_kind;

typedef struct {
    int kind;
    int rows, columns;
    const int *list; /* i and j for each column, where the kernels can read it */
} sf_grid;

/* A box of cells, in which only the pairs from `first` up to `end` are wanted. */
typedef struct {
    sf_grid grid;
    long long first, end;
    int row, column, rows, columns;
} sf_patch;

/* The columns of a row's pairs. */
static inline int sf_row_begin(const sf_grid *grid, int row) {
    return grid->kind > SF_UPPER_DIAG ? 0 : row + (grid->kind == SF_UPPER);
}

static inline int sf_row_end(const sf_grid *grid, int row) {
    const int lower = grid->kind == SF_LOWER || grid->kind == SF_LOWER_DIAG;
    return lower ? row + (grid->kind == SF_LOWER_DIAG) : grid->columns;
}

/* Rows change their length evenly, so their mean is that of the first and the last. */
static inline long long sf_pairs_before(const sf_grid *grid, int row) {
    const long long first = sf_row_end(grid, 0) - sf_row_begin(grid, 0);
    const long long last = sf_row_end(grid, row - 1) - sf_row_begin(grid, row - 1);
    return (first + last) * row / 2;
}

typedef struct {
    long long row;     /* of the result; -1 if the cell is not wanted */
    int first, second; /* signals, of which a rectangle's others come last */
} sf_cell;

/* Counts from the patch's corner. A cell beyond it has the signals of the nearest one inside. */
static inline sf_cell sf_cell_at(const sf_patch *patch, int down, int across) {
    const sf_grid *grid = &patch->grid;
    const int row = patch->row + (down < patch->rows ? down : patch->rows - 1);
    const int column = patch->column + (across < patch->columns ? across : patch->columns - 1);
    const long long pair = sf_pairs_before(grid, row) + column - sf_row_begin(grid, row);
    const int wanted = down < patch->rows && across < patch->columns &&
                       column >= sf_row_begin(grid, row) && column < sf_row_end(grid, row) &&
                       pair >= patch->first && pair < patch->end;
    sf_cell cell = {wanted ? pair - patch->first : -1, row, column};
    if (grid->kind == SF_LIST) {
        cell.first = grid->list[2LL * column];
        cell.second = grid->list[2LL * column + 1];
    } else if (grid->kind == SF_RECTANGLE) {
        cell.second += grid->rows;
    }
    return cell;
}

/* False if a box within the patch, with its corner at (down, across), holds no pair of the grid. */
static inline int sf_box_has_pairs(const sf_patch *patch, int down, int across, int rows,
                                   int columns) {
    const int row = patch->row + down;
    const int column = patch->column + across;
    return column + columns > sf_row_begin(&patch->grid, row) &&
           column < sf_row_end(&patch->grid, row + rows - 1);
}

#endif
