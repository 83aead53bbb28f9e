/* The CUDA driver as a program that uses the library would call it: the real one or the emulator,
 * whichever the loader finds. The declarations are ours, so that no toolkit is needed. */
#ifndef CUDA_CALLS_H
#define CUDA_CALLS_H

#include "emulator.h"
#include "test.h"

enum {
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_STUB = 34,
    CUDA_PTX_TOO_NEW = 222,
    CUDA_NOT_READY = 600,
    CUDA_ILLEGAL_ADDRESS = 700,
    CUDA_UNKNOWN_ERROR = 999,
    CUDA_STREAM_BLOCKING = 0,
    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_CAPTURE_GLOBAL = 0,
    CUDA_CAPTURE_RELAXED = 2,
    CUDA_ATTACH_GLOBAL = 1,
    CUDA_EVENT_WITHOUT_TIMING = 2,
    CUDA_DEVICE_PROCESSORS = 16,
    CUDA_DEVICE_L2_BYTES = 38,
    CUDA_DEVICE_BLOCK_SHARED_BYTES = 97,
    CUDA_FUNCTION_DYNAMIC_SHARED_BYTES = 8,
    CUDA_LAUNCH_OVERLAPPING = 6
};

typedef struct {
    int id;
    _Alignas(8) int value[16];
} cuda_launch_attribute;

typedef struct {
    unsigned blocks[3], threads[3], shared_bytes;
    void *stream;
    const cuda_launch_attribute *attributes;
    unsigned attribute_count;
} cuda_launch;

#define CUDA_STREAM_PER_THREAD ((void *)2)

/* X(name, suffix of the symbol, parameters). Every handle and device address is a void *. */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(cuInit, , (unsigned))                                                                        \
    X(cuDeviceGetAttribute, , (int *, int, int))                                                   \
    X(cuDevicePrimaryCtxRetain, , (void **, int))                                                  \
    X(cuDevicePrimaryCtxReset, _v2, (int))                                                         \
    X(cuCtxCreate, _v2, (void **, unsigned, int))                                                  \
    X(cuCtxDestroy, _v2, (void *))                                                                 \
    X(cuCtxGetCurrent, , (void **))                                                                \
    X(cuCtxSetCurrent, , (void *))                                                                 \
    X(cuCtxPopCurrent, _v2, (void **))                                                             \
    X(cuCtxEnablePeerAccess, , (void *, unsigned))                                                 \
    X(cuDeviceCanAccessPeer, , (int *, int, int))                                                  \
    X(cuCtxSynchronize, , (void))                                                                  \
    X(cuMemAlloc, _v2, (void **, size_t))                                                          \
    X(cuMemAllocManaged, , (void **, size_t, unsigned))                                            \
    X(cuMemFree, _v2, (void *))                                                                    \
    X(cuMemHostAlloc, , (void **, size_t, unsigned))                                               \
    X(cuMemFreeHost, , (void *))                                                                   \
    X(cuMemGetInfo, _v2, (size_t *, size_t *))                                                     \
    X(cuMemcpyAsync, , (void *, const void *, size_t, void *))                                     \
    X(cuMemsetD8Async, , (void *, unsigned char, size_t, void *))                                  \
    X(cuMemsetD32Async, , (void *, unsigned, size_t, void *))                                      \
    X(cuModuleLoadData, , (void **, const void *))                                                 \
    X(cuModuleUnload, , (void *))                                                                  \
    X(cuModuleGetFunction, , (void **, void *, const char *))                                      \
    X(cuFuncSetAttribute, , (void *, int, int))                                                    \
    X(cuLaunchKernel, ,                                                                            \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,       \
       void **, void **))                                                                          \
    X(cuLaunchKernelEx, , (const cuda_launch *, void *, void **, void **))                         \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , (int *, void *, int, size_t))                 \
    X(cuEventCreate, , (void **, unsigned))                                                        \
    X(cuEventDestroy, _v2, (void *))                                                               \
    X(cuEventRecord, , (void *, void *))                                                           \
    X(cuEventSynchronize, , (void *))                                                              \
    X(cuEventElapsedTime, , (float *, void *, void *))                                             \
    X(cuLaunchHostFunc, , (void *, void (*)(void *), void *))                                      \
    X(cuStreamCreate, , (void **, unsigned))                                                       \
    X(cuStreamDestroy, _v2, (void *))                                                              \
    X(cuStreamSynchronize, , (void *))                                                             \
    X(cuStreamWaitEvent, , (void *, void *, unsigned))                                             \
    X(cuStreamBeginCapture, _v2, (void *, int))                                                    \
    X(cuStreamEndCapture, , (void *, void **))                                                     \
    X(cuThreadExchangeStreamCaptureMode, , (int *))                                                \
    X(cuGraphInstantiateWithFlags, , (void **, void *, unsigned long long))                        \
    X(cuGraphGetNodes, , (void *, void **, size_t *))                                              \
    X(cuGraphKernelNodeGetParams, _v2, (void *, void *))                                           \
    X(cuGraphExecKernelNodeSetParams, _v2, (void *, void *, const void *))                         \
    X(cuGraphLaunch, , (void *, void *))                                                           \
    X(cuGraphDestroy, , (void *))                                                                  \
    X(cuGraphExecDestroy, , (void *))

#define EMULATOR_FUNCTIONS(X) X(read_counters) X(seed) X(watch) X(sabotage)

typedef struct {
#define MEMBER(name, suffix, parameters) int(*name) parameters; // NOLINT: not expressions
    CUDA_FUNCTIONS(MEMBER)
#undef MEMBER
} cuda_table;

/* All null on a real GPU. */
typedef struct {
#define MEMBER(name) __typeof__(emulator_##name) *name; // NOLINT: not expressions
    EMULATOR_FUNCTIONS(MEMBER)
#undef MEMBER
} emulator_table;

/* These load and start the driver on first use. */
const cuda_table *cuda(void);
const emulator_table *emulator(void);

bool cuda_expect(int result, const char *call, const char *file, int line);

/* Calls the driver, and expects success. */
#define CUDA(name, ...) cuda_expect(cuda()->name(__VA_ARGS__), #name, __FILE__, __LINE__)

/* Makes the primary context of cuda:0 current on this thread, as the CUDA runtime would. */
void *use_primary_context(void);

void *current_context(void);
void *new_stream(unsigned flags);

/* Skips the test on a real GPU, and then returns false. */
bool needs_emulator(const char *reason);

/* All zero on a real GPU. */
emulator_counters read_counters(void);

/* Expects as many allocations, streams, events, user objects and graphs to be alive as there were.
 */
bool expect_no_leak(emulator_counters before);

#endif
