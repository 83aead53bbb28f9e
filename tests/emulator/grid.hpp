// Runs the blocks of one launch.
#pragma once

#include "kernel_abi.hpp"

#include <vector>

constexpr unsigned LARGEST_CLUSTER = 8;

struct Grid {
    unsigned blocks, threads, shared_bytes;
    unsigned cluster; // the blocks in each
    std::vector<char> parameter;
};

// `signals` says whether the kernel may sleep or use atomics.
void run_grid(const EmulatorKernel &kernel, bool signals, const Grid &grid);
