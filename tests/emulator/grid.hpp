// Runs the blocks of one launch.
#pragma once

#include "kernel_abi.hpp"

#include <vector>

struct Grid {
    unsigned blocks, threads, shared_bytes;
    std::vector<char> parameter;
};

void run_grid(const EmulatorKernel &kernel, const Grid &grid);
