/* Very short real lines, as products with a matrix. That takes more arithmetic than stages do, but
 * none of their shuffles, maps and copies.
 *
 * The lanes hold either one line's outputs, with each input broadcast, or neighbouring lines, with
 * each entry of the matrix broadcast.
 *
 * The forward Fourier transform may be *folded*. The real parts of its bins depend on the sums
 * x_j + x_(n-j), and the imaginary parts on the differences. One vector holds both in turn, which
 * halves the terms. */
#include "device/cpu/engine.h"
#include "device/cpu/kernels/dense_columns.h"
#include "device/cpu/kernels/locations.h"
#include "device/cpu/kernels/numbers.h"

enum {
    SCALAR_BYTES = sizeof(scalar),
    /* The registers hold up to twelve sums: at most WIDTH vectors of at most ROWS rows. */
    ROWS = 4,
    WIDTH = 6
};

/* Row r of the result is the sum over t of scalar (r, t) times row t of the vectors. Distances are
 * in bytes. */
typedef struct {
    const char *scalars;
    int64_t scalar_row, scalar_term;
    const char *vectors;
    int64_t vector_term;
    char *result;
    int64_t result_row;
    int64_t last; /* to a result row's last vector, which may overlap the one before */
    int64_t rows;
    int64_t second, terms; /* the terms are 0, and those from `second` up to `terms` */
    int64_t mirror;        /* n, if term t > 0 is folded with scalar n - t; or else 0 */
} product;

SF_INLINE void add_term(int rows, int width, bool folded, lanes sums[ROWS][WIDTH], const product *p,
                        int64_t t) {
    SF_UNROLL
    for (int r = 0; r < rows; r++) {
        const char *row = p->scalars + r * p->scalar_row;
        const scalar own = *(const scalar *)(row + t * p->scalar_term);
        lanes factor = each(own, own);
        if (folded) {
            factor += each(1, -1) * *(const scalar *)(row + (p->mirror - t) * p->scalar_term);
        }
        SF_UNROLL
        for (int v = 0; v < width; v++) {
            sums[r][v] += factor * load_lanes(p->vectors + t * p->vector_term + v * VECTOR_BYTES);
        }
    }
}

SF_INLINE void multiply_by(int rows, int width, bool folded, const product *given) {
    product p = *given;
    for (int64_t first = 0; first < p.rows; first += rows, p.scalars += rows * p.scalar_row) {
        lanes sums[ROWS][WIDTH] = {0};
        add_term(rows, width, false, sums, &p, 0);
        for (int64_t t = p.second; t < p.terms; t++) {
            add_term(rows, width, folded, sums, &p, t);
        }
        SF_UNROLL
        for (int r = 0; r < rows; r++) {
            SF_UNROLL
            for (int v = 0; v < width; v++) {
                store_lanes(p.result + (first + r) * p.result_row +
                                (v + 1 < width ? v * VECTOR_BYTES : p.last),
                            sums[r][v]);
            }
        }
    }
}

typedef void multiplier(const product *p);

#define DEFINE(rows, width)                                                                        \
    static void multiply_##rows##_##width(const product *p) {                                      \
        p->mirror ? multiply_by(rows, width, true, p) : multiply_by(rows, width, false, p);        \
    }
#define LIST(rows, width) multiply_##rows##_##width,
/* clang-format off */
#define EACH_GROUP(X) X(ROWS, 1) X(ROWS, 2) X(ROWS, 3) X(2, 4) X(2, 5) X(2, 6)
#define EACH_LONE(X) X(1, 1) X(1, 2) X(1, 3) X(1, 4) X(1, 5) X(1, 6)
EACH_GROUP(DEFINE)
EACH_LONE(DEFINE)
/* clang-format on */

static multiplier *const for_groups[WIDTH] = {EACH_GROUP(LIST)};
static multiplier *const for_lone_rows[WIDTH] = {EACH_LONE(LIST)};

