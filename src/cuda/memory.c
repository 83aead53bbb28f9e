/* Allocations and pointers on a GPU. */
#include "cuda/memory.h"

#include "base/integers.h"
#include "base/status.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

surefft_status sf_cuda_allocate(const sf_context *context, size_t bytes, const char *purpose,
                                char **memory) {
    const cu_result result = sf_driver.cuMemAlloc(memory, bytes > 0 ? bytes : 1);
    if (result == 0) {
        return SUREFFT_OK;
    }
    *memory = NULL;
    size_t available = 0;
    size_t total = 0;
    if (result != CU_OUT_OF_MEMORY || sf_driver.cuMemGetInfo(&available, &total) != 0) {
        return sf_driver_failure(result, "cuMemAlloc");
    }
    return SF_FAIL(SUREFFT_ERROR_MEMORY,
                   "out of memory on cuda:%d: %zu bytes are needed for %s, and %zu are free; free "
                   "some, or use another device",
                   context->ordinal, bytes, purpose, available);
}

/* All zero for memory that CUDA knows nothing of. */
typedef struct {
    cu_context context;
    unsigned type, managed;
    int ordinal;
    char *on_device, *start;
    size_t bytes;
} allocation;

static cu_result look_up(const void *pointer, allocation *found) {
    static const int attributes[] = {
        CU_POINTER_CONTEXT,        CU_POINTER_MEMORY_TYPE, CU_POINTER_IS_MANAGED, CU_POINTER_DEVICE,
        CU_POINTER_DEVICE_ADDRESS, CU_POINTER_RANGE_START, CU_POINTER_RANGE_BYTES};
    *found = (allocation){0};
    void *values[] = {&found->context,   &found->type,  &found->managed, &found->ordinal,
                      &found->on_device, &found->start, &found->bytes};
    return sf_driver.cuPointerGetAttributes(SF_COUNT(attributes), attributes, values, pointer);
}

static int owner_of(const allocation *found) {
    return found->type == CU_MEMORY_DEVICE && !found->managed ? found->ordinal : -1;
}

int sf_cuda_owner(const void *pointer) {
    allocation found;
    return look_up(pointer, &found) == 0 ? owner_of(&found) : -1;
}

bool sf_cuda_is_pinned(sf_region region) {
    allocation found;
    return look_up(region.begin, &found) == 0 && found.type == CU_MEMORY_HOST && !found.managed &&
           (uintptr_t)region.begin - (uintptr_t)found.start + region.bytes <= found.bytes;
}

bool sf_cuda_is_unmapped(void *pointer) {
    allocation found;
    if (look_up(pointer, &found) != 0 || (found.type != 0 && found.on_device)) {
        return false;
    }
    /* The kernel reads on our behalf, and so fails where we would fault. */
    char byte;
    return process_vm_readv(getpid(), &(struct iovec){&byte, 1}, 1, &(struct iovec){pointer, 1}, 1,
                            0) < 0 &&
           errno == EFAULT;
}

surefft_status sf_cuda_check_region(const sf_context *context, const char *name, sf_region region) {
    allocation found;
    SF_TRY(sf_driver_status(look_up(region.begin, &found), "cuPointerGetAttributes"));
    if (owner_of(&found) >= 0 && found.ordinal != context->ordinal) {
        return SF_FAIL(SUREFFT_ERROR_POINTER,
                       "the %s buffer (%p) is on cuda:%d, but the plan runs on cuda:%d; copy it "
                       "there, or plan for its device",
                       name, (void *)region.begin, found.ordinal, context->ordinal);
    }
    if (found.type == 0 || found.on_device != region.begin) {
        return SF_FAIL(SUREFFT_ERROR_POINTER,
                       "the %s buffer (%p) is not memory that cuda:%d can reach; get one from "
                       "surefft_allocate or cudaMalloc, or plan for the device \"cpu\"",
                       name, (void *)region.begin, context->ordinal);
    }
    const size_t left = found.bytes - (size_t)((uintptr_t)region.begin - (uintptr_t)found.start);
    if (found.start && region.bytes > left) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "the %s needs %zu bytes from %p, but its allocation ends after %zu; "
                       "allocate as many bytes as the buffer says it has",
                       name, region.bytes, (void *)region.begin, left);
    }
    return SUREFFT_OK;
}

void sf_cuda_free(char *memory) {
    allocation found;
    if (sf_driver_load() != SUREFFT_OK || look_up(memory, &found) != 0 || !found.context) {
        return;
    }
    sf_context context = {found.ordinal, found.context, 0};
    sf_visit visit;
    if (sf_driver.cuCtxGetId(context.handle, &context.id) == 0 &&
        sf_context_enter(&context, &visit) == SUREFFT_OK) {
        sf_driver.cuMemFree(memory);
        sf_context_leave(&visit);
    }
}
