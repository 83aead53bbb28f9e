/* The layouts of a problem's sides. */
#include "base/integers.h"
#include "base/status.h"
#include "problem/description.h"

#include <string.h>

const char *const sf_side_names[SF_SIDES] = {"signal", "spectrum",    "filter",
                                             "result", "before gate", "after gate"};

static const struct {
    const char *name;
    size_t offset;
    uint32_t flag;
} strides[SF_SIDES] = {
    {"signal_strides", offsetof(surefft_problem, signal_strides), SUREFFT_SIGNAL_STRIDED},
    {"spectrum_strides", offsetof(surefft_problem, spectrum_strides), SUREFFT_SPECTRUM_STRIDED},
    {"filter_strides", offsetof(surefft_problem, filter_strides), SUREFFT_FILTER_STRIDED},
    {"result_strides", offsetof(surefft_problem, result_strides), 0},
    {"before_strides", offsetof(surefft_problem, before_strides), 0},
    {"after_strides", offsetof(surefft_problem, after_strides), 0},
};

int64_t *sf_given_strides(surefft_problem *given, surefft_side side) {
    return (int64_t *)((char *)given + strides[side].offset);
}

static const int64_t *given_strides(const surefft_problem *given, surefft_side side) {
    return sf_given_strides((surefft_problem *)given, side);
}

uint32_t sf_strided_flag(surefft_side side) {
    return strides[side].flag;
}

bool sf_problem_is_strided(const surefft_problem *given, surefft_side side) {
    return given->flags & strides[side].flag ||
           sf_any_is_set(given_strides(given, side), given->rank);
}

void sf_problem_add_gate(sf_problem *problem, surefft_side gate, surefft_side gated,
                         sf_storage storage) {
    problem->gated[gate - SUREFFT_BEFORE] = true;
    problem->side[gate] = problem->side[gated];
    problem->storage[gate] = storage;
}

surefft_side sf_problem_partner(const sf_problem *problem, surefft_side side) {
    const surefft_side output = sf_problem_output(problem);
    return !problem->in_place       ? side
           : side == SUREFFT_SIGNAL ? output
           : side == output         ? SUREFFT_SIGNAL
                                    : side;
}

sf_extent sf_problem_buffer_extent(const sf_problem *problem, surefft_side side) {
    sf_extent extent =
        sf_extent_union(problem->extent[side], problem->extent[sf_problem_partner(problem, side)]);
    /* A callback needs whole complex numbers aligned, even where real ones lie below them. */
    extent.below += problem->in_place && sf_problem_has_callbacks(problem) ? extent.below % 2 : 0;
    return extent;
}

static int width_of(const surefft_problem *given, const sf_problem *problem, surefft_side side) {
    if (side != SUREFFT_SPECTRUM) {
        return given->kind == SUREFFT_COMPLEX ? 2 : 1;
    }
    const bool stays_real = given->kind != SUREFFT_COMPLEX && problem->real_axis < 0 &&
                            !problem->convolution && !sf_has_chirp(given);
    return problem->reduction || stays_real ? 1 : 2;
}

/* Whether a real signal's rows get room for their bins. A circular convolution's do too, so that it
 * needs no other memory. */
static bool pads_rows(const sf_problem *problem) {
    if (!problem->in_place || problem->real_axis < 0 || problem->strided[SUREFFT_SIGNAL] ||
        problem->side[SUREFFT_SPECTRUM].imaginary || problem->frame) {
        return false;
    }
    if (!problem->convolution) {
        return !problem->reduction;
    }
    return problem->convolution == SUREFFT_CIRCULAR && !problem->strided[SUREFFT_RESULT];
}

/* In place, the array holds either side. Its real and complex rows then take the same even number
 * of scalars. The sides of a composite problem are each packed. */
sf_layout sf_problem_room(const sf_problem *problem, surefft_side side) {
    const surefft_side partner =
        sf_problem_is_composite(problem) ? side : sf_problem_partner(problem, side);
    const sf_layout *other = &problem->side[partner];
    sf_layout room = problem->side[side];
    room.width = sf_layout_grain(&room);
    for (int axis = 0; axis < room.rank; axis++) {
        if (axis != problem->real_axis || room.width == sf_layout_grain(other)) {
            room.length[axis] = sf_max(room.length[axis], other->length[axis]);
        } else {
            const int64_t scalars = sf_max(sf_product(room.length[axis], room.width),
                                           sf_product(other->length[axis], other->width));
            room.length[axis] = sf_product((scalars - 1) / 2 + 1, 2 / room.width);
        }
    }
    if (problem->convolution && problem->padded_rows && partner != side) {
        room.length[problem->real_axis] = 2 * (room.length[problem->real_axis] / 2 + 1);
    }
    sf_layout_pack(&room);
    return room;
}