/* For result rows of `bytes` bytes, which is a vector or more. */
SF_INLINE void multiply_strips(multiplier *const *by_width, product *p, int64_t bytes) {
    const int64_t most = WIDTH;
    for (; bytes > most * VECTOR_BYTES;
         p->vectors += p->last + VECTOR_BYTES, p->result += p->last + VECTOR_BYTES) {
        /* A last strip of few vectors would wait on its own sums. */
        const int64_t width = bytes > (most + 2) * VECTOR_BYTES ? most : most - 2;
        p->last = (width - 1) * VECTOR_BYTES;
        by_width[width - 1](p);
        bytes -= width * VECTOR_BYTES;
    }
    p->last = bytes - VECTOR_BYTES;
    by_width[(bytes - 1) / VECTOR_BYTES](p);
}

SF_INLINE void multiply(product p, int64_t bytes) {
    const int64_t left = p.rows % ROWS;
    p.rows -= left;
    product rest = p;
    if (p.rows > 0) {
        multiply_strips(for_groups, &p, bytes);
    }
    if (left > 0) {
        rest.scalars += rest.rows * rest.scalar_row;
        rest.result += rest.rows * rest.result_row;
        rest.rows = left;
        multiply_strips(for_lone_rows, &rest, bytes);
    }
}

/* `bytes` is a vector or more. */
SF_INLINE void copy_vectors(char *to, const char *from, int64_t bytes) {
    for (int64_t at = 0; at < bytes - VECTOR_BYTES; at += VECTOR_BYTES) {
        lanes value = load_lanes(from + at);
        SF_CONCEAL(at); /* or the compiler calls memcpy */
        store_lanes(to + at, value);
    }
    store_lanes(to + bytes - VECTOR_BYTES, load_lanes(from + bytes - VECTOR_BYTES));
}

/* Copies the bins of strided spectra to rows with no gaps, and returns the bytes in a row. */
static int64_t gather_bins(const sf_cpu_dense *dense, const char *from, int64_t step, int64_t lines,
                           char *to) {
    const int64_t bins = (dense->inputs + 1) / 2;
    for (int64_t k = 0; k < bins; k++, from += NUMBER_BYTES + dense->gap[SF_LOAD]) {
        for (int64_t line = 0; line < lines; line++) {
            memcpy(to + (line * bins + k) * NUMBER_BYTES, from + line * step, NUMBER_BYTES);
        }
    }
    return bins * NUMBER_BYTES;
}

static void scatter_results(const sf_cpu_dense *given, const char *tile, char *to, int64_t step,
                            int64_t lines) {
    const sf_cpu_dense dense = *given;
    for (; lines > 0; lines--, tile += dense.pitch, to += step) {
        char *at = to;
        for (int k = 0; k < dense.outputs; k++) {
            *(scalar *)at = ((const scalar *)tile)[k];
            at += dense.stride[SF_STORE] + (k & 1) * dense.gap[SF_STORE];
        }
    }
}

/* The results go through the tile if they are not whole vectors in memory, or if some would
 * overwrite inputs that others still need. */
SF_INLINE void transform_along(const sf_cpu_job *job, const char *from, char *to, int64_t lines,
                               const int64_t step[2], char *tile) {
    const sf_cpu_dense *dense = &job->recipe->dense;
    const int64_t bytes = dense->outputs * (int64_t)SCALAR_BYTES;
    const int64_t pitch = dense->pitch;
    const bool scatters = dense->stride[SF_STORE] != SCALAR_BYTES || dense->gap[SF_STORE] != 0 ||
                          bytes < VECTOR_BYTES;
    const bool copies = scatters || (from == to && bytes > WIDTH * VECTOR_BYTES);
    int64_t from_step = step[SF_LOAD];
    if (dense->gap[SF_LOAD] != 0) {
        from_step = gather_bins(dense, from, from_step, lines, tile + lines * pitch);
        from = tile + lines * pitch;
    }
    multiply((product){from, from_step, dense->stride[SF_LOAD], job->tables + dense->matrix, pitch,
                       copies ? tile : to, copies ? pitch : step[SF_STORE], 0, lines,
                       1 + dense->skipped, dense->inputs, dense->mirror},
             sf_max(bytes, VECTOR_BYTES));
    if (scatters) {
        scatter_results(dense, tile, to, step[SF_STORE], lines);
    }
    for (int64_t line = 0; copies && !scatters && line < lines; line++) {
        copy_vectors(to + line * step[SF_STORE], tile + line * pitch, bytes);
    }
}

