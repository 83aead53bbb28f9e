// Storing points, with all that a pass does to them on the way.
#pragma once

#include "device/gpu/kernels/samples.cuh"
#include "device/gpu/kernels/twiddles.cuh"

// The way out for the points of one line.
template <class P, int ALIGNMENT = EITHER>
struct Outlet {
    using End = typename P::Store;
    const Tile<P> &tile;
    unsigned line;
    sf_location at;
    bool exists;

    Outlet(const Tile<P> &given, unsigned number)
        : tile(given), line(number), at(given.locate(number)), exists(given.has(number)) {
        if constexpr (P::real_digit != 0) {
            at.own_mirror = 2 * (unsigned long long)at.coordinate % P::real_digit == 0;
        }
    }

    void store(Point point, Complex value) const {
        const auto &end = tile.end(End());
        Access access = find_point<P, End>(tile, at, point);
        access.exists &= exists && !(access.mirrored && at.own_mirror);
        if constexpr (P::may_twiddle) {
            value = tile.pass().twiddled ? value * twiddle_of(tile, line, point) : value;
        }
        if (end.factors) {
            value =
                conjugate(value) * tile.table(SF_STORE_FACTORS)[access.exists ? access.index : 0];
        }
        if (!end.plain) {
            value.re *= tile.factor(1);
            value.im *= access.mirrored ? -tile.factor(2) : tile.factor(2);
        }
        // Spectra that were separated have an exact zero there already.
        if (end.form >= SF_ONE_SIDED && access.real) {
            value.im = 0;
        }
        if constexpr (End::hook == SF_POINT_HOOK) {
            tile.hooks.store(at, access, value, [&](bool wanted, Complex given) {
                write(wanted, access.address, given);
            });
        } else if (!end.mapped) {
            write(access.exists, access.address, value);
            clear_padding(point, access);
        } else if constexpr (End::may_map) {
            write_samples(tile, at, access, value, is_whole());
        }
    }

    // A real row of odd length has one number of padding, and one of even length has two.
    void clear_padding(Point point, const Access &access) const {
        const auto &end = tile.end(End());
        if (end.clears == SF_CLEARS_AFTER_LINE) {
            const long long stride =
                End::stride ? End::stride : tile.arguments.port[SF_STORE].stride;
            write(access.exists && point.index + 1 == end.points, access.address + stride, {0, 0});
        } else if (end.clears == SF_CLEARS_AFTER_ROW) {
            const Hint<policy_of<P, End>()> hint = {};
            const long long length = tile.arguments.real_length;
            const bool first = access.exists && point.index == 0 && at.coordinate == 0;
            char *padding = access.address + length * sizeof(scalar);
            store_if(hint, first, padding, scalar(0));
            store_if(hint, first && length % 2 == 0, padding + sizeof(scalar), scalar(0));
        }
    }

    bool is_whole() const {
        return tile.end(End()).interleaved &&
               (End::aligned || ALIGNMENT == ALIGNED ||
                (ALIGNMENT == EITHER && tile.arguments.port[SF_STORE].aligned));
    }

    void write(bool wanted, char *address, Complex value) const {
        const Hint<policy_of<P, End>()> hint = {};
        const auto &end = tile.end(End());
        const bool whole = is_whole();
        const long long apart = imaginary_offset<End>(tile);
        const bool alone = end.form == SF_REAL || (end.form == SF_TWO_REALS && !at.has_partner);
        if (end.interleaved && ALIGNMENT != UNALIGNED) {
            store_if(hint, wanted && whole, address, value.re, value.im);
        }
        if (!end.interleaved || (!End::aligned && ALIGNMENT != ALIGNED)) {
            store_if(hint, wanted && !whole, address, value.re);
            if (end.form != SF_REAL) {
                store_if(hint, wanted && !whole && !alone, address + apart, value.im);
            }
        }
    }
};

// Calls work(outlet) for the outputs of a butterfly. A large prime's come out a few at a time, and
// would all have to wait in registers for a branch.
template <unsigned RADIX, class P, class Work>
inline void with_outlet(const Tile<P> &tile, unsigned line, Work work) {
    if constexpr (RADIX > 16 && RADIX % 2 == 1) {
        work(Outlet<P>(tile, line));
    } else {
        by_alignment<typename P::Store>(
            tile, [&](auto alignment) { work(Outlet<P, decltype(alignment)::value>(tile, line)); });
    }
}
