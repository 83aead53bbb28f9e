// The kernel for the struct `Pass` of the generated source: one block, or one cluster, for each
// tile.
#pragma once

#include "device/gpu/kernels/pass.cuh"

extern __shared__ Complex shared_memory[];

// The chirp and the filter of a long line are as large as the line, and the same for every member
// of the batch. So neighbouring blocks take the same tile of different members, and those tables
// come from device memory only once.
inline unsigned tile_number(const sf_arguments &arguments) {
    constexpr sf_loop_arguments last = Pass::loop[Pass::fixed_loops];
    constexpr bool has_long_tables = Pass::Load::factors || Pass::Store::factors ||
                                     (Pass::method == SF_CYCLIC && !Pass::product);
    const unsigned index = blockIdx.x / Pass::sections;
    if constexpr (has_long_tables && Pass::fixed_loops > 0 && last.weight == 0 &&
                  last.filter == 0) {
        const unsigned members = (unsigned)(arguments.line_count / Pass::fixed_lines);
        const unsigned each = gridDim.x / Pass::sections / members;
        if (index < members * each) {
            return index % members * each + index / members;
        }
    }
    return index;
}

extern "C" SF_CLUSTER __global__ void __launch_bounds__(Pass::threads, Pass::blocks)
    surefft_pass(const sf_arguments arguments) {
    follow_earlier_kernel();
    transform_tile<Pass>(arguments, tile_number(arguments), shared_memory);
}
