/* The entry points that allocate, free and copy buffers. */
#include "api/plan.h"
#include "api/structs.h"
#include "base/status.h"
#include "cpu/engine.h"
#include "cuda/engine.h"
#include "cuda/memory.h"

surefft_status sf_plan_check_host(const surefft_plan *plan, const char *name, const void *pointer) {
    const int owner =
        plan->near_gpus && pointer && !sf_driver_has_forked() ? sf_cuda_owner(pointer) : -1;
    if (owner >= 0) {
        return SF_FAIL(
            SUREFFT_ERROR_POINTER,
            "the %s buffer (%p) is on cuda:%d, where the CPU cannot reach it; copy it to "
            "the host, or plan for that device",
            name, pointer, owner);
    }
    return SUREFFT_OK;
}

static surefft_status read_buffer(const char *name, const surefft_buffer *given,
                                  surefft_buffer *buffer) {
    SF_TRY(sf_struct_read(SF_STRUCT(surefft_buffer), name, given, buffer));
    if ((unsigned)buffer->memory > SUREFFT_MEMORY_CUDA || buffer->reserved != 0) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the %s buffer's memory is %d and its reserved field %u; use a "
                       "surefft_memory constant, and zero",
                       name, (int)buffer->memory, buffer->reserved);
    }
    return SUREFFT_OK;
}

surefft_status sf_plan_read_buffer(const surefft_plan *plan, const char *name,
                                   const surefft_buffer *given, surefft_buffer *buffer) {
    SF_TRY(read_buffer(name, given, buffer));
    if (buffer->memory != SUREFFT_MEMORY_DEFAULT &&
        buffer->memory != plan->device.backend->memory) {
        return SF_FAIL(
            SUREFFT_ERROR_POINTER,
            "the %s buffer is declared to be %s memory, but the plan runs on %s; copy it "
            "to a buffer from surefft_allocate, or plan for its device",
            name, buffer->memory == SUREFFT_MEMORY_HOST ? "host" : "GPU", plan->device.name);
    }
    return plan->device.target.gpu ? SUREFFT_OK : sf_plan_check_host(plan, name, buffer->data);
}

static surefft_status check_reach(const surefft_plan *plan, const char *name, sf_region region) {
    const sf_backend *backend = plan->device.backend;
    return backend->check ? backend->check(plan->engine, name, region) : SUREFFT_OK;
}

static surefft_status allocate(const surefft_plan *plan, size_t bytes, size_t offset,
                               surefft_buffer *buffer) {
    SF_TRY(sf_plan_check_ready(plan));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_buffer), "buffer", buffer));
    if (bytes > (size_t)SF_MAX_BYTES) {
        return SF_FAIL(SUREFFT_ERROR_TOO_LARGE, "bytes is %zu; the limit is 2^56", bytes);
    }
    char *memory;
    SF_TRY(plan->device.backend->allocate(plan->engine, bytes, &memory));
    const surefft_buffer ours = {
        .data = memory, .bytes = bytes, .offset = offset, .memory = plan->device.backend->memory};
    sf_struct_write(SF_STRUCT(surefft_buffer), buffer, &ours);
    return SUREFFT_OK;
}

surefft_status surefft_allocate(const surefft_plan *plan, surefft_side side,
                                surefft_buffer *buffer) {
    surefft_layout layout = SUREFFT_INIT(surefft_layout);
    SF_TRY(surefft_plan_get_layout(plan, side, &layout));
    return allocate(plan, layout.bytes, layout.offset, buffer);
}

surefft_status surefft_allocate_bytes(const surefft_plan *plan, size_t bytes,
                                      surefft_buffer *buffer) {
    return allocate(plan, bytes, 0, buffer);
}

void surefft_free(surefft_buffer *buffer) {
    /* A wrapped pointer, which says nothing of where it lives, is its owner's to free. */
    if (!buffer || buffer->size < SF_FIRST_surefft_buffer ||
        buffer->memory == SUREFFT_MEMORY_DEFAULT) {
        return;
    }
    (buffer->memory == SUREFFT_MEMORY_CUDA ? &sf_cuda_backend : &sf_cpu_backend)
        ->release(buffer->data);
    sf_struct_write(SF_STRUCT(surefft_buffer), buffer, &(surefft_buffer){0});
}

