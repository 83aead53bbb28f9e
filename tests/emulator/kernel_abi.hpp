// What a compiled kernel and the driver know of each other. Every kernel includes this file, so it
// includes nothing.
#pragma once

struct EmulatorIndex {
    unsigned x, y, z;
};

// The driver fills this in before it resumes a thread.
struct EmulatorThread {
    EmulatorIndex thread, block, block_size, grid_size;
    void (*barrier)(int line);
};

// The one symbol that a kernel's shared object exports, as `emulator_kernel`.
struct EmulatorKernel {
    EmulatorThread *running;
    void (*use_shared_memory)(void *memory);
    void (*read_bounds)(unsigned *threads, unsigned *blocks);
    void (*run)(const void *parameter);
    unsigned long parameter_bytes;
};

// A binary is this header and then the shared object. It holds no path or address, so it stays
// valid in a cache.
struct EmulatorBinary {
    static constexpr unsigned long MAGIC = 0x31'6c'75'6d'65'66'73'7f;
    unsigned long magic;
    unsigned long object_bytes;
    int architecture;
    int portable; // stands for PTX, which also runs on later architectures
};
