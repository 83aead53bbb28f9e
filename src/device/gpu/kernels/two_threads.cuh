// A last stage of a large prime radix, with two threads to each butterfly. One transforms the real
// parts into A, and the other the imaginary parts into B. Bin k is A[k] + i B[k], and bin -k the
// same of their conjugates, so the two only have to swap the imaginary parts of half their bins.
// Each then needs half of the registers, and the kernel half of the code.
#pragma once

#include "device/gpu/kernels/stores.cuh"

// Calls put(k, this thread's part of bin k) for every bin. The whole warp must take part.
template <unsigned RADIX, class Put>
inline void transform_half(Complex (&v)[RADIX], unsigned half, Put put) {
    butterfly<RADIX, RADIX, true>(v);
    put(0, v[0].re);
    const scalar sign = half ? 1 : -1;
#pragma unroll
    for (unsigned k = 1; k <= RADIX / 2; k++) {
        const scalar other = __shfl_xor_sync(~0U, v[k].im, 1);
        put(k, fma(sign, other, v[k].re));
        put(RADIX - k, fma(-sign, other, v[k].re));
    }
}

// Such a stage has one round, and all threads come to its barrier: see read_items.
template <class P>
constexpr bool stores_in_slab = !P::Store::separate && is_in_slab<P, typename P::Store>;

template <class P>
inline void two_thread_butterfly(const Tile<P> &tile, Item item, bool exists) {
    using This = Stage<P, P::stage_count - 1>;
    using End = typename P::Store;
    const unsigned half = threadIdx.x % 2;
    const unsigned place =
        End::separate ? tile.point_place(item.index * This::radix) : tile.bin_place(item.index);
    scalar *first = &tile.line(item.line)[place].re + half;
    Complex v[This::radix];
#pragma unroll
    for (unsigned i = 0; i < This::radix; i++) {
        v[i] = {exists ? first[2 * i] : 0, 0};
    }
    if constexpr (stores_in_slab<P>) {
        barrier<(End::slab_points > 0), READS>();
        if (threadIdx.x / 32 * 16 >= This::butterflies * P::lines) {
            return;
        }
    }
    if constexpr (End::separate) {
        transform_half(v, half, [&](unsigned k, scalar part) {
            if (exists) {
                first[2 * k] = part;
            }
        });
    } else {
        sf_location at = tile.locate(item.line);
        const scalar factor = End::plain ? 1 : half ? tile.factor(2) : tile.factor(1);
        at.offset[SF_STORE] += half * imaginary_offset<End>(tile);
        const bool wanted = exists && tile.has(item.line);
        transform_half(v, half, [&](unsigned k, scalar part) {
            const unsigned leap = k * This::butterflies;
            const Access access =
                find_point<P, End>(tile, at, {item.index + leap, true, false, leap});
            store_if(Hint<policy_of<P, End>()>(), wanted, access.address, part * factor);
        });
    }
}

template <class P>
inline void two_thread_stage(const Tile<P> &tile) {
    constexpr unsigned count = Stage<P, P::stage_count - 1>::butterflies;
    constexpr unsigned total = count * P::lines;
    constexpr bool across = P::Store::separate ? P::across : P::Store::across;
    constexpr unsigned end = stores_in_slab<P> ? P::threads / 2 : total;
    static_assert(end >= total, "a stage that stores in a slab has one round");
#pragma unroll 1
    for (unsigned number = threadIdx.x / 2; number - number % 16 < end; number += P::threads / 2) {
        const bool exists = (total % 16 == 0 && end == total) || number < total;
        two_thread_butterfly(tile, item_numbered<P, count, across>(exists ? number : 0), exists);
    }
}
