/* The cross-spectra of a patch, summed over windows for a box of cells at a time. */
#ifndef SF_PAIRS_PRODUCTS_H
#define SF_PAIRS_PRODUCTS_H

#include "pairs/node.h"
#include "pairs/vector/lanes.h"

enum {
    /* A box's sums take half of the registers: there are 32 with AVX-512, and else 16. */
    BOX_ROWS = 2,
    BOX_COLUMNS = sizeof(lanes) == 64 ? 4 : 2,
    /* The boxes take turns on this much of the patch's spectra: half of a first-level cache. */
    SPAN_BYTES = 16 << 10
};

/* Neighbouring cells whose sums are in registers together. */
typedef struct {
    const point *first[BOX_ROWS], *second[BOX_COLUMNS]; /* the signals' spectra */
    number *line[BOX_ROWS][BOX_COLUMNS];                /* NULL for a cell that is not wanted */
} box;

#define EACH_CELL                                                                                  \
    _Pragma("GCC unroll 4") for (int r = 0; r < BOX_ROWS; r++)                                     \
        _Pragma("GCC unroll 4") for (int c = 0; c < BOX_COLUMNS; c++)

/* Stores or adds the partial sum of the windows from `first` on, for one vector of bins. */
SF_INLINE void sum_box(const box *cells, int64_t windows, int64_t vector, int64_t first) {
    point sums[BOX_ROWS][BOX_COLUMNS];
    EACH_CELL {
        sums[r][c].re = sums[r][c].im = (lanes){0};
    }
    const int64_t end = vector * windows + sf_min(windows, first + SF_PARTIAL_WINDOWS);
    for (int64_t w = vector * windows + first; w < end; w++) {
        EACH_CELL {
            sf_add_product(&sums[r][c], cells->first[r][w], cells->second[c][w]);
        }
    }
    EACH_CELL {
        number *to = cells->line[r][c];
        if (to) {
            to += vector * SF_LANES;
            store_bins(to, first > 0 ? plus(load_bins(to), sums[r][c]) : sums[r][c]);
        }
    }
}

/* Fills a line with the products of each wanted cell, lists those cells, and counts them. */
static int multiply_boxes(const sf_pairs_job *job, const sf_patch *patch, number *lines,
                          sf_cell *cells) {
    box boxes[SF_MOST_CPU_CELLS / 2];
    box *end = boxes;
    int count = 0;
    for (int down = 0; down < patch->rows; down += BOX_ROWS) {
        for (int across = 0; across < patch->columns; across += BOX_COLUMNS) {
            const int before = count;
            EACH_CELL {
                const sf_cell cell = sf_cell_at(patch, down + r, across + c);
                end->first[r] = bins_of(job, cell.first, 0);
                end->second[c] = bins_of(job, cell.second, 0);
                end->line[r][c] = cell.row >= 0 ? lines + count * job->pitch : NULL;
                if (cell.row >= 0) {
                    cells[count++] = cell;
                }
            }
            end += count > before;
        }
    }
    const int64_t windows = job->method.windows;
    const int64_t vectors = job->pitch / SF_LANES;
    const int64_t span =
        sf_max(1, SPAN_BYTES / ((patch->rows + patch->columns) * windows * (int64_t)sizeof(point)));
    for (int64_t first = 0; first < vectors; first += span) {
        for (const box *next = boxes; next < end; next++) {
            for (int64_t vector = first; vector < sf_min(first + span, vectors); vector++) {
                sum_box(next, windows, vector, 0);
                for (int64_t w = SF_PARTIAL_WINDOWS; w < windows; w += SF_PARTIAL_WINDOWS) {
                    sum_box(next, windows, vector, w);
                }
            }
        }
    }
    return count;
}

/* Does the same as multiply_boxes, for any patch. One that is a single cell thin shares too little
 * for boxes, a list shares nothing, and masked coherence needs more sums than a box has room for.
 */
static int multiply(const sf_pairs_job *job, const sf_patch *patch, number *lines, sf_cell *cells) {
    const bool masked = job->method.output == SF_COHERENCE && job->method.masked;
    if (patch->rows > 1 && patch->columns > 1 && !masked) {
        return multiply_boxes(job, patch, lines, cells);
    }
    int count = 0;
    for (int i = 0; i < patch->rows * patch->columns; i++) {
        const sf_cell cell = cells[count] =
            sf_cell_at(patch, i / patch->columns, i % patch->columns);
        for (int64_t k = 0; cell.row >= 0 && k < job->pitch; k += SF_LANES) {
            store_bins(lines + count * job->pitch + k, masked
                                                           ? sf_sum_windows(job, &cell, k, true)
                                                           : sf_sum_windows(job, &cell, k, false));
        }
        count += cell.row >= 0;
    }
    return count;
}

#endif
