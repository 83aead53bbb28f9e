// The general kernel's tile. It has the members that the code of a pass's ends asks of any Tile, so
// both kinds of kernel load and store by the same functions.
#pragma once

#include "device/gpu/kernels/general_arguments.h"
#include "device/gpu/kernels/product.cuh"

inline unsigned operator/(unsigned number, sf_divisor divisor) {
    return __umulhi(2 * number, divisor.reciprocal);
}

inline unsigned operator%(unsigned number, sf_divisor divisor) {
    return number - number / divisor * divisor.by;
}

// These constants choose the slowest ways, which serve every pass: distances come from the
// arguments, indices have 64 bits, and an address may be unaligned or in shared memory.
template <int END>
struct GeneralEnd {
    using Index = long long;
    static constexpr unsigned end = END;
    static constexpr unsigned medium = SF_SHARED;
    static constexpr unsigned hook = SF_NO_HOOK;
    static constexpr bool aligned = false;
    static constexpr bool may_map = true;
    static constexpr bool called = false, complete = false; // callbacks need kernels of their own
    static constexpr unsigned open = SF_OPEN_SAMPLES | SF_OPEN_LAG;
    static constexpr long long samples = 0, stride = 0, imaginary = 0, partner = 0, mirror = 0,
                               gate_pitch = 0;
};

struct General {
    using Load = GeneralEnd<SF_LOAD>;
    using Store = GeneralEnd<SF_STORE>;
    static constexpr bool int_indices = false;
    static constexpr bool may_twiddle = true;
    static constexpr bool outgrows_cache = false;
    static constexpr unsigned real_digit = 0; // sf_locate finds which lines are their own mirrors
};

template <>
struct Tile<General> : TileTables {
    const sf_general_pass &description;
    char *data[2];
    sf_location *locations;
    Complex *places;
    sf_divisor lines;

    const sf_general_pass &pass() const {
        return description;
    }

    template <class End>
    const sf_general_end &end(End) const {
        return description.end[End::end];
    }

    sf_location locate(unsigned line) const {
        return locations[line];
    }

    bool has(unsigned) const {
        return true;
    }

    // Lines are interleaved. Each run of 16 places is shuffled by its number, so that strides which
    // are powers of two do not fall in one bank.
    Complex &at(unsigned line, unsigned place) const {
        const unsigned index = place * lines.by + line;
        return places[index ^ ((index >> 4 ^ index >> 8) & 15)];
    }

    // Rader's method keeps point 0 of each sub-line in a slot after the others.
    unsigned sub_line_place(unsigned sub_line) const {
        return sub_line * (pass().padded.by + (pass().method == SF_RADER));
    }

    unsigned slot_of(unsigned point) const {
        return pass().method == SF_RADER ? table<unsigned>(SF_SLOTS)[point] : point;
    }

    unsigned point_place(unsigned j) const {
        return pass().method == SF_DIRECT
                   ? j
                   : sub_line_place(j / pass().rough) + slot_of(j % pass().rough);
    }

    // Where that many stages leave bin k.
    unsigned bin_place(unsigned k, unsigned stages) const {
        unsigned place = 0;
#pragma unroll 1
        for (unsigned s = 0; s < stages; s++) {
            const sf_general_stage &stage = pass().stage[s];
            place += k % stage.radix * stage.pitch;
            k = k / stage.radix;
        }
        return place + slot_of(k);
    }

    // Calls work(line, index) for `count` indices of every line.
    template <class Work>
    void for_each(unsigned count, bool across, Work work) const {
        const sf_divisor fastest = across ? lines : sf_divisor_of(count);
#pragma unroll 1
        for (unsigned item = threadIdx.x; item < count * lines.by; item += blockDim.x) {
            const unsigned fast = item % fastest;
            const unsigned slow = item / fastest;
            work(across ? fast : slow, across ? slow : fast);
        }
    }
};

using GeneralTile = Tile<General>;

// A compiled kernel keeps the two factors in shared memory: see twiddles.cuh.
inline Complex twiddle_of(const GeneralTile &tile, unsigned line, Point point) {
    const long long coordinate =
        tile.locate(line).coordinate + (point.second ? tile.arguments.partner_weight : 0);
    const unsigned low = point.index % tile.pass().twiddle_split;
    const Complex high = twiddle_factor(tile, coordinate, point.index - low);
    return tile.pass().twiddle_split.by == 1 ? high : high * twiddle_factor(tile, coordinate, low);
}
