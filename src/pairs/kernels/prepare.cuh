// Copies each window to where it is transformed: scaled, less its mean, tapered, and padded with
// zeros. One block for each window.
#pragma once

#include "pairs/kernels/team.cuh"

// The `largest` of sf_choose_scale.
inline double reach_of(const sf_job &job, const scalar *samples, long long stride,
                       long long count) {
    const Team<Shape::threads> team = {shared_memory};
    if (job.taper && !job.method.removes_mean) {
        double reach = 0;
#pragma unroll 4
        for (long long t = threadIdx.x; t < count; t += Shape::threads) {
            reach = fmax(reach, fabs(samples[t * stride] * job.taper[t]));
        }
        return team.largest(reach);
    }
    const scalar origin = job.method.removes_mean && count > 0 ? samples[0] : 0;
    constexpr unsigned burst = 8;
    scalar reach = 0;
    for (long long first = threadIdx.x; first < count; first += burst * Shape::threads) {
#pragma unroll
        for (unsigned i = 0; i < burst; i++) {
            const long long t = first + i * Shape::threads;
            reach = fmax(reach, fabs((t < count ? samples[t * stride] : origin) - origin));
        }
    }
    return team.largest(reach);
}

// The mean of the samples times `factor`.
inline sf_mean mean_of(const scalar *samples, long long stride, long long count, scalar factor) {
    const double first = samples[0] * factor;
    double sum = 0;
#pragma unroll 4
    for (long long t = threadIdx.x; t < count; t += Shape::threads) {
        sum += samples[t * stride] * factor - first;
    }
    return sf_mean_about(first, Team<Shape::threads>{shared_memory}.sum(sum), count);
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
    sf_window_scale scale = {};
    const scalar factor = sf_choose_scale(&method, reach_of(job, samples, stride, count), &scale);
    if (threadIdx.x == 0) {
        job.scales[window] = scale;
    }
    const sf_mean mean =
        method.removes_mean && count > 0 ? mean_of(samples, stride, count, factor) : sf_mean{};

    auto value_at = [&](long long place) -> scalar {
        const long long t = method.reverses && place > 0 ? method.length - place : place;
        const bool exists = t < count && place < method.length;
        const scalar sample = exists ? samples[t * stride] : 0;
        if (exists && method.removes_mean) {
            return (scalar)((sample * factor - mean.high - mean.low) *
                            (job.taper ? job.taper[t] : 1));
        }
        return exists && job.taper ? (scalar)(sample * (factor * job.taper[t])) : sample * factor;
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
