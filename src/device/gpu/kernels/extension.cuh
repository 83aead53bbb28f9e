// How a kernel in a file of its own changes what a pass loads and stores. It has its own argument
// struct, keeps what it needs in an object of a type H, and calls
//
//     transform_tile<Hooked<Pass, H>>(arguments, index, shared, hooks);
//
// H has the members that the pattern's ends ask for (see sf_hook):
//
//     points, loading   Complex load(const sf_location &, const Access &, Usual usual)
//         The value of a point that exists, before it is conjugated or unpacked. usual() reads it.
//     points, storing   void store(const sf_location &, const Access &, Complex, Usual usual)
//         Takes a finished point, even one that does not exist. usual(wanted, value) writes it.
//     tile, loading     void fill(const Tile<P> &)
//         Puts point j of each line at point_place(j), conjugated and unpacked already.
//     tile, storing     void drain(const Tile<P> &)
//         Finds bin k at bin_place(k), not yet scaled, conjugated or unpacked.
//
// All of the block's threads call the last two. If H::locates, which needs a pattern that is
// `located`, then `sf_location locate(long long line)` takes the place of the pass's loops.
#pragma once

#include "passes/arguments.h"

struct NoHooks {
    static constexpr bool locates = false;
};

template <class P, class H>
struct Hooked : P {
    using Hooks = H;
};
