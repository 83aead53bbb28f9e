/* The CUDA driver, loaded when a GPU is first asked for. The declarations are ours, so that the
 * library builds without a toolkit. */
#ifndef SF_DRIVER_H
#define SF_DRIVER_H

#include "surefft.h"

#include <stdbool.h>

typedef int cu_result;
typedef struct cu_context_ *cu_context;
typedef struct cu_module_ *cu_module;
typedef struct cu_function_ *cu_function;
typedef struct cu_stream_ *cu_stream;
typedef struct cu_event_ *cu_event;
typedef struct cu_graph_ *cu_graph;
typedef struct cu_node_ *cu_node;
typedef struct cu_executable_ *cu_executable;
typedef struct cu_user_object_ *cu_user_object;
typedef unsigned long long cu_id;

enum {
    CU_OUT_OF_MEMORY = 2,
    CU_NOT_STARTED = 3,
    CU_STUB = 34,
    CU_NO_DEVICE = 100,
    CU_NO_PTX_COMPILER = 221,
    CU_PTX_TOO_NEW = 222,
    CU_PTX_DISABLED = 223,
    CU_BAD_HANDLE = 400,
    CU_PEER_IS_ENABLED = 704,
    CU_CONTEXT_IS_DESTROYED = 709,
    CU_TOO_MANY_PEERS = 711,
    CU_DEFAULT_STREAM_IN_CAPTURE = 906,

    /* Faults, after which every call in the context fails. */
    CU_BAD_ADDRESS = 700,
    CU_TIMED_OUT = 702,
    CU_ASSERTION = 710,
    CU_FIRST_EXCEPTION = 714,
    CU_LAST_EXCEPTION = 719,

    CU_MEMORY_HOST = 1,
    CU_MEMORY_DEVICE = 2,
    CU_MEMORY_UNIFIED = 4,

    CU_STREAM_NON_BLOCKING = 1,
    CU_STREAM_PER_THREAD = 2,
    CU_EVENT_WITHOUT_TIMING = 2,
    CU_CAPTURE_NONE = 0,
    CU_CAPTURE_ACTIVE = 1,
    CU_CAPTURE_MODE_RELAXED = 2,
    CU_USER_OBJECT_WITHOUT_SYNC = 1,
    CU_GRAPH_TAKES_REFERENCE = 1,
    CU_FUNCTION_REGISTERS = 4,
    CU_FUNCTION_LOCAL_BYTES = 3,
    CU_FUNCTION_DYNAMIC_SHARED_BYTES = 8,
    CU_FUNCTION_CARVE_OUT = 9,
    CU_LAUNCH_CLUSTER = 4,
    CU_LAUNCH_EARLY = 6,

    CU_POINTER_CONTEXT = 1,
    CU_POINTER_MEMORY_TYPE = 2,
    CU_POINTER_DEVICE_ADDRESS = 3,
    CU_POINTER_IS_MANAGED = 8,
    CU_POINTER_DEVICE = 9,
    CU_POINTER_RANGE_START = 11,
    CU_POINTER_RANGE_BYTES = 12,
    CU_POINTER_ACCESS = 16,
    CU_POINTER_POOL = 17,

    CU_DEVICE_KILOHERTZ = 13,
    CU_DEVICE_PROCESSORS = 16,
    CU_DEVICE_MEMORY_KILOHERTZ = 36,
    CU_DEVICE_MEMORY_BITS = 37,
    CU_DEVICE_CACHE_BYTES = 38,
    CU_DEVICE_RESIDENT_THREADS = 39,
    CU_DEVICE_MAJOR = 75,
    CU_DEVICE_MINOR = 76,
    CU_DEVICE_SHARED_BYTES = 81,
    CU_DEVICE_REGISTERS = 82,
    CU_DEVICE_F64_SLOWDOWN = 87,
    CU_DEVICE_REACHES_PAGEABLE = 88,
    CU_DEVICE_BLOCK_SHARED_BYTES = 97,
    CU_DEVICE_RESIDENT_BLOCKS = 106,
    CU_DEVICE_RESERVED_SHARED_BYTES = 111
};

