/* The driver and NVRTC, loaded at run time. */
#include "pairs/device.h"

#include "library.h"
#include "machine.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Their text, which the build puts into the program. */
extern const char bench_kernels_cu[], bench_surefft_index_h[];

enum {
    MOST_RUNS = 101
};

/* As in cuda.h and nvrtc.h, less their prefixes. */
static struct {
    int (*MemAlloc_v2)(void **memory, size_t bytes);
    int (*MemFree_v2)(void *memory);
    int (*MemGetInfo_v2)(size_t *available, size_t *total);
    int (*Memcpy)(void *to, const void *from, size_t bytes);
    int (*MemsetD8_v2)(void *memory, unsigned char value, size_t bytes);
    int (*ModuleLoadData)(void **module, const void *image);
    int (*ModuleGetFunction)(void **function, void *module, const char *name);
    int (*LaunchKernel)(void *function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned shared_bytes, void *stream, void **arguments, void **extra);
} cu;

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
    if (result != 0) {
        fprintf(stderr, "surefft-bench: %s failed with error %d\n", name, result);
    }
    return result == 0;
}

#define FIND(table, function) BENCH_FIND(table##_library, #table, table, function)
#define CALL(table, function, ...) device_succeeded(table.function(__VA_ARGS__), #table #function)

static bool load(void) {
    void *cu_library = bench_library_open((const char *[]){"libcuda.so.1", NULL});
    void *nvrtc_library = bench_library_open(
        (const char *[]){"libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so.13",
                         "/usr/local/cuda/lib64/libnvrtc.so.12", NULL});
    if (cu_library && nvrtc_library && FIND(cu, MemAlloc_v2) && FIND(cu, MemFree_v2) &&
        FIND(cu, MemGetInfo_v2) && FIND(cu, Memcpy) && FIND(cu, MemsetD8_v2) &&
        FIND(cu, ModuleLoadData) && FIND(cu, ModuleGetFunction) && FIND(cu, LaunchKernel) &&
        FIND(nvrtc, CreateProgram) && FIND(nvrtc, CompileProgram) && FIND(nvrtc, GetCUBINSize) &&
        FIND(nvrtc, GetCUBIN) && FIND(nvrtc, DestroyProgram)) {
        return true;
    }
    fputs("surefft-bench: the driver or NVRTC is missing or incomplete; put the directory of "
          "libnvrtc.so.13 or .12 in LD_LIBRARY_PATH\n",
          stderr);
    return false;
}

bool device_open(const surefft_device_info *info) {
    char option[64];
    snprintf(option, sizeof option, "--gpu-architecture=%s", info->architecture);
    void *program = NULL;
    size_t bytes = 0;
    char *binary = NULL;
    const bool opened =
        load() &&
        CALL(nvrtc, CreateProgram, &program, bench_kernels_cu, "kernels.cu", 1,
             (const char *[]){bench_surefft_index_h}, (const char *[]){"surefft_index.h"}) &&
        CALL(nvrtc, CompileProgram, program, 1, (const char *[]){option}) &&
        CALL(nvrtc, GetCUBINSize, program, &bytes) &&
        device_succeeded(!(binary = malloc(bytes)), "malloc") &&
        CALL(nvrtc, GetCUBIN, program, binary) && CALL(cu, ModuleLoadData, &module, binary);
    if (program) {
        nvrtc.DestroyProgram(&program);
    }
    free(binary);
    return opened;
}

bool device_launch(const char *kernel, int64_t blocks, void **arguments) {
    void *function;
    return CALL(cu, ModuleGetFunction, &function, module, kernel) &&
           CALL(cu, LaunchKernel, function, (unsigned)blocks, 1, 1, 256, 1, 1, 0, NULL, arguments,
                NULL);
}

void *device_allocate(size_t bytes) {
    void *memory;
    return CALL(cu, MemAlloc_v2, &memory, bytes) ? memory : NULL;
}

void device_free(void *memory) {
    if (memory) {
        cu.MemFree_v2(memory);
    }
}

bool device_copy(void *to, const void *from, size_t bytes) {
    return CALL(cu, Memcpy, to, from, bytes);
}

bool device_poison(void *memory, size_t bytes) {
    return CALL(cu, MemsetD8_v2, memory, 0xff, bytes);
}

size_t device_free_bytes(void) {
    size_t available = 0;
    size_t total = 0;
    cu.MemGetInfo_v2(&available, &total);
    return available;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double device_time(bool (*run)(void *subject), void *subject, int runs) {
    double times[1 + MOST_RUNS];
    runs = runs < MOST_RUNS ? runs : MOST_RUNS;
    for (int i = 0; i <= runs; i++) {
        if (!bench_gpu.start_clock() || !run(subject) || !bench_gpu.stop_clock(&times[i])) {
            return NAN;
        }
    }
    qsort(times + 1, (size_t)runs, sizeof *times, by_value);
    return times[1 + runs / 2];
}
