// Loading and storing as phases of their own. They walk memory in order, whatever the radices, and
// they are where the spectra of real rows are taken apart and put together.
#pragma once

#include "device/gpu/kernels/loads.cuh"
#include "device/gpu/kernels/stores.cuh"

// Finding these items costs several times what is done with them, and a branch around one would
// keep the next one's reads from being issued early. So every thread has an item in every round.
template <class P, class End, unsigned COUNT>
struct EndItems : Items<P, COUNT, End::across, 70> {
    using Exact = Items<P, COUNT, End::across, 70>;
    static constexpr bool padded = true;
    static constexpr unsigned unrolled = P::blocks == 1 ? 128 : 64;

    static Item at(unsigned round) {
        const Item item = Exact::at(round);
        const bool exists = Exact::exists(round);
        if constexpr (End::across || (Exact::keeps_index && Exact::strips > 1)) {
            return {item.line, min(item.index, COUNT - 1), exists};
        } else {
            return {min(item.line, P::lines - 1), item.index, exists};
        }
    }
};

// From bins k and n - k of a line that holds 2 n reals, twice those bins of the reals; w is
// w(k, 2 n). Between conjugates the same formula leads back.
inline void unpack(Complex &low, Complex &high, Complex w) {
    const Complex even = low + conjugate(high);
    const Complex odd = times_minus_i(w * (low - conjugate(high)));
    low = even + odd;
    high = conjugate(even - odd);
}

constexpr bool mixes(unsigned form) {
    return form == SF_PACKED || form == SF_TWO_SPECTRA;
}

// The two points in memory that belong to bins k and n - k of the line.
template <class End, class P>
inline Point mixed_point(const Tile<P> &tile, unsigned k, unsigned which) {
    if (tile.end(End()).form == SF_PACKED) {
        return {which == 0 ? k : tile.pass().length - k};
    }
    return {k, true, which == 1};
}

// Makes bins k and n - k of the line from those two points, as they were loaded.
template <class P>
inline void join_spectra(const Tile<P> &tile, unsigned k, Complex (&v)[2]) {
    if (tile.end(typename P::Load()).form == SF_PACKED) {
        unpack(v[0], v[1], tile.table(SF_PACKING_ROOTS)[k]);
    } else {
        const Complex rotated = times_minus_i(v[1]);
        v[1] = conjugate(v[0] - rotated);
        v[0] = v[0] + rotated;
    }
}

// Makes the two points to store from bins k and n - k of the line, and returns where the second
// goes.
template <class P>
inline Point separate_spectra(const Tile<P> &tile, unsigned k, Complex &low, Complex &high) {
    Point second = mixed_point<typename P::Store>(tile, k, 1);
    if (tile.end(typename P::Store()).form == SF_PACKED) {
        unpack(low, high, tile.table(SF_PACKING_ROOTS)[k]);
        second.exists = 2 * k < tile.pass().length;
    } else {
        const Complex mirror = conjugate(high);
        high = times_minus_i(low - mirror);
        low = low + mirror;
    }
    return second;
}

template <class P>
inline void load_mixed(const Tile<P> &tile) {
    using End = typename P::Load;
    // Both points of a packed row's middle item are the same one, which a callback must see once.
    auto repeats = [](unsigned k) {
        return End::called && End::form == SF_PACKED && 2 * k == P::length;
    };
    load_items<EndItems<P, End, End::pairs>, 2, 2>(
        tile,
        [&](Item item, unsigned i) {
            Point point = mixed_point<End>(tile, item.index, i);
            point.exists = i == 0 || !repeats(item.index);
            return point;
        },
        [&](Item item, Complex(&v)[2]) {
            const unsigned k = item.index;
            v[1] = repeats(k) ? v[0] : v[1];
            join_spectra(tile, k, v);
            Complex *low = tile.line(item.line) + tile.point_place(k);
            Complex *high = tile.line(item.line) + tile.point_place(k > 0 ? P::length - k : 0);
            if (item.exists) {
                *low = v[0];
            }
            if (item.exists & (k > 0) & (2 * k < P::length)) {
                *high = v[1];
            }
        });
    // The bins that a cropped spectrum lacks lie between those and their mirrors.
    if constexpr (2 * End::pairs <= P::length) {
        for_items<Items<P, P::length + 1 - 2 * End::pairs, false, 70>, 1>([&](Item item) {
            tile.line(item.line)[tile.point_place(End::pairs + item.index)] = {0, 0};
        });
    }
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
            Complex *place = tile.line(item.line) + tile.point_place(item.index);
            if (item.exists) {
                *place = v[0];
            }
        });
}

// Calls read(line, index, v), which takes POINTS points, and then work(outlet, index, v) for each
// item.
template <unsigned COUNT, unsigned POINTS, int ALIGNMENT, class P, class Read, class Work>
inline void store_items(const Tile<P> &tile, Read read, Work work) {
    read_items<P, EndItems<P, typename P::Store, COUNT>, POINTS, true, 2 * POINTS>(
        [&](Item item, Complex(&v)[POINTS]) { read(tile.line(item.line), item.index, v); },
        [&](Item item, Complex(&v)[POINTS]) {
            Outlet<P, ALIGNMENT> outlet(tile, item.line);
            outlet.exists &= item.exists;
            work(outlet, item.index, v);
        });
}

template <int ALIGNMENT, class P>
inline void store_mixed(const Tile<P> &tile) {
    store_items<P::Store::pairs, 2, ALIGNMENT>(
        tile,
        [&](const Complex *line, unsigned k, Complex(&v)[2]) {
            v[0] = line[tile.bin_place(k)];
            v[1] = line[tile.bin_place(k == 0 ? 0 : P::length - k)];
        },
        [&](const auto &outlet, unsigned k, Complex(&v)[2]) {
            const Point second = separate_spectra(tile, k, v[0], v[1]);
            outlet.store({k}, v[0]);
            outlet.store(second, v[1]);
        });
}

template <int ALIGNMENT, class P>
inline void store_plain(const Tile<P> &tile) {
    store_items<P::Store::points, 1, ALIGNMENT>(
        tile,
        [&](const Complex *line, unsigned k, Complex(&v)[1]) { v[0] = line[tile.bin_place(k)]; },
        [&](const auto &outlet, unsigned k, Complex(&v)[1]) { outlet.store({k}, v[0]); });
}
