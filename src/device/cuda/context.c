/* Reads a GPU's limits from the driver, and enters and leaves its context. */
#include "device/cuda/context.h"

#include "base/integers.h"
#include "base/memo.h"
#include "base/status.h"
#include "device/cuda/compiler.h"
#include "device/gpu/plan.h"

#include <math.h>
#include <stdio.h>

/* The driver asks the hardware for its clocks, which is slow, so the answer is remembered. */
static surefft_status find_memory_speed(int ordinal, sf_target *target) {
    static const double h100_bytes = 12.83; /* for each cycle of a multiprocessor */
    const sf_memo_key key = {"memory speed", &ordinal, sizeof ordinal};
    if (sf_memo_find(key, &target->memory_speed, sizeof target->memory_speed)) {
        return SUREFFT_OK;
    }
    int clock = 0;
    int memory_clock = 0;
    int bits = 0;
    SF_TRY(SF_CUDA(cuDeviceGetAttribute, &clock, CU_DEVICE_KILOHERTZ, ordinal));
    SF_TRY(SF_CUDA(cuDeviceGetAttribute, &memory_clock, CU_DEVICE_MEMORY_KILOHERTZ, ordinal));
    SF_TRY(SF_CUDA(cuDeviceGetAttribute, &bits, CU_DEVICE_MEMORY_BITS, ordinal));
    /* Data moves twice in a cycle. Steps of a tenth keep the plans of like cards the same. */
    const double bytes = 2.0 * memory_clock * bits / 8 / clock / target->processors;
    target->memory_speed = 10 * (int)fmin(30, fmax(1, round(10 * bytes / h100_bytes)));
    sf_memo_keep(key, &target->memory_speed, sizeof target->memory_speed);
    return SUREFFT_OK;
}

surefft_status sf_cuda_find(sf_device *device) {
    const int ordinal = device->ordinal;
    sf_target *target = &device->target;
    SF_TRY(sf_driver_load());
    if (ordinal >= sf_driver.device_count) {
        return SF_FAIL(SUREFFT_ERROR_NO_DEVICE,
                       "there is no cuda:%d, as the last GPU that the driver shows is cuda:%d; "
                       "choose another, or check CUDA_VISIBLE_DEVICES",
                       ordinal, sf_driver.device_count - 1);
    }
    *target = (sf_target){.planner = &sf_gpu_planner};
    int major = 0;
    int minor = 0;
    const struct {
        int attribute;
        int *value;
    } limits[] = {
        {CU_DEVICE_MAJOR, &major},
        {CU_DEVICE_MINOR, &minor},
        {CU_DEVICE_SHARED_BYTES, &target->shared_bytes},
        {CU_DEVICE_BLOCK_SHARED_BYTES, &target->block_shared_bytes},
        {CU_DEVICE_RESERVED_SHARED_BYTES, &target->reserved_shared_bytes},
        {CU_DEVICE_REGISTERS, &target->registers},
        {CU_DEVICE_RESIDENT_THREADS, &target->resident_threads},
        {CU_DEVICE_RESIDENT_BLOCKS, &target->resident_blocks},
        {CU_DEVICE_F64_SLOWDOWN, &target->f64_slowdown},
        {CU_DEVICE_PROCESSORS, &target->processors},
        {CU_DEVICE_CACHE_BYTES, &target->cache_bytes},
    };
    for (int i = 0; i < SF_COUNT(limits); i++) {
        SF_TRY(SF_CUDA(cuDeviceGetAttribute, limits[i].value, limits[i].attribute, ordinal));
    }
    target->architecture = 10 * major + minor;
    target->largest_cluster = sf_largest_cluster(target->architecture, target->processors);
    SF_TRY(find_memory_speed(ordinal, target));
    SF_TRY(SF_CUDA(cuDeviceTotalMem, &device->memory_bytes, ordinal));
    sf_compiler_identity identity;
    return sf_compiler_identify(target->architecture, false, &identity);
}

surefft_status sf_cuda_describe(const sf_device *device, surefft_device_info *info) {
    info->memory_bytes = device->memory_bytes;
    info->processors = device->target.processors;
    snprintf(info->architecture, sizeof info->architecture, "sm_%d", device->target.architecture);
    return SF_CUDA(cuDeviceGetName, info->model, sizeof info->model, device->ordinal);
}

/* The GPU of the current context, or -1 if there is no usable one. To ask without a context would
 * show as an error in a user's compute-sanitizer. */
