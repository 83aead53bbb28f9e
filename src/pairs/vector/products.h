/* The cross-spectra of a patch, summed over windows for a box of cells at a time. */
#ifndef SF_VECTOR_PRODUCTS_H
#define SF_VECTOR_PRODUCTS_H

#include "pairs/vector/spectra.h"

enum {
    /* A box's sums take half of the registers: there are 32 with AVX-512, and else 16. */
    BOX_ROWS = 2,
    BOX_COLUMNS = sizeof(lanes) == 64 ? 4 : 2,
    /* Of the patch's spectra, for the bins that its boxes take in turn: half a first-level cache.
     */
    SPAN_BYTES = 16 << 10
};

typedef struct {
    const point *first[BOX_ROWS], *second[BOX_COLUMNS]; /* the signals' first chunks */
    lanes *line[BOX_ROWS][BOX_COLUMNS];                 /* NULL for a cell that is not wanted */
} box;

#define EACH_CELL(rows, columns)                                                                   \
    _Pragma("GCC unroll 4") for (int r = 0; r < (rows); r++)                                       \
        _Pragma("GCC unroll 4") for (int c = 0; c < (columns); c++)

/* Sums the windows from `begin` up to `end`, counted through the chunks, into one chunk's place. */
SF_INLINE void sum_group(const box *cells, int rows, int columns, int64_t begin, int64_t end,
                         int64_t chunk, bool adds) {
    lanes re[BOX_ROWS][BOX_COLUMNS];
    lanes im[BOX_ROWS][BOX_COLUMNS];
    EACH_CELL(rows, columns) {
        re[r][c] = im[r][c] = (lanes){0};
    }
    for (int64_t w = begin; w < end; w++) {
        EACH_CELL(rows, columns) {
            const point *a = cells->first[r] + w;
            const point *b = cells->second[c] + w;
            re[r][c] += a->re * b->re;
            im[r][c] += a->im * b->re;
            re[r][c] += a->im * b->im;
            im[r][c] -= a->re * b->im;
        }
    }
    EACH_CELL(rows, columns) {
        if (cells->line[r][c]) {
            lanes *to = cells->line[r][c] + 2 * chunk;
            const point bins = zip(re[r][c], im[r][c]);
            to[0] = adds ? to[0] + bins.part[0] : bins.part[0];
            to[1] = adds ? to[1] + bins.part[1] : bins.part[1];
        }
    }
}

SF_INLINE void sum_box(const box *cells, int rows, int columns, int64_t windows, int64_t chunk,
                       int64_t end_chunk) {
    for (; chunk < end_chunk; chunk++) {
        const int64_t begin = chunk * windows;
        sum_group(cells, rows, columns, begin, begin + sf_min(windows, SF_WINDOW_GROUP), chunk,
                  false);
        for (int64_t w = SF_WINDOW_GROUP; w < windows; w += SF_WINDOW_GROUP) {
            sum_group(cells, rows, columns, begin + w, begin + sf_min(windows, w + SF_WINDOW_GROUP),
                      chunk, true);
        }
    }
}

typedef struct {
    const sf_job *job;
    const sf_patch *patch;
    lanes *next_line;
    sf_cell *next_cell;
} filling;

/* Gives each wanted cell of a box the tile's next line. False if it has none. */
static bool open_box(filling *tile, int down, int across, int rows, int columns, box *opened) {
    const sf_cell *before = tile->next_cell;
    for (int r = 0; r < rows; r++) {
        for (int c = 0; c < columns; c++) {
            const sf_cell cell = sf_cell_at(tile->patch, down + r, across + c);
            opened->first[r] = chunk_of(tile->job, cell.first, 0);
            opened->second[c] = chunk_of(tile->job, cell.second, 0);
            opened->line[r][c] = cell.row >= 0 ? tile->next_line : NULL;
            if (cell.row >= 0) {
                *tile->next_cell++ = cell;
                tile->next_line += 2 * tile->job->method.pitch / SF_LANES;
            }
        }
    }
    return tile->next_cell > before;
}

/* A patch that is one cell thin shares too little for boxes, and a list shares nothing. */
static void multiply_singly(filling *tile) {
    const sf_method_of_pairs *method = &tile->job->method;
    for (int down = 0; down < tile->patch->rows; down++) {
        for (int across = 0; across < tile->patch->columns; across++) {
            box cell;
            if (open_box(tile, down, across, 1, 1, &cell)) {
                sum_box(&cell, 1, 1, method->windows, 0, method->pitch / SF_LANES);
            }
        }
    }
}

static void multiply_boxes(filling *tile) {
    const sf_method_of_pairs *method = &tile->job->method;
    const sf_patch *patch = tile->patch;
    box boxes[SF_MOST_CPU_CELLS / 2];
    int count = 0;
    for (int down = 0; down < patch->rows; down += BOX_ROWS) {
        for (int across = 0; across < patch->columns; across += BOX_COLUMNS) {
            count += open_box(tile, down, across, BOX_ROWS, BOX_COLUMNS, &boxes[count]);
        }
    }
    const int64_t chunks = method->pitch / SF_LANES;
    const int64_t chunk_bytes =
        (patch->rows + patch->columns) * method->windows * (int64_t)sizeof(point);
    const int64_t span = sf_max(1, SPAN_BYTES / chunk_bytes);
    for (int64_t chunk = 0; chunk < chunks; chunk += span) {
        for (const box *cells = boxes; cells < boxes + count; cells++) {
            sum_box(cells, BOX_ROWS, BOX_COLUMNS, method->windows, chunk,
                    sf_min(chunk + span, chunks));
        }
    }
}

static int multiply(const sf_job *job, const sf_patch *patch, void *lines, sf_cell *cells) {
    filling tile = {job, patch, lines, cells};
    if (patch->rows == 1 || patch->columns == 1) {
        multiply_singly(&tile);
    } else {
        multiply_boxes(&tile);
    }
    return (int)(tile.next_cell - cells);
}

#endif
