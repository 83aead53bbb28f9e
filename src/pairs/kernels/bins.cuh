// Each pair's cross-spectrum, summed here or taken from the tile, goes to the result as a spectrum
// or a coherence, or else to the tile. One warp for each segment of each cell's bins.
#pragma once

#include "pairs/kernels/team.cuh"

struct Sums {
    Complex product;
    scalar power[2]; // over the windows that both signals have
    long long windows;
};

inline Sums sum_windows(const sf_job &job, const sf_cell &cell, long long k) {
    const long long windows = Shape::windows ? Shape::windows : job.method.windows;
    const Complex *a = spectra_of(job, cell.first) + k;
    const Complex *b = spectra_of(job, cell.second) + k;
    Sums total = {};
    for (long long first = 0; first < windows; first += SF_WINDOW_GROUP) {
        const long long end = windows < first + SF_WINDOW_GROUP ? windows : first + SF_WINDOW_GROUP;
        Sums group = {};
#pragma unroll 4
        for (long long w = first; w < end; w++) {
            const Complex x = read_constant(a + w * job.method.pitch);
            const Complex y = read_constant(b + w * job.method.pitch);
            add_product(group.product, x, y);
            if (Shape::masked && !(scales_of(job, cell.first)[w].energy < 0) &&
                !(scales_of(job, cell.second)[w].energy < 0)) {
                group.power[0] += norm_of(x);
                group.power[1] += norm_of(y);
                total.windows++;
            }
        }
        total.product = total.product + group.product;
        total.power[0] += group.power[0];
        total.power[1] += group.power[1];
    }
    return total;
}

// One window has no coherence. The sum is divided by the norms first, since its square could
// overflow.
inline scalar masked_coherence(const Sums &sums) {
    const scalar enough = sums.windows >= 2;
    const scalar factor = enough / (enough * sqrt(sums.power[0]) * sqrt(sums.power[1]));
    return norm_of({sums.product.re * factor, sums.product.im * factor});
}

inline void put_bin(const sf_job &job, long long place, const Sums &sums, sf_row_scale scale) {
    scalar *result = static_cast<scalar *>(job.result);
    if constexpr (Shape::output == SF_COHERENCE) {
        result[place] =
            sf_within_one(Shape::masked ? masked_coherence(sums) : norm_of(sums.product));
        return;
    }
    const Complex value = {sf_in_units(scale, sums.product.re),
                           sf_in_units(scale, sums.product.im)};
    if (!job.accumulates && (unsigned long long)result % sizeof(Complex) == 0) {
        reinterpret_cast<Complex *>(result)[place] = value;
    } else {
        result += 2 * place;
        result[0] = value.re + (job.accumulates ? result[0] : 0);
        result[1] = value.im + (job.accumulates ? result[1] : 0);
    }
}

extern "C" __global__ void __launch_bounds__(Shape::threads, 1)
    surefft_pairs_bins(const sf_launch launch) {
    const sf_job &job = launch.job;
    const long long warp =
        (launch.first_block + blockIdx.x) * (Shape::threads / 32) + threadIdx.x / 32;
    // Segments are slowest, so that the warps in flight share theirs in the cache.
    const long long cells = (long long)launch.patch.rows * launch.patch.columns;
    const long long first = warp / cells * SF_SEGMENT + threadIdx.x % 32;
    const int down = (int)(warp % cells) / launch.patch.columns;
    const int across = (int)(warp % cells) % launch.patch.columns;
    const sf_cell cell = sf_cell_at(&launch.patch, down, across);
    if (cell.row < 0) {
        return;
    }
    const sf_row_scale scale =
        sf_scale_of_pair(1, scales_of(job, cell.first), scales_of(job, cell.second));
    constexpr unsigned rounds = SF_SEGMENT / 32;
    Sums sums[rounds];
#pragma unroll
    for (unsigned round = 0; round < rounds; round++) {
        const long long k = first + 32 * round;
        if (k < job.method.bins) {
            sums[round] = Shape::from_tile ? Sums{tile_line(launch, down, across)[k], {}, 0}
                                           : sum_windows(job, cell, k);
        }
    }
#pragma unroll
    for (unsigned round = 0; round < rounds; round++) {
        const long long k = first + 32 * round;
        if (k < job.method.bins && Shape::output <= SF_PEAK) {
            tile_line(launch, down, across)[k] = sums[round].product;
        } else if (k < job.method.bins) {
            put_bin(job, cell.row * job.method.bins + k, sums[round], scale);
        }
    }
}
