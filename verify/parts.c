/* Packs the verifier's arrays, and passes them through a plan's own copies. */
#include "parts.h"

#include <stdlib.h>
#include <string.h>

static surefft_status allocate(const void *plan, surefft_side side, surefft_buffer *buffer) {
    return surefft_allocate(plan, side, buffer);
}

static surefft_status copy(const void *plan, surefft_side side, const surefft_buffer *buffer,
                           void *packed, size_t bytes, bool inward) {
    return inward ? surefft_copy_in(plan, side, buffer, packed, bytes)
                  : surefft_copy_out(plan, side, buffer, packed, bytes);
}

static surefft_status run(const void *plan, verify_direction direction,
                          const surefft_buffer *const buffers[VERIFY_SIDES],
                          const surefft_run_options *options) {
    return verify_start(plan, direction, buffers, options);
}

static surefft_status run_with_scratch(const void *plan, verify_direction direction,
                                       const surefft_buffer *const buffers[VERIFY_SIDES],
                                       const surefft_run_options *given) {
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    surefft_buffer scratch = SUREFFT_INIT(surefft_buffer);
    surefft_run_options options = *given;
    options.scratch = &scratch;
    surefft_status status = surefft_plan_get_info(plan, &info);
    status = status ? status : surefft_allocate_bytes(plan, info.scratch_bytes, &scratch);
    status = status ? status : verify_start(plan, direction, buffers, &options);
    surefft_free(&scratch);
    return status;
}

verify_parts verify_list(const surefft_plan *plan, bool with_scratch) {
    return (verify_parts){plan, allocate, copy, with_scratch ? run_with_scratch : run};
}

static void repack(const verify_array *array, char *zero, char *packed, bool inward) {
    const int scalar_bytes = verify_scalar_bytes(array->scalar);
    int64_t index[SUREFFT_MAX_RANK] = {0};
    for (int64_t i = 0; i < array->count; i++) {
        for (int part = 0; part < array->width; part++, packed += scalar_bytes) {
            char *own = zero + (verify_array_offset(array, index) + verify_part(array, part)) *
                                   scalar_bytes;
            memcpy(inward ? packed : own, inward ? own : packed, (size_t)scalar_bytes);
        }
        verify_array_next(array, index);
    }
}

static surefft_status copy_side(const verify_parts *parts, const verify_geometry *geometry,
                                surefft_side side, const surefft_buffer *buffer, char *zero,
                                bool inward) {
    const verify_array *array = &geometry->side[side];
    const size_t bytes = (size_t)(array->count * array->width * verify_scalar_bytes(array->scalar));
    char *packed = malloc(bytes + 1);
    if (!packed) {
        return SUREFFT_ERROR_MEMORY;
    }
    if (inward) {
        repack(array, zero, packed, true);
    }
    const surefft_status status = parts->copy(parts->plan, side, buffer, packed, bytes, inward);
    if (!inward && status == SUREFFT_OK) {
        repack(array, zero, packed, false);
    }
    free(packed);
    return status;
}

surefft_status verify_run_in_parts(const verify_parts *parts, const verify_geometry *geometry,
                                   verify_direction direction, char *const zero[VERIFY_SIDES],
                                   const surefft_run_options *options) {
    surefft_side sides[VERIFY_SIDES] = {verify_input(direction), verify_output(direction)};
    const surefft_side factor = verify_factor(&geometry->problem);
    int count = 2;
    VERIFY_FOR_SIDES(side, &geometry->problem) {
        if (direction == VERIFY_CONVOLVE && (side == (int)factor || side >= SUREFFT_BEFORE)) {
            sides[count++] = (surefft_side)side;
        }
    }
    const bool in_place = geometry->problem.flags & SUREFFT_IN_PLACE && direction != VERIFY_FILTER;
    surefft_buffer own[VERIFY_SIDES] = {0};
    const surefft_buffer *buffers[VERIFY_SIDES] = {0};
    surefft_status status = SUREFFT_OK;
    for (int i = 0; i < count && status == SUREFFT_OK; i++) {
        const bool shares = in_place && i == 1;
        buffers[sides[i]] = &own[shares ? 0 : i];
        own[i].size = sizeof *own;
        if (!shares) {
            status = parts->allocate(parts->plan, sides[i], &own[i]);
            status = status ? status
                            : copy_side(parts, geometry, sides[i], &own[i], zero[sides[i]], true);
        }
    }
    buffers[SUREFFT_SPECTRUM] = buffers[factor];
    status = status ? status : parts->run(parts->plan, direction, buffers, options);
    for (int i = in_place; i < count && status == SUREFFT_OK; i++) {
        status = copy_side(parts, geometry, sides[i], buffers[sides[i]], zero[sides[i]], false);
    }
    for (int i = 0; i < count; i++) {
        surefft_free(&own[i]);
    }
    return status;
}
