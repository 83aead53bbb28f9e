/* Timing on a GPU: events on the default stream, and the sweep kernel. */
#include "driver.h"
#include "embedded.h"
#include "machine.h"

#include <stdlib.h>
#include <string.h>

enum {
    SWEEP_BYTES = 16, /* for each thread */
    SWEEP_THREADS = 256
};

static void *started, *stopped, *sweep_kernel;

static bool open_gpu(const surefft_device_info *info) {
    const int ordinal = atoi(info->device + strlen("cuda:"));
    void *module;
    return driver_open(ordinal) && DRIVER(EventCreate, &started, 0) &&
           DRIVER(EventCreate, &stopped, 0) && DRIVER(ModuleLoadData, &module, bench_sweep_ptx) &&
           DRIVER(ModuleGetFunction, &sweep_kernel, module, "sweep");
}

/* If the system refuses, copies are slower, and none of them is timed. */
static void pin(void *memory, size_t bytes) {
    driver.MemHostRegister_v2(memory, bytes, 0);
}

static bool start_clock(void) {
    return DRIVER(EventRecord, started, NULL);
}

static bool stop_clock(double *milliseconds) {
    float elapsed = 0;
    const bool timed = DRIVER(EventRecord, stopped, NULL) && DRIVER(EventSynchronize, stopped) &&
                       DRIVER(EventElapsedTime, &elapsed, started, stopped);
    *milliseconds = elapsed;
    return timed;
}

static bool sweep(void *data, size_t bytes) {
    uint64_t count = bytes / SWEEP_BYTES;
    uint32_t mask = 0;
    void *arguments[] = {&data, &count, &mask};
    const unsigned blocks = (unsigned)(count / SWEEP_THREADS + 1);
    return DRIVER(LaunchKernel, sweep_kernel, blocks, 1, 1, SWEEP_THREADS, 1, 1, 0, NULL, arguments,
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
