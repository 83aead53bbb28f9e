// The number of windows behind each row. A thread takes one cell of the patch.
#pragma once

#include "pairs/kernels/common.cuh"

extern "C" __global__ void __launch_bounds__(Variant::threads, 1)
    surefft_pairs_counts(const sf_pairs_launch launch) {
    const int number = (int)(blockIdx.x * Variant::threads + threadIdx.x);
    const sf_cell cell =
        sf_cell_at(&launch.patch, number / launch.patch.columns, number % launch.patch.columns);
    if (cell.row >= 0) {
        sf_count_windows(&launch.job, &cell);
    }
}
