// The rows of correlations that are too long for the pairs' pass. The inverse child has left them
// in place of the products. A block takes one cell.
#pragma once

#include "pairs/kernels/common.cuh"

using sf_correlation = const Complex *;
using sf_lag = long long;
using Index = unsigned long long;
constexpr unsigned scan_unrolling = 4;

inline Complex two_reals(sf_correlation line, sf_lag m) {
    return read_constant(line + m);
}

inline scalar real_at(sf_correlation line, sf_lag t) {
    return reinterpret_cast<const scalar *>(line)[t];
}

#include "pairs/kernels/row.cuh"

extern "C" __global__ void __launch_bounds__(Variant::threads, 1)
    surefft_pairs_lines(const sf_pairs_launch launch) {
    const int down = (int)(launch.first_block + blockIdx.x) / launch.patch.columns;
    const int across = (int)(launch.first_block + blockIdx.x) % launch.patch.columns;
    const sf_cell cell = sf_cell_at(&launch.patch, down, across);
    if (cell.row >= 0) {
        write_row(with_constants(launch.job), cell, products_of(launch, down, across));
    }
}
