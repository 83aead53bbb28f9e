// Comes before a kernel's source, and makes CUDA's words mean something to the host compiler.
#pragma once

#include "kernel_abi.hpp"

static EmulatorThread emulator_running;

#define threadIdx emulator_running.thread
#define blockIdx emulator_running.block
#define blockDim emulator_running.block_size
#define gridDim emulator_running.grid_size
#define __syncthreads() emulator_running.barrier(__LINE__)

#define __global__
#define __device__
#define __forceinline__ inline

// Turns `extern __shared__ T shared_memory[]` into a pointer that the driver moves from block to
// block. The attribute is an error on a local variable, which would not be shared.
#define __shared__ __attribute__((visibility("hidden")))
#define shared_memory (*emulator_shared_memory)

// This stands between `void` and the kernel's name, so it can define a function of its own.
#define __launch_bounds__(threads, blocks)                                                         \
    emulator_read_bounds(unsigned *most_threads, unsigned *least_blocks) {                         \
        *most_threads = (threads);                                                                 \
        *least_blocks = (blocks);                                                                  \
    }                                                                                              \
    extern "C" void
