/* NVIDIA's driver, loaded at run time. A function that returns false has said why on the standard
 * error. */
#ifndef BENCH_DRIVER_H
#define BENCH_DRIVER_H

#include <stdbool.h>
#include <stddef.h>

/* As in cuda.h, less the prefix "cu". Handles are pointers, and 0 is success. */
typedef struct {
    int (*Init)(unsigned flags);
    int (*GetErrorString)(int error, const char **text);
    int (*DeviceGet)(int *device, int ordinal);
    int (*DevicePrimaryCtxRetain)(void **context, int device);
    int (*CtxSetCurrent)(void *context);
    int (*MemAlloc_v2)(void **memory, size_t bytes);
    int (*MemFree_v2)(void *memory);
    int (*MemGetInfo_v2)(size_t *available, size_t *total);
    int (*MemHostAlloc)(void **memory, size_t bytes, unsigned flags);
    int (*MemHostRegister_v2)(void *memory, size_t bytes, unsigned flags);
    int (*Memcpy)(void *to, const void *from, size_t bytes);
    int (*MemsetD8_v2)(void *memory, unsigned char value, size_t bytes);
    int (*EventCreate)(void **event, unsigned flags);
    int (*EventRecord)(void *event, void *stream);
    int (*EventSynchronize)(void *event);
    int (*EventElapsedTime)(float *milliseconds, void *start, void *end);
    int (*ModuleLoadData)(void **module, const void *image);
    int (*ModuleGetFunction)(void **function, void *module, const char *name);
    int (*LaunchKernel)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        void *stream, void **arguments, void **extra);
} driver_calls;

extern driver_calls driver;

/* Finds the functions, and makes the primary context of that GPU current. */
bool driver_open(int ordinal);

bool driver_succeeded(int error, const char *function);

#define DRIVER(function, ...) driver_succeeded(driver.function(__VA_ARGS__), "cu" #function)

#endif
