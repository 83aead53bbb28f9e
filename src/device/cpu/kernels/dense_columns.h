/* The dense kernel's real Fourier transform of neighbouring lines, one in each lane.
 *
 * Samples j and n - j have the same cosines and opposite sines. So the real parts of the bins take
 * the sums of such samples, and the imaginary parts their differences. The inverse does the same
 * backwards. The two sides never share memory, since their lines are not equally far apart. */
#ifndef SF_DENSE_COLUMNS_H
#define SF_DENSE_COLUMNS_H

#include "device/cpu/kernels/locations.h"
#include "device/cpu/kernels/numbers.h"

typedef struct {
    int length;
    int64_t stride[2]; /* in bytes, from sample to sample or from bin to bin, by end */
    const scalar *matrix;
    int64_t pitch; /* in scalars, from the weights of one input to those of the next */
} columns;

SF_INLINE void forward_columns(int bins, const columns *c, const char *from, char *to) {
    point terms[SF_CPU_MOST_COLUMN_BINS];
    terms[0].re = load_reals(from);
    SF_UNROLL
    for (int j = 1; j < bins; j++) {
        const lanes low = load_reals(from + j * c->stride[SF_LOAD]);
        const lanes high = load_reals(from + (c->length - j) * c->stride[SF_LOAD]);
        terms[j] = (point){{low + high, low - high}};
    }
    const scalar *weights = c->matrix;
    for (int k = 0; k < bins; k++, weights += 2, to += c->stride[SF_STORE]) {
        point sum = {{terms[0].re * weights[0], (lanes){0}}};
        SF_UNROLL
        for (int j = 1; j < bins; j++) {
            sum.re += terms[j].re * weights[j * c->pitch];
            sum.im += terms[j].im * weights[j * c->pitch + 1];
        }
        store_point(to, sum);
    }
}

/* The imaginary parts of bin 0, and of an even line's last bin, are not used. */
SF_INLINE void inverse_columns(int bins, const columns *c, const char *from, char *to) {
    point terms[SF_CPU_MOST_COLUMN_BINS];
    SF_UNROLL
    for (int k = 0; k < bins; k++) {
        terms[k] = load_point(from + k * c->stride[SF_LOAD]);
    }
    for (int j = 0; j < bins; j++) {
        const scalar *weights = c->matrix + j;
        point sum = {{terms[0].re * weights[0], (lanes){0}}};
        SF_UNROLL
        for (int k = 1; k < bins; k++) {
            sum.re += terms[k].re * weights[c->pitch * 2 * k];
            if (k + 1 < bins || c->length % 2) {
                sum.im += terms[k].im * weights[c->pitch * (2 * k + 1)];
            }
        }
        store_reals(to + (j > 0 ? c->length - j : 0) * c->stride[SF_STORE], sum.re - sum.im);
        store_reals(to + j * c->stride[SF_STORE], sum.re + sum.im);
    }
}

/* Every run of the grid has a vector of lines or more. Its last vector may overlap the one before.
 */
SF_INLINE void walk_columns(int bins, bool inverse, columns c, sf_grid grid) {
    for (int64_t run = 0; run < grid.runs; run++) {
        for (int64_t next = 0; next < grid.count; next += SF_LANES) {
            const int64_t line = sf_min(next, grid.count - SF_LANES);
            const char *from =
                grid.data[SF_LOAD] + run * grid.run_step[SF_LOAD] + line * grid.step[SF_LOAD];
            char *to =
                grid.data[SF_STORE] + run * grid.run_step[SF_STORE] + line * grid.step[SF_STORE];
            inverse ? inverse_columns(bins, &c, from, to) : forward_columns(bins, &c, from, to);
        }
    }
}

typedef void column_walker(bool inverse, const columns *c, const sf_grid *grid);

#define DEFINE_WALKER(bins)                                                                        \
    static void walk_columns_##bins(bool inverse, const columns *c, const sf_grid *grid) {         \
        inverse ? walk_columns(bins, true, *c, *grid) : walk_columns(bins, false, *c, *grid);      \
    }
#define LIST_WALKER(bins) [bins] = walk_columns_##bins,
/* clang-format off */
#define EACH_BINS(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13)
EACH_BINS(DEFINE_WALKER)
/* clang-format on */

static column_walker *const column_walkers[SF_CPU_MOST_COLUMN_BINS + 1] = {EACH_BINS(LIST_WALKER)};

/* A thread's share may begin or end with too few lines for a vector. Those go through copies. */
static void walk_few_columns(bool inverse, const columns *c, const sf_grid *grid, int64_t run) {
    const int bins = c->length / 2 + 1;
    const int rows[2] = {inverse ? bins : c->length, inverse ? c->length : bins};
    point copies[2][2 * SF_CPU_MOST_COLUMN_BINS] = {0};
    for (int i = 0; i < rows[SF_LOAD]; i++) {
        memcpy(&copies[SF_LOAD][i],
               grid->data[SF_LOAD] + run * grid->run_step[SF_LOAD] + i * c->stride[SF_LOAD],
               (size_t)(grid->count * grid->step[SF_LOAD]));
    }
    const columns copied = {c->length, {sizeof(point), sizeof(point)}, c->matrix, c->pitch};
    const sf_grid one = {{(char *)copies[SF_LOAD], (char *)copies[SF_STORE]}, SF_LANES, .runs = 1};
    column_walkers[bins](inverse, &copied, &one);
    for (int i = 0; i < rows[SF_STORE]; i++) {
        memcpy(grid->data[SF_STORE] + run * grid->run_step[SF_STORE] + i * c->stride[SF_STORE],
               &copies[SF_STORE][i], (size_t)(grid->count * grid->step[SF_STORE]));
    }
}

static void transform_columns(const sf_cpu_job *job, const sf_grid *grid) {
    const sf_cpu_dense *dense = &job->recipe->dense;
    const bool inverse = dense->skipped > 0;
    const int spectrum = inverse ? SF_LOAD : SF_STORE;
    columns c = {inverse ? dense->outputs : dense->mirror,
                 {dense->stride[SF_LOAD], dense->stride[SF_STORE]},
                 (const scalar *)(job->tables + dense->matrix),
                 dense->pitch / (int64_t)sizeof(scalar)};
    c.stride[spectrum] = NUMBER_BYTES + dense->gap[spectrum];
    if (grid->count >= SF_LANES) {
        column_walkers[c.length / 2 + 1](inverse, &c, grid);
        return;
    }
    for (int64_t run = 0; run < grid->runs; run++) {
        walk_few_columns(inverse, &c, grid, run);
    }
}

#endif
