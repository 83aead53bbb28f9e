/* Timing on a GPU: events on the default stream of the primary context, which the library and
 * cuFFT both then use, and the sweep kernel. */
#include "embedded.h"
#include "library.h"
#include "machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SWEEP_BYTES = 16, /* for each thread */
    SWEEP_THREADS = 256
};

/* As in cuda.h, less the prefix "cu". Handles are pointers, and 0 is success. */
static struct {
    int (*Init)(unsigned flags);
    int (*GetErrorString)(int error, const char **text);
    int (*DeviceGet)(int *device, int ordinal);
    int (*DevicePrimaryCtxRetain)(void **context, int device);
    int (*CtxSetCurrent)(void *context);
    int (*MemHostRegister_v2)(void *memory, size_t bytes, unsigned flags);
    int (*EventCreate)(void **event, unsigned flags);
    int (*EventRecord)(void *event, void *stream);
    int (*EventSynchronize)(void *event);
    int (*EventElapsedTime)(float *milliseconds, void *start, void *end);
    int (*ModuleLoadData)(void **module, const void *image);
    int (*ModuleGetFunction)(void **function, void *module, const char *name);
    int (*LaunchKernel)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        void *stream, void **arguments, void **extra);
} driver;

static void *started, *stopped, *sweep_kernel;

static bool succeeded(int error, const char *function) {
    if (error != 0) {
        const char *text = NULL;
        driver.GetErrorString(error, &text);
        fprintf(stderr, "surefft-bench: %s failed: %s (%d)\n", function,
                text ? text : "unknown error", error);
    }
    return error == 0;
}

#define CALL(function, ...) succeeded(driver.function(__VA_ARGS__), "cu" #function)
#define FIND(function) BENCH_FIND(library, "cu", driver, function)

static bool load_driver(void) {
    void *library = bench_library_open((const char *[]){"libcuda.so.1", NULL});
    if (library && FIND(Init) && FIND(GetErrorString) && FIND(DeviceGet) &&
        FIND(DevicePrimaryCtxRetain) && FIND(CtxSetCurrent) && FIND(MemHostRegister_v2) &&
        FIND(EventCreate) && FIND(EventRecord) && FIND(EventSynchronize) &&
        FIND(EventElapsedTime) && FIND(ModuleLoadData) && FIND(ModuleGetFunction) &&
        FIND(LaunchKernel)) {
        return true;
    }
    fputs("surefft-bench: libcuda.so.1 is missing or incomplete; install NVIDIA's driver, or pass "
          "--device cpu\n",
          stderr);
    return false;
}

static bool open_gpu(const surefft_device_info *info) {
    const int ordinal = atoi(info->device + strlen("cuda:"));
    int device;
    void *context;
    void *module;
    return load_driver() && CALL(Init, 0) && CALL(DeviceGet, &device, ordinal) &&
           CALL(DevicePrimaryCtxRetain, &context, device) && CALL(CtxSetCurrent, context) &&
           CALL(EventCreate, &started, 0) && CALL(EventCreate, &stopped, 0) &&
           CALL(ModuleLoadData, &module, bench_sweep_ptx) &&
           CALL(ModuleGetFunction, &sweep_kernel, module, "sweep");
}

/* If the system refuses, copies are slower, and none of them is timed. */
static void pin(void *memory, size_t bytes) {
    driver.MemHostRegister_v2(memory, bytes, 0);
}

static bool start_clock(void) {
    return CALL(EventRecord, started, NULL);
}

static bool stop_clock(double *milliseconds) {
    float elapsed = 0;
    const bool timed = CALL(EventRecord, stopped, NULL) && CALL(EventSynchronize, stopped) &&
                       CALL(EventElapsedTime, &elapsed, started, stopped);
    *milliseconds = elapsed;
    return timed;
}

static bool sweep(void *data, size_t bytes) {
    uint64_t count = bytes / SWEEP_BYTES;
    uint32_t mask = 0;
    void *arguments[] = {&data, &count, &mask};
    const unsigned blocks = (unsigned)(count / SWEEP_THREADS + 1);
    return CALL(LaunchKernel, sweep_kernel, blocks, 1, 1, SWEEP_THREADS, 1, 1, 0, NULL, arguments,
                NULL);
}

const bench_machine bench_gpu = {
    .suite = bench_suite_tsv,
    .peer_count = 1,
    .peers = {&bench_cufft},
    .open = open_gpu,
    .pin = pin,
    .start_clock = start_clock,
    .stop_clock = stop_clock,
    .sweep = sweep,
};
