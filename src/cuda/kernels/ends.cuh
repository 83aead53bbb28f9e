// Loading and storing as phases of their own. They walk memory in order, whatever the radices, and
// they are where the spectra of real rows are taken apart and put together.
#pragma once

#include "cuda/kernels/loads.cuh"
#include "cuda/kernels/stores.cuh"

// Finding these items costs several times what is done with them.
template <class P, class End, unsigned COUNT>
using EndItems = Items<P, COUNT, End::across, 70>;

// From bins k and n - k of a line that holds 2 n reals, twice those bins of the reals; w is
// w(k, 2 n). Between conjugates the same formula leads back.
inline void unpack(Complex &low, Complex &high, Complex w) {
    const Complex even = low + conjugate(high);
    const Complex odd = times_minus_i(w * (low - conjugate(high)));
    low = even + odd;
    high = conjugate(even - odd);
}

template <class End>
constexpr bool mixes = End::form == SF_PACKED || End::form == SF_TWO_SPECTRA;

// The two points in memory that belong to bins k and n - k of the line.
template <class P, class End>
inline Point mixed_point(unsigned k, unsigned which) {
    if constexpr (End::form == SF_PACKED) {
        return {which == 0 ? k : P::length - k};
    } else {
        return {k, true, which == 1};
    }
}

template <class P>
inline void load_mixed(const Tile<P> &tile) {
    using End = typename P::Load;
    load_items<EndItems<P, End, P::length / 2 + 1>, 2, 2>(
        tile, [](Item item, unsigned i) { return mixed_point<P, End>(item.index, i); },
        [&](Item item, Complex(&v)[2]) {
            const unsigned k = item.index;
            if constexpr (End::form == SF_PACKED) {
                unpack(v[0], v[1], tile.table(SF_HALF_TURN)[k]);
            } else {
                const Complex turned = times_minus_i(v[1]);
                v[1] = conjugate(v[0] - turned);
                v[0] = v[0] + turned;
            }
            tile.line(item.line)[tile.point_place(k)] = v[0];
            if (k > 0 && 2 * k < P::length) {
                tile.line(item.line)[tile.point_place(P::length - k)] = v[1];
            }
        });
}

template <class P>
inline void load_plain(const Tile<P> &tile) {
    using End = typename P::Load;
    load_items<EndItems<P, End, P::length>, 1, 1>(
        tile,
        [](Item item, unsigned) {
            return Point{item.index, End::points == P::length || item.index < End::points};
        },
        [&](Item item, Complex(&v)[1]) {
            tile.line(item.line)[tile.point_place(item.index)] = v[0];
        });
}

// Calls work(outlet, line, index) for each item. One that does not exist gets an outlet that stores
// nothing, since a branch would keep the reads of the next from being issued early.
template <unsigned COUNT, unsigned POINTS, int ALIGNMENT, class P, class Work>
inline void store_items(const Tile<P> &tile, Work work) {
    using Share = EndItems<P, typename P::Store, COUNT>;
    constexpr bool branches = !Share::overruns_lines || P::Store::hook || P::twiddled;
    constexpr unsigned group = together(Share::rounds, 64 / sizeof(scalar) / POINTS);
#pragma unroll group
    for (unsigned round = 0; round < Share::rounds; round++) {
        const Item item = Share::at(round);
        if (!branches || Share::exists(round)) {
            const unsigned line = min(item.line, P::lines - 1);
            Outlet<P, ALIGNMENT> outlet(tile, line);
            outlet.exists &= Share::exists(round);
            work(outlet, tile.line(line), item.index);
        }
    }
}

template <int ALIGNMENT, class P>
inline void store_mixed(const Tile<P> &tile) {
    using End = typename P::Store;
    store_items<P::length / 2 + 1, 4, ALIGNMENT>(
        tile, [&](const auto &outlet, const Complex *line, unsigned k) {
            Complex low = line[tile.bin_place(k)];
            Complex high = line[tile.bin_place(k == 0 ? 0 : P::length - k)];
            Point second = mixed_point<P, End>(k, 1);
            if constexpr (End::form == SF_PACKED) {
                unpack(low, high, tile.table(SF_HALF_TURN)[k]);
                second.exists = 2 * k < P::length;
            } else {
                const Complex mirror = conjugate(high);
                high = times_minus_i(low - mirror);
                low = low + mirror;
            }
            outlet.store({k}, low);
            outlet.store(second, high);
        });
}

template <int ALIGNMENT, class P>
inline void store_plain(const Tile<P> &tile) {
    store_items<P::Store::points, 2, ALIGNMENT>(
        tile, [&](const auto &outlet, const Complex *line, unsigned k) {
            outlet.store({k}, line[tile.bin_place(k)]);
        });
}
