// The points of a mapped end, as samples in memory: see src/passes/map.h.
#pragma once

#include "device/gpu/kernels/points.cuh"
#include "device/gpu/kernels/storage.cuh"

struct Sample {
    char *address;
    long long index;
    bool exists, negated;
};

template <class End, class P>
inline typename End::Index line_position(const Tile<P> &tile, const Access &access) {
    using Index = typename End::Index;
    const Index index = (Index)access.index;
    return access.mirrored ? (Index)tile.arguments.real_length - index
                           : index * (Index)End::spacing;
}

// It is found from where the part would lie without the map, which for most maps is a constant
// distance away.
template <int PART, class End, class P>
inline Sample find_sample(const Tile<P> &tile, const sf_location &at, const Access &access) {
    using Index = typename End::Index;
    constexpr Indexing indexing = End::indexing[PART];
    constexpr Index low_start = indexing.start[0];
    constexpr Index high_start = indexing.start[1];
    constexpr Index low_slope = indexing.slope[0];
    constexpr Index high_slope = indexing.slope[1];
    constexpr bool low_negated = indexing.negated[0];
    constexpr bool high_negated = indexing.negated[1];
    constexpr Index split = indexing.split;
    const Index t = line_position<End>(tile, access) + PART * (Index)End::lead;
    const bool low = split > 0 && t < split;
    const Index shift = low ? low_start + (low_slope - 1) * t : high_start + (high_slope - 1) * t;
    const long long pitch = End::mirror ? End::mirror : tile.arguments.port[End::end].mirror;
    const long long apart = PART == 0 || End::one_row ? 0 : imaginary_offset<End>(tile);
    const bool has_row = PART == 0 || End::form != SF_TWO_REALS || at.has_partner;
    const Index index = t + shift;
    const bool held = (index >= 0) & (index < (Index)End::samples);
    return {access.address + apart + shift * pitch, index, (bool)(access.exists & has_row & held),
            low ? low_negated : high_negated};
}

template <class End, int PART>
constexpr bool has_samples = (End::indexing[PART].split > 0 || End::indexing[PART].slope[1] != 0) &&
                             (PART == 0 || End::form != SF_REAL);

template <class End>
using Stored = typename StoredAs<End::storage>::Type;

template <class P, int ALIGNMENT>
inline Complex read_samples(const Tile<P> &tile, const sf_location &at, const Access &access) {
    using End = typename P::Load;
    const Hint<policy_of<P, End>()> hint = {};
    const Sample re = find_sample<0, End>(tile, at, access);
    const Sample im = find_sample<1, End>(tile, at, access);
    Stored<End> stored[2] = {};
    if constexpr (ALIGNMENT == ALIGNED) {
        load_if(hint, re.exists, re.address, stored[0], stored[1]);
    } else {
        load_if(hint, re.exists, re.address, stored[0]);
        if constexpr (has_samples<End, 1>) {
            load_if(hint, im.exists, im.address, stored[1]);
        }
    }
    const Complex value = {widened<End::storage>(stored[0]), widened<End::storage>(stored[1])};
    return {re.negated ? -value.re : value.re, im.negated ? -value.im : value.im};
}

// A bin of the caller's spectrum, which need not be aligned, as the product wants it.
template <class P, int ALIGNMENT>
inline Complex bin_at(const Tile<P> &tile, long long entry) {
    const Table<scalar> parts = tile.template table<scalar>(SF_LOAD_WEIGHTS) + 2 * entry;
    const Complex bin =
        ALIGNMENT == ALIGNED ? tile.table(SF_LOAD_WEIGHTS)[entry] : Complex{parts[0], parts[1]};
    return P::product == SF_TIMES_CONJUGATE ? conjugate(bin) : bin;
}

template <class End, class P>
inline Complex weighted(const Tile<P> &tile, const sf_location &at, const Access &access,
                        Complex value) {
    constexpr int role = SF_LOAD_WEIGHTS + End::end;
    if constexpr (End::weighting == SF_BY_SAMPLE) {
        const Sample re = find_sample<0, End>(tile, at, access);
        const Sample im = find_sample<1, End>(tile, at, access);
        const Table<scalar> window = tile.template table<scalar>(role);
        const long long first = re.exists ? re.index : 0;
        const Complex both = End::interleaved && End::lead == 1
                                 ? tile.table(role)[first >> 1]
                                 : Complex{window[first], window[End::lead == 0 ? first
                                                                 : im.exists    ? im.index
                                                                                : 0]};
        return {value.re * both.re, value.im * both.im};
    } else if constexpr (End::weighting != SF_UNWEIGHTED) {
        const long long t = access.exists ? line_position<End>(tile, access) : 0;
        return value * (End::weighting == SF_BY_POINT
                            ? tile.table(role)[t]
                            : bin_at<P, UNALIGNED>(tile, at.filter + t * P::bin_stride));
    } else {
        return value;
    }
}

// `whole` says that the two samples are one aligned pair.
template <class P>
inline void write_samples(const Tile<P> &tile, const sf_location &at, const Access &access,
                          Complex value, bool whole) {
    using End = typename P::Store;
    const Hint<policy_of<P, End>()> hint = {};
    const Sample re = find_sample<0, End>(tile, at, access);
    const Sample im = find_sample<1, End>(tile, at, access);
    value = weighted<End>(tile, at, access, value);
    if constexpr (End::reduction == SF_POWER) {
        value.re = value.re * value.re + value.im * value.im;
    } else if constexpr (End::reduction == SF_MAGNITUDE) {
        value.re = hypot(value.re, value.im);
    }
    const Stored<End> stored[2] = {narrowed<End::storage>(re.negated ? -value.re : value.re),
                                   narrowed<End::storage>(im.negated ? -value.im : value.im)};
    if constexpr (End::interleaved) {
        store_if(hint, re.exists && whole, re.address, stored[0], stored[1]);
    }
    if (has_samples<End, 0> && !(End::interleaved && whole)) {
        store_if(hint, re.exists, re.address, stored[0]);
    }
    if (has_samples<End, 1> && !(End::interleaved && whole)) {
        store_if(hint, im.exists, im.address, stored[1]);
    }
}
