/* NVRTC is loaded at run time, as the driver is. */
#include "device.h"

#include "driver.h"
#include "failure.h"
#include "library.h"
#include "machine.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_RUNS = 101
};

/* As in nvrtc.h, less the prefix. */
static struct {
    int (*CreateProgram)(void **program, const char *source, const char *name, int header_count,
                         const char *const *headers, const char *const *names);
    int (*CompileProgram)(void *program, int option_count, const char *const *options);
    int (*GetCUBINSize)(void *program, size_t *bytes);
    int (*GetCUBIN)(void *program, char *binary);
    int (*DestroyProgram)(void **program);
} nvrtc;

static void *module;

bool device_succeeded(int result, const char *name) {
    return result == 0 || FAIL("%s failed with error %d", name, result);
}

#define FIND(function) BENCH_FIND(library, "nvrtc", nvrtc, function)
#define NVRTC(function, ...) device_succeeded(nvrtc.function(__VA_ARGS__), "nvrtc" #function)

static bool load(void) {
    void *library = bench_library_open(
        (const char *[]){"libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so.13",
                         "/usr/local/cuda/lib64/libnvrtc.so.12", NULL});
    return (library && FIND(CreateProgram) && FIND(CompileProgram) && FIND(GetCUBINSize) &&
            FIND(GetCUBIN) && FIND(DestroyProgram)) ||
           FAIL("NVRTC is missing or incomplete; put the directory of libnvrtc.so.13 or .12 in "
                "LD_LIBRARY_PATH");
}

bool device_open(const surefft_device_info *info, const char *source, const char *header_name,
                 const char *header) {
    char option[64];
    snprintf(option, sizeof option, "--gpu-architecture=%s", info->architecture);
    void *program = NULL;
    size_t bytes = 0;
    char *binary = NULL;
    const bool opened =
        load() && NVRTC(CreateProgram, &program, source, "kernels.cu", 1, &header, &header_name) &&
        NVRTC(CompileProgram, program, 1, (const char *[]){option}) &&
        NVRTC(GetCUBINSize, program, &bytes) &&
        device_succeeded(!(binary = malloc(bytes)), "malloc") && NVRTC(GetCUBIN, program, binary) &&
        DRIVER(ModuleLoadData, &module, binary);
    if (program) {
        nvrtc.DestroyProgram(&program);
    }
    free(binary);
    return opened;
}

bool device_launch(const char *kernel, int64_t blocks, void **arguments) {
    void *function;
    return DRIVER(ModuleGetFunction, &function, module, kernel) &&
           DRIVER(LaunchKernel, function, (unsigned)blocks, 1, 1, 256, 1, 1, 0, NULL, arguments,
                  NULL);
}

void *device_allocate(size_t bytes) {
    void *memory;
    return DRIVER(MemAlloc_v2, &memory, bytes) ? memory : NULL;
}

void device_free(void *memory) {
    if (memory) {
        driver.MemFree_v2(memory);
    }
}

bool device_copy(void *to, const void *from, size_t bytes) {
    return DRIVER(Memcpy, to, from, bytes);
}

bool device_poison(void *memory, size_t bytes) {
    return DRIVER(MemsetD8_v2, memory, 0xff, bytes);
}

size_t device_free_bytes(void) {
    size_t available = 0;
    size_t total = 0;
    driver.MemGetInfo_v2(&available, &total);
    return available;
}

double device_time(bool (*run)(void *subject), void *subject, int runs) {
    double times[1 + MOST_RUNS];
    runs = runs < MOST_RUNS ? runs : MOST_RUNS;
    for (int i = 0; i <= runs; i++) {
        if (!bench_gpu.start_clock() || !run(subject) || !bench_gpu.stop_clock(&times[i])) {
            return NAN;
        }
    }
    return bench_median(times + 1, runs);
}
