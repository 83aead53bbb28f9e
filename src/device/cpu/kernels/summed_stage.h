/* The interleaved kernel's first stage for any odd radix. It sums each bin directly, with
 * neighbouring bins in a vector, so it needs no transposing and serves a line of one column too. */
#ifndef SF_SUMMED_STAGE_H
#define SF_SUMMED_STAGE_H

#include "base/integers.h"
#include "device/cpu/engine.h"
#include "device/cpu/kernels/numbers.h"

enum {
    MOST_SUMS = 5 /* vectors of bins at a time: twice as many sums must fit the registers */
};

/* With s_j = x_j + x_(n-j) and d_j = x_j - x_(n-j), bins k and n - k are
 * x_0 + sum Re w(j k) s_j  +-  i sum Im w(j k) d_j. This does `count` vectors of k from vector
 * `first` on, where k runs from 1 to n / 2 and the last vector may overlap the one before. */
SF_INLINE void sum_bins(int count, const sf_cpu_interleaved_stage *stage, const char *roots,
                        int64_t first, const char *from, char *row) {
    const int64_t half = stage->radix / 2;
    const int64_t pitch = stage->pitch[SF_LOAD];
    const int64_t row_of_roots = sf_divide_up(half, NUMBERS) * VECTOR_BYTES;
    /* Bin 0 has two sums that take turns, since the errors of equal terms add up in step. */
    lanes total = broadcast_number(from);
    lanes other = {0};
    point sums[MOST_SUMS];
    SF_UNROLL
    for (int v = 0; v < count; v++) {
        sums[v] = (point){{total, {0}}};
    }
    roots += first * VECTOR_BYTES;
    for (int64_t j = 1; j <= half; j++, roots += row_of_roots) {
        const lanes low = broadcast_number(from + stage->turn + j * pitch);
        const lanes high = broadcast_number(from + stage->turn + (stage->radix - j) * pitch);
        const lanes longer = other + (low + high);
        other = total;
        total = longer;
        SF_UNROLL
        for (int v = 0; v < count; v++) {
            const point root = load_parts(roots + v * VECTOR_BYTES);
            sums[v].re += (low + high) * root.re;
            sums[v].im += (low - high) * root.im;
        }
    }
    total += other;
    memcpy(row, &total, NUMBER_BYTES);
    SF_UNROLL
    for (int v = 0; v < count; v++) {
        const int64_t k = 1 + sf_min((first + v) * NUMBERS, half - NUMBERS);
        const point sum = sums[v];
        store_lanes(row + k * NUMBER_BYTES, plus_imaginary(sum.re, 1, sum.im));
        store_lanes(row + (stage->radix - k - NUMBERS + 1) * NUMBER_BYTES,
                    mirrored(plus_imaginary(sum.re, -1, sum.im)));
    }
}

static void sum_row(const sf_cpu_interleaved_stage *stage, const char *roots, const char *from,
                    char *row) {
    const int64_t vectors = sf_divide_up(stage->radix / 2, NUMBERS);
    for (int64_t first = 0, count; first < vectors; first += count) {
        const int64_t left = vectors - first;
        count = left <= MOST_SUMS ? left : left < 2 * MOST_SUMS ? (left + 1) / 2 : MOST_SUMS;
        count == 5   ? sum_bins(5, stage, roots, first, from, row)
        : count == 4 ? sum_bins(4, stage, roots, first, from, row)
        : count == 3 ? sum_bins(3, stage, roots, first, from, row)
        : count == 2 ? sum_bins(2, stage, roots, first, from, row)
                     : sum_bins(1, stage, roots, first, from, row);
    }
}

/* Its table of offsets has one column at a time. */
static void run_summed(const sf_cpu_interleaved_stage *stage, const sf_cpu_job *job,
                       const char *from, char *to, int64_t lines, int64_t step) {
    const int32_t *offsets = (const int32_t *)(job->tables + stage->offsets);
    const int64_t last = (stage->radix - NUMBERS) * NUMBER_BYTES;
    for (; lines > 0; lines--, from += step, to += stage->group_step) {
        for (int64_t j = 0; j < stage->count; j++) {
            sum_row(stage, job->tables + stage->roots, from + offsets[2 * j],
                    to + offsets[2 * j + 1]);
        }
        /* Later stages want each row's last vector aligned. */
        for (int64_t j = 0; stage->count > 1 && j < stage->count; j++) {
            char *row = to + offsets[2 * j + 1];
            store_lanes(row + sf_round_up(last, VECTOR_BYTES), load_lanes(row + last));
        }
    }
}

#endif
