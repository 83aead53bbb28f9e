// Runs the blocks of one launch.
#pragma once

#include "kernel_abi.hpp"

#include <vector>

struct Grid {
    unsigned blocks, threads, shared_bytes;
    std::vector<char> parameter;
};

// `signals` says whether the kernel may sleep or use atomics.
void run_grid(const EmulatorKernel &kernel, bool signals, const Grid &grid);
