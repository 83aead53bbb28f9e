// Copies each window to where it is transformed: less its mean, tapered, and padded with zeros.
// One block for each window.
#pragma once

#include "cuda/kernels/pairs_team.cuh"

// Taken about the first sample, so that a constant window becomes exactly zero.
inline double mean_of(const scalar *samples, long long stride, long long count) {
    const double first = samples[0];
    double sum = 0;
#pragma unroll 4
    for (long long t = threadIdx.x; t < count; t += Shape::threads) {
        sum += samples[t * stride] - first;
    }
    return first + Team<Shape::threads>{shared_memory}.sum(sum) / (double)count;
}

extern "C" __global__ void __launch_bounds__(Shape::threads, 1)
    surefft_pairs_prepare(const sf_launch launch) {
    const sf_job &job = launch.job;
    const sf_method_of_pairs &method = job.method;
    const long long window = launch.first_block + blockIdx.x;
    int array;
    const long long offset = sf_window_offset(&job, window, &array);
    const scalar *samples = static_cast<const scalar *>(job.input[array].zero) + offset;
    const long long stride = job.input[array].stride[2];
    const long long count = method.masked && job.mask[window] ? 0 : method.samples;
    const double mean = method.removes_mean && count > 0 ? mean_of(samples, stride, count) : 0;

    auto value_at = [&](long long place) -> scalar {
        const long long t = method.reverses && place > 0 ? method.length - place : place;
        const bool exists = t < count && place < method.length;
        const scalar sample = exists ? samples[t * stride] : 0;
        if (exists && (job.taper || method.removes_mean)) {
            return (scalar)((sample - mean) * (job.taper ? job.taper[t] : 1));
        }
        return sample;
    };
    Complex *line = static_cast<Complex *>(job.spectra) + window * method.pitch;
    constexpr unsigned burst = 4;
    for (long long first = threadIdx.x; first < method.pitch; first += burst * Shape::threads) {
        Complex points[burst];
#pragma unroll
        for (unsigned i = 0; i < burst; i++) {
            const long long point = first + i * Shape::threads;
            points[i] = {value_at(2 * point), value_at(2 * point + 1)};
        }
#pragma unroll
        for (unsigned i = 0; i < burst; i++) {
            if (first + i * Shape::threads < method.pitch) {
                line[first + i * Shape::threads] = points[i];
            }
        }
    }
}
