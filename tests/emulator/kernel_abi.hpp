// What a compiled kernel and the driver know of each other. Every kernel includes this file, so it
// includes nothing.
#pragma once

struct EmulatorIndex {
    unsigned x, y, z;
};

enum class EmulatorSignal {
    SLEEP,
    ATOMIC_CHANGED,
    ATOMIC_UNCHANGED
};

// The calls at which a thread may have to give way to others.
struct EmulatorCalls {
    void (*barrier)(int line);
    // Waits for the lanes of the mask, and returns what the source lane offered.
    unsigned long long (*meet)(int line, unsigned mask, unsigned long long offered,
                               unsigned source);
    void (*signal)(EmulatorSignal what);
    void (*cluster_barrier)();
    // Returns the same place in the shared memory of another block of the cluster.
    void *(*in_block)(void *address, unsigned rank);
};

// The driver fills this in before it resumes a thread.
struct EmulatorThread {
    EmulatorIndex thread, block, block_size, grid_size;
    EmulatorCalls calls;
};

struct EmulatorBounds {
    unsigned most_threads = 1024, least_blocks = 1;
};

// A shared object exports one of these for each kernel, as `emulator_kernel_NAME`. It also exports
// `emulator_signal` if any of them sleeps or uses an atomic.
struct EmulatorKernel {
    EmulatorThread *running;
    void **shared_address;
    void (*run)(const void *parameter);
    unsigned long parameter_bytes;
    EmulatorBounds bounds;
};

// A binary is this header and then the shared object. It holds no path or address, so it stays
// valid in a cache.
struct EmulatorBinary {
    static constexpr unsigned long MAGIC = 0x32'6c'75'6d'65'66'73'7f;
    unsigned long magic;
    unsigned long object_bytes;
    int architecture;
    int portable; // stands for PTX, which also runs on later architectures
};
