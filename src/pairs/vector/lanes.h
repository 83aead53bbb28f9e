/* What the kernels in pairs/shared need of the CPU. A group is one thread, and the lanes of its
 * vectors are neighbouring samples or bins. */
#ifndef SF_PAIRS_LANES_H
#define SF_PAIRS_LANES_H

#include "base/integers.h"
#include "device/cpu/vector.h"
#include "pairs/shared/job.h"

#include <math.h>

enum {
    SF_GROUP_THREADS = 1,
    SF_GROUPS = 1,
    SF_BURST = 1
};

/* A thread that is alone has nothing to combine with others. */
#define thread_in_group() 0LL
#define group_number() 0LL
#define group_sum(value) (value)
#define group_largest(value) (value)
#define group_barrier()
#define read_constant(address) (*(address))
#define SF_UNROLL_4

/* A double for each lane. It may lie at the address of any double. */
typedef double wide_lanes __attribute__((vector_size(SF_LANES * sizeof(double)), aligned(8)));
typedef __typeof__((lanes){0} > (lanes){1}) lane_mask;

#define WIDEN(vector) __builtin_convertvector(vector, wide_lanes)
#define NARROW(vector) __builtin_convertvector(vector, lanes)

/* A running sum for each lane. Compilers keep a vector in memory from one round of a loop to the
 * next if it is wider than a register, so this one is in parts. */
typedef double double_lanes __attribute__((vector_size(sizeof(lanes))));
typedef union {
    double_lanes part[sizeof(double) / SF_SCALAR_BYTES];
    wide_lanes whole;
} lane_sums;

SF_INLINE void add_parts(lane_sums *sums, lane_sums values) {
    sums->part[0] += values.part[0];
    if (sizeof(scalar) == 4) {
        sums->part[SF_COUNT(sums->part) - 1] += values.part[SF_COUNT(sums->part) - 1];
    }
}

#define add_to_sums(sums, values) add_parts(sums, (lane_sums){.whole = (values)})

/* The vector that starts at bin k of a signal's first window. The same bins of the other windows
 * follow it, each as a vector of real parts and one of imaginary parts. */
SF_INLINE point *bins_of(const sf_pairs_job *job, long long signal, long long k) {
    return (point *)((number *)job->spectra + (signal * job->pitch + k) * job->method.windows);
}

#define window_step(job) 1

SF_INLINE lanes select_lanes(lane_mask condition, lanes chosen, lanes otherwise) {
    return (lanes)(((lane_mask)chosen & condition) | ((lane_mask)otherwise & ~condition));
}

/* The larger value in each lane. A NaN in `next` is passed over. */
SF_INLINE lanes larger_lanes(lanes next, lanes most) {
    return select_lanes(next > most, next, most);
}

SF_INLINE lanes magnitudes_of(lanes values) {
    return (lanes)((lane_mask)values & ~(lane_mask)(-(lanes){0}));
}

SF_INLINE lanes roots_of(lanes values) {
    for (int lane = 0; lane < SF_LANES; lane++) {
        values[lane] = _Generic(values[0], float : sqrtf, double : sqrt)(values[lane]);
    }
    return values;
}

SF_INLINE void root_of_sum_over_groups(lane_sums sums, wide_lanes *roots) {
    for (int lane = 0; lane < SF_LANES; lane++) {
        (*roots)[lane] = sqrt(sums.whole[lane]);
    }
}

SF_INLINE lanes lane_places(void) {
    return (lanes){SF_JOIN(SF_FROM_, SF_LANES)(, 0)};
}

/* Clears all but the first `count` lanes. */
SF_INLINE lanes first_lanes(lanes values, long long count) {
    return count >= SF_LANES ? values
                             : select_lanes(lane_places() < (scalar)count, values, (lanes){0});
}

SF_INLINE scalar largest_lane(lanes values) {
    scalar most = values[0];
    for (int lane = 1; lane < SF_LANES; lane++) {
        most = values[lane] > most ? values[lane] : most;
    }
    return most;
}

SF_INLINE double sum_of_lanes(lane_sums sums) {
    double sum = 0;
    for (int lane = 0; lane < SF_LANES; lane++) {
        sum += sums.whole[lane];
    }
    return sum;
}

/* The vector that starts at sample t of `count`, with `fill` in the lanes past the end. */
SF_INLINE lanes load_samples(const scalar *zero, long long stride, long long t, long long count,
                             scalar fill) {
    if (__builtin_expect(stride == 1 && t + SF_LANES <= count, 1)) {
        return load_lanes((const char *)(zero + t));
    }
    lanes values = {0};
    for (int lane = 0; lane < SF_LANES; lane++) {
        values[lane] = t + lane < count ? zero[(t + lane) * stride] : fill;
    }
    return values;
}

#define store_reals(address, values) store_lanes((char *)(address), values)

/* The CPU does not reverse a window, since it can conjugate the spectrum as it stores that. */
SF_INLINE void store_samples(const sf_pairs_method *method, scalar *line, long long t,
                             lanes values) {
    (void)method;
    store_reals(line + t, values);
}

SF_INLINE point load_bins(const number *bins) {
    return unzip(load_lanes((const char *)bins), load_lanes((const char *)bins + sizeof(lanes)));
}

SF_INLINE void store_bins(number *to, point bins) {
    const point mixed = zip(bins.re, bins.im);
    store_lanes((char *)to, mixed.part[0]);
    store_lanes((char *)to + sizeof(lanes), mixed.part[1]);
}

typedef const scalar *sf_correlation;
typedef long long sf_lag;
#define real_at(line, t) (line)[t]

#include "pairs/shared/rows.h"

#endif
