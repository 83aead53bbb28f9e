// A block's view of its tile: the lines in shared memory, where they belong in global memory, and
// the loops that share a phase among the threads.
#pragma once

#include "device/gpu/kernels/cluster.cuh"
#include "device/gpu/kernels/complex.cuh"
#include "device/gpu/kernels/extension.cuh"
#include "device/gpu/kernels/geometry.cuh"

template <class Entry>
struct Table {
    const Entry *entries;

    Entry operator[](long long index) const {
        return read_constant(entries + index);
    }

    Table operator+(long long offset) const {
        return {entries + offset};
    }
};

// The stride of the last loop at one end.
template <class P, class End>
inline long long last_stride(const sf_arguments &arguments) {
    constexpr long long stride = P::loop[P::fixed_loops].stride[End::end];
    if constexpr (End::may_map) {
        return End::open & SF_OPEN_STRIDE ? arguments.port[End::end].last_stride : stride;
    } else {
        return stride;
    }
}

// Adds to a location what the loops from D on make of a line's number.
template <class P, int D = 0>
inline void follow_loops(const sf_arguments &arguments, long long outer, unsigned number,
                         sf_location &at) {
    constexpr sf_loop_arguments loop = P::loop[D];
    if constexpr (D < P::fixed_loops) {
        constexpr unsigned length = loop.length;
        sf_advance(&at, &loop, number % length);
        if constexpr (D == P::paired_loop && P::odd_rows) {
            at.has_partner = number % length + 1 < length;
        }
        follow_loops<P, D + 1>(arguments, outer, number / length, at);
    } else {
        // The tile's own addresses have the offsets of `outer` already.
        constexpr sf_loop_arguments weights = {0, {0, 0}, loop.weight, loop.filter};
        sf_advance(&at, &weights, outer);
        const sf_loop_arguments last = {0,
                                        {last_stride<P, typename P::Load>(arguments),
                                         last_stride<P, typename P::Store>(arguments)},
                                        loop.weight,
                                        loop.filter};
        sf_advance(&at, &last, number);
        for (int end = SF_LOAD; end <= SF_STORE; end++) {
            at.gate[end] += (outer + number) * arguments.port[end].gate.last_stride;
        }
        if constexpr (D == P::paired_loop && P::odd_rows) {
            at.has_partner = 2 * (outer + number) + 1 < arguments.rows;
        }
    }
}

// Which lines a tile has, and the memory that their offsets count from.
struct Frame {
    char *data[2];
    long long first_line, end_line;
    long long lines_before = 0; // in a chain's earlier groups
};

// The part of a tile that does not depend on its pass.
struct TileTables {
    const sf_arguments &arguments;

    template <class Entry = Complex>
    Table<Entry> table(int role) const {
        return {static_cast<const Entry *>(arguments.table[role])};
    }

    scalar factor(int which) const {
        return sizeof(scalar) == 4 ? (scalar)arguments.factors_f32[which]
                                   : (scalar)arguments.factors_f64[which];
    }
};

template <class P>
struct Tile : TileTables {
    const typename P::Hooks &hooks;
    char *data[2];
    Complex *places;
    Complex *twiddles; // see twiddles.cuh
    sf_location *locations;
    long long first_line, lines_before;
    unsigned line_count; // the last tile may be short: its other lines are loaded, but not stored

    Tile(const sf_arguments &given, const Frame &frame, Complex *shared,
         const typename P::Hooks &own)
        : TileTables{given}, hooks(own), data{frame.data[SF_LOAD], frame.data[SF_STORE]},
          places(shared), twiddles(shared + P::places),
          locations(reinterpret_cast<sf_location *>(twiddles + P::twiddle_places)),
          first_line(frame.first_line), lines_before(frame.lines_before) {
        const long long left = frame.end_line - first_line;
        line_count = left < P::lines ? (unsigned)left : P::lines;
        if constexpr (P::located) {
#pragma unroll 1
            for (unsigned line = threadIdx.x; line < P::lines; line += P::threads) {
                if constexpr (P::Hooks::locates) {
                    locations[line] = hooks.locate(first_line + clamped(line));
                } else {
                    locations[line] = sf_locate(&given, first_line + clamped(line));
                }
            }
            __syncthreads();
        } else {
            start_from_outer<typename P::Load>();
            start_from_outer<typename P::Store>();
        }
    }

