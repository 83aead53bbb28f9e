// A block's view of its tile: the lines in shared memory, where they belong in global memory, and
// the loops that share a phase among the threads.
#pragma once

#include "cuda/kernels/complex.cuh"
#include "cuda/kernels/extension.cuh"
#include "cuda/kernels/geometry.cuh"

template <class Entry>
struct Table {
    const Entry *entries;

    Entry operator[](long long index) const {
        return read_constant(entries + index);
    }

    Table operator+(unsigned offset) const {
        return {entries + offset};
    }
};

template <class P>
struct Tile {
    const sf_arguments &arguments;
    const typename P::Hooks &hooks;
    Complex *places;
    sf_location *locations;
    long long first_line;
    unsigned line_count; // the last tile may be short: its other lines are loaded, but not stored

    Tile(const sf_arguments &given, long long index, Complex *shared, const typename P::Hooks &own)
        : arguments(given), hooks(own), places(shared),
          locations(reinterpret_cast<sf_location *>(shared + P::places)),
          first_line(given.first_line + index * P::lines) {
        const long long left = given.line_count - first_line;
        line_count = left < P::lines ? (unsigned)left : P::lines;
        if constexpr (P::located) {
            for (unsigned line = threadIdx.x; line < (P::prefetch ? 2 : 1) * P::lines;
                 line += P::threads) {
                if constexpr (P::Hooks::locates) {
                    locations[line] = hooks.locate(number_of(line));
                } else {
                    locations[line] = sf_locate(&given, number_of(line));
                }
            }
            __syncthreads();
        }
    }

    // Lines from P::lines on are those of the tile that is likely to take this one's place.
    long long number_of(unsigned line) const {
        if (P::prefetch && line >= P::lines) {
            const long long number = first_line + arguments.lookahead + (line - P::lines);
            return number < arguments.line_count ? number : arguments.line_count - 1;
        }
        return first_line + (line < line_count ? line : line_count - 1);
    }

    sf_location locate(unsigned line) const {
        if constexpr (P::located) {
            return locations[line];
        } else {
            const long long number = number_of(line);
            const long long *stride = arguments.loop[0].stride;
            return {{number * stride[SF_LOAD], number * stride[SF_STORE]}, 0, 1, 0};
        }
    }

    Complex *line(unsigned line) const {
        return places + line * P::line_pitch;
    }

    template <class Entry = Complex>
    Table<Entry> table(int role) const {
        return {static_cast<const Entry *>(arguments.table[role])};
    }

    scalar factor(int which) const {
        return sizeof(scalar) == 4 ? (scalar)arguments.factors_f32[which]
                                   : (scalar)arguments.factors_f64[which];
    }

    unsigned slot_of(unsigned point) const {
        return P::method == RADER ? table<unsigned>(SF_SLOTS)[point] : point;
    }

    // Where point j lies before the transform, and bin k after it.
    unsigned point_place(unsigned j) const {
        if constexpr (P::sub_lines == 1 && P::method != DIRECT) {
            return slot_place<P>(slot_of(j));
        } else {
            return sub_line_place<P>(j / P::rough) + slot_place<P>(slot_of(j % P::rough));
        }
    }

    unsigned bin_place(unsigned k) const {
        if constexpr (P::method == DIRECT) {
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
    constexpr unsigned group = together(Share::rounds, 64 / sizeof(scalar) / POINTS);
#pragma unroll group
    for (unsigned round = 0; round < Share::rounds; round++) {
        if (Share::exists(round)) {
            work(Share::at(round));
        }
    }
}
