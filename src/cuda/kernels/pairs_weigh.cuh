// Whitens each window's spectrum if that is wanted, and finds its energy. One block for each.
#pragma once

#include "cuda/kernels/pairs_team.cuh"

extern "C" __global__ void __launch_bounds__(Shape::threads, 1)
    surefft_pairs_weigh(const sf_launch launch) {
    const sf_job &job = launch.job;
    const sf_method_of_pairs &method = job.method;
    const long long window = launch.first_block + blockIdx.x;
    Complex *line = static_cast<Complex *>(job.spectra) + window * method.pitch;
    // Once the mean is gone bin 0 is rounding error, which must not be scaled up.
    if (threadIdx.x == 0 && method.removes_mean && !job.taper) {
        line[0].re *= 0;
    }
    double energy = 0;
    for (long long k = threadIdx.x; k < method.bins; k += Shape::threads) {
        double power = norm_of<double>(line[k]);
        if (method.whitens && power != 0) {
            line[k] = scaled(line[k], 1 / sqrt(power));
            power = 1;
        }
        energy += power * sf_bin_weight(&method, k);
    }
    energy = Team<Shape::threads>{shared_memory}.sum(energy) / (double)method.length;
    if (threadIdx.x == 0) {
        job.energies[window] = method.masked && job.mask[window] ? -1 : energy;
    }
}
