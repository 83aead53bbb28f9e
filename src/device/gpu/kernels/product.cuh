// The middle of a pass that convolves with the caller's spectrum. Both halves of the pass are
// forward transforms, so the product is conjugated here, and again on storing.
#pragma once

#include "device/gpu/kernels/convolution.cuh"
#include "device/gpu/kernels/ends.cuh"

template <class P, class Work>
inline void by_spectrum_alignment(const Tile<P> &tile, Work work) {
    if ((unsigned long long)tile.arguments.table[SF_LOAD_WEIGHTS] % sizeof(Complex) == 0) {
        work(Constant<ALIGNED>());
    } else {
        work(Constant<UNALIGNED>());
    }
}

// The spectrum is in natural order, so butterflies are taken in that of their bins.
template <class P, int ALIGNMENT>
inline void multiply_in_butterflies(const Tile<P> &tile) {
    constexpr int S = P::stage_count - 1;
    using This = Stage<P, S>;
    for_items<Items<P, This::butterflies, P::across>, 2 * This::radix>([&](Item item) {
        Complex *first = tile.line(item.line) + reversed_place<P, 0, S>(item.index);
        const long long start = tile.locate(item.line).filter + item.index * P::bin_stride;
        Complex v[This::radix];
        read_shared<1>(first, v);
        butterfly<This::radix, This::radix, false>(v);
#pragma unroll
        for (unsigned i = 0; i < This::radix; i++) {
            v[i] = conjugate(
                v[i] * bin_at<P, ALIGNMENT>(tile, start + i * This::butterflies * P::bin_stride));
        }
        butterfly<This::radix, This::radix, false>(v);
        write_shared<1>(first, v);
    });
}

// The line holds 2 n reals, whose bins k and n - k are made from the line's and multiplied by those
// of the spectrum at `start`.
template <int ALIGNMENT, class P>
inline void multiply_real_pair(const Tile<P> &tile, long long start, unsigned k, Complex *low_place,
                               Complex *high_place) {
    const auto &pass = tile.pass();
    const Complex w = tile.table(SF_PACKING_ROOTS)[k];
    Complex low = *low_place;
    Complex high = *high_place;
    unpack(low, high, w);
    low = conjugate(low * bin_at<P, ALIGNMENT>(tile, start + k * pass.bin_stride));
    high =
        conjugate(high * bin_at<P, ALIGNMENT>(tile, start + (pass.length - k) * pass.bin_stride));
    if (k == 0) {
        low.im = high.im = 0;
    }
    unpack(low, high, w);
    *high_place = high;
    *low_place = low;
}

template <class P, int ALIGNMENT>
inline void multiply_real_bins(const Tile<P> &tile) {
    for_items<Items<P, P::length / 2 + 1, P::across>, 4>([&](Item item) {
        const unsigned k = item.index;
        Complex *line = tile.line(item.line);
        Complex *low = line + reversed_place<P, 0, P::stage_count>(k);
        Complex *high = line + reversed_place<P, 0, P::stage_count>(k > 0 ? P::length - k : 0);
        multiply_real_pair<ALIGNMENT>(tile, tile.locate(item.line).filter, k, low, high);
    });
}

template <class P>
inline void multiply_by_spectrum(const Tile<P> &tile) {
    if constexpr (P::unpacks) {
        inner_stage<P, P::stage_count - 1, false>(tile);
        __syncthreads();
        by_spectrum_alignment(
            tile, [&](auto alignment) { multiply_real_bins<P, decltype(alignment)::value>(tile); });
        __syncthreads();
        inner_stage<P, P::stage_count - 1, true>(tile);
    } else {
        by_spectrum_alignment(tile, [&](auto alignment) {
            multiply_in_butterflies<P, decltype(alignment)::value>(tile);
        });
    }
}

// A spectrum as large as the data comes from memory, and would keep the middle stage waiting.
template <class P>
inline void prefetch_spectrum(const Tile<P> &tile) {
    constexpr unsigned step = 64 / sizeof(Complex);
    constexpr unsigned line_step = P::across ? step : 1;
    constexpr unsigned bin_step = P::across ? 1 : step;
    constexpr unsigned lines = (P::lines + line_step - 1) / line_step;
    constexpr unsigned bins = (P::length + bin_step - 1) / bin_step;
#pragma unroll 1
    for (unsigned number = threadIdx.x; number < lines * bins; number += P::threads) {
        const unsigned line = (P::across ? number % lines : number / bins) * line_step;
        const unsigned bin = (P::across ? number / lines : number % bins) * bin_step;
        const Table<Complex> entry =
            tile.table(SF_LOAD_WEIGHTS) + (tile.locate(line).filter + bin * P::bin_stride);
        prefetch(reinterpret_cast<const char *>(entry.entries));
    }
}
