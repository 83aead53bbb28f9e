/* Loads the CUDA driver once, and turns its results into statuses. */
#include "device/cuda/driver.h"

#include "base/status.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

#define DRIVER_LIBRARY "libcuda.so.1"

sf_driver_table sf_driver;

static sf_outcome opened, started;
static atomic_bool forked;

static void note_fork(void) {
    forked = true;
}

static surefft_status open_library(void) {
    void *library = dlopen(DRIVER_LIBRARY, RTLD_LAZY);
    if (!library) {
        return SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                       "there is no NVIDIA driver (%s); install version 525 or later, or use the "
                       "device \"cpu\"",
                       dlerror());
    }
    const char *missing = NULL;
#define FIND(name, suffix, parameters)                                                             \
    *(void **)&sf_driver.name = dlsym(library, #name #suffix);                                     \
    missing = sf_driver.name ? missing : #name;
    SF_DRIVER_FUNCTIONS(FIND)
#undef FIND
    *(void **)&sf_driver.cuStreamGetGreenCtx = dlsym(library, "cuStreamGetGreenCtx");
    if (missing) {
        return SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                       "the NVIDIA driver is older than CUDA 12 (it lacks %s); install version 525 "
                       "or later, or use the device \"cpu\"",
                       missing);
    }
    pthread_atfork(NULL, NULL, note_fork);
    return SUREFFT_OK;
}

static void open_once(void) {
    sf_outcome_keep(&opened, open_library());
}

static bool is_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_once);
    return opened.status == SUREFFT_OK;
}

static const char *explain(cu_result result) {
    const char *text = NULL;
    return sf_driver.cuGetErrorString(result, &text) == 0 && text ? text : "unknown error";
}

static const char *remedy_at_start(cu_result result) {
    switch (result) {
    case CU_NOT_STARTED:
        return "if this process is a fork of one that had started CUDA, start it by exec instead";
    case CU_STUB:
        return DRIVER_LIBRARY " is the toolkit's stub, so take that off the library path";
    default:
        return "check nvidia-smi and CUDA_VISIBLE_DEVICES";
    }
}

static surefft_status start(void) {
    cu_result result = sf_driver.cuInit(0);
    result = result ? result : sf_driver.cuDriverGetVersion(&sf_driver.version);
    result = result ? result : sf_driver.cuDeviceGetCount(&sf_driver.device_count);
    result = result || sf_driver.device_count > 0 ? result : CU_NO_DEVICE;
    if (result != 0) {
        return SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                       "the NVIDIA driver shows no usable GPU: %s (CUDA error %d); %s, or use the "
                       "device \"cpu\"",
                       explain(result), result, remedy_at_start(result));
    }
    return SUREFFT_OK;
}

static void start_once(void) {
    sf_outcome_keep(&started, start());
}

surefft_status sf_driver_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!is_open()) {
        return sf_outcome_report(&opened);
    }
    /* A child may start the driver itself, so long as its parent had not. */
    if (forked && sf_driver.device_count > 0) {
        return SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                       "a GPU cannot be used after fork, since the parent process had started "
                       "CUDA; fork before the first GPU plan, start the child by exec, or use the "
                       "device \"cpu\"");
    }
    if (forked) {
        forked = false;
    }
    pthread_once(&once, start_once);
    return sf_outcome_report(&started);
}

bool sf_driver_is_fault(cu_result result) {
    return result == CU_BAD_ADDRESS || result == CU_TIMED_OUT || result == CU_ASSERTION ||
           (result >= CU_FIRST_EXCEPTION && result <= CU_LAST_EXCEPTION);
}

/* For the results whose own words point away from their usual cause. */
static const char *remedy_for(cu_result result) {
    switch (result) {
    case CU_NO_PTX_COMPILER:
    case CU_PTX_TOO_NEW:
    case CU_PTX_DISABLED:
        return "; the GPU is newer than NVRTC, so install an NVRTC that knows it";
    case CU_BAD_HANDLE:
        return "; a stream must belong to the plan's GPU and context";
    case CU_DEFAULT_STREAM_IN_CAPTURE:
        return "; the default stream cannot be used while a blocking stream captures a graph";
    default:
        return sf_driver_is_fault(result)
                   ? "; an earlier kernel, of any library, has left the GPU's context unusable, so "
                     "restart the process"
                   : "";
    }
}

surefft_status sf_driver_failure(cu_result result, const char *call) {
    if (result == CU_OUT_OF_MEMORY) {
        return SF_FAIL(SUREFFT_ERROR_MEMORY, "the GPU ran out of memory in %s; free some", call);
    }
    return SF_FAIL(SUREFFT_ERROR_DEVICE, "%s failed: %s (CUDA error %d)%s", call, explain(result),
                   result, remedy_for(result));
}

int sf_driver_device_count(void) {
    return sf_driver_load() == SUREFFT_OK ? sf_driver.device_count : 0;
}

bool sf_driver_has_forked(void) {
    return forked;
}

bool sf_driver_is_present(void) {
    void *library = forked ? NULL : dlopen(DRIVER_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
        dlclose(library);
    }
    return library && is_open();
}
