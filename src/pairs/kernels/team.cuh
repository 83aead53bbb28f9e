// What the kernels for pairs share: their arguments, and teams of threads that work on one line.
// Each is compiled with a struct `Shape` of constants: see src/pairs/gpu_source.c.
#pragma once

#include "pairs/shared/launch.h"
#include "pairs/shared/scales.h"

extern __shared__ __align__(16) Complex shared_memory[];

inline Complex times_conjugate(Complex a, Complex b) {
    return {a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im};
}

// Spelt so that each line is one fused operation.
inline void add_product(Complex &sum, Complex a, Complex b) {
    sum.re += a.re * b.re;
    sum.im += a.im * b.re;
    sum.re += a.im * b.im;
    sum.im -= a.re * b.im;
}

template <class Real = scalar>
inline Real norm_of(Complex a) {
    return (Real)a.re * a.re + (Real)a.im * a.im;
}

inline Complex scaled(Complex a, double factor) {
    return {(scalar)(a.re * factor), (scalar)(a.im * factor)};
}

// For pointers to global memory of any type.
template <class Entry>
inline Entry *settled(Entry *pointer) {
    pointer = (Entry *)settled<SF_MEMORY>((char *)pointer);
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(pointer));
#endif
    return pointer;
}

inline Complex *spectra_of(const sf_job &job, long long signal) {
    return static_cast<Complex *>(job.spectra) + signal * job.method.windows * job.method.pitch;
}

// Those of a signal's windows.
inline sf_window_scale *scales_of(const sf_job &job, long long signal) {
    return job.scales + signal * (Shape::windows ? Shape::windows : job.method.windows);
}

inline Complex *tile_line(const sf_launch &launch, int down, int across) {
    const long long slot = (long long)down * launch.patch.columns + across;
    return static_cast<Complex *>(launch.tile) + slot * launch.job.method.pitch;
}

// SIZE neighbouring threads, a power of two. All of the block's threads take part in a reduction.
template <unsigned SIZE>
struct Team {
    static constexpr unsigned size = SIZE;
    void *meeting; // SF_TEAM_BYTES of shared memory

    static unsigned lane() {
        return threadIdx.x % SIZE;
    }

    template <class Value, class Combine>
    Value reduce(Value value, Combine combine) const {
#pragma unroll
        for (unsigned step = (SIZE < 32 ? SIZE : 32) / 2; step > 0; step /= 2) {
            value = combine(value, __shfl_xor_sync(~0U, value, step));
        }
        if constexpr (SIZE > 32) {
            Value *warps = static_cast<Value *>(meeting);
            __syncthreads();
            if (threadIdx.x % 32 == 0) {
                warps[threadIdx.x / 32] = value;
            }
            __syncthreads();
            // A block's last team may be short. Its results are not used.
            const bool whole = (threadIdx.x / SIZE + 1) * SIZE <= Shape::threads;
            warps += whole ? threadIdx.x / SIZE * (SIZE / 32) : 0;
            value = warps[0];
#pragma unroll
            for (unsigned warp = 1; warp < SIZE / 32; warp++) {
                value = combine(value, warps[warp]);
            }
        }
        return value;
    }

    double sum(double value) const {
        return reduce(value, [](double a, double b) { return a + b; });
    }

    // A NaN is passed over.
    template <class Real>
    Real largest(Real value) const {
        return reduce(value, [](Real a, Real b) { return fmax(a, b); });
    }
};
