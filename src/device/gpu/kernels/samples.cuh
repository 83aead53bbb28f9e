// The points of a mapped end, as samples in memory: see src/passes/map.h.
#pragma once

#include "device/gpu/kernels/callbacks.cuh"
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
                           : index * (Index)tile.end(End()).spacing;
}

// Whether 0 <= index < count, in one comparison.
inline bool is_within(int index, int count) {
    return (unsigned)index < (unsigned)count;
}

inline bool is_within(long long index, long long count) {
    return (unsigned long long)index < (unsigned long long)count;
}

// It is found from where the part would lie without the map, which for most maps is a constant
// distance away.
template <int PART, class End, class P>
inline Sample find_sample(const Tile<P> &tile, const sf_location &at, const Access &access) {
    using Index = typename End::Index;
    const auto &end = tile.end(End());
    const Index low_start = end.indexing[PART].start[0];
    const Index high_start = end.indexing[PART].start[1];
    const Index low_slope = end.indexing[PART].slope[0];
    const Index high_slope = end.indexing[PART].slope[1];
    const bool low_negated = end.indexing[PART].negated[0];
    const bool high_negated = end.indexing[PART].negated[1];
    const Index split = end.indexing[PART].split;
    const sf_port_arguments &port = tile.arguments.port[End::end];
    const Index lag = End::open & SF_OPEN_LAG ? (Index)port.lag : 0;
    const Index t = line_position<End>(tile, access) + PART * (Index)end.lead - lag;
    const bool low = split > 0 && t < split;
    const Index shift = low ? low_start + (low_slope - 1) * t : high_start + (high_slope - 1) * t;
    const long long pitch = End::mirror ? End::mirror : port.mirror;
    const long long apart = PART == 0 || end.one_row ? 0 : imaginary_offset<End>(tile);
    const bool has_row = PART == 0 || end.form != SF_TWO_REALS || at.has_partner;
    const Index index = t + shift;
    const bool held = End::complete | is_within(index, (Index)End::samples) |
                      (End::open != 0 && is_within(index, (Index)port.samples));
    return {access.address + apart + shift * pitch - lag * pitch, index,
            (bool)(access.exists & has_row & held), low ? low_negated : high_negated};
}

template <int PART, class Description>
inline bool has_samples(const Description &end) {
    return (end.indexing[PART].split > 0 || end.indexing[PART].slope[1] != 0) &&
           (PART == 0 || end.form != SF_REAL);
}

// Reads two numbers of an end's storage type. `whole` says that they are one aligned pair.
template <class Stored, int POLICY, class Description>
inline Pair<Stored> read_stored(const Description &end, const Sample &re, const Sample &im,
                                bool whole) {
    const Hint<POLICY> hint = {};
    Pair<Stored> stored = {};
    if (whole) {
        load_if(hint, re.exists, re.address, stored.a, stored.b);
    } else {
        load_if(hint, re.exists, re.address, stored.a);
        if (has_samples<1>(end)) {
            load_if(hint, im.exists, im.address, stored.b);
        }
    }
    return stored;
}

template <int POLICY, class Description>
inline Complex read_widened(const Description &end, unsigned storage, const Sample &re,
                            const Sample &im, bool whole) {
    if (storage == SF_AS_COMPUTED) {
        const Pair<scalar> stored = read_stored<scalar, POLICY>(end, re, im, whole);
        return {stored.a, stored.b};
    }
    if (whole) {
        unsigned word = 0;
        load_if(Hint<POLICY>(), re.exists, re.address, word);
        return widened_pair(storage, word);
    }
    const auto stored = read_stored<unsigned short, POLICY>(end, re, im, whole);
    return {widened(storage, stored.a), widened(storage, stored.b)};
}

// Multiplies the two samples of a point by their elements of the end's gate, if it has one.
template <class End, class P>
inline Complex gated(const Tile<P> &tile, const sf_location &at, const Access &access, Sample re,
                     Sample im, Complex value, bool whole) {
    const auto &end = tile.end(End());
    if (end.gate == SF_NO_GATE) {
        return value;
    }
    const sf_gate_arguments &gate = tile.arguments.port[End::end].gate;
    const long long pitch = End::gate_pitch ? End::gate_pitch : gate.pitch;
    char *line = settled<SF_MEMORY>(const_cast<char *>(gate.data) + at.gate[End::end]);
    // Spelt out, so that the compiler sees that a butterfly's samples are a constant apart.
    using Index = typename End::Index;
    const Index leap = end.indexed ? 0 : (Index)(access.leap * end.spacing);
    re.address = settled<SF_MEMORY>(line + ((Index)re.index - leap) * pitch) + leap * pitch;
    im.address =
        settled<SF_MEMORY>(line + gate.imaginary + ((Index)im.index - leap) * pitch) + leap * pitch;
    // A callback's end counts as aligned, which says nothing of its gate.
    const Complex factor =
        read_widened<READ_ONLY>(end, end.gate_storage, re, im, whole && !End::called);
    return end.gate == SF_COMPLEX_GATE ? value * factor
                                       : Complex{value.re * factor.re, value.im * factor.im};
}