/* Takes a few vectors of neighbouring lines through the tile. Where a run has too few lines for a
 * vector, the others are zero there, and the results go through the tile too. */
static void transform_across(const sf_cpu_job *job, const char *from, char *to, int64_t lines,
                             char *tile) {
    const sf_cpu_dense dense = job->recipe->dense;
    const int64_t bytes = lines * SCALAR_BYTES;
    const int64_t pitch = (int64_t)SF_CPU_PANEL_VECTORS * VECTOR_BYTES;
    const int64_t last = (bytes - 1) / VECTOR_BYTES * VECTOR_BYTES;
    for (int64_t j = 0; j < dense.inputs; j++) {
        const char *row = from + j * dense.stride[SF_LOAD];
        if (lines < SF_LANES) {
            memset(tile + j * pitch, 0, VECTOR_BYTES);
            memcpy(tile + j * pitch, row, (size_t)bytes);
            continue;
        }
        store_lanes(tile + j * pitch, load_lanes(row));
        if (last > VECTOR_BYTES) {
            store_lanes(tile + j * pitch + VECTOR_BYTES, load_lanes(row + VECTOR_BYTES));
        }
        store_lanes(tile + j * pitch + last, load_lanes(row + bytes - VECTOR_BYTES));
    }
    char *results = tile + dense.inputs * pitch;
    const bool copies = lines < SF_LANES;
    multiply((product){job->tables + dense.matrix, SCALAR_BYTES, dense.pitch, tile, pitch,
                       copies ? results : to, copies ? VECTOR_BYTES : dense.stride[SF_STORE], 0,
                       dense.outputs, 1, dense.inputs, 0},
             sf_max(bytes, VECTOR_BYTES));
    for (int64_t k = 0; copies && k < dense.outputs; k++) {
        memcpy(to + k * dense.stride[SF_STORE], results + k * VECTOR_BYTES, (size_t)bytes);
    }
}

sf_cpu_kernel SF_NAME(run_dense);

void SF_NAME(run_dense)(const sf_cpu_job *job, int64_t first, int64_t end, char *memory) {
    const sf_cpu_dense *dense = &job->recipe->dense;
    sf_grids grids = {job->arguments, first, end, .most = dense->lines};
    for (sf_grid grid; sf_next_grid(&grids, &grid);) {
        if (dense->across && !sf_pattern_is_matrix(job->pattern)) {
            transform_columns(job, &grid);
            continue;
        }
        if (!dense->across && grid.runs > grid.count) {
            grid = sf_grid_transposed(grid);
        }
        for (int64_t run = 0; run < grid.runs; run++) {
            const char *from = grid.data[SF_LOAD] + run * grid.run_step[SF_LOAD];
            char *to = grid.data[SF_STORE] + run * grid.run_step[SF_STORE];
            if (!dense->across) {
                transform_along(job, from, to, grid.count, grid.step, memory);
                continue;
            }
            for (int64_t line = 0, lines; line < grid.count; line += lines) {
                const int64_t left = grid.count - line;
                lines =
                    left <= (int64_t)SF_CPU_PANEL_VECTORS * SF_LANES ? left : 2 * (int64_t)SF_LANES;
                transform_across(job, from + line * SCALAR_BYTES, to + line * SCALAR_BYTES, lines,
                                 memory);
            }
        }
    }
}

static surefft_status run_line(const void *subject, const char *from, char *to) {
    _Alignas(64) char tile[2 * SF_CPU_LONGEST_DENSE * SCALAR_BYTES];
    transform_along(subject, from, to, 1, (const int64_t[]){0, 0}, tile);
    return SUREFFT_OK;
}

sf_cpu_line_finder SF_NAME(find_dense_line);

sf_cpu_line_kernel *SF_NAME(find_dense_line)(const sf_cpu_job *job) {
    (void)job;
    return run_line;
}
