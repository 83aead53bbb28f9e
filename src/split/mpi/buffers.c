/* A rank's part and its buffer: the entry points that describe, allocate and copy it. */
#include "api/structs.h"
#include "base/status.h"
#include "split/mpi/plan.h"

#include <string.h>

static const char *name_of(surefft_side side) {
    return side == SUREFFT_SIGNAL ? "signal" : "spectrum";
}

static surefft_status check_side(surefft_side side) {
    if (side != SUREFFT_SIGNAL && side != SUREFFT_SPECTRUM) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "side is %d; use SUREFFT_SIGNAL or SUREFFT_SPECTRUM",
                       (int)side);
    }
    return SUREFFT_OK;
}

static size_t buffer_bytes(const surefft_mpi_plan *plan, surefft_side side, int rank) {
    const size_t own = sf_route_block(&plan->route, (sf_place)side, rank).bytes;
    const size_t other = sf_route_block(&plan->route, (sf_place)!side, rank).bytes;
    return plan->problem.flags & SUREFFT_IN_PLACE && other > own ? other : own;
}

surefft_status surefft_mpi_plan_get_part(const surefft_mpi_plan *plan, surefft_side side, int rank,
                                         surefft_part *part) {
    SF_TRY(sf_require(plan, "plan"));
    SF_TRY(check_side(side));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_part), "part", part));
    if (rank < 0 || rank >= plan->ranks.size) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "rank is %d; it must be from 0 to %d", rank,
                       plan->ranks.size - 1);
    }
    const sf_mpi_block block = sf_route_block(&plan->route, (sf_place)side, rank);
    surefft_part ours = {.bytes = buffer_bytes(plan, side, rank),
                         .element_bytes = block.element_bytes,
                         .rank = block.box.rank};
    for (int axis = 0; axis < block.box.rank; axis++) {
        ours.start[axis] = block.box.start[axis];
        ours.shape[axis] = block.box.length[axis];
        ours.strides[axis] = block.stride[axis] / block.element_bytes;
    }
    memcpy(ours.device, plan->devices[rank], sizeof ours.device);
    sf_struct_write(SF_STRUCT(surefft_part), part, &ours);
    return SUREFFT_OK;
}

static surefft_status check_memory(const surefft_mpi_plan *plan, const char *name,
                                   const surefft_buffer *buffer) {
    const surefft_memory memory = plan->gpu ? SUREFFT_MEMORY_CUDA : SUREFFT_MEMORY_HOST;
    if ((unsigned)buffer->memory > SUREFFT_MEMORY_CUDA) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the %s buffer's memory is %d; use a surefft_memory constant", name,
                       (int)buffer->memory);
    }
    if (buffer->memory != SUREFFT_MEMORY_DEFAULT && buffer->memory != memory) {
        return SF_FAIL(SUREFFT_ERROR_POINTER,
                       "the %s buffer is declared to be %s memory, but this rank runs on %s; use "
                       "surefft_mpi_allocate and surefft_mpi_copy_in",
                       name, plan->gpu ? "host" : "GPU", plan->problem.device);
    }
    return SUREFFT_OK;
}

surefft_status sf_mpi_locate(const surefft_mpi_plan *plan, surefft_side side,
                             const surefft_buffer *given, sf_mpi_block *block) {
    const char *name = name_of(side);
    surefft_buffer buffer;
    SF_TRY(sf_struct_read(SF_STRUCT(surefft_buffer), name, given, &buffer));
    SF_TRY(check_memory(plan, name, &buffer));
    *block = sf_route_block(&plan->route, (sf_place)side, plan->ranks.rank);
    if (block->bytes == 0) {
        return SUREFFT_OK;
    }
    if (buffer.offset > buffer.bytes || buffer.bytes - buffer.offset < block->bytes) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "this rank's part of the %s needs %zu bytes; the buffer has %zu, and an "
                       "offset of %zu. Take the size from surefft_mpi_plan_get_part, or get a "
                       "buffer from surefft_mpi_allocate",
                       name, buffer_bytes(plan, side, plan->ranks.rank), buffer.bytes,
                       buffer.offset);
    }
    const size_t scalar = (size_t)plan->route.complex_bytes / 2;
    if (!buffer.data || ((uintptr_t)buffer.data + buffer.offset) % scalar != 0) {
        return SF_FAIL(SUREFFT_ERROR_POINTER,
                       "the %s buffer's data is %p and its offset %zu; allocate it first, aligned "
                       "to %zu bytes",
                       name, buffer.data, buffer.offset, scalar);
    }
    block->data = (char *)buffer.data + buffer.offset;
    const sf_region region = {block->data, block->data, block->bytes};
    return surefft_internal_services()->check_device(plan->device, name, region);
}

