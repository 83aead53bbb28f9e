// A tile that is divided among the blocks of a cluster: see src/device/gpu/sections.c. The first
// stage leaves a line in as many independent *branches* as its radix, and each block holds a few of
// those, its *section*. The first stage writes to every block, and the others stay within one.
//
// A tile that is not divided is one section.
#pragma once

#include "device/gpu/kernels/tile.cuh"

// Deals this block's part of a phase that has COUNT items in a whole line, which keep their
// indices. After the first stage, neighbouring threads work in neighbouring branches, whose odd
// pitch keeps them in different banks.
template <class P, unsigned COUNT, bool FIRST, bool IN_BIN_ORDER>
struct SectionItems {
    static constexpr unsigned branches = Stage<P, 0>::radix;
    static constexpr unsigned held = section_branches<P>;
    static constexpr unsigned share =
        FIRST ? (COUNT + P::sections - 1) / P::sections : COUNT / branches * held;
    using Own = Items<P, share, true>;
    static constexpr unsigned rounds = Own::rounds;
    static constexpr unsigned unrolled = P::unrolled;
    static constexpr bool padded = false;

    static unsigned branch_of(Item own) {
        return own_section<P>() * held + own.index % held;
    }

    // The last section may be short.
    static bool exists(unsigned round) {
        const bool inside = FIRST ? at(round).index < COUNT : branch_of(Own::at(round)) < branches;
        return Own::exists(round) & (share * P::sections == COUNT || inside);
    }

    static Item at(unsigned round) {
        const Item own = Own::at(round);
        const unsigned rest = own.index / held;
        return {own.line, FIRST          ? own_section<P>() * share + own.index
                          : IN_BIN_ORDER ? rest * branches + branch_of(own)
                                         : branch_of(own) * (COUNT / branches) + rest};
    }
};

// Deals a phase's items, whether or not the tile is divided.
template <class P, unsigned COUNT, bool ACROSS, bool FIRST, bool IN_BIN_ORDER,
          bool DIVIDED = (P::sections > 1)>
struct BlockItems : Items<P, COUNT, ACROSS> {};

template <class P, unsigned COUNT, bool ACROSS, bool FIRST, bool IN_BIN_ORDER>
struct BlockItems<P, COUNT, ACROSS, FIRST, IN_BIN_ORDER, true>
    : SectionItems<P, COUNT, FIRST, IN_BIN_ORDER> {};

template <class P, int S, bool ACROSS, bool IN_BIN_ORDER = false>
using StageItems = BlockItems<P, Stage<P, S>::butterflies, ACROSS, S == 0, IN_BIN_ORDER>;

// These two move a butterfly of stage S, whose point 0 is at `first`.
template <class P, int S, unsigned RADIX>
inline void read_butterfly(const Complex *first, Complex (&v)[RADIX]) {
#pragma unroll
    for (unsigned i = 0; i < RADIX; i++) {
        v[i] = first[i * Stage<P, S>::pitch];
    }
}

template <class P, int S, unsigned RADIX>
inline void write_butterfly(Complex *first, const Complex (&v)[RADIX]) {
#pragma unroll
    for (unsigned i = 0; i < RADIX; i++) {
        if constexpr (S == 0 && P::sections > 1) {
            char *here = reinterpret_cast<char *>(first + section_start<P>());
            Complex *there = reinterpret_cast<Complex *>(in_block(here, i / section_branches<P>));
            there[i % section_branches<P> * Stage<P, S>::pitch] = v[i];
        } else {
            first[i * Stage<P, S>::pitch] = v[i];
        }
    }
}