template <class P, int ALIGNMENT>
inline Complex read_samples(const Tile<P> &tile, const sf_location &at, const Access &access) {
    using End = typename P::Load;
    const Sample re = find_sample<0, End>(tile, at, access);
    const Sample im = find_sample<1, End>(tile, at, access);
    const auto &end = tile.end(End());
    Complex value = {0, 0};
    if constexpr (End::called) {
        const sf_call_arguments &call = tile.arguments.port[SF_LOAD].call;
        if (re.exists) {
            value = load_by_callback<End>(call, re.address);
        }
        if (End::reals && has_samples<1>(end) && im.exists) {
            value.im = load_by_callback<End>(call, im.address).re;
        }
    } else {
        value = read_widened<policy_of<P, End>()>(end, end.storage, re, im, ALIGNMENT == ALIGNED);
    }
    value = gated<End>(tile, at, access, re, im, value, ALIGNMENT == ALIGNED);
    return {re.negated ? -value.re : value.re, im.negated ? -value.im : value.im};
}

// A bin of the caller's spectrum, which need not be aligned, as the product wants it.
template <class P, int ALIGNMENT>
inline Complex bin_at(const Tile<P> &tile, long long entry) {
    const Table<scalar> parts = tile.template table<scalar>(SF_LOAD_WEIGHTS) + 2 * entry;
    const Complex bin =
        ALIGNMENT == ALIGNED ? tile.table(SF_LOAD_WEIGHTS)[entry] : Complex{parts[0], parts[1]};
    return tile.pass().product == SF_TIMES_CONJUGATE ? conjugate(bin) : bin;
}

template <class End, class P>
inline Complex weighted(const Tile<P> &tile, const sf_location &at, const Access &access,
                        Complex value) {
    constexpr int role = SF_LOAD_WEIGHTS + End::end;
    const auto &end = tile.end(End());
    if (end.weighting == SF_BY_SAMPLE) {
        const Sample re = find_sample<0, End>(tile, at, access);
        const Sample im = find_sample<1, End>(tile, at, access);
        const Table<scalar> window = tile.template table<scalar>(role);
        const long long first = re.exists ? re.index : 0;
        const long long second = end.lead == 0 ? first : im.exists ? im.index : 0;
        const Complex both = end.interleaved && end.lead == 1
                                 ? tile.table(role)[first >> 1]
                                 : Complex{window[first], window[second]};
        return {value.re * both.re, value.im * both.im};
    }
    if (end.weighting == SF_UNWEIGHTED) {
        return value;
    }
    const long long t = access.exists ? line_position<End>(tile, access) : 0;
    return value * (end.weighting == SF_BY_POINT
                        ? tile.table(role)[t]
                        : bin_at<P, UNALIGNED>(tile, at.filter + t * tile.pass().bin_stride));
}

// `whole` says that the two samples are one aligned pair.
template <class P, class Stored>
inline void write_stored(const Tile<P> &tile, const Sample &re, const Sample &im,
                         Pair<Stored> stored, bool whole) {
    const Hint<policy_of<P, typename P::Store>()> hint = {};
    const auto &end = tile.end(typename P::Store());
    if (end.interleaved) {
        store_if(hint, re.exists && whole, re.address, stored.a, stored.b);
    }
    if (has_samples<0>(end) && !(end.interleaved && whole)) {
        store_if(hint, re.exists, re.address, stored.a);
    }
    if (has_samples<1>(end) && !(end.interleaved && whole)) {
        store_if(hint, im.exists, im.address, stored.b);
    }
}

template <class P>
inline void write_samples(const Tile<P> &tile, const sf_location &at, const Access &access,
                          Complex value, bool whole) {
    using End = typename P::Store;
    const auto &end = tile.end(End());
    const Sample re = find_sample<0, End>(tile, at, access);
    const Sample im = find_sample<1, End>(tile, at, access);
    value = weighted<End>(tile, at, access, value);
    if (end.reduction == SF_POWER) {
        value.re = fma(value.re, value.re, value.im * value.im);
    } else if (end.reduction == SF_MAGNITUDE) {
        value.re = hypot(value.re, value.im);
    }
    value = {re.negated ? -value.re : value.re, im.negated ? -value.im : value.im};
    value = gated<End>(tile, at, access, re, im, value, whole);
    const Pair<scalar> parts = {value.re, value.im};
    if constexpr (End::called) {
        const sf_call_arguments &call = tile.arguments.port[SF_STORE].call;
        if (has_samples<0>(end) && re.exists) {
            store_by_callback<End>(call, re.address, {parts.a, parts.b});
        }
        if (End::reals && has_samples<1>(end) && im.exists) {
            store_by_callback<End>(call, im.address, {parts.b, 0});
        }
    } else if (end.storage == SF_AS_COMPUTED) {
        write_stored(tile, re, im, parts, whole);
    } else {
        const Pair<unsigned short> stored = {narrowed(end.storage, parts.a),
                                             narrowed(end.storage, parts.b)};
        write_stored(tile, re, im, stored, whole);
    }
}