/* One side of CUDA_MEMCPY2D. */
typedef struct {
    size_t x_bytes, y;
    int memory_type;
    const void *host;
    const void *device;
    void *array;
    size_t pitch;
} cu_rows;

typedef struct {
    cu_rows from, to;
    size_t width_bytes, height;
} cu_row_copy;

/* One side of CUDA_MEMCPY3D_PEER. */
typedef struct {
    size_t x_bytes, y, z, level;
    int memory_type;
    const void *host;
    const void *device;
    void *array;
    cu_context context;
    size_t pitch, height;
} cu_peer_rows;

typedef struct {
    cu_peer_rows from, to;
    size_t width_bytes, height, depth;
} cu_peer_copy;

/* CUlaunchAttribute, for those whose value is an int, or three. */
typedef struct {
    int id;
    union {
        int value[3];
        long long room[8];
    };
} cu_launch_attribute;

/* CUlaunchConfig. */
typedef struct {
    unsigned grid[3], block[3];
    unsigned shared_bytes;
    cu_stream stream;
    cu_launch_attribute *attributes;
    unsigned attribute_count;
} cu_launch;

/* CUDA_KERNEL_NODE_PARAMS. */
typedef struct {
    cu_function function;
    unsigned grid[3], block[3];
    unsigned shared_bytes;
    void **arguments, **extra;
    void *kernel;
    cu_context context;
} cu_kernel_node;

