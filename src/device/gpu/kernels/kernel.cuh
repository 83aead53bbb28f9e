// The kernel for the struct `Pass` of the generated source: one block for each tile.
#pragma once

#include "device/gpu/kernels/pass.cuh"

extern __shared__ Complex shared_memory[];

extern "C" __global__ void __launch_bounds__(Pass::threads, Pass::blocks)
    surefft_pass(const sf_arguments arguments) {
    follow_earlier_kernel();
    transform_tile<Pass>(arguments, blockIdx.x, shared_memory);
}