static surefft_status allocate(const surefft_mpi_plan *plan, surefft_side side,
                               surefft_buffer *buffer) {
    SF_TRY(sf_mpi_check_ready(plan));
    SF_TRY(check_side(side));
    return surefft_allocate_bytes(plan->device, buffer_bytes(plan, side, plan->ranks.rank), buffer);
}

surefft_status surefft_mpi_allocate(const surefft_mpi_plan *plan, surefft_side side,
                                    surefft_buffer *buffer) {
    SF_TRY(sf_require(plan, "plan"));
    const surefft_status own = allocate(plan, side, buffer);
    const surefft_status status = sf_ranks_agree(&plan->ranks, SF_CALL_ALLOCATE, own);
    if (status != SUREFFT_OK && own == SUREFFT_OK) {
        surefft_free(buffer);
    }
    return status;
}

static surefft_status check_packed(const surefft_mpi_plan *plan, surefft_side side,
                                   const sf_mpi_block *block, sf_region packed) {
    const size_t needed = (size_t)(sf_box_count(&block->box) * block->element_bytes);
    if (packed.bytes < needed) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "this rank's part of the %s has %zu bytes when packed, but packed_bytes is "
                       "%zu; pass an array of that size",
                       name_of(side), needed, packed.bytes);
    }
    SF_TRY(sf_require(packed.begin, "packed"));
    const uintptr_t first = (uintptr_t)packed.begin;
    const uintptr_t second = (uintptr_t)block->data;
    if (first < second + block->bytes && second < first + needed) {
        return SF_FAIL(SUREFFT_ERROR_OVERLAP, "packed overlaps the %s buffer; use separate memory",
                       name_of(side));
    }
    return surefft_internal_services()->check_host(plan->device, "packed", packed.begin);
}

static surefft_status admit(const surefft_mpi_plan *plan, surefft_side side,
                            const surefft_buffer *buffer, sf_region packed, sf_mpi_block *block) {
    SF_TRY(sf_mpi_check_ready(plan));
    SF_TRY(check_side(side));
    SF_TRY(sf_mpi_locate(plan, side, buffer, block));
    return block->bytes ? check_packed(plan, side, block, packed) : SUREFFT_OK;
}

static surefft_status copy_block(const surefft_mpi_plan *plan, const sf_mpi_block *block,
                                 char *packed, bool inward) {
    if (block->bytes == 0) {
        return SUREFFT_OK;
    }
    const int scalar = plan->route.complex_bytes / 2;
    sf_copy copy = {
        .layout = {.rank = block->box.rank, .width = block->element_bytes / scalar},
        .scalar_bytes = scalar,
        .zero = block->data,
        .packed = packed,
        .inward = inward,
        .copier = plan->gpu ? surefft_internal_services()->copy_rows : sf_copy_host_rows,
        .context = plan->device,
    };
    for (int axis = 0; axis < block->box.rank; axis++) {
        copy.layout.length[axis] = block->box.length[axis];
        copy.layout.stride[axis] = block->stride[axis] / scalar;
    }
    sf_layout row_major = copy.layout;
    sf_layout_pack(&row_major);
    SF_TRY(surefft_wait(plan->device));
    SF_TRY(sf_copy_run(&copy, &row_major));
    return surefft_wait(plan->device);
}

static surefft_status copy_packed(const surefft_mpi_plan *plan, sf_call call, surefft_side side,
                                  const surefft_buffer *buffer, sf_region packed) {
    SF_TRY(sf_require(plan, "plan"));
    sf_mpi_block block = {0};
    SF_TRY(sf_ranks_agree(&plan->ranks, call, admit(plan, side, buffer, packed, &block)));
    return sf_ranks_agree(&plan->ranks, call,
                          copy_block(plan, &block, packed.begin, call == SF_CALL_COPY_IN));
}

surefft_status surefft_mpi_copy_in(const surefft_mpi_plan *plan, surefft_side side,
                                   const surefft_buffer *buffer, const void *packed,
                                   size_t packed_bytes) {
    return copy_packed(plan, SF_CALL_COPY_IN, side, buffer,
                       (sf_region){.begin = (char *)packed, .bytes = packed_bytes});
}

surefft_status surefft_mpi_copy_out(const surefft_mpi_plan *plan, surefft_side side,
                                    const surefft_buffer *buffer, void *packed,
                                    size_t packed_bytes) {
    return copy_packed(plan, SF_CALL_COPY_OUT, side, buffer,
                       (sf_region){.begin = packed, .bytes = packed_bytes});
}
