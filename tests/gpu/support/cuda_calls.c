/* Loads the driver for the tests. */
#include "cuda_calls.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static cuda_table driver;
static emulator_table controls;

static void *find(void *library, const char *symbol) {
    void *address = library ? dlsym(library, symbol) : NULL;
    if (!address) {
        printf("the CUDA driver is missing, or lacks %s\n", symbol);
        exit(1);
    }
    return address;
}

static void load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
#define FIND(name, suffix, parameters) *(void **)&driver.name = find(library, #name #suffix);
    CUDA_FUNCTIONS(FIND)
#undef FIND
#define FIND(name) *(void **)&controls.name = dlsym(library, "emulator_" #name);
    EMULATOR_FUNCTIONS(FIND)
#undef FIND
    EXPECT(driver.cuInit(0) == 0);
}

const cuda_table *cuda(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return &driver;
}

const emulator_table *emulator(void) {
    cuda();
    return &controls;
}

bool cuda_expect(int result, const char *call, const char *file, int line) {
    return test_expect(result == 0, file, line, "%s gave CUDA error %d", call, result);
}

void *use_primary_context(void) {
    void *context = NULL;
    CUDA(cuDevicePrimaryCtxRetain, &context, 0);
    CUDA(cuCtxSetCurrent, context);
    return context;
}

void *current_context(void) {
    void *context = NULL;
    CUDA(cuCtxGetCurrent, &context);
    return context;
}

void *new_stream(unsigned flags) {
    void *stream = NULL;
    CUDA(cuStreamCreate, &stream, flags);
    return stream;
}

bool needs_emulator(const char *reason) {
    if (!emulator()->read_counters) {
        test_skip(reason);
    }
    return emulator()->read_counters;
}

emulator_counters read_counters(void) {
    emulator_counters counters = {0};
    if (emulator()->read_counters) {
        emulator()->read_counters(&counters);
    }
    return counters;
}

bool expect_no_leak(emulator_counters before) {
    const emulator_counters now = read_counters();
    const int64_t allocations = now.allocations - before.allocations;
    const int64_t streams = now.streams - before.streams;
    const int64_t events = now.events - before.events;
    const int64_t objects = now.user_objects - before.user_objects;
    const int64_t graphs = now.graphs - before.graphs;
    return EXPECT_THAT(allocations == 0 && streams == 0 && events == 0 && objects == 0 &&
                           graphs == 0,
                       "leaked %" PRId64 " allocations, %" PRId64 " streams, %" PRId64
                       " events, %" PRId64 " user objects and %" PRId64 " graphs",
                       allocations, streams, events, objects, graphs);
}
