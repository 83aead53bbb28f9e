// The rows of correlations too long for a block, which an ordinary plan has left in the tile. One
// block for each cell.
#pragma once

#include "pairs/kernels/row.cuh"

struct LongLine {
    using Index = unsigned long long;
    static constexpr unsigned unrolling = 4;
    const Complex *points;
    Index length, max_lag;

    Complex two(Index m) const {
        return read_constant(points + m);
    }

    scalar at(Index t) const {
        return reinterpret_cast<const scalar *>(points)[t];
    }
};

extern "C" __global__ void __launch_bounds__(Shape::threads, 1)
    surefft_pairs_lines(const sf_launch launch) {
    const sf_method_of_pairs &method = launch.job.method;
    const int slot = (int)(launch.first_block + blockIdx.x);
    const int down = slot / launch.patch.columns;
    const int across = slot % launch.patch.columns;
    const sf_cell cell = sf_cell_at(&launch.patch, down, across);
    if (cell.row >= 0) {
        const LongLine line = {tile_line(launch, down, across), (LongLine::Index)method.length,
                               (LongLine::Index)method.max_lag};
        write_row(Team<Shape::threads>{shared_memory}, launch.job, cell, line);
    }
}
