// Finds the energy of each window's spectrum. If that is wanted, it first clears the bins that hold
// only rounding error, and whitens the others. One block for each window.
#pragma once

#include "pairs/kernels/team.cuh"

// Gives the number of this thread's bins that it has whitened, counting their mirror images.
inline double clear_and_whiten(const sf_method_of_pairs &method, Complex *line, scalar noise) {
    long long whitened = 0;
    for (long long k = threadIdx.x; k < method.bins; k += Shape::threads) {
        const Complex bin = line[k];
        if (norm_of(bin) < noise) {
            line[k] = {};
        } else if (method.whitens && (bin.re != 0 || bin.im != 0)) {
            line[k] = scaled(bin, 1 / sqrt(norm_of<double>(bin)));
            whitened += sf_bin_weight(&method, k);
        }
    }
    return (double)whitened;
}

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
    const Team<Shape::threads> team = {shared_memory};
    double energy = 0;
    double largest = 0;
    for (long long k = threadIdx.x; k < method.bins; k += Shape::threads) {
        const double power = norm_of<double>(line[k]);
        energy += power * sf_bin_weight(&method, k);
        largest = fmax(largest, power);
    }
    energy = team.sum(energy) / (double)method.length;
    if (sf_clears_noise(&method)) {
        const double noise = sf_noise_power(&method, team.largest(largest), energy);
        const double kept = clear_and_whiten(method, line, (scalar)noise);
        energy = method.whitens ? team.sum(kept) / (double)method.length : energy;
    }
    if (threadIdx.x == 0) {
        sf_window_scale &scale = job.scales[window];
        scale.energy = method.masked && job.mask[window] ? -1 : energy;
        scale.norm = sqrt(energy);
        if (method.whitens) {
            scale.exponent = scale.signal_exponent = 0;
        }
    }
}
