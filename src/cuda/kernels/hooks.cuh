// Loading and storing points, with all that a pass does to them on the way: see sf_form.
#pragma once

#include "cuda/kernels/tile.cuh"

// A point of a line in global memory.
struct Point {
    unsigned index;
    bool exists = true;
    bool second = false; // of two spectra
};

// What the hooks make of a point.
struct Access {
    char *address;
    long long index; // in the long line, if there is one
    bool exists;
    bool second;
    bool mirrored;
    bool real; // bin 0 of a real row, or its middle bin
};

template <class P, class End>
inline Access find_point(const Tile<P> &tile, const sf_location &at, Point point) {
    const sf_port_arguments &port = tile.arguments.port[End::end];
    constexpr long long packed = End::interleaved ? sizeof(Complex) : sizeof(scalar);
    const long long stride = End::contiguous ? packed : port.stride;
    Access access = {port.data + at.offset[End::end] + point.index * stride, point.index,
                     point.exists, point.second};
    if constexpr (End::form == SF_TWO_SPECTRA) {
        // A line with one row loads it twice.
        access.address += point.second && at.has_partner ? port.partner : 0;
        access.exists &= End::end == SF_LOAD || !point.second || at.has_partner;
    }
    if constexpr (End::indexed) {
        const long long whole = tile.arguments.real_length;
        access.index = at.coordinate + point.index * port.step;
        access.exists &= access.index < port.count;
        access.real = access.index == 0 || 2 * access.index == whole;
        access.mirrored = End::form == SF_MIRRORED && 2 * access.index > whole;
        access.address += access.mirrored ? (whole - 2 * access.index) * port.mirror : 0;
    } else {
        constexpr unsigned whole = End::form == SF_PACKED ? 2 * P::length : P::length;
        access.real = point.index == 0 || 2 * point.index == whole;
    }
    access.real &= End::form >= SF_PACKED;
    return access;
}

// Only reads: nothing here waits for the value, so that many reads are in flight at once.
template <class P, bool ALIGNED>
inline Complex read_memory(const Tile<P> &tile, const sf_location &at, const Access &access) {
    using End = typename P::Load;
    Complex value = {0, 0};
    if (access.exists && ALIGNED) {
        value = *reinterpret_cast<const Complex *>(access.address);
    } else if (access.exists) {
        long long apart =
            End::interleaved ? sizeof(scalar) : tile.arguments.port[SF_LOAD].imaginary;
        apart = End::form == SF_TWO_REALS && !at.has_partner ? 0 : apart;
        value.re = *reinterpret_cast<const scalar *>(access.address);
        if constexpr (End::form != SF_REAL) {
            value.im = *reinterpret_cast<const scalar *>(access.address + apart);
        }
    }
    return value;
}

template <class P, bool ALIGNED>
inline Complex read_point(const Tile<P> &tile, const sf_location &at, Point point) {
    const Access access = find_point<P, typename P::Load>(tile, at, point);
    auto usual = [&] {
        return read_memory<P, ALIGNED>(tile, at, access);
    };
    if constexpr (P::Load::hook == SF_POINT_HOOK) {
        return access.exists ? tile.hooks.load(at, access, usual) : Complex{0, 0};
    } else {
        return usual();
    }
}

template <class P>
inline Complex finish_loading(const Tile<P> &tile, const sf_location &at, Point point,
                              Complex value) {
    using End = typename P::Load;
    const Access access = find_point<P, End>(tile, at, point);
    if constexpr (End::form != SF_REAL) {
        value.im *= access.mirrored ? -tile.factor(0) : tile.factor(0);
    }
    // Every other bin of a one-sided spectrum also stands for its mirror.
    if (access.real) {
        value = {End::form == SF_ONE_SIDED ? value.re / 2 : value.re, 0};
    }
    if constexpr (End::factors) {
        value = value * tile.table(SF_LOAD_FACTORS)[access.exists ? access.index : 0];
    }
    return value;
}

template <bool VALUE>
struct Flag {
    static constexpr bool value = VALUE;
};

