// A module is a shared object, and a function is one of its kernels.
#pragma once

#include "kernel_abi.hpp"
#include "state.hpp"

struct Module {
    Context *context; // null once unloaded
    void *library;
    size_t hash;      // of the shared object
    bool signals;     // its kernels may sleep or use atomics
    unsigned cluster; // the blocks in each, unless a launch says otherwise
};

struct Function {
    Module *module;
    const EmulatorKernel *kernel;
    unsigned most_shared_bytes;
};

// Ends the process if the function's module has been unloaded.
Function &living(Function *function);
