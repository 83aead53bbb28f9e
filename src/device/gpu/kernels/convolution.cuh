// The sub-lines' transforms as cyclic convolutions: stages of decimation in frequency, the product
// with the filter inside the middle butterfly, and the same stages backwards, by decimation in
// time. Nothing is reordered, and every butterfly is a forward one: see src/passes/fill.c.
#pragma once

#include "device/gpu/kernels/prefetch.cuh"
#include "device/gpu/kernels/stages.cuh"

// A butterfly of a convolution's stage.
template <class P, int S>
struct Site {
    using This = Stage<P, S>;
    static constexpr unsigned in_sub_line = P::padded / This::radix;
    unsigned sub_line_start; // a place in the tile
    unsigned number;         // in its sub-line

    Site(unsigned start, unsigned given) : sub_line_start(start), number(given) {
    }

    explicit Site(unsigned index)
        : Site(P::sub_lines == 1 ? 0 : sub_line_place<P>(index / in_sub_line),
               P::sub_lines == 1 ? index : index % in_sub_line) {
    }

    unsigned column() const {
        return S == P::split_count ? number : number % This::span;
    }

    unsigned place() const {
        const unsigned block = S == P::split_count ? 0 : number / This::span;
        return sub_line_start + slot_place<P>(block * This::span * This::radix + column());
    }
};

// The point that slot i of an outermost butterfly holds. Bluestein has COUNT of them.
template <class P, unsigned COUNT>
inline Point slot_point(const Tile<P> &tile, unsigned number, unsigned i) {
    constexpr unsigned span = Stage<P, P::split_count>::span;
    if constexpr (P::method == SF_RADER) {
        const unsigned point = tile.template table<unsigned>(SF_POWERS)[number + i * span];
        return {point, COUNT == P::rough || point < COUNT};
    } else {
        return spread_point<span, COUNT>(number, i);
    }
}

// Bluestein's chirp for that slot.
template <class P>
inline Complex chirp_at(const Tile<P> &tile, unsigned number, unsigned i, bool exists) {
    return exists ? (tile.table(SF_CHIRP) + number)[i * Stage<P, P::split_count>::span]
                  : Complex{0, 0};
}

template <class P>
constexpr bool convolution_loads = P::split_count == 0 && !P::Load::separate;

template <class P>
inline void opening_stage(const Tile<P> &tile) {
    constexpr int S = P::split_count;
    using This = Stage<P, S>;
    using Share = StageItems<P, S, convolution_loads<P> ? P::Load::across : P::across>;
    auto point_of = [&](Item item, unsigned i) {
        return slot_point<P, P::rough_inputs>(tile, Site<P, S>(item.index).number, i);
    };
    auto transform = [&](Item item, Complex(&v)[This::radix]) {
        const Site<P, S> site(item.index);
        if constexpr (P::method == SF_BLUESTEIN) {
#pragma unroll
            for (unsigned i = 0; i < This::live; i++) {
                const Point point = point_of(item, i);
                v[i] = point.exists ? v[i] * chirp_at(tile, site.number, i, true) : Complex{0, 0};
            }
        }
        butterfly<This::radix, This::live, false>(v);
        twiddle<P, S>(tile, site.column(), v);
        write_butterfly<P, S>(tile.line(item.line) + site.place(), v);
    };
    if constexpr (convolution_loads<P>) {
        load_items<Share, This::radix, This::live>(tile, point_of, transform);
    } else {
        for_items<Share, This::radix>([&](Item item) {
            Complex v[This::radix];
            read_butterfly<P, S>(tile.line(item.line) + Site<P, S>(item.index).place(), v);
            transform(item, v);
        });
    }
}

template <class P, int S, bool BACK>
inline void inner_stage(const Tile<P> &tile) {
    using This = Stage<P, S>;
    for_items<StageItems<P, S, P::across>, This::radix>([&](Item item) {
        const Site<P, S> site(item.index);
        Complex *first = tile.line(item.line) + site.place();
        Complex v[This::radix];
        read_butterfly<P, S>(first, v);
        if constexpr (BACK) {
            twiddle<P, S>(tile, site.column(), v);
        }
        butterfly<This::radix, This::radix, false>(v);
        if constexpr (!BACK) {
            twiddle<P, S>(tile, site.column(), v);
        }
        write_butterfly<P, S>(first, v);
    });
}

