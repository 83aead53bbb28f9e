/* The entry points that copy to and from buffers: packed arrays, and plain bytes. */
#include "api/copies.h"

#include "api/parts.h"
#include "api/structs.h"
#include "base/status.h"
#include "cuda/memory.h"

static surefft_status check_packed(const surefft_plan *plan, surefft_side side,
                                   const sf_region *arrays, sf_region *packed) {
    const sf_problem *problem = &plan->problem;
    const sf_layout *layout = &problem->side[side];
    const size_t needed = (size_t)(sf_layout_count(layout, ~0U) * layout->width *
                                   sf_side_scalar_bytes(problem, side));
    if (packed->bytes < needed) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "the packed %s of the %s has %zu bytes, but packed_bytes is %zu; pass an "
                       "array of that size",
                       sf_side_name(side), sf_problem_title(problem).text, needed, packed->bytes);
    }
    packed->bytes = needed;
    SF_TRY(sf_require(packed->begin, "packed"));
    for (int part = 0; part < surefft_plan_part_count(plan); part++) {
        if (sf_regions_overlap(arrays[part], *packed)) {
            return SF_FAIL(SUREFFT_ERROR_OVERLAP,
                           "packed overlaps the %s buffer; use separate memory",
                           sf_side_name(side));
        }
    }
    return sf_plan_check_host(plan, "packed", packed->begin);
}

static surefft_status check_fillable(const sf_problem *problem, surefft_side side) {
    if (problem->overlaps[side]) {
        return SF_FAIL(
            SUREFFT_ERROR_OVERLAP,
            "the %s overlaps itself, so a packed array has several values for one place; "
            "fill the buffer with surefft_copy_bytes",
            sf_side_name(side));
    }
    return SUREFFT_OK;
}

/* One piece is quicker than many rows, and frames that overlap cross only once. */
static surefft_status copy_with_gaps(const sf_copy *copy) {
    const sf_extent extent = sf_layout_extent(&copy->layout, ~0U);
    const int64_t below = extent.below * copy->scalar_bytes;
    const sf_rows all = {.to = copy->zero - below,
                         .from = copy->packed - below,
                         .bytes = (size_t)(below + extent.above * copy->scalar_bytes),
                         .count = 1};
    return copy->copier(copy->context, &all);
}

static surefft_status copy_part(const surefft_plan *plan, surefft_side side, int part, char *zero,
                                const sf_block *whole, sf_copy_way way) {
    const int scalar_bytes = sf_side_scalar_bytes(&plan->problem, side);
    const sf_box *box = plan->spread ? &plan->spread->share[part].box[side] : &whole->box;
    const sf_block inner = sf_block_within(whole, box, scalar_bytes);
    const sf_copy copy = {.layout = sf_plan_part(plan, part)->side[side],
                          .scalar_bytes = scalar_bytes,
                          .zero = zero,
                          .packed = inner.first,
                          .inward = way != SF_OUTWARD,
                          .copier = plan->device.backend->copy,
                          .context = sf_plan_engine(plan, part)};
    return way == SF_INWARD_OVER_GAPS && sf_layouts_same_strides(&copy.layout, &inner.layout)
               ? copy_with_gaps(&copy)
               : sf_copy_run(&copy, &inner.layout);
}

surefft_status sf_copy_side(const surefft_plan *plan, surefft_side side, const sf_region *parts,
                            const sf_block *whole, sf_copy_way way) {
    for (int part = 0; part < surefft_plan_part_count(plan); part++) {
        if (parts[part].bytes > 0) {
            SF_TRY(copy_part(plan, side, part, parts[part].zero, whole, way));
        }
    }
    return SUREFFT_OK;
}

static surefft_status copy_packed(const surefft_plan *plan, surefft_side side,
                                  const surefft_buffer *given, sf_region packed, bool inward) {
    SF_TRY(sf_plan_check_ready(plan));
    SF_TRY(sf_check_side(plan, side));
    sf_region arrays[SF_MOST_GPUS];
    SF_TRY(sf_parts_locate(plan, side, given, arrays));
    if (plan->problem.extent[side].above == 0) {
        return SUREFFT_OK;
    }
    for (int part = 0; part < surefft_plan_part_count(plan); part++) {
        SF_TRY(inward ? check_fillable(sf_plan_part(plan, part), side) : SUREFFT_OK);
        SF_TRY(sf_part_check_reach(plan, part, sf_side_name(side), arrays[part]));
    }
    SF_TRY(check_packed(plan, side, arrays, &packed));
    SF_TRY(surefft_wait(plan));
    sf_block whole = sf_block_of_side(&plan->problem, side, packed.begin);
    sf_layout_pack(&whole.layout);
    SF_TRY(sf_copy_side(plan, side, arrays, &whole, inward ? SF_INWARD : SF_OUTWARD));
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

/* One end of a copy of bytes: on the host, or on one of the plan's devices. */
static surefft_status check_either(const surefft_plan *plan, const char *name,
                                   const surefft_buffer *buffer, size_t bytes) {
    SF_TRY(sf_buffer_check_data(name, buffer));
    const int owner = plan->device.target.gpu ? sf_cuda_owner(buffer->data) : -1;
    int part = plan->team.count - 1;
    while (part > 0 && plan->team.gpu[part].ordinal != owner) {
        part--;
    }
    return owner >= 0 ? sf_part_check_reach(plan, part, name,
                                            (sf_region){buffer->data, buffer->data, bytes})
                      : sf_plan_check_host(plan, name, buffer->data);
}

surefft_status surefft_copy_bytes(const surefft_plan *plan, const surefft_buffer *to,
                                  const surefft_buffer *from) {
    SF_TRY(sf_plan_check_ready(plan));
    surefft_buffer target;
    surefft_buffer source;
    SF_TRY(sf_buffer_read("to", to, &target));
    SF_TRY(sf_buffer_read("from", from, &source));
    if (target.memory == SUREFFT_MEMORY_PARTS || source.memory == SUREFFT_MEMORY_PARTS) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "to or from is SUREFFT_MEMORY_PARTS; copy its parts one by one");
    }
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
