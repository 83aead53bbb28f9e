/* The entry points that copy to and from buffers: packed arrays, and plain bytes. */
#include "api/plan.h"
#include "api/structs.h"
#include "base/status.h"
#include "device/cuda/memory.h"

/* The packed array of one side. For a rank it holds that rank's part alone. */
static sf_subarray packed_subarray(const surefft_plan *plan, surefft_side side, char *first) {
    const sf_problem *problem = plan->messenger ? &plan->part->problem : &plan->problem;
    const sf_box whole = sf_box_of(problem->rank, problem->side[side].length);
    sf_subarray subarray = sf_subarray_of_side(
        problem, side, plan->messenger ? &plan->part->box[side] : &whole, first);
    sf_layout_pack(&subarray.layout);
    return subarray;
}

static surefft_status check_packed(const surefft_plan *plan, surefft_side side,
                                   const sf_run *arrays, sf_region packed) {
    const sf_subarray subarray = packed_subarray(plan, side, NULL);
    const size_t needed = (size_t)sf_subarray_bytes(&subarray);
    if (needed == 0) {
        return SUREFFT_OK;
    }
    if (packed.bytes < needed) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "the packed %s of the %s has %zu bytes, but packed_bytes is %zu; pass an "
                       "array of that size",
                       sf_side_name(side), sf_problem_title(&plan->problem).text, needed,
                       packed.bytes);
    }
    packed.bytes = needed;
    SF_TRY(sf_require(packed.begin, "packed"));
    for (int part = 0; part < plan->devices.count; part++) {
        if (sf_regions_overlap(arrays[part].side[side], packed)) {
            return SF_FAIL(SUREFFT_ERROR_OVERLAP,
                           "packed overlaps the %s buffer; use separate memory",
                           sf_side_name(side));
        }
    }
    return sf_devices_check_host(&plan->devices, "packed", packed.begin);
}

static surefft_status check_copy(const surefft_plan *plan, surefft_side side,
                                 const surefft_buffer *given, sf_region packed, bool inward,
                                 sf_run *arrays) {
    SF_TRY(sf_devices_check_open(&plan->devices));
    SF_TRY(sf_check_side(plan, side));
    SF_TRY(sf_parts_locate(plan, side, given, arrays));
    for (int part = 0; part < plan->devices.count; part++) {
        if (inward && plan->part[part].problem.overlaps[side]) {
            return SF_FAIL(SUREFFT_ERROR_OVERLAP,
                           "the %s overlaps itself, so a packed array has several values for one "
                           "place; fill the buffer with surefft_copy_bytes",
                           sf_side_name(side));
        }
        SF_TRY(
            sf_part_check_reach(&plan->devices, part, sf_side_name(side), arrays[part].side[side]));
    }
    return check_packed(plan, side, arrays, packed);
}

static surefft_status copy_parts(const surefft_plan *plan, surefft_side side, const sf_run *arrays,
                                 char *packed, bool inward) {
    const sf_subarray whole = packed_subarray(plan, side, packed);
    SF_TRY(sf_devices_wait(&plan->devices));
    for (int part = 0; part < plan->devices.count; part++) {
        const sf_part *held = &plan->part[part];
        sf_subarray own = sf_subarray_of_side(&held->problem, side, &held->box[side],
                                              arrays[part].side[side].zero);
        own.device = &plan->devices.device[part];
        SF_TRY(own.first ? sf_subarray_copy_now(&own, &whole, inward) : SUREFFT_OK);
    }
    return sf_devices_wait(&plan->devices);
}

static surefft_status copy_packed(const surefft_plan *plan, surefft_side side,
                                  const surefft_buffer *given, char *data, size_t bytes,
                                  bool inward) {
    SF_TRY(sf_require(plan, "plan"));
    const sf_region packed = {data, data, bytes};
    sf_run arrays[SF_MOST_DEVICES] = {0};
    SF_TRY(sf_plan_agree(plan, check_copy(plan, side, given, packed, inward, arrays)));
    return sf_plan_agree(plan, copy_parts(plan, side, arrays, packed.begin, inward));
}

surefft_status surefft_copy_in(const surefft_plan *plan, surefft_side side,
                               const surefft_buffer *buffer, const void *packed,
                               size_t packed_bytes) {
    return copy_packed(plan, side, buffer, (char *)packed, packed_bytes, true);
}

surefft_status surefft_copy_out(const surefft_plan *plan, surefft_side side,
                                const surefft_buffer *buffer, void *packed, size_t packed_bytes) {
    return copy_packed(plan, side, buffer, packed, packed_bytes, false);
}

/* Checks one end of a copy of bytes, which is on the host or on one of the plan's devices. */
static surefft_status check_either(const sf_devices *devices, const char *name,
                                   const surefft_buffer *buffer, size_t bytes) {
    SF_TRY(sf_buffer_check_data(name, buffer));
    const int owner = sf_devices_are_gpus(devices) ? sf_cuda_owner(buffer->data) : -1;
    int part = devices->count - 1;
    while (part > 0 && devices->device[part].ordinal != owner) {
        part--;
    }
    return owner >= 0 ? sf_part_check_reach(devices, part, name,
                                            (sf_region){buffer->data, buffer->data, bytes})
                      : sf_devices_check_host(devices, name, buffer->data);
}

surefft_status sf_devices_copy_bytes(const sf_devices *devices, const surefft_buffer *to,
                                     const surefft_buffer *from) {
    SF_TRY(sf_devices_check_open(devices));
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
    SF_TRY(sf_devices_wait(devices));
    SF_TRY(check_either(devices, "to", &target, source.bytes));
    SF_TRY(check_either(devices, "from", &source, source.bytes));
    if (sf_regions_overlap((sf_region){.begin = target.data, .bytes = source.bytes},
                           (sf_region){.begin = source.data, .bytes = source.bytes})) {
        return SF_FAIL(SUREFFT_ERROR_OVERLAP, "to overlaps from; use separate memory");
    }
    const sf_subarray other = sf_subarray_of_bytes(source.data, source.bytes);
    sf_subarray own = sf_subarray_of_bytes(target.data, source.bytes);
    own.device = devices->device;
    SF_TRY(sf_subarray_copy_now(&own, &other, true));
    return sf_devices_wait(devices);
}

surefft_status surefft_copy_bytes(const surefft_plan *plan, const surefft_buffer *to,
                                  const surefft_buffer *from) {
    SF_TRY(sf_require(plan, "plan"));
    return sf_devices_copy_bytes(&plan->devices, to, from);
}
