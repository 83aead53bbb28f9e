// Comes before a kernel's source, and makes CUDA's words mean something to the host compiler.
#pragma once

#include "device_math.hpp"
#include "kernel_abi.hpp"

static EmulatorThread emulator_running;

#define threadIdx emulator_running.thread
#define blockIdx emulator_running.block
#define blockDim emulator_running.block_size
#define gridDim emulator_running.grid_size

constexpr int warpSize = 32;

#define __global__
#define __device__
#define __host__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))

// Turns `extern __shared__ T shared_memory[]` into a pointer that the driver moves from block to
// block. The attribute is an error on a local variable, which would not be shared.
#define __shared__ __attribute__((visibility("hidden")))
#define shared_memory (*emulator_shared_memory)
void *emulator_shared_address asm("emulator_shared_memory");

// ---- Handing kernels to the driver ----

template <class Parameter>
Parameter emulator_parameter_of(void (*kernel)(Parameter));

template <auto KERNEL>
constexpr EmulatorKernel emulator_describe(unsigned threads = 1024, unsigned blocks = 1) {
    using Parameter = decltype(emulator_parameter_of(KERNEL));
    static_assert(sizeof(Parameter) <= 4096, "a kernel's parameter may take 4 KiB at most");
    const auto run = [](const void *parameter) {
        KERNEL(*static_cast<const Parameter *>(parameter));
    };
    return {&emulator_running, &emulator_shared_address, run, sizeof(Parameter), {threads, blocks}};
}

// host_compiler.cpp puts this before each kernel. The name may be a macro.
#define EMULATOR_EXPORT(name, bounds) EMULATOR_EXPORT_AS(name, bounds)
#define EMULATOR_EXPORT_AS(name, bounds)                                                           \
    extern "C" __attribute__((visibility("default")))                                              \
    const EmulatorKernel emulator_kernel_##name =                                                  \
        emulator_describe<name> bounds;

// ---- Within a block ----

#define __syncthreads() emulator_running.calls.barrier(__LINE__)
#define __syncwarp(...) emulator_sync_warp<__LINE__>(__VA_ARGS__)
#define __shfl_sync(...) emulator_shuffle<__LINE__, '='>(__VA_ARGS__)
#define __shfl_xor_sync(...) emulator_shuffle<__LINE__, '^'>(__VA_ARGS__)
#define __shfl_down_sync(...) emulator_shuffle<__LINE__, '+'>(__VA_ARGS__)
#define __shfl_up_sync(...) emulator_shuffle<__LINE__, '-'>(__VA_ARGS__)

template <int LINE>
void emulator_sync_warp(unsigned mask = ~0u) {
    emulator_running.calls.meet(LINE, mask, 0, 0);
}

// A lane whose source is past its group of `width` keeps its own value.
template <int LINE, char HOW, class Value>
Value emulator_shuffle(unsigned mask, Value value, unsigned operand, unsigned width = warpSize) {
    static_assert(!__is_class(Value), "only numbers can be shuffled");
    const unsigned lane = threadIdx.x % warpSize;
    const unsigned first = lane - lane % width;
    const unsigned source = HOW == '='   ? first + operand % width
                            : HOW == '^' ? lane ^ operand
                            : HOW == '+' ? lane + operand
                                         : (operand <= lane - first ? lane - operand : lane);
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    bits = emulator_running.calls.meet(LINE, mask, bits, source < first + width ? source : lane);
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

// ---- Within a cluster ----

// This must follow the `extern "C"` of a kernel, and holds for all the kernels of its source.
#define __cluster_dims__(x, y, z)                                                                  \
    __attribute__((visibility("default"))) const unsigned emulator_cluster = x;                    \
    extern "C"

inline void __cluster_barrier_wait() {
    emulator_running.calls.cluster_barrier();
}

inline void *__cluster_map_shared_rank(void *address, unsigned rank) {
    return emulator_running.calls.in_block(address, rank);
}

// ---- Between blocks ----

// Being inline, this is in the shared object only if a kernel uses it.
extern "C" __attribute__((visibility("default"))) inline void emulator_signal(EmulatorSignal what) {
    emulator_running.calls.signal(what);
}

inline void __nanosleep(unsigned) {
    emulator_signal(EmulatorSignal::SLEEP);
}

// There are no caches here, and every store is seen at once.
inline void __threadfence() {
}

template <class Value>
Value emulator_exchange(Value *address, Value value) {
    const Value old = *address;
    *address = value;
    emulator_signal(old != value ? EmulatorSignal::ATOMIC_CHANGED
                                 : EmulatorSignal::ATOMIC_UNCHANGED);
    return old;
}

#define EMULATOR_ATOMICS(Value)                                                                    \
    inline Value atomicAdd(Value *address, Value value) {                                          \
        __builtin_add_overflow(*address, value, &value);                                           \
        return emulator_exchange(address, value);                                                  \
    }                                                                                              \
    inline Value atomicExch(Value *address, Value value) {                                         \
        return emulator_exchange(address, value);                                                  \
    }                                                                                              \
    inline Value atomicMax(Value *address, Value value) {                                          \
        return emulator_exchange(address, max(*address, value));                                   \
    }

EMULATOR_ATOMICS(int)
EMULATOR_ATOMICS(unsigned)
EMULATOR_ATOMICS(unsigned long long)

#define EMULATOR_CACHE_HINT(load, store)                                                           \
    template <class Value>                                                                         \
    Value load(const Value *address) {                                                             \
        return *address;                                                                           \
    }                                                                                              \
    template <class Value>                                                                         \
    void store(Value *address, Value value) {                                                      \
        *address = value;                                                                          \
    }

EMULATOR_CACHE_HINT(__ldg, __stwb)
EMULATOR_CACHE_HINT(__ldcg, __stcg)
EMULATOR_CACHE_HINT(__ldcs, __stcs)