/* X(name, suffix of the symbol, parameters). Device addresses are 64-bit, like our pointers. */
#define SF_DRIVER_FUNCTIONS(X)                                                                     \
    X(cuInit, , (unsigned))                                                                        \
    X(cuGetErrorString, , (cu_result, const char **))                                              \
    X(cuDriverGetVersion, , (int *))                                                               \
    X(cuDeviceGetCount, , (int *))                                                                 \
    X(cuDeviceGetAttribute, , (int *, int, int))                                                   \
    X(cuDeviceGetName, , (char *, int, int))                                                       \
    X(cuDeviceTotalMem, _v2, (size_t *, int))                                                      \
    X(cuDevicePrimaryCtxRetain, , (cu_context *, int))                                             \
    X(cuDevicePrimaryCtxRelease, _v2, (int))                                                       \
    X(cuCtxGetCurrent, , (cu_context *))                                                           \
    X(cuCtxGetDevice, , (int *))                                                                   \
    X(cuCtxGetId, , (cu_context, cu_id *))                                                         \
    X(cuCtxPushCurrent, _v2, (cu_context))                                                         \
    X(cuCtxPopCurrent, _v2, (cu_context *))                                                        \
    X(cuCtxSynchronize, , (void))                                                                  \
    X(cuMemAlloc, _v2, (char **, size_t))                                                          \
    X(cuMemFree, _v2, (char *))                                                                    \
    X(cuMemGetInfo, _v2, (size_t *, size_t *))                                                     \
    X(cuMemcpyAsync, , (void *, const void *, size_t, cu_stream))                                  \
    X(cuMemcpy2DAsync, _v2, (const cu_row_copy *, cu_stream))                                      \
    X(cuMemcpy3DPeerAsync, , (const cu_peer_copy *, cu_stream))                                    \
    X(cuMemHostAlloc, , (char **, size_t, unsigned))                                               \
    X(cuMemFreeHost, , (char *))                                                                   \
    X(cuDeviceCanAccessPeer, , (int *, int, int))                                                  \
    X(cuCtxEnablePeerAccess, , (cu_context, unsigned))                                             \
    X(cuStreamGetCtx, , (cu_stream, cu_context *))                                                 \
    X(cuEventSynchronize, , (cu_event))                                                            \
    X(cuPointerGetAttributes, , (unsigned, const int *, void **, const void *))                    \
    X(cuModuleLoadData, , (cu_module *, const void *))                                             \
    X(cuModuleUnload, , (cu_module))                                                               \
    X(cuModuleGetFunction, , (cu_function *, cu_module, const char *))                             \
    X(cuFuncSetAttribute, , (cu_function, int, int))                                               \
    X(cuLaunchKernelEx, , (const cu_launch *, cu_function, void **, void **))                      \
    X(cuMemsetD32Async, , (void *, unsigned, size_t, cu_stream))                                   \
    X(cuEventElapsedTime, , (float *, cu_event, cu_event))                                         \
    X(cuStreamCreate, , (cu_stream *, unsigned))                                                   \
    X(cuStreamDestroy, _v2, (cu_stream))                                                           \
    X(cuStreamQuery, , (cu_stream))                                                                \
    X(cuStreamSynchronize, , (cu_stream))                                                          \
    X(cuStreamWaitEvent, , (cu_stream, cu_event, unsigned))                                        \
    X(cuStreamGetCaptureInfo, _v2, (cu_stream, int *, cu_id *, cu_graph *, void *, size_t *))      \
    X(cuStreamGetId, , (cu_stream, cu_id *))                                                       \
    X(cuThreadExchangeStreamCaptureMode, , (int *))                                                \
    X(cuEventCreate, , (cu_event *, unsigned))                                                     \
    X(cuEventDestroy, _v2, (cu_event))                                                             \
    X(cuEventRecord, , (cu_event, cu_stream))                                                      \
    X(cuGraphCreate, , (cu_graph *, unsigned))                                                     \
    X(cuGraphAddKernelNode, _v2,                                                                   \
      (cu_node *, cu_graph, const cu_node *, size_t, const cu_kernel_node *))                      \
    X(cuGraphInstantiateWithFlags, , (cu_executable *, cu_graph, unsigned long long))              \
    X(cuGraphLaunch, , (cu_executable, cu_stream))                                                 \
    X(cuGraphDestroy, , (cu_graph))                                                                \
    X(cuGraphExecDestroy, , (cu_executable))                                                       \
    X(cuUserObjectCreate, , (cu_user_object *, void *, void (*)(void *), unsigned, unsigned))      \
    X(cuUserObjectRelease, , (cu_user_object, unsigned))                                           \
    X(cuGraphRetainUserObject, , (cu_graph, cu_user_object, unsigned, unsigned))

typedef struct {
#define MEMBER(name, suffix, parameters) cu_result(*name) parameters; // NOLINT: not expressions
    SF_DRIVER_FUNCTIONS(MEMBER)
#undef MEMBER
    cu_result (*cuStreamGetGreenCtx)(cu_stream, void **); /* NULL before CUDA 12.4 */
    int version;                                          /* 12040 for CUDA 12.4 */
    int device_count;
} sf_driver_table;

/* Valid once sf_driver_load has succeeded. */
extern sf_driver_table sf_driver;

/* Fails if there is no driver or no GPU, and in the child of a process that had loaded it. */
surefft_status sf_driver_load(void);

/* Returns the number of GPUs, which is 0 if the driver cannot be loaded. */
int sf_driver_device_count(void);

/* Whether the result is that of a kernel that went wrong, at any earlier time. */
bool sf_driver_is_fault(cu_result result);

surefft_status sf_driver_failure(cu_result result, const char *call);

/* Calls the driver, and yields a status. */
#define SF_CUDA(name, ...) sf_driver_status(sf_driver.name(__VA_ARGS__), #name)

static inline surefft_status sf_driver_status(cu_result result, const char *call) {
    return result == 0 ? SUREFFT_OK : sf_driver_failure(result, call);
}

/* Whether the program has loaded the driver, so that a pointer could be a GPU's. Loads our table
 * if so, and starts nothing. */
bool sf_driver_is_present(void);

/* Whether this is a child of the process that loaded the driver. */
bool sf_driver_has_forked(void);

#endif
