/* The entry points that allocate and free buffers. */
#include "api/plan.h"
#include "api/structs.h"
#include "base/arrays.h"
#include "device/cpu/engine.h"
#include "device/cuda/engine.h"

#include <stdlib.h>

/* Never zero. It depends on the address, so that a copy of the struct which has been pointed at
 * other memory does not own that. */
static uint32_t mark_of(const void *data, surefft_memory memory) {
    return (uint32_t)(((uintptr_t)data + memory) * UINT64_C(0x9e3779b97f4a7c15) >> 32) | 1U;
}

static surefft_buffer owned(void *data, size_t bytes, size_t offset, surefft_memory memory) {
    return (surefft_buffer){sizeof(surefft_buffer), data, bytes, offset, memory,
                            mark_of(data, memory)};
}

/* Makes one buffer, or for a list an array of them. Free the result even after a failure. */
static surefft_status allocate(const sf_devices *devices, const surefft_layout *layout, int step,
                               surefft_buffer *buffer) {
    surefft_buffer *parts = buffer;
    if (devices->count > 1) {
        SF_TRY(SF_NEW(parts, devices->count));
        *buffer = owned(parts, (size_t)devices->count * sizeof *parts, 0, SUREFFT_MEMORY_PARTS);
    }
    for (int part = 0; part < devices->count; part++, layout += step) {
        char *memory = NULL;
        SF_TRY(SF_DEVICE(allocate, &devices->device[part], layout->bytes, "the buffer", &memory));
        parts[part] = owned(memory, layout->bytes, layout->offset, devices->device->memory);
    }
    return SUREFFT_OK;
}

surefft_status sf_devices_allocate(const sf_devices *devices, const surefft_layout *layouts,
                                   size_t bytes, surefft_buffer *buffer) {
    SF_TRY(sf_devices_check_open(devices));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_buffer), "buffer", buffer));
    if (bytes > (size_t)SF_MAX_BYTES) {
        return SF_FAIL(SUREFFT_ERROR_TOO_LARGE, "bytes is %zu; the limit is 2^56", bytes);
    }
    const surefft_layout each = {.bytes = bytes};
    surefft_buffer ours = {0};
    sf_outcome outcome;
    sf_outcome_keep(&outcome, allocate(devices, layouts ? layouts : &each, layouts != NULL, &ours));
    if (outcome.status == SUREFFT_OK) {
        sf_struct_write(SF_STRUCT(surefft_buffer), buffer, &ours);
    } else {
        surefft_free(&ours);
    }
    return sf_outcome_report(&outcome);
}

surefft_status surefft_allocate(const surefft_plan *plan, surefft_side side,
                                surefft_buffer *buffer) {
    SF_TRY(sf_check_side(plan, side));
    surefft_layout layouts[SF_MOST_DEVICES];
    for (int part = 0; part < plan->devices.count; part++) {
        layouts[part] = sf_part_layout(&plan->part[part].problem, side);
    }
    return sf_devices_allocate(&plan->devices, layouts, 0, buffer);
}

surefft_status surefft_allocate_bytes(const surefft_plan *plan, size_t bytes,
                                      surefft_buffer *buffer) {
    SF_TRY(sf_require(plan, "plan"));
    return sf_devices_allocate(&plan->devices, NULL, bytes, buffer);
}

void surefft_free(surefft_buffer *buffer) {
    if (!buffer || buffer->size < SF_FIRST_surefft_buffer ||
        buffer->mark != mark_of(buffer->data, buffer->memory)) {
        return;
    }
    if (buffer->memory == SUREFFT_MEMORY_PARTS) {
        for (size_t part = 0; part < buffer->bytes / sizeof *buffer; part++) {
            surefft_free((surefft_buffer *)buffer->data + part);
        }
        free(buffer->data);
    } else {
        (buffer->memory == SUREFFT_MEMORY_CUDA ? &sf_cuda_backend : &sf_cpu_backend)
            ->release(buffer->data);
    }
    sf_struct_write(SF_STRUCT(surefft_buffer), buffer, &(surefft_buffer){0});
}
