// The stages that split a line, by decimation in frequency. Each butterfly leaves its results where
// it found its points, so a stage needs one barrier and the bins end up in digit-reversed order.
#pragma once

#include "device/gpu/kernels/loads.cuh"
#include "device/gpu/kernels/sections.cuh"
#include "device/gpu/kernels/stores.cuh"

// Loading a twiddle costs more than multiplying two. So only the powers below this base, and the
// multiples of it, come from the table.
constexpr unsigned twiddle_base(unsigned radix) {
    return radix <= 24 ? 4 : 8;
}

// Multiplies v[i] by w(i k, radix * span).
template <class P, int S, unsigned RADIX>
inline void twiddle(const Tile<P> &tile, unsigned k, Complex (&v)[RADIX]) {
    constexpr unsigned span = Stage<P, S>::span;
    constexpr unsigned base = twiddle_base(RADIX);
    if constexpr (span > 1) {
        const Table<Complex> column = tile.table(S) + k;
        Complex low[base];
        Complex high = {};
#pragma unroll
        for (unsigned i = 1; i < RADIX; i++) {
            if (i < base) {
                low[i] = column[(i - 1) * span];
                v[i] = v[i] * low[i];
            } else if (i % base == 0) {
                high = column[(i - 1) * span];
                v[i] = v[i] * high;
            } else {
                v[i] = v[i] * (high * low[i % base]);
            }
        }
    }
}

// Point i of butterfly k, where only the first COUNT points exist. The first test is on constants,
// so that most points need none.
template <unsigned SPAN, unsigned COUNT>
inline Point spread_point(unsigned k, unsigned i) {
    return {k + i * SPAN, (i + 1) * SPAN <= COUNT || (i * SPAN < COUNT && k + i * SPAN < COUNT),
            false, i * SPAN};
}

template <class P, int S>
inline void split_stage(const Tile<P> &tile) {
    using This = Stage<P, S>;
    constexpr unsigned radix = This::radix;
    constexpr bool loads = S == 0 && !P::Load::separate;
    constexpr bool stores = S == P::stage_count - 1 && !P::Store::separate;
    constexpr bool across = loads ? P::Load::across : stores ? P::Store::across : P::across;
    using Share = StageItems<P, S, across, stores>;

    // A stage that stores takes its butterflies in the order of their bins.
    auto place_of = [&](Item item) {
        const unsigned b = item.index;
        const unsigned first = S == 0 ? b : b / This::span * This::span * radix + b % This::span;
        return tile.line(item.line) + (stores ? tile.bin_place(b) : tile.point_place(first));
    };
    auto transform = [&](Item item, Complex(&v)[radix]) {
        butterfly<radix, This::live, (S == 0 && P::real_input)>(v);
        if constexpr (stores) {
            with_outlet<radix>(tile, item.line, [&](const auto &outlet) {
#pragma unroll
                for (unsigned i = 0; i < radix && i * This::butterflies < P::Store::points; i++) {
                    outlet.store(spread_point<This::butterflies, P::Store::points>(item.index, i),
                                 v[i]);
                }
            });
        } else {
            twiddle<P, S>(tile, S == 0 ? item.index : item.index % This::span, v);
            write_butterfly<P, S>(place_of(item), v);
        }
    };
    if constexpr (loads) {
        auto point_of = [](Item item, unsigned i) {
            return spread_point<This::span, P::Load::points>(item.index, i);
        };
        load_items<Share, radix, This::live>(tile, point_of, transform);
    } else {
        read_items<P, Share, radix, stores>(
            [&](Item item, Complex(&v)[radix]) { read_butterfly<P, S>(place_of(item), v); },
            transform);
    }
}