// For each of this thread's items, loads point_of(item, i) into v[i] for i < LIVE, and calls
// work(item, v).
template <class Share, unsigned POINTS, unsigned LIVE, class P, class PointOf, class Work>
inline void load_items(const Tile<P> &tile, PointOf point_of, Work work) {
    constexpr unsigned group = together(Share::rounds, P::burst / POINTS);
#pragma unroll 1
    for (unsigned first = 0; first < Share::rounds; first += group) {
        Complex v[group][POINTS];
        auto read_all = [&](auto aligned) {
#pragma unroll
            for (unsigned g = 0; g < group; g++) {
                const bool exists = Share::exists(first + g);
                const Item item = Share::at(first + g);
                const sf_location at = tile.locate(exists ? item.line : 0);
#pragma unroll
                for (unsigned i = 0; i < LIVE && exists; i++) {
                    v[g][i] = read_point<P, decltype(aligned)::value>(tile, at, point_of(item, i));
                }
            }
        };
        if (P::Load::interleaved && tile.arguments.port[SF_LOAD].aligned) {
            read_all(Flag<P::Load::interleaved>());
        } else {
            read_all(Flag<false>());
        }
#pragma unroll
        for (unsigned g = 0; g < group; g++) {
            if (Share::exists(first + g)) {
                const Item item = Share::at(first + g);
                const sf_location at = tile.locate(item.line);
#pragma unroll
                for (unsigned i = 0; i < LIVE; i++) {
                    v[g][i] = finish_loading(tile, at, point_of(item, i), v[g][i]);
                }
                work(item, v[g]);
            }
        }
    }
}

// With few blocks on a multiprocessor nothing hides the wait for a tile's loads, so each block asks
// the second-level cache for its successor's points, which it fetches 64 bytes at a time.
template <class P>
inline void prefetch_successor(const Tile<P> &tile) {
    using End = typename P::Load;
    if constexpr (P::prefetch) {
        constexpr unsigned step = 64 / sizeof(Complex);
        constexpr unsigned line_step = End::across ? step : 1;
        constexpr unsigned point_step = End::across ? 1 : step;
        constexpr unsigned lines = (P::lines + line_step - 1) / line_step;
        constexpr unsigned points = (End::points + point_step - 1) / point_step;
#pragma unroll 1
        for (unsigned number = threadIdx.x; number < lines * points; number += P::threads) {
            const unsigned line = (End::across ? number % lines : number / points) * line_step;
            const unsigned point = (End::across ? number / lines : number % points) * point_step;
            const Access access = find_point<P, End>(tile, tile.locate(P::lines + line), {point});
            if (access.exists) {
                prefetch(access.address);
            }
        }
    }
}

template <class P>
inline Complex long_twiddle(const Tile<P> &tile, const sf_location &at, Point point) {
    const sf_arguments &arguments = tile.arguments;
    const long long coordinate = at.coordinate + (point.second ? arguments.partner_weight : 0);
    const unsigned long long root = coordinate * arguments.twiddle_step * point.index;
    const unsigned fine = (unsigned)root & ((1U << arguments.twiddle_shift) - 1);
    const Complex coarse = tile.table(SF_COARSE)[(unsigned)(root >> arguments.twiddle_shift)];
    return coarse + coarse * tile.table(SF_FINE)[fine];
}

// The way out for the points of one line.
template <class P>
struct Outlet {
    using End = typename P::Store;
    const Tile<P> &tile;
    sf_location at;
    bool exists;

    Outlet(const Tile<P> &given, unsigned line)
        : tile(given), at(given.locate(line)), exists(line < given.line_count) {
    }

    void store(Point point, Complex value) const {
        point.exists &= exists;
        Access access = find_point<P, End>(tile, at, point);
        access.exists &= !(access.mirrored && at.own_mirror);
        if constexpr (P::twiddled) {
            value = value * long_twiddle(tile, at, access.exists ? point : Point{0});
        }
        if constexpr (End::factors) {
            value =
                conjugate(value) * tile.table(SF_STORE_FACTORS)[access.exists ? access.index : 0];
        }
        value.re *= tile.factor(1);
        value.im *= access.mirrored ? -tile.factor(2) : tile.factor(2);
        // Spectra that were separated have an exact zero there already.
        if (End::form >= SF_ONE_SIDED && access.real) {
            value.im = 0;
        }
        if constexpr (End::hook == SF_POINT_HOOK) {
            tile.hooks.store(at, access, value, [&](bool wanted, Complex given) {
                write(wanted, access.address, given);
            });
        } else {
            write(access.exists, access.address, value);
        }
    }

    void write(bool wanted, char *address, Complex value) const {
        const sf_port_arguments &port = tile.arguments.port[SF_STORE];
        if constexpr (End::interleaved) {
            store_if(wanted && port.aligned, address, value);
            store_if(wanted && !port.aligned, address, value.re);
            store_if(wanted && !port.aligned, address + sizeof(scalar), value.im);
        } else {
            store_if(wanted, address, value.re);
            if constexpr (End::form != SF_REAL) {
                const bool alone = End::form == SF_TWO_REALS && !at.has_partner;
                store_if(wanted && !alone, address + port.imaginary, value.im);
            }
        }
    }
};
