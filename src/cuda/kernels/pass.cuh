// One tile of a pass, from loading to storing, with a barrier between any two phases. Every load of
// a tile comes before its first store, which is what makes a pass safe in place.
#pragma once

#include "cuda/kernels/convolution.cuh"
#include "cuda/kernels/ends.cuh"

template <class P, int S = 0>
inline void split(const Tile<P> &tile) {
    if constexpr (S < P::split_count) {
        if constexpr (S > 0) {
            __syncthreads();
        }
        split_stage<P, S>(tile);
        split<P, S + 1>(tile);
    }
}

// Stage S of a convolution, everything inside it, and stage S again.
template <class P, int S>
inline void convolve_from(const Tile<P> &tile) {
    __syncthreads();
    if constexpr (S == P::stage_count - 1) {
        middle_stage(tile);
        prefetch_successor(tile);
    } else {
        inner_stage<P, S, false>(tile);
        convolve_from<P, S + 1>(tile);
        inner_stage<P, S, true>(tile);
    }
    __syncthreads();
}

template <class P>
inline void convolve(const Tile<P> &tile) {
    if constexpr (P::split_count > 0) {
        __syncthreads();
    }
    opening_stage(tile);
    if constexpr (P::method == RADER && convolution_loads<P>) {
        load_point_zero(tile);
    }
    convolve_from<P, P::split_count + 1>(tile);
    closing_stage(tile);
    if constexpr (P::method == RADER && !P::Store::staged) {
        store_bin_zero(tile);
    }
}

template <class P>
inline void transform_tile(const sf_arguments &arguments, long long index, Complex *shared,
                           const typename P::Hooks &hooks = {}) {
    const Tile<P> tile(arguments, index, shared, hooks);
    if constexpr (P::Load::staged) {
        if constexpr (P::Load::hook == SF_TILE_HOOK) {
            hooks.fill(tile);
        } else if constexpr (mixes<typename P::Load>) {
            load_mixed(tile);
        } else {
            load_plain(tile);
        }
        __syncthreads();
    }
    split(tile);
    if constexpr (P::method != DIRECT) {
        convolve(tile);
    }
    if constexpr (P::Store::staged) {
        __syncthreads();
        if constexpr (P::Store::hook == SF_TILE_HOOK) {
            hooks.drain(tile);
        } else if constexpr (mixes<typename P::Store>) {
            store_mixed(tile);
        } else {
            store_plain(tile);
        }
    }
}
