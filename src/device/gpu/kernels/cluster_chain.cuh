// The kernel of a chain through the shared memory of a cluster, which does one unit: see
// src/device/gpu/cluster.c. Each block does one tile of every pass. Its slab of the unit lies in
// the place of the tile, so a phase that goes from one to the other reads everything before it
// writes.
#pragma once

#include "device/gpu/kernels/chain.cuh"

template <class P, class End>
inline void point_at_slab(Frame &frame, unsigned rank) {
    if constexpr (End::medium == SF_SHARED) {
        // Offsets count from the start of the unit, but along a spread line from that of a slab.
        const unsigned before = End::slab_points > 0 ? 0 : rank * P::slab_bytes;
        frame.data[End::end] = reinterpret_cast<char *>(shared_memory) - before;
    }
}

template <int L = 0>
inline void run_in_cluster(const Arguments &arguments) {
    using P = Link<L>;
    const unsigned rank = blockIdx.x % P::cluster;
    Frame frame = frame_of<L>(arguments, blockIdx.x / P::cluster, 0, rank * P::lines);
    point_at_slab<P, typename P::Load>(frame, rank);
    point_at_slab<P, typename P::Store>(frame, rank);
    transform(Tile<P>(arguments.pass[L], frame, shared_memory, {}));
    if constexpr (L + 1 < Chain::count) {
        constexpr bool wrote_others = P::Store::slab_points > 0;
        constexpr bool reads_others = Link<L + 1>::Load::slab_points > 0;
        barrier<wrote_others || reads_others, wrote_others ? ALL_WRITES : OWN_WRITES>();
        run_in_cluster<L + 1>(arguments);
    }
}

extern "C" SF_CLUSTER __global__ void __launch_bounds__(Link<0>::threads, Link<0>::blocks)
    surefft_pass(const Arguments arguments) {
    follow_earlier_kernel();
    run_in_cluster(arguments);
}
