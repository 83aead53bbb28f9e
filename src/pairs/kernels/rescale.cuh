// Brings the windows of each signal to the scale of its loudest one. For coefficients it also gives
// the signal a fixed energy, and for coherence each of its bins. One block for 32 bins of a signal,
// whose warps share the windows.
#pragma once

#include "pairs/kernels/team.cuh"

constexpr unsigned warps = Shape::threads / 32;

struct Exponents {
    int least, most; // of the windows that are not zero
};

inline Exponents exponents_of(const sf_window_scale *scales, long long windows) {
    Exponents found = {-SF_ZERO_EXPONENT, SF_ZERO_EXPONENT};
    for (long long w = threadIdx.x % 32; w < windows; w += 32) {
        const int own = scales[w].exponent;
        found = {own == SF_ZERO_EXPONENT ? found.least : min(own, found.least),
                 max(own, found.most)};
    }
    const Team<32> warp = {};
    return {warp.reduce(found.least, [](int a, int b) { return min(a, b); }),
            warp.reduce(found.most, [](int a, int b) { return max(a, b); })};
}

// The energy of a signal, or for coherence of this thread's bin, on the loudest window's scale.
inline double energy_of(const sf_method_of_pairs &method, const sf_window_scale *scales,
                        int loudest, const Complex *bin) {
    double total = 0;
#pragma unroll 4
    for (long long w = threadIdx.x / 32; w < method.windows; w += warps) {
        const double share = sf_power_of_two(scales[w].exponent - loudest);
        const double own = method.output == SF_COHERENCE ? norm_of<double>(bin[w * method.pitch])
                                                         : scales[w].energy;
        total += own < 0 ? 0 : own * share * share;
    }
    double *totals = reinterpret_cast<double *>(shared_memory);
    totals[threadIdx.x] = total;
    __syncthreads();
    total = 0;
    for (unsigned warp = 0; warp < warps; warp++) {
        total += totals[32 * warp + threadIdx.x % 32];
    }
    return total;
}

extern "C" __global__ void __launch_bounds__(Shape::threads, 1)
    surefft_pairs_rescale(const sf_launch launch) {
    const sf_job &job = launch.job;
    const sf_method_of_pairs &method = job.method;
    const long long block = launch.first_block + blockIdx.x;
    const long long signal = block / ((method.bins + 31) / 32);
    const long long first = block % ((method.bins + 31) / 32) * 32;
    const long long k = first + threadIdx.x % 32;
    Complex *bin = spectra_of(job, signal) + (k < method.bins ? k : first);
    sf_window_scale *scales = scales_of(job, signal);
    const Exponents exponents = exponents_of(scales, method.windows);
    const double factor = method.rescales ? sf_rescaled_norm(&method) /
                                                sqrt(energy_of(method, scales, exponents.most, bin))
                                          : 1;
    auto factor_of = [&](long long w) {
        return factor * sf_power_of_two(scales[w].exponent - exponents.most);
    };
    for (long long w = threadIdx.x; first == 0 && w < method.windows; w += Shape::threads) {
        scales[w].norm *= factor_of(w);
        scales[w].signal_exponent = exponents.most;
    }
    if (k < method.bins && (method.rescales || exponents.least < exponents.most)) {
#pragma unroll 4
        for (long long w = threadIdx.x / 32; w < method.windows; w += warps) {
            bin[w * method.pitch] = scaled(bin[w * method.pitch], factor_of(w));
        }
    }
}
