/* Finds the driver's functions at run time, and calls them. The caller's context stays current. */
#include "driver.h"

#include "report.h"

#include <dlfcn.h>
#include <pthread.h>

enum {
    OUT_OF_MEMORY = 2,
    HOST_MEMORY = 1,
    UNIFIED_MEMORY = 4
};

/* Attributes of a pointer. */
enum {
    CONTEXT = 1,
    MEMORY_TYPE = 2,
    IS_MANAGED = 8,
    RANGE_START = 11,
    RANGE_BYTES = 12
};

typedef struct {
    size_t x_bytes, y;
    int memory_type;
    const void *host, *address, *array;
    size_t pitch;
} plane;

typedef struct {
    plane from, to;
    size_t bytes, count;
} plane_copy;

/* X(name, suffix of the symbol, parameters) */
#define FUNCTIONS(X)                                                                               \
    X(cuGetErrorString, , (int, const char **))                                                    \
    X(cuCtxGetCurrent, , (void **))                                                                \
    X(cuCtxGetDevice, , (int *))                                                                   \
    X(cuCtxPushCurrent, _v2, (void *))                                                             \
    X(cuCtxPopCurrent, _v2, (void **))                                                             \
    X(cuDevicePrimaryCtxRetain, , (void **, int))                                                  \
    X(cuPointerGetAttributes, , (unsigned, const int *, void **, const void *))                    \
    X(cuMemAlloc, _v2, (void **, size_t))                                                          \
    X(cuMemFree, _v2, (void *))                                                                    \
    X(cuMemcpyAsync, , (void *, const void *, size_t, void *))                                     \
    X(cuMemcpy2DUnaligned, _v2, (const plane_copy *))                                              \
    X(cuStreamSynchronize, , (void *))

static struct {
#define MEMBER(name, suffix, parameters) int(*name) parameters; // NOLINT: not expressions
    FUNCTIONS(MEMBER)
#undef MEMBER
    bool complete;
} driver;

static void find_functions(void) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    driver.complete = library;
#define FIND(name, suffix, parameters)                                                             \
    *(void **)&driver.name = driver.complete ? dlsym(library, #name #suffix) : NULL;               \
    driver.complete = driver.name;
    FUNCTIONS(FIND)
#undef FIND
}

result driver_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* The library starts the driver, and knows best what is missing. */
    if (surefft_gpu_count() == 0) {
        surefft_device_info info = SUREFFT_INIT(surefft_device_info);
        TRY(translate(surefft_device_get_info("cuda", &info), RESULT_SETUP_FAILED));
    }
    pthread_once(&once, find_functions);
    if (!driver.complete) {
        return FAIL(RESULT_SETUP_FAILED, "libcuda.so.1 is incomplete; reinstall the NVIDIA driver");
    }
    return RESULT_SUCCESS;
}

static result check(int error, const char *action) {
    const char *text = NULL;
    if (error == 0) {
        return RESULT_SUCCESS;
    }
    driver.cuGetErrorString(error, &text);
    return FAIL(error == OUT_OF_MEMORY ? RESULT_ALLOC_FAILED : RESULT_INTERNAL_ERROR,
                "%s failed: %s (CUDA error %d); check the pointers, and earlier work on the GPU",
                action, text ? text : "unknown error", error);
}

int driver_current_gpu(void) {
    void *context = NULL;
    int gpu = 0;
    return driver.cuCtxGetCurrent(&context) == 0 && context && driver.cuCtxGetDevice(&gpu) == 0
               ? gpu
               : 0;
}

/* All zero for memory that the driver does not know. */
typedef struct {
    void *context;
    unsigned type, managed;
    const char *start;
    size_t bytes;
} range;

static range range_at(const void *pointer) {
    static const int attributes[] = {CONTEXT, MEMORY_TYPE, IS_MANAGED, RANGE_START, RANGE_BYTES};
    range found = {0};
    void *values[] = {&found.context, &found.type, &found.managed, &found.start, &found.bytes};
    const bool known = driver.cuPointerGetAttributes(5, attributes, values, pointer) == 0 &&
                       found.start && (uintptr_t)pointer - (uintptr_t)found.start < found.bytes;
    return known ? found : (range){0};
}

static bool is_pinned(range subject) {
    return subject.type == HOST_MEMORY && !subject.managed;
}

/* An array may span host memory that was pinned in pieces. It may also span reservations of virtual
 * memory, which belong to no context, and whose end the library finds. */
size_t driver_bytes_from(const void *pointer) {
    range last = range_at(pointer);
    if (!last.context && !is_pinned(last)) {
        return UINTPTR_MAX - (uintptr_t)pointer;
    }
    for (range next = last; is_pinned(next); next = range_at(last.start + last.bytes)) {
        last = next;
    }
    return (uintptr_t)last.start + last.bytes - (uintptr_t)pointer;
}

bool driver_is_open_to_host(const void *pointer) {
    const range found = range_at(pointer);
    return found.type == HOST_MEMORY || found.managed;
}

/* Chooses as the library does: the caller's context if it is on that GPU, else the primary one. */
static result enter(int gpu) {
    void *context = NULL;
    TRY(check(driver.cuCtxGetCurrent(&context), "finding the context"));
    if (!context || driver_current_gpu() != gpu) {
        TRY(check(driver.cuDevicePrimaryCtxRetain(&context, gpu), "starting a GPU"));
    }
    return check(driver.cuCtxPushCurrent(context), "entering a context");
}

static void leave(void) {
    void *context = NULL;
    driver.cuCtxPopCurrent(&context);
}

result driver_allocate(int gpu, size_t bytes, void **memory) {
    TRY(enter(gpu));
    const int error = driver.cuMemAlloc(memory, bytes > 0 ? bytes : 1);
    leave();
    if (error == OUT_OF_MEMORY) {
        return FAIL(RESULT_ALLOC_FAILED, "GPU %d has no room for %zu bytes; free some memory", gpu,
                    bytes);
    }
    return check(error, "allocating");
}

result driver_free(int gpu, void *memory) {
    TRY(enter(gpu));
    const int error = driver.cuMemFree(memory);
    leave();
    return check(error, "freeing");
}

static bool suits_pitched_copy(size_t pitch, const rows *copy) {
    return copy->count > 1 && pitch >= copy->bytes && pitch <= INT32_MAX;
}

static int queue_rows(const rows *copy) {
    if (suits_pitched_copy(copy->to_pitch, copy) && suits_pitched_copy(copy->from_pitch, copy)) {
        return driver.cuMemcpy2DUnaligned(&(plane_copy){
            {.memory_type = UNIFIED_MEMORY, .address = copy->from, .pitch = copy->from_pitch},
            {.memory_type = UNIFIED_MEMORY, .address = copy->to, .pitch = copy->to_pitch},
            copy->bytes,
            copy->count});
    }
    int error = 0;
    for (size_t row = 0; row < copy->count && error == 0; row++) {
        error = driver.cuMemcpyAsync(copy->to + row * copy->to_pitch,
                                     copy->from + row * copy->from_pitch, copy->bytes, NULL);
    }
    return error;
}

result driver_copy(int gpu, const rows *copy) {
    TRY(enter(gpu));
    const int queued = queue_rows(copy);
    const int finished = driver.cuStreamSynchronize(NULL);
    leave();
    return check(queued ? queued : finished, "a copy");
}

result driver_queue_copy(int gpu, void *to, const void *from, size_t bytes, void *stream) {
    TRY(enter(gpu));
    const int error = driver.cuMemcpyAsync(to, from, bytes, stream);
    leave();
    return check(error, "a copy");
}
