/* Reads a caller's buffer, and checks where its memory is. */
#include "api/devices.h"
#include "api/structs.h"
#include "base/status.h"
#include "device/cuda/memory.h"

surefft_status sf_devices_check_host(const sf_devices *devices, const char *name,
                                     const void *pointer) {
    const int owner =
        devices->near_gpus && pointer && !sf_driver_has_forked() ? sf_cuda_owner(pointer) : -1;
    if (owner >= 0) {
        return SF_FAIL(
            SUREFFT_ERROR_POINTER,
            "the %s buffer (%p) is on cuda:%d, where the CPU cannot reach it; copy it to "
            "the host, or plan for that device",
            name, pointer, owner);
    }
    return SUREFFT_OK;
}

surefft_status sf_buffer_read(const char *name, const surefft_buffer *given,
                              surefft_buffer *buffer) {
    SF_TRY(sf_struct_read(SF_STRUCT(surefft_buffer), name, given, buffer));
    if ((unsigned)buffer->memory > SUREFFT_MEMORY_PARTS) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the %s buffer's memory is %d; use a surefft_memory constant", name,
                       (int)buffer->memory);
    }
    return SUREFFT_OK;
}

surefft_status sf_devices_read_buffer(const sf_devices *devices, const char *name,
                                      const surefft_buffer *given, surefft_buffer *buffer) {
    SF_TRY(sf_buffer_read(name, given, buffer));
    if (buffer->memory == SUREFFT_MEMORY_PARTS) {
        return SF_FAIL(
            SUREFFT_ERROR_ARGUMENT,
            "the %s buffer is SUREFFT_MEMORY_PARTS, where one device's buffer is needed; "
            "pass one of its parts",
            name);
    }
    if (buffer->memory != SUREFFT_MEMORY_DEFAULT && buffer->memory != devices->device->memory) {
        return SF_FAIL(
            SUREFFT_ERROR_POINTER,
            "the %s buffer is declared to be %s memory, but the plan runs on %s; copy it "
            "to a buffer from surefft_allocate, or have both input and output on the host",
            name, buffer->memory == SUREFFT_MEMORY_HOST ? "host" : "GPU", devices->device->name);
    }
    return sf_devices_are_gpus(devices) ? SUREFFT_OK
                                        : sf_devices_check_host(devices, name, buffer->data);
}
