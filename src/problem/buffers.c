/* Checks of buffers' sizes, alignment and overlap. */
#include "problem/buffers.h"

#include "base/status.h"

#include <inttypes.h>
#include <stdio.h>

static surefft_status refuse_size(const sf_problem *problem, surefft_side side,
                                  const surefft_buffer *buffer) {
    const size_t scalar = (size_t)sf_side_scalar_bytes(problem, side);
    const char *scalars = sf_is_called(problem->storage[side]) ? "numbers"
                          : scalar == 2                        ? "16-bit numbers"
                          : scalar == 4                        ? "floats"
                                                               : "doubles";
    const int64_t above = sf_problem_buffer_extent(problem, side).above;
    const size_t needed = buffer->offset + (size_t)above * scalar;
    char reason[128] = "";
    if (sf_problem_partner(problem, side) == side) {
        snprintf(reason, sizeof reason, " for its %s", sf_side_name(side));
    } else if (problem->padded_rows) {
        const int64_t length = problem->side[SUREFFT_SIGNAL].length[problem->real_axis];
        snprintf(reason, sizeof reason, " (rows padded from %" PRId64 " to %" PRId64 " %s)", length,
                 sf_problem_room(problem, SUREFFT_SIGNAL).length[problem->real_axis], scalars);
    }
    return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                   "%s needs %zu bytes%s; the buffer has %zu. Pass a %s buffer of %zu %s in all, "
                   "or get one from surefft_allocate",
                   sf_problem_title(problem).text, needed, reason, buffer->bytes,
                   sf_side_name(side), needed / scalar, scalars);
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
    const size_t scalar = (size_t)sf_side_scalar_bytes(problem, side);
    const size_t below = (size_t)problem->extent[side].below * scalar;
    const size_t above = (size_t)problem->extent[side].above * scalar;
    if (sf_side_is_unchecked(problem, side)) {
        *region = (sf_region){.zero = (char *)((uintptr_t)buffer->data + buffer->offset)};
        return SUREFFT_OK;
    }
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
    /* A callback takes an element as one object, whose type may need any alignment up to 16. */
    const bool called = sf_is_called(problem->storage[side]);
    const size_t element = scalar * (size_t)problem->side[side].width | 16;
    const size_t alignment = called ? element & -element : scalar;
    if ((uintptr_t)zero % alignment != 0) {
        return SF_FAIL(SUREFFT_ERROR_POINTER,
                       "the %s starts at %p, which is not a multiple of %zu; align it to its %s",
                       name, (void *)zero, alignment,
                       called ? "callback's element" : "scalar type");
    }
    *region = (sf_region){zero, zero - below, below + above};
    return SUREFFT_OK;
}

bool sf_regions_overlap(sf_region a, sf_region b) {
    return (uintptr_t)a.begin < (uintptr_t)b.begin + b.bytes &&
           (uintptr_t)b.begin < (uintptr_t)a.begin + a.bytes;
}

/* Whether a run touches no more of the region than the side's elements. That is not known of rows
 * whose padding is worked in, nor of a region that holds only a part of the side. */
static bool holds_only_elements(const sf_problem *problem, surefft_side side, sf_region region) {
    return !(problem->padded_rows && sf_problem_partner(problem, side) != side) &&
           region.bytes == sf_side_bytes(problem, side);
}

/* Two sides may interleave, as the even and the odd elements of one array do. */
static surefft_status check_apart(const sf_problem *problem, const sf_region sides[SF_SIDES],
                                  surefft_side a, surefft_side b, const char *remedy) {
    if (sf_regions_overlap(sides[a], sides[b]) &&
        (!holds_only_elements(problem, a, sides[a]) || !holds_only_elements(problem, b, sides[b]) ||
         sf_layouts_meet(&problem->side[a], sf_side_scalar_bytes(problem, a), &problem->side[b],
                         sf_side_scalar_bytes(problem, b), sides[b].zero - sides[a].zero))) {
        return SF_FAIL(SUREFFT_ERROR_OVERLAP,
                       "the %s (%zu bytes at %p) overlaps the %s (%zu bytes at %p)%s",
                       sf_side_name(a), sides[a].bytes, (void *)sides[a].begin, sf_side_name(b),
                       sides[b].bytes, (void *)sides[b].begin, remedy);
    }
    return SUREFFT_OK;
}

surefft_status sf_regions_check_placement(const sf_problem *problem, sf_direction direction,
                                          const sf_region sides[SF_SIDES]) {
    static const char separate[] = "; use separate buffers";
    const surefft_side output = sf_problem_output(problem);
    if (problem->convolution) {
        if (direction == SF_FORWARD) {
            return check_apart(problem, sides, SUREFFT_FILTER, SUREFFT_SPECTRUM, separate);
        }
        SF_FOR_SIDES(factor, problem) {
            if (factor == sf_problem_factor(problem) || factor >= SUREFFT_BEFORE) {
                SF_TRY(check_apart(problem, sides, SUREFFT_RESULT, factor, separate));
                SF_TRY(problem->overwrites
                           ? check_apart(problem, sides, SUREFFT_SIGNAL, factor, separate)
                           : SUREFFT_OK);
            }
        }
    }
    if (!problem->in_place) {
        return check_apart(problem, sides, SUREFFT_SIGNAL, output,
                           ", but the plan is out of place; use separate buffers, or plan with "
                           "SUREFFT_IN_PLACE");
    }
    if (sides[SUREFFT_SIGNAL].zero != sides[output].zero) {
        return SF_FAIL(SUREFFT_ERROR_OVERLAP,
                       "the plan is in place, but the signal starts at %p and the %s at %p; "
                       "pass one buffer twice, or plan without SUREFFT_IN_PLACE",
                       (void *)sides[SUREFFT_SIGNAL].zero, sf_side_name(output),
                       (void *)sides[output].zero);
    }
    return SUREFFT_OK;
}
