// Where the points of a line lie in memory, in each of the forms that they can have: see sf_form.
#pragma once

#include "device/gpu/kernels/tile.cuh"

// A point of a line in global memory.
struct Point {
    unsigned index;
    bool exists = true;
    bool second = false; // of two spectra
    unsigned leap = 0;   // a part of the index that is known at compile time
};

// Where a point lies, and what its form makes of it.
struct Access {
    char *address;
    long long index; // in the long line, if there is one
    bool exists;
    bool second;
    unsigned leap; // as in Point
    bool mirrored;
    bool real; // bin 0 of a real row, or its middle bin
};

template <bool INT_INDICES>
struct Indices {
    using Type = long long;
};

template <>
struct Indices<true> {
    using Type = int;
};

// The part of finding a point that needs its index in a long line.
template <class P, class End>
inline void index_point(const Tile<P> &tile, const sf_location &at, Point point, Access &access) {
    using Index = typename Indices<P::int_indices != 0>::Type;
    const sf_port_arguments &port = tile.arguments.port[End::end];
    const auto &end = tile.end(End());
    const Index index = (Index)at.coordinate + (Index)point.index * (Index)port.step;
    const Index past_middle = 2 * index - (Index)tile.arguments.real_length;
    access.index = index;
    access.exists &=
        end.form == SF_MIRRORED || (End::complete && !end.factors) || index < (Index)port.count;
    access.real = index == 0 || past_middle == 0;
    if (end.form == SF_MIRRORED) {
        access.mirrored = past_middle > 0;
        access.address -=
            (access.mirrored ? past_middle : 0) * (End::mirror ? End::mirror : port.mirror);
    }
}

template <class Description>
inline unsigned position_of(const Description &end, unsigned index) {
    const unsigned swap = end.swap > 0 ? end.swap : 1;
    return end.swap > 0 ? index % swap * (end.points / swap) + index / swap : index;
}

// Finds a point of a line that is spread over the slabs of a cluster, `count` points to each. It is
// spelt out so that the compiler sees what a butterfly's points have in common.
inline char *find_in_slabs(char *line, int stride, unsigned count, Point point) {
    const unsigned rest = point.index - point.leap;
    const unsigned step = point.leap % count;
    const unsigned carry = step > 0 && rest % count + step >= count;
    return in_block(line + rest % count * stride, rest / count + point.leap / count + carry) +
           (int)(step - carry * count) * stride;
}

template <class P, class End>
inline Access find_point(const Tile<P> &tile, const sf_location &at, Point point) {
    const sf_port_arguments &port = tile.arguments.port[End::end];
    const auto &end = tile.end(End());
    const long long stride = End::stride ? End::stride : port.stride;
    char *line = settled<End::medium>(tile.data[End::end] + at.offset[End::end]);
    const unsigned leap = point.leap % (end.swap > 0 ? end.swap : 1) == 0 ? point.leap : 0;
    char *base = settled<End::medium>(line + position_of(end, point.index - leap) * stride);
    Access access = {base + position_of(end, leap) * stride, point.index, point.exists,
                     point.second, point.leap};
    if (end.slab_points > 0) {
        access.address = find_in_slabs(line, (int)stride, end.slab_points, point);
    }
    if (end.form == SF_TWO_SPECTRA) {
        // A line with one row loads it twice.
        access.address +=
            point.second && at.has_partner ? End::partner ? End::partner : port.partner : 0;
        access.exists &= (End::end == SF_LOAD && !End::called) || !point.second || at.has_partner;
    }
    if (end.indexed) {
        index_point<P, End>(tile, at, point, access);
    } else {
        const unsigned whole = tile.pass().length * (end.form == SF_PACKED ? 2 : 1);
        access.real = point.index == 0 || 2 * point.index == whole;
    }
    access.real &= end.form >= SF_PACKED;
    return access;
}

// From a point's real part to its imaginary part.
template <class End, class P>
inline long long imaginary_offset(const Tile<P> &tile) {
    return End::imaginary ? End::imaginary : tile.arguments.port[End::end].imaginary;
}

// Whether points are aligned to whole complex numbers, which the caller's need not be.
enum Alignment {
    UNALIGNED,
    ALIGNED,
    EITHER
};

template <int VALUE>
struct Constant {
    static constexpr int value = VALUE;
};

template <class End, class P, class Work>
inline void by_alignment(const Tile<P> &tile, Work work) {
    if constexpr (!End::interleaved) {
        work(Constant<UNALIGNED>());
    } else if (End::aligned || tile.arguments.port[End::end].aligned) {
        work(Constant<ALIGNED>());
    } else if constexpr (!End::aligned) {
        work(Constant<UNALIGNED>());
    }
}

template <class P, class End>
constexpr int policy_of() {
    constexpr bool chained = P::Load::medium == SF_CACHE || P::Store::medium == SF_CACHE;
    if (End::medium == SF_MEMORY && chained) {
        return LAST_USE;
    }
    // An array that outgrows the cache has left it before it is read again. But twiddled points go
    // to scratch, where the next pass may still find them.
    if (End::medium == SF_MEMORY && P::outgrows_cache) {
        return End::end == SF_LOAD ? WIDE : P::may_twiddle ? PREDICATED : LAST_USE;
    }
    return End::medium == SF_SHARED ? COMPILED : PREDICATED;
}