    // The code of the ends reads the description through these two. Here every member of their
    // results is a constant, and in the general kernel most are arguments.
    static P pass() {
        return {};
    }

    template <class End>
    static End end(End) {
        return {};
    }

    // The first line's step of the last loop.
    long long outer() const {
        return (unsigned long long)first_line / P::fixed_lines;
    }

    template <class End>
    void start_from_outer() {
        const long long stride = last_stride<P, End>(arguments);
        data[End::end] = settled<End::medium>(data[End::end] + outer() * stride);
    }

    // A line's number, less the first one's. Neighbouring lines belong to neighbouring bundles.
    static unsigned number_of(unsigned line) {
        constexpr unsigned bundles = P::lines / P::bundle;
        return P::bundle == 1 ? line : line % bundles * P::bundle + line / bundles;
    }

    bool has(unsigned line) const {
        return P::lines == 1 || number_of(line) < line_count;
    }

    unsigned clamped(unsigned line) const {
        return P::lines == 1 ? 0 : min(number_of(line), line_count - 1);
    }

    sf_location locate(unsigned line) const {
        if constexpr (P::located) {
            return locations[line];
        } else {
            const unsigned long long first = first_line;
            sf_location at = {{0, 0}, 0, 1, 0, 0, {0, 0}};
            follow_loops<P>(arguments, (first + lines_before) / P::fixed_lines,
                            (unsigned)(first % P::fixed_lines) + clamped(line), at);
            return at;
        }
    }

    Complex *line(unsigned line) const {
        return places + (int)(line * P::line_pitch - section_start<P>());
    }

    unsigned slot_of(unsigned point) const {
        return P::method == SF_RADER ? table<unsigned>(SF_SLOTS)[point] : point;
    }

    // Where point j lies before the transform, and bin k after it.
    unsigned point_place(unsigned j) const {
        if constexpr (P::sub_lines == 1 && P::method != SF_DIRECT) {
            return slot_place<P>(slot_of(j));
        } else {
            return sub_line_place<P>(j / P::rough) + slot_place<P>(slot_of(j % P::rough));
        }
    }

    unsigned bin_place(unsigned k) const {
        if constexpr (P::method == SF_DIRECT) {
            return reversed_place<P>(k);
        } else {
            return reversed_place<P>(k % P::sub_lines) + slot_place<P>(slot_of(k / P::sub_lines));
        }
    }
};

// How many rounds to work on together, in equal groups of at most `most`.
constexpr unsigned together(unsigned rounds, unsigned most) {
    if (most <= 1) {
        return 1;
    }
    const unsigned groups = (rounds + most - 1) / most;
    return (rounds + groups - 1) / groups;
}

// Calls work(item) for each of this thread's items, which have POINTS points each. Small ones
// are unrolled to cover latency; a large butterfly's code is not repeated.
template <class Share, unsigned POINTS, class Work>
inline void for_items(Work work) {
    constexpr unsigned group = together(Share::rounds, Share::unrolled / sizeof(scalar) / POINTS);
#pragma unroll group
    for (unsigned round = 0; round < Share::rounds; round++) {
        if (Share::padded || Share::exists(round)) {
            work(Share::at(round));
        }
    }
}

// Whether an end lies in a slab, which has the place of the tile: see cluster_chain.cuh.
template <class P, class End>
constexpr bool is_in_slab = P::cluster > 0 && End::medium == SF_SHARED;

// Calls read(item, v), which takes COUNT points from the tile, and then work(item, v), for each of
// this thread's items. If the work STORES them in a slab, every tile must be read first.
template <class P, class Share, unsigned COUNT, bool STORES, unsigned POINTS = COUNT, class Read,
          class Work>
inline void read_items(Read read, Work work) {
    if constexpr (STORES && is_in_slab<P, typename P::Store>) {
        Complex v[Share::rounds][COUNT];
#pragma unroll
        for (unsigned round = 0; round < Share::rounds; round++) {
            if (Share::padded || Share::exists(round)) {
                read(Share::at(round), v[round]);
            }
        }
        barrier<(P::Store::slab_points > 0), READS>();
#pragma unroll
        for (unsigned round = 0; round < Share::rounds; round++) {
            if (Share::padded || Share::exists(round)) {
                work(Share::at(round), v[round]);
            }
        }
    } else {
        for_items<Share, POINTS>([&](Item item) {
            Complex v[COUNT];
            read(item, v);
            work(item, v);
        });
    }
}
