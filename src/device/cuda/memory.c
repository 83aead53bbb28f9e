/* Allocations and pointers on a GPU. */
#include "device/cuda/memory.h"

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

/* The kernel reads on our behalf, and so fails where we would fault. */
static bool host_lacks(void *pointer) {
    char byte;
    return process_vm_readv(getpid(), &(struct iovec){&byte, 1}, 1, &(struct iovec){pointer, 1}, 1,
                            0) < 0 &&
           errno == EFAULT;
}

bool sf_cuda_is_unmapped(void *pointer) {
    allocation found;
    return look_up(pointer, &found) == 0 && !(found.type != 0 && found.on_device) &&
           host_lacks(pointer);
}

/* An attribute of up to 64 bits that is seldom needed; 0 if the driver does not know it. */
static uint64_t ask_about(const void *pointer, int attribute) {
    uint64_t value = 0;
    void *values[] = {&value};
    return sf_driver.cuPointerGetAttributes(1, &attribute, values, pointer) == 0 ? value : 0;
}

static bool can_reach(const sf_context *context, char *pointer, const allocation *found) {
    if (found->type == 0) {
        int pageable = 0;
        sf_driver.cuDeviceGetAttribute(&pageable, CU_DEVICE_REACHES_PAGEABLE, context->ordinal);
        return pageable && !host_lacks(pointer);
    }
    const bool foreign = owner_of(found) >= 0 && found->ordinal != context->ordinal;
    return found->on_device == pointer && (!foreign || ask_about(pointer, CU_POINTER_ACCESS) != 0);
}

/* Whether the program lays out such memory itself, so that one array may span several of the
 * driver's ranges: reservations of virtual memory, and host memory that is registered in pieces.
 * A range from one of the device's allocators has a stranger for its neighbour. */
static bool is_laid_out_by_program(const char *pointer, const allocation *found) {
    return found->type != CU_MEMORY_DEVICE ||
           (!found->context && !found->managed && ask_about(pointer, CU_POINTER_POOL) == 0);
}

/* Follows the region from the range in which it begins through those that continue it. */
static surefft_status check_end(const sf_context *context, const char *name, sf_region region,
                                allocation found) {
    char *const end = region.begin + region.bytes;
    char *at = region.begin;
    while (found.type != 0 && found.start && found.start + found.bytes < end) {
        const bool continues = is_laid_out_by_program(at, &found);
        at = found.start + found.bytes;
        SF_TRY(sf_driver_status(look_up(at, &found), "cuPointerGetAttributes"));
        if (!continues || !can_reach(context, at, &found) || !is_laid_out_by_program(at, &found)) {
            return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                           "the %s needs %zu bytes from %p, but its allocation ends after %zu; "
                           "allocate as many bytes as the buffer says it has",
                           name, region.bytes, (void *)region.begin, (size_t)(at - region.begin));
        }
    }
    /* A reservation may be mapped only in part, and the driver knows no end of pageable memory. */
    if (!found.context && region.bytes > 0) {
        SF_TRY(sf_driver_status(look_up(end - 1, &found), "cuPointerGetAttributes"));
        if (!can_reach(context, end - 1, &found)) {
            return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                           "the %s needs %zu bytes from %p, but no memory is mapped at their end; "
                           "map as many bytes as the buffer says it has",
                           name, region.bytes, (void *)region.begin);
        }
    }
    return SUREFFT_OK;
}

/* Without `pageable`, memory of the host's that is not pinned, and of other GPUs, is refused. */
static surefft_status check_region(const sf_context *context, const char *name, sf_region region,
                                   bool *pageable) {
    allocation found;
    SF_TRY(sf_driver_status(look_up(region.begin, &found), "cuPointerGetAttributes"));
    const bool foreign = owner_of(&found) >= 0 && found.ordinal != context->ordinal;
    if ((pageable || (!foreign && found.type != 0)) && can_reach(context, region.begin, &found)) {
        if (found.type == 0) {
            *pageable = true;
        }
        return check_end(context, name, region, found);
    }
    if (foreign) {
        return SF_FAIL(SUREFFT_ERROR_POINTER,
                       "the %s buffer (%p) is on cuda:%d, but the plan runs on cuda:%d; copy it "
                       "there, %sor plan for its device",
                       name, (void *)region.begin, found.ordinal, context->ordinal,
                       pageable ? "enable peer access, " : "");
    }
    return SF_FAIL(SUREFFT_ERROR_POINTER,
                   "the %s buffer (%p) is not memory that cuda:%d can reach; get one from "
                   "surefft_allocate or cudaMalloc, or plan for the device \"cpu\"",
                   name, (void *)region.begin, context->ordinal);
}

surefft_status sf_cuda_check_region(const sf_context *context, const char *name, sf_region region) {
    return check_region(context, name, region, NULL);
}

surefft_status sf_cuda_check_reach(const sf_context *context, const char *name, sf_region region,
                                   bool *pageable) {
    return check_region(context, name, region, pageable);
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
