/* The primary context is the one that the library and cuFFT then use as well. */
#include "driver.h"

#include "failure.h"
#include "library.h"

driver_calls driver;

#define FIND(function) BENCH_FIND(library, "cu", driver, function)

static bool load(void) {
    void *library = bench_library_open((const char *[]){"libcuda.so.1", NULL});
    return (library && FIND(Init) && FIND(GetErrorString) && FIND(DeviceGet) &&
            FIND(DevicePrimaryCtxRetain) && FIND(CtxSetCurrent) && FIND(MemAlloc_v2) &&
            FIND(MemFree_v2) && FIND(MemGetInfo_v2) && FIND(MemHostAlloc) &&
            FIND(MemHostRegister_v2) && FIND(Memcpy) && FIND(MemsetD8_v2) && FIND(EventCreate) &&
            FIND(EventRecord) && FIND(EventSynchronize) && FIND(EventElapsedTime) &&
            FIND(ModuleLoadData) && FIND(ModuleGetFunction) && FIND(LaunchKernel)) ||
           FAIL("libcuda.so.1 is missing or incomplete; install NVIDIA's driver");
}

bool driver_open(int ordinal) {
    int device;
    void *context;
    return load() && DRIVER(Init, 0) && DRIVER(DeviceGet, &device, ordinal) &&
           DRIVER(DevicePrimaryCtxRetain, &context, device) && DRIVER(CtxSetCurrent, context);
}

bool driver_succeeded(int error, const char *function) {
    if (error == 0) {
        return true;
    }
    const char *text = NULL;
    driver.GetErrorString(error, &text);
    return FAIL("%s failed: %s (%d)", function, text ? text : "unknown error", error);
}
