/* Checks of buffers' sizes, alignment and overlap. */
#include "problem/buffers.h"

#include "base/status.h"

#include <inttypes.h>
#include <stdio.h>

static surefft_status refuse_size(const sf_problem *problem, surefft_side side,
                                  const surefft_buffer *buffer) {
    const char *scalars = problem->scalar_bytes == 4 ? "floats" : "doubles";
    const int64_t above = sf_problem_buffer_extent(problem, side).above;
    const size_t needed = buffer->offset + (size_t)above * (size_t)problem->scalar_bytes;
    char reason[128] = "";
    if (!problem->in_place) {
        snprintf(reason, sizeof reason, " for its %s", sf_side_name(side));
    } else if (problem->real_axis >= 0 && !sf_problem_is_strided(&problem->given, SUREFFT_SIGNAL)) {
        const int64_t length = problem->given.shape[problem->real_axis];
        snprintf(reason, sizeof reason, " (rows padded from %" PRId64 " to %" PRId64 " %s)", length,
                 2 * (length / 2 + 1), scalars);
    }
    return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                   "%s needs %zu bytes%s; the buffer has %zu. Pass a %s buffer of %zu %s in all, "
                   "or get one from surefft_allocate",
                   sf_problem_title(problem).text, needed, reason, buffer->bytes,
                   sf_side_name(side), needed / (size_t)problem->scalar_bytes, scalars);
}

surefft_status sf_buffer_check_data(const char *name, const surefft_buffer *buffer) {
    if (!buffer->data) {
        return SF_FAIL(SUREFFT_ERROR_POINTER, "the %s buffer's data is NULL; allocate it first",
                       name);
    }
    return SUREFFT_OK;
}

surefft_status sf_buffer_locate(const sf_problem *problem, surefft_side side,
                                const surefft_buffer *buffer, sf_region *region) {
    const char *name = sf_side_name(side);
    const size_t scalar = (size_t)problem->scalar_bytes;
    const size_t below = (size_t)problem->extent[side].below * scalar;
    const size_t above = (size_t)problem->extent[side].above * scalar;
    SF_TRY(sf_buffer_check_data(name, buffer));
    if (buffer->offset > buffer->bytes || buffer->bytes > UINTPTR_MAX - (uintptr_t)buffer->data) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "the %s buffer at %p cannot have %zu bytes and an offset of %zu; give its "
                       "true size, and an offset inside it",
                       name, buffer->data, buffer->bytes, buffer->offset);
    }
    if (buffer->offset < below) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "the %s's negative strides reach %zu bytes below element zero, but the "
                       "buffer's offset is %zu; set data to the lowest address and offset to %zu",
                       name, below, buffer->offset, below);
    }
    if (buffer->bytes - buffer->offset < above) {
        return refuse_size(problem, side, buffer);
    }
    char *zero = (char *)buffer->data + buffer->offset;
    if ((uintptr_t)zero % scalar != 0) {
        return SF_FAIL(SUREFFT_ERROR_POINTER,
                       "the %s starts at %p, which is not a multiple of %zu; align it to its "
                       "scalar type",
                       name, (void *)zero, scalar);
    }
    *region = (sf_region){zero, zero - below, below + above};
    return SUREFFT_OK;
}

bool sf_regions_overlap(sf_region a, sf_region b) {
    return (uintptr_t)a.begin < (uintptr_t)b.begin + b.bytes &&
           (uintptr_t)b.begin < (uintptr_t)a.begin + a.bytes;
}

surefft_status sf_regions_check_placement(const sf_problem *problem, const sf_region sides[2]) {
    if (problem->in_place && sides[0].zero != sides[1].zero) {
        return SF_FAIL(SUREFFT_ERROR_OVERLAP,
                       "the plan is in place, but the signal starts at %p and the spectrum at %p; "
                       "pass one buffer twice, or plan without SUREFFT_IN_PLACE",
                       (void *)sides[0].zero, (void *)sides[1].zero);
    }
    if (!problem->in_place && sf_regions_overlap(sides[0], sides[1])) {
        return SF_FAIL(SUREFFT_ERROR_OVERLAP,
                       "the signal (%zu bytes at %p) overlaps the spectrum (%zu bytes at %p), but "
                       "the plan is out of place; use separate buffers, or plan with "
                       "SUREFFT_IN_PLACE",
                       sides[0].bytes, (void *)sides[0].begin, sides[1].bytes,
                       (void *)sides[1].begin);
    }
    return SUREFFT_OK;
}
