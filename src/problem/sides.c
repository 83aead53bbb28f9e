/* The layouts of a problem's sides. */
#include "base/integers.h"
#include "base/status.h"
#include "problem/problem.h"

const char *const sf_side_names[SF_SIDES] = {"signal", "spectrum", "filter", "result"};

static const int64_t *given_strides(const surefft_problem *given, surefft_side side) {
    const int64_t *const strides[SF_SIDES] = {given->signal_strides, given->spectrum_strides,
                                              given->filter_strides, given->result_strides};
    return strides[side];
}

bool sf_problem_is_strided(const surefft_problem *given, surefft_side side) {
    static const uint32_t flags[SF_SIDES] = {SUREFFT_SIGNAL_STRIDED, SUREFFT_SPECTRUM_STRIDED,
                                             SUREFFT_FILTER_STRIDED};
    return given->flags & flags[side] || sf_any_is_set(given_strides(given, side), given->rank);
}

surefft_side sf_problem_partner(const sf_problem *problem, surefft_side side) {
    const surefft_side output = problem->given.convolution ? SUREFFT_RESULT : SUREFFT_SPECTRUM;
    return !problem->in_place       ? side
           : side == SUREFFT_SIGNAL ? output
           : side == output         ? SUREFFT_SIGNAL
                                    : side;
}

sf_extent sf_problem_buffer_extent(const sf_problem *problem, surefft_side side) {
    return sf_extent_union(problem->extent[side],
                           problem->extent[sf_problem_partner(problem, side)]);
}

static int width_of(const surefft_problem *given, surefft_side side) {
    if (side != SUREFFT_SPECTRUM) {
        return given->kind == SUREFFT_COMPLEX ? 2 : 1;
    }
    const bool reduced = given->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE);
    return reduced || sf_is_cosine_or_sine(given->kind) ? 1 : 2;
}

/* Whether a real signal's rows get room for their bins. A circular convolution's do too, so that it
 * needs no other memory. */
static bool pads_rows(const sf_problem *problem) {
    const surefft_problem *given = &problem->given;
    if (!problem->in_place || problem->real_axis < 0 ||
        sf_problem_is_strided(given, SUREFFT_SIGNAL)) {
        return false;
    }
    if (!given->convolution) {
        return width_of(given, SUREFFT_SPECTRUM) == 2;
    }
    return given->convolution == SUREFFT_CIRCULAR && !sf_problem_is_strided(given, SUREFFT_RESULT);
}

/* In place it holds either side. Real and complex rows then take the same even number of scalars.
 */
sf_layout sf_problem_room(const sf_problem *problem, surefft_side side) {
    const surefft_side partner = sf_problem_partner(problem, side);
    const sf_layout *other = &problem->side[partner];
    sf_layout room = problem->side[side];
    for (int axis = 0; axis < room.rank; axis++) {
        if (axis != problem->real_axis || room.width == other->width) {
            room.length[axis] = sf_max(room.length[axis], other->length[axis]);
        } else {
            const int64_t scalars = sf_max(sf_product(room.length[axis], room.width),
                                           sf_product(other->length[axis], other->width));
            room.length[axis] = sf_product((scalars - 1) / 2 + 1, 2 / room.width);
        }
    }
    if (problem->given.convolution && problem->padded_rows && partner != side) {
        room.length[problem->real_axis] = 2 * (room.length[problem->real_axis] / 2 + 1);
    }
    sf_layout_pack(&room);
    return room;
}

static surefft_status lay_out(sf_problem *problem, surefft_side side) {
    sf_layout *layout = &problem->side[side];
    const sf_layout room = sf_problem_room(problem, side);
    const bool strided = sf_problem_is_strided(&problem->given, side);
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t stride = given_strides(&problem->given, side)[axis];
        const int64_t magnitude = sf_product(sf_abs(stride), layout->width);
        /* Nothing steps along an axis of one element, so its stride may be any number. */
        const bool unusable =
            layout->length[axis] == 1 && !sf_problem_can_step(problem, axis, magnitude);
        layout->stride[axis] = !strided     ? room.stride[axis]
                               : unusable   ? 0
                               : stride < 0 ? -magnitude
                                            : magnitude;
    }
    const sf_axes all = sf_all_axes(layout->rank);
    const bool works_in_room = problem->given.convolution && problem->padded_rows &&
                               sf_problem_partner(problem, side) != side;
    const sf_extent extent = sf_layout_extent(works_in_room ? &room : layout, all);
    const int64_t packed = sf_product(sf_layout_count(layout, all), layout->width);
    const int64_t scalars = sf_max(packed, sf_sum(extent.below, extent.above));
    if (sf_product(scalars, problem->scalar_bytes) > SF_MAX_BYTES) {
        return SF_FAIL(SUREFFT_ERROR_TOO_LARGE,
                       "the %s of the %s spans more than 2^56 bytes; check shape and %s_strides",
                       sf_side_name(side), sf_problem_title(problem).text, sf_side_name(side));
    }
    problem->extent[side] = extent;
    problem->overlaps[side] = sf_layout_overlaps(layout);
    return SUREFFT_OK;
}

surefft_status sf_problem_lay_out(sf_problem *problem) {
    const surefft_problem *given = &problem->given;
    const sf_storage storage = given->precision == SUREFFT_F16    ? SF_F16
                               : given->precision == SUREFFT_BF16 ? SF_BF16
                                                                  : SF_AS_COMPUTED;
    for (surefft_side side = SUREFFT_SIGNAL; (int)side < problem->side_count; side++) {
        problem->side[side].rank = given->rank;
        problem->side[side].width = width_of(given, side);
        /* A filter's bins could overflow 16 bits where the result does not. */
        problem->storage[side] =
            given->convolution && side == SUREFFT_SPECTRUM ? SF_AS_COMPUTED : storage;
    }
    problem->padded_rows = pads_rows(problem);
    for (surefft_side side = SUREFFT_SIGNAL; (int)side < problem->side_count; side++) {
        SF_TRY(lay_out(problem, side));
    }
    return SUREFFT_OK;
}