// Rader's point 0 waits in the slot after the others. If a stage loads the others, this loads it.
template <class P>
inline void load_point_zero(const Tile<P> &tile) {
    load_items<Items<P, 1, true>, 1, 1>(
        tile, [](Item, unsigned) { return Point{0}; },
        [&](Item item, Complex(&v)[1]) { tile.line(item.line)[slot_place<P>(P::padded)] = v[0]; });
}

// Likewise, if a stage stores the other bins.
template <class P>
inline void store_bin_zero(const Tile<P> &tile) {
    for_items<BlockItems<P, P::sub_lines, P::Store::across, false, true>, 1>([&](Item item) {
        const unsigned place = reversed_place<P>(item.index) + slot_place<P>(P::padded);
        Outlet<P>(tile, item.line).store({item.index}, tile.line(item.line)[place]);
    });
}

template <class P>
inline void middle_stage(const Tile<P> &tile) {
    constexpr int S = P::stage_count - 1;
    constexpr unsigned radix = Stage<P, S>::radix;
    for_items<StageItems<P, S, P::across>, 2 * radix>([&](Item item) {
        const Site<P, S> site(item.index);
        Complex *line = tile.line(item.line);
        // A long line's filter is in natural order, so butterflies are taken in that of their bins.
        Complex *first =
            line + (P::method == SF_CYCLIC ? reversed_place<P, 0, S>(item.index) : site.place());
        Complex v[radix];
        read_butterfly<P, S>(first, v);
        butterfly<radix, radix, false>(v);
        // Rader's bin 0 is point 0 plus the sum of the others; every other bin gets point 0 too.
        Complex point_zero = {0, 0};
        if (P::method == SF_RADER && site.number == 0) {
            Complex &waiting = line[site.sub_line_start + slot_place<P>(P::padded)];
            point_zero = waiting;
            waiting = point_zero + v[0];
        }
        const long long start = P::method == SF_CYCLIC ? tile.locate(item.line).filter : 0;
        const Table<Complex> filter = tile.table(SF_FILTER) + start + site.number;
#pragma unroll
        for (unsigned i = 0; i < radix; i++) {
            v[i] = (P::method == SF_RADER ? v[i] : conjugate(v[i])) * filter[i * site.in_sub_line];
        }
        if constexpr (P::method == SF_RADER) {
            v[0] = v[0] + point_zero;
        }
        butterfly<radix, radix, false>(v);
        write_butterfly<P, S>(first, v);
    });
}

template <class P>
inline void closing_stage(const Tile<P> &tile) {
    constexpr int S = P::split_count;
    using This = Stage<P, S>;
    constexpr bool stores = !P::Store::separate;
    using Share = StageItems<P, S, stores ? P::Store::across : P::across, stores>;
    // A stage that stores takes its butterflies in the order of their bins.
    auto site_of = [](Item item) {
        return stores ? Site<P, S>(reversed_place<P>(item.index % P::sub_lines),
                                   item.index / P::sub_lines)
                      : Site<P, S>(item.index);
    };
    auto read = [&](Item item, Complex(&v)[This::radix]) {
        read_butterfly<P, S>(tile.line(item.line) + site_of(item).place(), v);
    };
    read_items<P, Share, This::radix, stores>(read, [&](Item item, Complex(&v)[This::radix]) {
        const unsigned low_digits = item.index % P::sub_lines;
        const Site<P, S> site = site_of({item.line, afresh(item.index)});
        Complex *first = tile.line(item.line) + site.place();
        twiddle<P, S>(tile, site.column(), v);
        butterfly<This::radix, This::radix, false>(v);
        constexpr unsigned live =
            P::method == SF_RADER ? This::radix : (P::rough_outputs + This::span - 1) / This::span;
#pragma unroll
        for (unsigned i = 0; i < live; i++) {
            if constexpr (P::method == SF_BLUESTEIN) {
                const Point point = slot_point<P, P::rough_outputs>(tile, site.number, i);
                v[i] = conjugate(v[i]) * chirp_at(tile, site.number, i, point.exists);
            }
            if constexpr (!stores) {
                first[i * This::pitch] = v[i];
            }
        }
        if constexpr (stores) {
            with_outlet<This::radix>(tile, item.line, [&](const auto &outlet) {
#pragma unroll
                for (unsigned i = 0; i < live; i++) {
                    const Point point = slot_point<P, P::rough_outputs>(tile, site.number, i);
                    const unsigned k = low_digits + P::sub_lines * point.index;
                    const bool wanted =
                        P::sub_lines == 1 || P::Store::points == P::length || k < P::Store::points;
                    outlet.store({k, point.exists && wanted, false, P::sub_lines * point.leap},
                                 v[i]);
                }
            });
        }
    });
}
