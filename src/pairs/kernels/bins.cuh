// Each pair's cross-spectrum is summed here, or read from the products. It goes to the result as a
// spectrum or a coherence, or else to the products. A warp takes one segment of one cell's bins.
#pragma once

#include "pairs/kernels/common.cuh"

// Writes one bin of a spectrum or a coherence to that place of the result.
inline void put_bin(const sf_pairs_job &job, long long place, Complex sum, sf_row_scale scale) {
    scalar *result = static_cast<scalar *>(job.result);
    if constexpr (Variant::output == SF_COHERENCE) {
        result[place] = sf_within_one(sf_powers_of(sum));
        return;
    }
    const Complex value = {SF_IN_UNITS(scale, sum.re), SF_IN_UNITS(scale, sum.im)};
    if (!job.accumulates && (unsigned long long)result % sizeof(Complex) == 0) {
        reinterpret_cast<Complex *>(result)[place] = value;
    } else {
        result += 2 * place;
        result[0] = value.re + (job.accumulates ? result[0] : 0);
        result[1] = value.im + (job.accumulates ? result[1] : 0);
    }
}

extern "C" __global__ void __launch_bounds__(Variant::threads, 1)
    surefft_pairs_bins(const sf_pairs_launch launch) {
    const sf_pairs_job job = with_constants(launch.job);
    const long long warp =
        (launch.first_block + blockIdx.x) * (Variant::threads / 32) + threadIdx.x / 32;
    // Segments are slowest, so that the warps in flight share theirs in the cache.
    const long long cells = (long long)launch.patch.rows * launch.patch.columns;
    const long long first = warp / cells * SF_SEGMENT + threadIdx.x % 32;
    const int down = (int)(warp % cells) / launch.patch.columns;
    const int across = (int)(warp % cells) % launch.patch.columns;
    const sf_cell cell = sf_cell_at(&launch.patch, down, across);
    if (cell.row < 0) {
        return;
    }
    const sf_row_scale scale = sf_scale_of_pair(&job, &cell, 1);
    constexpr unsigned rounds = SF_SEGMENT / 32;
    Complex sums[rounds];
#pragma unroll
    for (unsigned round = 0; round < rounds; round++) {
        const long long k = first + 32 * round;
        if (k < job.method.bins) {
            sums[round] = Variant::reads_products ? products_of(launch, down, across)[k]
                                                  : sf_sum_windows(&job, &cell, k, Variant::masked);
        }
    }
#pragma unroll
    for (unsigned round = 0; round < rounds; round++) {
        const long long k = first + 32 * round;
        if (k < job.method.bins && Variant::output <= SF_PEAK) {
            products_of(launch, down, across)[k] = sums[round];
        } else if (k < job.method.bins) {
            put_bin(job, cell.row * job.method.bins + k, sums[round], scale);
        }
    }
}
