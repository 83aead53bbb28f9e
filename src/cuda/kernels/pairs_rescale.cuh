// Scales each signal to an energy of 1, or for coherence each of its bins. Their products are then
// coefficients, and cannot overflow whatever the units. One block for 32 bins of a signal, whose
// warps share the windows.
#pragma once

#include "cuda/kernels/pairs_team.cuh"

extern "C" __global__ void __launch_bounds__(Shape::threads, 1)
    surefft_pairs_rescale(const sf_launch launch) {
    const sf_job &job = launch.job;
    const sf_method_of_pairs &method = job.method;
    constexpr unsigned warps = Shape::threads / 32;
    const long long block = launch.first_block + blockIdx.x;
    const long long signal = block / ((method.bins + 31) / 32);
    const long long k = block % ((method.bins + 31) / 32) * 32 + threadIdx.x % 32;
    const long long end = k < method.bins ? method.windows : 0;
    Complex *bin = spectra_of(job, signal) + k;
    const double *energies = job.energies + signal * method.windows;
    double total = 0;
#pragma unroll 4
    for (long long w = threadIdx.x / 32; w < end; w += warps) {
        total += method.output == SF_COHERENCE ? norm_of<double>(bin[w * method.pitch])
                 : energies[w] < 0             ? 0
                                               : energies[w];
    }
    double *totals = reinterpret_cast<double *>(shared_memory);
    totals[threadIdx.x] = total;
    __syncthreads();
    total = 0;
    for (unsigned warp = 0; warp < warps; warp++) {
        total += totals[32 * warp + threadIdx.x % 32];
    }
    const double factor = 1 / sqrt(total);
#pragma unroll 4
    for (long long w = threadIdx.x / 32; w < end; w += warps) {
        bin[w * method.pitch] = scaled(bin[w * method.pitch], factor);
    }
}
