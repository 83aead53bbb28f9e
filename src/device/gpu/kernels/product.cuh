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

// Multiplies bin k + leap of a line, where k is below `count`, and only k varies at run time. A
// digit of a long real row has the row's bins coordinate + k step, and the spectrum has the first
// half.
template <int ALIGNMENT, class P>
inline Complex times_bin(const Tile<P> &tile, const sf_location &at, unsigned k, unsigned count,
                         unsigned leap, Complex value) {
    const auto &pass = tile.pass();
    const sf_arguments &arguments = tile.arguments;
    const long long beyond =
        2 * (at.coordinate + (k + leap) * arguments.port[SF_LOAD].step) - arguments.real_length;
    const bool mirrored =
        pass.mirrors && 2 * (leap + count) > pass.length && (2 * leap > pass.length || beyond > 0);
    const long long distance = k * pass.bin_stride;
    const long long mirror =
        at.filter + (arguments.real_length - 2 * at.coordinate) * arguments.bin_pitch;
    const Complex bin =
        bin_at<P, ALIGNMENT>(tile, mirrored ? mirror - distance - leap * pass.bin_stride
                                            : at.filter + distance + leap * pass.bin_stride);
    return conjugate(value * either(mirrored, conjugate(bin), bin));
}

// The spectrum is in natural order, so butterflies are taken in that of their bins.
template <class P, int ALIGNMENT>
inline void multiply_in_butterflies(const Tile<P> &tile) {
    constexpr int S = P::stage_count - 1;
    using This = Stage<P, S>;
    for_items<Items<P, This::butterflies, P::multiplies_across>, 2 * This::radix>([&](Item item) {
        Complex *first = tile.line(item.line) + reversed_place<P, 0, S>(item.index);
        const sf_location at = tile.locate(item.line);
        Complex v[This::radix];
        read_butterfly<P, S>(first, v);
        butterfly<This::radix, This::radix, false>(v);
#pragma unroll
        for (unsigned i = 0; i < This::radix; i++) {
            v[i] = times_bin<ALIGNMENT>(tile, at, item.index, This::butterflies,
                                        i * This::butterflies, v[i]);
        }
        butterfly<This::radix, This::radix, false>(v);
        write_butterfly<P, S>(first, v);
    });
}

// The line holds 2 n reals, whose bins k and n - k are made from the line's and multiplied by those
// of the spectrum at `start`. Here k is index + leap, and `leap` is known at compile time.
template <int ALIGNMENT, class P>
inline void multiply_real_pair(const Tile<P> &tile, long long start, unsigned index, unsigned leap,
                               Complex &low, Complex &high) {
    const auto &pass = tile.pass();
    const Complex w = (tile.table(SF_PACKING_ROOTS) + index)[leap];
    const long long distance = index * pass.bin_stride;
    unpack(low, high, w);
    low = conjugate(low * bin_at<P, ALIGNMENT>(tile, start + distance + leap * pass.bin_stride));
    high = conjugate(high * bin_at<P, ALIGNMENT>(tile, start - distance +
                                                           (pass.length - leap) * pass.bin_stride));
    if (leap == 0 && index == 0) {
        low.im = high.im = 0;
    }
    unpack(low, high, w);
}

// The same for bins in the tile. The two places of bin 0, and of the middle bin, are one.
template <int ALIGNMENT, class P>
inline void multiply_real_places(const Tile<P> &tile, long long start, unsigned k,
                                 Complex *low_place, Complex *high_place) {
    Complex low = *low_place;
    Complex high = *high_place;
    multiply_real_pair<ALIGNMENT>(tile, start, k, 0, low, high);
    *high_place = high;
    *low_place = low;
}

// The mirrors of the bins of butterfly j, of B in the last stage, are the bins of butterfly B - j.
// A thread that takes both can multiply them in its registers. Butterflies 0 and B / 2 are their
// own mirrors, and share a thread.
template <class P, int ALIGNMENT>
inline void multiply_in_mirrored_butterflies(const Tile<P> &tile) {
    constexpr int S = P::stage_count - 1;
    constexpr unsigned radix = Stage<P, S>::radix;
    constexpr unsigned count = Stage<P, S>::butterflies;
    constexpr unsigned half = radix / 2;
    for_items<Items<P, count / 2, P::across>, 4 * radix>([&](Item item) {
        const bool own = item.index == 0;
        const unsigned index[2] = {item.index, own ? count / 2 : count - item.index};
        const long long start = tile.locate(item.line).filter;
        Complex v[2][radix];
#pragma unroll
        for (unsigned b = 0; b < 2; b++) {
            read_butterfly<P, S>(tile.line(item.line) + reversed_place<P, 0, S>(index[b]), v[b]);
            butterfly<radix, radix, false>(v[b]);
        }
        // Of each butterfly's first half, the mirrors. Then the middle bin, which is butterfly 0's.
        Complex mirror[2][half + 1];
        mirror[0][half] = v[0][half];
        if (own) {
            multiply_real_pair<ALIGNMENT>(tile, start, 0, half * count, mirror[0][half],
                                          mirror[1][half] = v[0][half]);
        }
#pragma unroll
        for (unsigned i = 0; i < half; i++) {
            mirror[0][i] = either(own, v[0][(radix - i) % radix], v[1][radix - 1 - i]);
            mirror[1][i] = either(own, v[1][radix - 1 - i], v[0][radix - 1 - i]);
            multiply_real_pair<ALIGNMENT>(tile, start, index[0], i * count, v[0][i], mirror[0][i]);
            multiply_real_pair<ALIGNMENT>(tile, start, index[1], i * count, v[1][i], mirror[1][i]);
        }
#pragma unroll
        for (unsigned i = 0; i < half; i++) {
            v[0][radix - 1 - i] = either(own, mirror[0][i + 1], mirror[1][i]);
            v[1][radix - 1 - i] = either(own, mirror[1][i], mirror[0][i]);
        }
#pragma unroll
        for (unsigned b = 0; b < 2; b++) {
            butterfly<radix, radix, false>(v[b]);
            write_butterfly<P, S>(tile.line(item.line) + reversed_place<P, 0, S>(index[b]), v[b]);
        }
    });
}

template <class P, int ALIGNMENT>
inline void multiply_real_bins(const Tile<P> &tile) {
    for_items<Items<P, P::length / 2 + 1, P::across>, 4>([&](Item item) {
        const unsigned k = item.index;
        Complex *line = tile.line(item.line);
        Complex *low = line + reversed_place<P, 0, P::stage_count>(k);
        Complex *high = line + reversed_place<P, 0, P::stage_count>(k > 0 ? P::length - k : 0);
        multiply_real_places<ALIGNMENT>(tile, tile.locate(item.line).filter, k, low, high);
    });
}

template <class P>
inline void multiply_by_spectrum(const Tile<P> &tile) {
    if constexpr (P::pairs_butterflies) {
        by_spectrum_alignment(tile, [&](auto alignment) {
            multiply_in_mirrored_butterflies<P, decltype(alignment)::value>(tile);
        });
    } else if constexpr (P::unpacks) {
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