sf_layout sf_problem_as_workspace(const sf_problem *problem, surefft_side side) {
    sf_layout layout = problem->side[side];
    if (problem->padded_rows && side == SUREFFT_RESULT && layout.stride[problem->real_axis] == 1) {
        layout.width = 2;
        layout.stride[problem->real_axis] = 2;
        layout.length[problem->real_axis] = layout.length[problem->real_axis] / 2 + 1;
    }
    return layout;
}

void sf_problem_lay_out(sf_problem *problem) {
    SF_FOR_SIDES(side, problem) {
        sf_layout *layout = &problem->side[side];
        const sf_layout room = sf_problem_room(problem, side);
        if (!problem->strided[side]) {
            memcpy(layout->stride, room.stride, sizeof room.stride);
        }
        const bool works_in_room = problem->convolution && problem->padded_rows &&
                                   sf_problem_partner(problem, side) != side &&
                                   sf_layout_count(layout, ~0U) > 0;
        problem->extent[side] = sf_layout_extent(works_in_room ? &room : layout, ~0U);
        problem->overlaps[side] = problem->overlaps[side] && sf_layout_overlaps(layout);
    }
}

static int64_t given_imaginary(const surefft_problem *given, surefft_side side) {
    return side == SUREFFT_SIGNAL     ? given->signal_imaginary_offset
           : side == SUREFFT_SPECTRUM ? given->spectrum_imaginary_offset
                                      : 0;
}

static surefft_status check_imaginary(const sf_problem *problem, surefft_side side) {
    const sf_layout *layout = &problem->side[side];
    if (layout->imaginary && layout->width == 1) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "%s_imaginary_offset is set, but the %s is real; make it 0",
                       sf_side_name(side), sf_side_name(side));
    }
    return sf_abs(layout->imaginary) <= SF_MAX_BYTES / problem->scalar_bytes
               ? SUREFFT_OK
               : SF_FAIL(SUREFFT_ERROR_TOO_LARGE,
                         "%s_imaginary_offset reaches over 2^56 bytes; check it",
                         sf_side_name(side));
}

static void read_side(const surefft_problem *given, sf_problem *problem, surefft_side side) {
    sf_layout *layout = &problem->side[side];
    layout->rank = given->rank;
    layout->width = width_of(given, problem, side);
    layout->imaginary = given_imaginary(given, side);
    problem->strided[side] = sf_problem_is_strided(given, side);
    /* A filter's bins could overflow 16 bits where the result does not. */
    if (given->precision > SUREFFT_F64 && !(given->convolution && side == SUREFFT_SPECTRUM)) {
        problem->storage[side] = given->precision == SUREFFT_F16 ? SF_F16 : SF_BF16;
    }
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t stride = given_strides(given, side)[axis];
        const int64_t magnitude = sf_product(sf_abs(stride), sf_layout_grain(layout));
        /* Nothing steps along an axis of one element, so its stride may be any number. */
        const bool unusable =
            layout->length[axis] == 1 && !sf_problem_can_step(problem, axis, magnitude);
        layout->stride[axis] = unusable ? 0 : stride < 0 ? -magnitude : magnitude;
    }
}

surefft_status sf_problem_read_sides(const surefft_problem *given, sf_problem *problem) {
    SF_FOR_SIDES(side, problem) {
        read_side(given, problem, side);
        SF_TRY(check_imaginary(problem, side));
    }
    SF_TRY(sf_problem_read_callbacks(given, problem));
    problem->padded_rows = pads_rows(problem);
    sf_problem_lay_out(problem);
    SF_FOR_SIDES(side, problem) {
        const sf_layout *layout = &problem->side[side];
        const int64_t packed = sf_product(sf_layout_count(layout, ~0U), layout->width);
        const int64_t spanned = sf_sum(problem->extent[side].below, problem->extent[side].above);
        const int64_t bytes = sf_max(problem->scalar_bytes, sf_side_scalar_bytes(problem, side));
        if (sf_product(sf_max(packed, spanned), bytes) > SF_MAX_BYTES) {
            return SF_FAIL(SUREFFT_ERROR_TOO_LARGE,
                           "the %s of the %s spans more than 2^56 bytes; check shape and %s",
                           sf_side_name(side), sf_problem_title(problem).text, strides[side].name);
        }
        problem->overlaps[side] = sf_layout_overlaps(layout);
    }
    return SUREFFT_OK;
}
