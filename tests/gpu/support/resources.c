/* Sets up virtual memory and green contexts, through functions that not every driver has. */
#include "resources.h"

#include <dlfcn.h>

enum {
    DEVICE_REACHES_PAGEABLE = 88,
    RESOURCE_PROCESSORS = 1,
    GREEN_DEFAULT_STREAM = 1
};

typedef unsigned long long flags;

static void *find(const char *name) {
    cuda();
    return dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
}

#define CALL(name, parameters, ...)                                                                \
    do {                                                                                           \
        int(*function) parameters = NULL; /* NOLINT: not an expression */                          \
        *(void **)&function = find(#name);                                                         \
        cuda_expect(function(__VA_ARGS__), #name, __FILE__, __LINE__);                             \
    } while (0)

static char *reserve(char *wanted, size_t bytes) {
    char *start = NULL;
    CALL(cuMemAddressReserve, (char **, size_t, size_t, char *, flags), &start, bytes, 0, wanted,
         0);
    return start;
}

static void unreserve(char *start, size_t bytes) {
    CALL(cuMemAddressFree, (char *, size_t), start, bytes);
}

static void map(char *start) {
    /* CUmemAllocationProp and CUmemAccessDesc, for reading and writing on the first GPU. */
    const long long properties[4] = {1, 1};
    const int access[3] = {1, 0, 3};
    flags handle = 0;
    CALL(cuMemCreate, (flags *, size_t, const void *, flags), &handle, RESERVATION_BYTES,
         properties, 0);
    CALL(cuMemMap, (char *, size_t, size_t, flags, flags), start, RESERVATION_BYTES, 0, handle, 0);
    CALL(cuMemSetAccess, (char *, size_t, const void *, size_t), start, RESERVATION_BYTES, access,
         1);
    CALL(cuMemRelease, (flags), handle);
}

/* The driver grants a wanted address only for large reservations. */
static const size_t reserved_bytes = (size_t)1 << 30;

char *reservations_create(void) {
    char *start = reserve(NULL, 2 * reserved_bytes);
    unreserve(start, 2 * reserved_bytes);
    char *seam = start + reserved_bytes;
    EXPECT(reserve(start, reserved_bytes) == start && reserve(seam, reserved_bytes) == seam);
    map(seam - RESERVATION_BYTES);
    map(seam);
    return seam;
}

void reservations_destroy(char *seam) {
    CUDA(cuCtxSynchronize, );
    CALL(cuMemUnmap, (char *, size_t), seam - RESERVATION_BYTES, RESERVATION_BYTES);
    CALL(cuMemUnmap, (char *, size_t), seam, RESERVATION_BYTES);
    unreserve(seam - reserved_bytes, reserved_bytes);
    unreserve(seam, reserved_bytes);
}

bool reaches_pageable_memory(void) {
    int reaches = 0;
    CUDA(cuDeviceGetAttribute, &reaches, DEVICE_REACHES_PAGEABLE, 0);
    return reaches;
}

/* The smallest share of the multiprocessors. */
static void *describe_share(void) {
    long long whole[32] = {0}; /* room for a CUdevResource */
    long long share[32] = {0};
    unsigned groups = 1;
    void *description = NULL;
    CALL(cuDeviceGetDevResource, (int, void *, int), 0, whole, RESOURCE_PROCESSORS);
    CALL(cuDevSmResourceSplitByCount, (void *, unsigned *, void *, void *, unsigned, unsigned),
         share, &groups, whole, NULL, 0, 8);
    CALL(cuDevResourceGenerateDesc, (void **, void *, unsigned), &description, share, 1);
    return description;
}

void *green_context_begin(void) {
    if (!find("cuGreenCtxCreate")) {
        test_skip("the driver has no green contexts");
        return NULL;
    }
    use_primary_context();
    void *description = test_is_emulated() ? NULL : describe_share();
    void *green = NULL;
    void *context = NULL;
    CALL(cuGreenCtxCreate, (void **, void *, int, unsigned), &green, description, 0,
         GREEN_DEFAULT_STREAM);
    CALL(cuCtxFromGreenCtx, (void **, void *), &context, green);
    CUDA(cuCtxSetCurrent, context);
    return green;
}

void green_context_end(void *green) {
    use_primary_context();
    CALL(cuGreenCtxDestroy, (void *), green);
}
