// What the kernels in pairs/shared need of a GPU, where a vector has one lane. Each kernel is
// compiled with a struct `Variant` of constants: see sf_pairs_variant.
#pragma once

#include "pairs/shared/job.h"

#define SF_INLINE inline
#define SF_UNROLL_4 _Pragma("unroll 4")
#define WIDEN(value) ((double)(value))
#define NARROW(value) ((scalar)(value))

using wide_lanes = double;
using lane_sums = double;
using lanes = scalar;
using point = Complex;
using number = Complex;

constexpr int SF_LANES = 1;
constexpr int SF_GROUP_THREADS = Variant::group_threads; // neighbours, and a power of two
constexpr int SF_GROUPS = Variant::threads / Variant::group_threads;
constexpr int SF_BURST = 8; // the loads that a thread has in flight

extern __shared__ __align__(16) Complex shared_memory[];

// The job with the kernel's constants in it, so that the compiler folds them into shared code.
inline sf_pairs_job with_constants(sf_pairs_job job) {
    job.method.output = Variant::output;
    job.method.absolute = Variant::absolute;
    job.method.rescales = Variant::rescales;
    job.method.masked = Variant::masked;
    job.method.windows = Variant::windows ? Variant::windows : job.method.windows;
    job.method.length = Variant::length ? Variant::length : job.method.length;
    job.method.max_lag = Variant::length ? Variant::max_lag : job.method.max_lag;
    return job;
}

// Extends the passes' `settled` to global memory of any type.
template <class Entry>
inline Entry *settled(Entry *pointer) {
    pointer = (Entry *)settled<SF_MEMORY>((char *)pointer);
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(pointer));
#endif
    return pointer;
}

// Bin k of a signal's first window. Each window's spectrum is one line.
inline Complex *bins_of(const sf_pairs_job *job, long long signal, long long k) {
    return static_cast<Complex *>(job->spectra) + signal * job->method.windows * job->pitch + k;
}

inline long long window_step(const sf_pairs_job *job) {
    return job->pitch;
}

// The line of products of a cell of the patch. The cells lie row by row.
inline Complex *products_of(const sf_pairs_launch &launch, int down, int across) {
    const long long line = (long long)down * launch.patch.columns + across;
    return static_cast<Complex *>(launch.job.products) + line * launch.job.pitch;
}

inline unsigned thread_in_group() {
    return threadIdx.x % SF_GROUP_THREADS;
}

inline unsigned group_number() {
    return threadIdx.x / SF_GROUP_THREADS;
}

// Combines a value from each thread of a group. All of the block's threads must take part.
template <class Value, class Combine>
inline Value group_reduce(Value value, Combine combine) {
    constexpr unsigned warps = SF_GROUP_THREADS / 32;
#pragma unroll
    for (unsigned step = (warps > 0 ? 32 : SF_GROUP_THREADS) / 2; step > 0; step /= 2) {
        value = combine(value, __shfl_xor_sync(~0U, value, step));
    }
    if constexpr (warps > 1) {
        Value *values =
            (Value *)((char *)shared_memory + Variant::shared_bytes - SF_REDUCTION_BYTES);
        __syncthreads();
        if (threadIdx.x % 32 == 0) {
            values[threadIdx.x / 32] = value;
        }
        __syncthreads();
        // A block's last group may be short. Its results are not used.
        values += group_number() < SF_GROUPS ? group_number() * warps : 0;
        value = values[0];
#pragma unroll
        for (unsigned warp = 1; warp < warps; warp++) {
            value = combine(value, values[warp]);
        }
    }
    return value;
}

// Makes a group's stores visible to all of it. All of the block's threads must take part.
inline void group_barrier() {
    __syncthreads();
}

inline double group_sum(double value) {
    return group_reduce(value, [](double a, double b) { return a + b; });
}

// The largest of a group's values. A NaN is passed over.
inline scalar group_largest(scalar value) {
    return group_reduce(value, [](scalar a, scalar b) { return fmax(a, b); });
}

// Sums the values of the threads at one place in each group, and takes the root. A block may call
// this only once, and needs a double of shared memory for each thread.
inline void root_of_sum_over_groups(double value, double *root) {
    double *values = reinterpret_cast<double *>(shared_memory);
    values[threadIdx.x] = value;
    __syncthreads();
    double sum = 0;
    for (int group = 0; group < SF_GROUPS; group++) {
        sum += values[group * SF_GROUP_THREADS + thread_in_group()];
    }
    *root = sqrt(sum);
}

// With one lane, the operations on vectors are those of scalars.
#define select_lanes(condition, chosen, otherwise) ((condition) ? (chosen) : (otherwise))
#define first_lanes(value, count) ((count) > 0 ? (value) : 0)
#define lane_places() 0
#define larger_lanes fmax
#define magnitudes_of fabs
#define roots_of sqrt
#define largest_lane(value) (value)
#define add_to_sums(sums, value) (*(sums) += (value))
#define sum_of_lanes(sums) (sums)
#define plus(a, b) ((a) + (b))
#define store_reals(address, value) (*(address) = (value))
#define load_bins(address) (*(address))
#define store_bins(address, value) (*(address) = (value))

// Sample t of `count`, or `fill` past the end.
inline scalar load_samples(const scalar *zero, long long stride, long long t, long long count,
                           scalar fill) {
    return t < count ? zero[t * stride] : fill;
}

// Stores real t of a line, which is reversed in time if the spectrum is to be conjugated.
inline void store_samples(const sf_pairs_method *method, scalar *line, long long t, scalar value) {
    line[method->reverses && t > 0 && t < method->length ? method->length - t : t] = value;
}

#include "pairs/shared/sums.h"