static int current_gpu(void) {
    cu_context current = NULL;
    int ordinal = -1;
    const bool has_context = sf_driver.cuCtxGetCurrent(&current) == 0 && current;
    return has_context && sf_driver.cuCtxGetDevice(&ordinal) == 0 ? ordinal : -1;
}

/* If the current context is a green one on that GPU, this gives the primary context that it is a
 * share of, and otherwise NULL. The driver answers only about a stream. That stream is our own,
 * because a question about the default one breaks the capture of any blocking stream. */
static surefft_status find_primary_behind_green(int ordinal, cu_context *primary) {
    *primary = NULL;
    if (!sf_driver.cuStreamGetGreenCtx || ordinal < 0 || current_gpu() != ordinal) {
        return SUREFFT_OK;
    }
    cu_stream stream;
    void *green = NULL;
    const cu_result created = sf_driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    if (created != 0) { /* a context that has been reset stays current, and still names its GPU */
        return sf_driver_status(created == CU_CONTEXT_IS_DESTROYED ? 0 : created, "cuStreamCreate");
    }
    const bool is_green = sf_driver.cuStreamGetGreenCtx(stream, &green) == 0 && green;
    sf_driver.cuStreamDestroy(stream);
    if (is_green) {
        SF_TRY(SF_CUDA(cuDevicePrimaryCtxRetain, primary, ordinal));
        sf_driver.cuDevicePrimaryCtxRelease(ordinal); /* the green context still holds it */
    }
    return SUREFFT_OK;
}

surefft_status sf_context_choose(int ordinal, sf_context *context) {
    *context = (sf_context){.ordinal = ordinal};
    cu_context primary;
    SF_TRY(SF_CUDA(cuCtxGetCurrent, &context->handle));
    SF_TRY(find_primary_behind_green(ordinal, &primary));
    if (context->handle && !primary && current_gpu() == ordinal &&
        sf_driver.cuCtxGetId(context->handle, &context->id) == 0) {
        return SUREFFT_OK;
    }
    /* Never released: that could destroy the context, with the caller's buffers in it. */
    SF_TRY(SF_CUDA(cuDevicePrimaryCtxRetain, &context->handle, ordinal));
    return SF_CUDA(cuCtxGetId, context->handle, &context->id);
}

/* Not 0 if the context is gone or unusable. */
static cu_result ask_after(const sf_context *context) {
    cu_id id = 0;
    const cu_result result = sf_driver.cuCtxGetId(context->handle, &id);
    return result || id == context->id ? result : CU_BAD_HANDLE;
}

bool sf_context_is_alive(const sf_context *context) {
    return ask_after(context) == 0;
}

surefft_status sf_context_enter(const sf_context *context, sf_visit *visit) {
    SF_TRY(sf_driver_load());
    const cu_result state = ask_after(context);
    if (sf_driver_is_fault(state)) {
        return sf_driver_failure(state, "cuCtxGetId");
    }
    if (state != 0) {
        return SF_FAIL(SUREFFT_ERROR_DEVICE,
                       "the plan's context on cuda:%d has been reset or destroyed; destroy the "
                       "plan and make a new one",
                       context->ordinal);
    }
    cu_context current = NULL;
    SF_TRY(SF_CUDA(cuCtxGetCurrent, &current));
    if (current && current != context->handle) {
        SF_TRY(find_primary_behind_green(context->ordinal, &current));
    }
    *visit = (sf_visit){current != context->handle, CU_CAPTURE_MODE_RELAXED};
    SF_TRY(SF_CUDA(cuThreadExchangeStreamCaptureMode, &visit->capture_mode));
    const surefft_status status =
        visit->pushed ? SF_CUDA(cuCtxPushCurrent, context->handle) : SUREFFT_OK;
    if (status != SUREFFT_OK) {
        sf_driver.cuThreadExchangeStreamCaptureMode(&visit->capture_mode);
    }
    return status;
}

void sf_context_leave(sf_visit *visit) {
    cu_context popped;
    if (visit->pushed) {
        sf_driver.cuCtxPopCurrent(&popped);
    }
    sf_driver.cuThreadExchangeStreamCaptureMode(&visit->capture_mode);
}

surefft_status sf_green_suspend(bool *suspended) {
    cu_context primary;
    *suspended = false;
    SF_TRY(find_primary_behind_green(current_gpu(), &primary));
    SF_TRY(primary ? SF_CUDA(cuCtxPushCurrent, primary) : SUREFFT_OK);
    *suspended = primary;
    return SUREFFT_OK;
}

void sf_green_resume(bool suspended) {
    cu_context popped;
    if (suspended) {
        sf_driver.cuCtxPopCurrent(&popped);
    }
}
