// One tile of a pass, from loading to storing, with a barrier between any two phases. Every load of
// a tile comes before its first store, which is what makes a pass safe in place.
#pragma once

#include "device/gpu/kernels/product.cuh"
#include "device/gpu/kernels/two_threads.cuh"

// Follows the phase that loads. What is done here waits behind the tile's own loads.
template <class P>
inline void after_loading(const Tile<P> &tile) {
    if constexpr (P::prefetch_bytes > 0 && !P::prefetch_first) {
        prefetch_ahead(tile);
    }
    if constexpr (P::twiddled) {
        look_up_twiddles(tile);
    }
    if constexpr (P::product && P::prefetch && !P::twiddled) {
        prefetch_spectrum(tile);
    }
    barrier<(P::sections > 1), ALL_WRITES>();
    discard_spent(tile);
}

template <class P, int S = 0>
inline void split(const Tile<P> &tile) {
    if constexpr (S < P::split_count) {
        if constexpr (P::two_threads && S == P::stage_count - 1) {
            two_thread_stage(tile);
        } else {
            split_stage<P, S>(tile);
        }
        if constexpr (S + 1 < P::stage_count || P::Store::separate) {
            if constexpr (S == 0 && !P::Load::separate) {
                after_loading(tile);
            } else {
                __syncthreads();
            }
        }
        split<P, S + 1>(tile);
    }
}

// Stage S of a convolution, everything inside it, and stage S again.
template <class P, int S>
inline void convolve_from(const Tile<P> &tile) {
    if constexpr (S == P::stage_count - 1 && P::method == SF_CYCLIC && P::product) {
        multiply_by_spectrum(tile);
    } else if constexpr (S == P::stage_count - 1) {
        middle_stage(tile);
        prefetch_successor(tile);
    } else {
        inner_stage<P, S, false>(tile);
        __syncthreads();
        convolve_from<P, S + 1>(tile);
        __syncthreads();
        inner_stage<P, S, true>(tile);
    }
}

template <class P>
inline void convolve(const Tile<P> &tile) {
    opening_stage(tile);
    if constexpr (P::method == SF_RADER && convolution_loads<P>) {
        load_point_zero(tile);
    }
    if constexpr (convolution_loads<P>) {
        after_loading(tile);
    } else {
        __syncthreads();
    }
    convolve_from<P, P::split_count + 1>(tile);
    __syncthreads();
    closing_stage(tile);
    if constexpr (P::Store::separate) {
        __syncthreads();
    } else if constexpr (P::method == SF_RADER) {
        store_bin_zero(tile);
    }
}

template <class P>
inline void load_separately(const Tile<P> &tile) {
    if constexpr (P::Load::hook == SF_TILE_HOOK) {
        tile.hooks.fill(tile);
    } else if constexpr (mixes(P::Load::form)) {
        load_mixed(tile);
    } else {
        load_plain(tile);
    }
}

template <class P>
inline void store_separately(const Tile<P> &tile) {
    if constexpr (P::Store::hook == SF_TILE_HOOK) {
        tile.hooks.drain(tile);
    } else {
        by_alignment<typename P::Store>(tile, [&](auto alignment) {
            if constexpr (mixes(P::Store::form)) {
                store_mixed<decltype(alignment)::value>(tile);
            } else {
                store_plain<decltype(alignment)::value>(tile);
            }
        });
    }
}

template <class P>
inline void transform(const Tile<P> &tile) {
    if constexpr (P::prefetch_bytes > 0 && P::prefetch_first) {
        prefetch_ahead(tile);
    }
    if constexpr (P::Load::separate) {
        load_separately(tile);
        after_loading(tile);
    } else if constexpr (P::twiddled && P::stage_count == 1 && !P::Store::separate) {
        after_loading(tile); // the stage that loads also stores, so this cannot follow it
    }
    split(tile);
    if constexpr (P::method != SF_DIRECT) {
        convolve(tile);
    }
    if constexpr (P::Store::separate) {
        store_separately(tile);
    }
}

template <class P>
inline void transform_tile(const sf_arguments &arguments, long long index, Complex *shared,
                           const typename P::Hooks &hooks = {}) {
    const Frame frame = {{arguments.port[SF_LOAD].data, arguments.port[SF_STORE].data},
                         arguments.first_line + index * P::lines,
                         arguments.line_count};
    transform(Tile<P>(arguments, frame, shared, hooks));
}
