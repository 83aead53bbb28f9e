// Where a line's slots lie in the tile: src/passes/line.h, with everything known at compile time.
// P is the generated struct that describes the pass.
#pragma once

#include "passes/arguments.h"

template <class P, int S>
struct Stage {
    static constexpr bool splits = S < P::split_count;
    static constexpr unsigned radix = P::radix[S];
    static constexpr unsigned span = P::span[S];
    static constexpr unsigned pitch = P::pitch[S] * P::slot_pitch;
    static constexpr unsigned gap = P::gap[S] * P::slot_pitch;
    static constexpr unsigned live = P::live[S];
    static constexpr unsigned butterflies = (splits ? P::length : P::sub_lines * P::padded) / radix;
};

// The gaps before step `index` of the lowest of the stages from S up to END.
template <class P, int S, int END, unsigned DIVISOR>
inline unsigned gaps_before(unsigned index) {
    if constexpr (S >= END) {
        return 0;
    } else {
        return index / (Stage<P, S>::span / DIVISOR) * Stage<P, S>::gap +
               gaps_before<P, S + 1, END, DIVISOR>(index);
    }
}

template <class P>
inline unsigned slot_place(unsigned slot) {
    return slot * P::slot_pitch + gaps_before<P, P::split_count, P::stage_count, 1>(slot);
}

template <class P>
inline unsigned sub_line_place(unsigned sub_line) {
    return sub_line * slot_place<P>(P::padded) +
           gaps_before<P, 0, P::split_count, P::rough>(sub_line);
}

// The place of the sub-line in which the split stages leave bin k, for k below their product.
template <class P, int S = 0, int END = P::split_count>
inline unsigned reversed_place(unsigned k) {
    if constexpr (S >= END) {
        return 0;
    } else if constexpr (S == END - 1) {
        return k * Stage<P, S>::pitch;
    } else {
        constexpr unsigned radix = Stage<P, S>::radix;
        return k % radix * Stage<P, S>::pitch + reversed_place<P, S + 1, END>(k / radix);
    }
}

// These describe the part of a tile that this block holds: see sections.cuh.
template <class P>
constexpr unsigned section_branches = (Stage<P, 0>::radix + P::sections - 1) / P::sections;

template <class P>
inline unsigned own_section() {
    return blockIdx.x % P::sections;
}

template <class P>
inline unsigned section_start() {
    return own_section<P>() * (section_branches<P> * Stage<P, 0>::pitch);
}

// A thread's share of a phase: one of a line's butterflies, or one of its points.
struct Item {
    unsigned line, index;
    bool exists = true; // if not, it stands in for one past the end: see EndItems
};

template <class P, unsigned COUNT, bool ACROSS>
inline Item item_numbered(unsigned number) {
    return ACROSS ? Item{number % P::lines, number / P::lines}
                  : Item{number / COUNT, number % COUNT};
}

// Deals a phase's items to the threads, a round at a time. A thread that keeps its line, or its
// index, works out what follows from that only once. Keeping the index leaves some threads idle,
// and is done if that adds no more than SPARE percent to the rounds.
template <class P, unsigned COUNT, bool ACROSS, unsigned SPARE = 0>
struct Items {
    static constexpr unsigned total = COUNT * P::lines;
    static constexpr unsigned fewest = (total + P::threads - 1) / P::threads;
    // To keep its index a thread goes down the tile, so many lines at a step, once for each strip.
    static constexpr unsigned step = COUNT < P::threads ? P::threads / COUNT : 1;
    static constexpr unsigned steps = (P::lines + step - 1) / step;
    static constexpr unsigned strips = (COUNT + P::threads - 1) / P::threads;

    static constexpr bool keeps_line = ACROSS && P::threads % P::lines == 0;
    static constexpr bool keeps_index = !ACROSS && steps > 1 &&
                                        (100 * steps * strips) <= (100 + SPARE) * fewest;
    static constexpr unsigned rounds = keeps_index ? steps * strips : fewest;

    static constexpr unsigned unrolled = P::unrolled;
    static constexpr bool padded = false;

    // Without short circuits, which would become branches.
    static bool exists(unsigned round) {
        if constexpr (keeps_index && strips > 1) {
            return (round < (strips - 1) * steps) | (at(round).index < COUNT);
        } else if constexpr (keeps_index) {
            const unsigned end = threadIdx.x < step * COUNT ? P::lines : 0;
            return (step * COUNT == P::threads && P::lines % step == 0 && round < rounds) |
                   (at(round).line < end);
        } else {
            return ((round + 1) * P::threads <= total) | (threadIdx.x + round * P::threads < total);
        }
    }

    static Item at(unsigned round) {
        if constexpr (keeps_line) {
            return {threadIdx.x % P::lines,
                    threadIdx.x / P::lines + round * (P::threads / P::lines)};
        } else if constexpr (keeps_index && strips > 1) {
            return {round % steps, threadIdx.x + round / steps * P::threads};
        } else if constexpr (keeps_index) {
            return {threadIdx.x / COUNT + round * step, threadIdx.x % COUNT};
        } else {
            return item_numbered<P, COUNT, ACROSS>(threadIdx.x + round * P::threads);
        }
    }
};
