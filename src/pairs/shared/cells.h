/* Every set of pairs is cells of a table, numbered row by row: a triangle, a rectangle, or for a
 * list one long row. The files of this folder are also compiled for GPUs, so they include no
 * system header, and are valid C and C++. */
#ifndef SF_PAIRS_CELLS_H
#define SF_PAIRS_CELLS_H

typedef enum {
    SF_UPPER, /* the first four are surefft_pair_order's */
    SF_UPPER_DIAG,
    SF_LOWER,
    SF_LOWER_DIAG,
    SF_RECTANGLE,
    SF_LIST
} sf_pair_set_kind;

/* The table of all the pairs of a problem. */
typedef struct {
    int kind;
    int rows, columns;
    const int *list; /* i and j for each column, where the kernels can read it */
} sf_pair_set;

/* A box of cells, in which only the pairs from `first` up to `end` are wanted. */
typedef struct {
    sf_pair_set set;
    long long first, end;
    int row, column, rows, columns;
} sf_patch;

/* The pairs of a row lie in the columns from sf_row_begin up to sf_row_end. */
static inline int sf_row_begin(const sf_pair_set *set, int row) {
    return set->kind > SF_UPPER_DIAG ? 0 : row + (set->kind == SF_UPPER);
}

static inline int sf_row_end(const sf_pair_set *set, int row) {
    const int lower = set->kind == SF_LOWER || set->kind == SF_LOWER_DIAG;
    return lower ? row + (set->kind == SF_LOWER_DIAG) : set->columns;
}

/* The number of pairs above a row. Rows change their length evenly, so their mean length is that
 * of the first and the last. */
static inline long long sf_pairs_before(const sf_pair_set *set, int row) {
    const long long first = sf_row_end(set, 0) - sf_row_begin(set, 0);
    const long long last = sf_row_end(set, row - 1) - sf_row_begin(set, row - 1);
    return (first + last) * row / 2;
}

/* One pair. */
typedef struct {
    long long row;     /* of the result; -1 if the cell is not wanted */
    int first, second; /* signals, of which a rectangle's others come last */
} sf_cell;

/* Finds a cell by its distance from the patch's corner. A cell outside the patch is not wanted, and
 * has the signals of the nearest one inside. */
static inline sf_cell sf_cell_at(const sf_patch *patch, int down, int across) {
    const sf_pair_set *set = &patch->set;
    const int row = patch->row + (down < patch->rows ? down : patch->rows - 1);
    const int column = patch->column + (across < patch->columns ? across : patch->columns - 1);
    const long long pair = sf_pairs_before(set, row) + column - sf_row_begin(set, row);
    const int wanted = down < patch->rows && across < patch->columns &&
                       column >= sf_row_begin(set, row) && column < sf_row_end(set, row) &&
                       pair >= patch->first && pair < patch->end;
    sf_cell cell = {wanted ? pair - patch->first : -1, row, column};
    if (set->kind == SF_LIST) {
        cell.first = set->list[2LL * column];
        cell.second = set->list[2LL * column + 1];
    } else if (set->kind == SF_RECTANGLE) {
        cell.second += set->rows;
    }
    return cell;
}

/* False if a box within the patch, with its corner at (down, across), holds no pair of the set. */
static inline int sf_box_has_pairs(const sf_patch *patch, int down, int across, int rows,
                                   int columns) {
    const int row = patch->row + down;
    const int column = patch->column + across;
    return column + columns > sf_row_begin(&patch->set, row) &&
           column < sf_row_end(&patch->set, row + rows - 1);
}

#endif