static surefft_status check_packed(const surefft_plan *plan, surefft_side side, sf_region array,
                                   sf_region *packed) {
    const sf_problem *problem = &plan->problem;
    const sf_layout *layout = &problem->side[side];
    const size_t needed =
        (size_t)(sf_layout_count(layout, ~0U) * layout->width * problem->scalar_bytes);
    if (packed->bytes < needed) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "the packed %s of the %s has %zu bytes, but packed_bytes is %zu; pass an "
                       "array of that size",
                       sf_side_name(side), sf_problem_title(problem).text, needed, packed->bytes);
    }
    packed->bytes = needed;
    SF_TRY(sf_require(packed->begin, "packed"));
    if (sf_regions_overlap(array, *packed)) {
        return SF_FAIL(SUREFFT_ERROR_OVERLAP, "packed overlaps the %s buffer; use separate memory",
                       sf_side_name(side));
    }
    return sf_plan_check_host(plan, "packed", packed->begin);
}

static surefft_status copy_packed(const surefft_plan *plan, surefft_side side,
                                  const surefft_buffer *given, sf_region packed, bool inward) {
    SF_TRY(sf_plan_check_ready(plan));
    SF_TRY(sf_check_side(side));
    const sf_problem *problem = &plan->problem;
    surefft_buffer buffer;
    SF_TRY(sf_plan_read_buffer(plan, sf_side_name(side), given, &buffer));
    if (problem->empty) {
        return SUREFFT_OK;
    }
    if (inward && problem->overlaps[side]) {
        return SF_FAIL(
            SUREFFT_ERROR_OVERLAP,
            "the %s overlaps itself, so a packed array has several values for one place; "
            "fill the buffer with surefft_copy_bytes",
            sf_side_name(side));
    }
    sf_region array;
    SF_TRY(sf_buffer_locate(problem, side, &buffer, &array));
    SF_TRY(check_reach(plan, sf_side_name(side), array));
    SF_TRY(check_packed(plan, side, array, &packed));
    SF_TRY(surefft_wait(plan));
    SF_TRY(sf_copy_run(&(sf_copy){problem->side[side], problem->scalar_bytes, array.zero,
                                  packed.begin, inward, plan->device.backend->copy, plan->engine}));
    return surefft_wait(plan);
}

surefft_status surefft_copy_in(const surefft_plan *plan, surefft_side side,
                               const surefft_buffer *buffer, const void *packed,
                               size_t packed_bytes) {
    return copy_packed(plan, side, buffer,
                       (sf_region){.begin = (char *)packed, .bytes = packed_bytes}, true);
}

surefft_status surefft_copy_out(const surefft_plan *plan, surefft_side side,
                                const surefft_buffer *buffer, void *packed, size_t packed_bytes) {
    return copy_packed(plan, side, buffer, (sf_region){.begin = packed, .bytes = packed_bytes},
                       false);
}

/* One end of a copy of bytes: on the host, or on the plan's device. */
static surefft_status check_either(const surefft_plan *plan, const char *name,
                                   const surefft_buffer *buffer, size_t bytes) {
    if (!buffer->data) {
        return SF_FAIL(SUREFFT_ERROR_POINTER, "the %s buffer's data is NULL; allocate it first",
                       name);
    }
    const bool on_gpu = plan->device.target.gpu && sf_cuda_owner(buffer->data) >= 0;
    return on_gpu ? check_reach(plan, name, (sf_region){buffer->data, buffer->data, bytes})
                  : sf_plan_check_host(plan, name, buffer->data);
}

surefft_status surefft_copy_bytes(const surefft_plan *plan, const surefft_buffer *to,
                                  const surefft_buffer *from) {
    SF_TRY(sf_plan_check_ready(plan));
    surefft_buffer target;
    surefft_buffer source;
    SF_TRY(read_buffer("to", to, &target));
    SF_TRY(read_buffer("from", from, &source));
    if (target.bytes < source.bytes) {
        return SF_FAIL(
            SUREFFT_ERROR_BUFFER_SIZE,
            "from has %zu bytes, but to has only %zu; shorten the one or enlarge the other",
            source.bytes, target.bytes);
    }
    if (source.bytes == 0) {
        return SUREFFT_OK;
    }
    SF_TRY(surefft_wait(plan));
    SF_TRY(check_either(plan, "to", &target, source.bytes));
    SF_TRY(check_either(plan, "from", &source, source.bytes));
    if (sf_regions_overlap((sf_region){.begin = target.data, .bytes = source.bytes},
                           (sf_region){.begin = source.data, .bytes = source.bytes})) {
        return SF_FAIL(SUREFFT_ERROR_OVERLAP, "to overlaps from; use separate memory");
    }
    const sf_rows all = {.to = target.data, .from = source.data, .bytes = source.bytes, .count = 1};
    SF_TRY(plan->device.backend->copy(plan->engine, &all));
    return surefft_wait(plan);
}
