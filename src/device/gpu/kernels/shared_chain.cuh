// The kernel of a chain through shared memory: a block does every pass of one group, whose points
// wait in its shared memory.
#pragma once

#include "device/gpu/kernels/chain.cuh"

template <int L = 0>
inline void run_in_block(const Arguments &arguments, Complex *between) {
    using P = Link<L>;
#pragma unroll 1
    for (unsigned first = 0; first < Chain::group_lines[L]; first += P::lines) {
        Frame frame = frame_of<L>(arguments, blockIdx.x, 0, first);
        if constexpr (P::Load::medium == SF_SHARED) {
            frame.data[SF_LOAD] = reinterpret_cast<char *>(between);
        }
        if constexpr (P::Store::medium == SF_SHARED) {
            frame.data[SF_STORE] = reinterpret_cast<char *>(between);
        }
        if (first > 0 ? P::places > 0 : L > 0) {
            __syncthreads();
        }
        if (first == 0 || first < frame.end_line) {
            transform(Tile<P>(arguments.pass[L], frame, shared_memory, {}));
        }
    }
    if constexpr (L + 1 < Chain::count) {
        run_in_block<L + 1>(arguments, between);
    }
}

extern "C" __global__ void __launch_bounds__(Link<0>::threads, Link<0>::blocks)
    surefft_pass(const Arguments arguments) {
    follow_earlier_kernel();
    run_in_block(arguments, shared_memory + Chain::tile_places);
}
