/* Checks a caller's description, and makes the canonical problem from it. */
#include "problem/description.h"

#include "base/integers.h"
#include "base/status.h"

#include <inttypes.h>

enum {
    KNOWN_FLAGS = SUREFFT_FILTER_GIVEN * 2 - 1
};

surefft_status sf_check_range(const char *field, int64_t value, int64_t least, int64_t most,
                              const char *where) {
    if (value >= least && value <= most) {
        return SUREFFT_OK;
    }
    return least == most
               ? SF_FAIL(SUREFFT_ERROR_ARGUMENT, "%s is %" PRId64 "; %sit must be %" PRId64, field,
                         value, where, least)
               : SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                         "%s is %" PRId64 "; %sit must be from %" PRId64 " to %" PRId64, field,
                         value, where, least, most);
}

surefft_status sf_check_length(const char *field, int axis, int64_t value, int64_t least,
                               int64_t most, const char *reason) {
    if (value == 0 || (value >= least && value <= most)) {
        return SUREFFT_OK;
    }
    return SF_FAIL(value > SF_MAX_BYTES ? SUREFFT_ERROR_TOO_LARGE : SUREFFT_ERROR_ARGUMENT,
                   "%s[%d] is %" PRId64 ", but %s; make it 0, or %s%" PRId64, field, axis, value,
                   reason,
                   least == most   ? ""
                   : value < least ? "at least "
                                   : "at most ",
                   value < least ? least : most);
}

surefft_status sf_problem_check_fields(const surefft_problem *given) {
    SF_TRY(sf_check_range("kind", given->kind, SUREFFT_COMPLEX, SUREFFT_DHT, ""));
    SF_TRY(sf_check_range("precision", given->precision, SUREFFT_F32, SUREFFT_BF16, ""));
    SF_TRY(sf_check_range("window", given->window, SUREFFT_NO_WINDOW, SUREFFT_CUSTOM_WINDOW, ""));
    SF_TRY(sf_check_range("convolution", given->convolution, SUREFFT_NO_CONVOLUTION, SUREFFT_CAUSAL,
                          ""));
    SF_TRY(sf_check_range("norm", given->norm, SUREFFT_NORM_BACKWARD, SUREFFT_NORM_NONE, ""));
    SF_TRY(sf_check_range("padding", given->padding, SUREFFT_PAD_REFLECT, SUREFFT_PAD_NONE, ""));
    SF_TRY(sf_check_range("reserved", given->reserved, 0, 0, ""));
    SF_TRY(sf_check_range("rank", given->rank, 1, SUREFFT_MAX_RANK, ""));
    SF_TRY(sf_check_range("axis_count", given->axis_count, 0, SUREFFT_MAX_RANK, ""));
    SF_TRY(sf_check_range("threads", given->threads, 0, INT32_MAX, ""));
    for (int axis = 0; axis < given->rank; axis++) {
        SF_TRY(
            sf_check_range("an entry of axis_kinds", given->axis_kinds[axis], 0, SUREFFT_DHT, ""));
    }
    if (given->flags & ~(uint32_t)KNOWN_FLAGS) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "flags has the bits 0x%x, which surefft %s does not know; clear them, or "
                       "use a newer release",
                       given->flags & ~(uint32_t)KNOWN_FLAGS, surefft_version());
    }
    if (given->flags & SUREFFT_FORWARD_ONLY && given->flags & SUREFFT_INVERSE_ONLY) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "flags has both SUREFFT_FORWARD_ONLY and SUREFFT_INVERSE_ONLY; clear both "
                       "for a plan that runs either way");
    }
    return SUREFFT_OK;
}

static surefft_status choose_axes(const surefft_problem *given, sf_problem *problem) {
    for (int i = 0; i < SUREFFT_MAX_RANK && given->axis_count == 0; i++) {
        if (given->axes[i] != 0) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "axes[%d] is set, but axis_count is 0, which means every axis; set "
                           "axis_count to the number of axes listed",
                           i);
        }
    }
    for (int i = 0; i < sf_listed_count(given); i++) {
        if (given->axes[i] < -given->rank || given->axes[i] >= given->rank) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "axis %d is out of range for an array of rank %d; use %d to %d",
                           given->axes[i], given->rank, -given->rank, given->rank - 1);
        }
        const int axis = sf_listed_axis(given, i);
        if (sf_has_axis(problem->transformed, axis)) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "axis %d is repeated in axes; list it once",
                           axis);
        }
        problem->transformed |= 1U << axis;
    }
    return SUREFFT_OK;
}

static surefft_status choose_kinds(const surefft_problem *given, sf_problem *problem) {
    for (int axis = 0; axis < given->rank; axis++) {
        const surefft_kind own = given->axis_kinds[axis];
        const bool transformed = sf_has_axis(problem->transformed, axis);
        if (own == SUREFFT_REAL || (own && !transformed)) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "axis_kinds[%d] is set, but %s", axis,
                           transformed ? "not to a real-to-real kind; for a real Fourier "
                                         "transform leave it 0, and make kind SUREFFT_REAL"
                                       : "that axis is not transformed; list it in axes");
        }
        const bool inherits = transformed && given->kind >= SUREFFT_DCT1;
        problem->kind[axis] = own ? own : inherits ? given->kind : SUREFFT_COMPLEX;
    }
    for (int i = 0; i < sf_listed_count(given) && given->kind == SUREFFT_REAL; i++) {
        const int axis = sf_listed_axis(given, i);
        problem->real_axis = problem->kind[axis] ? problem->real_axis : axis;
    }
    return SUREFFT_OK;
}

static surefft_status check_shape(const surefft_problem *given, sf_problem *problem) {
    for (int axis = 0; axis < problem->rank; axis++) {
        const int64_t length = given->shape[axis];
        const bool transformed = sf_has_axis(problem->transformed, axis);
        if (length < (transformed ? 1 : 0)) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "axis %d has length %" PRId64 "; %s needs a length of at least %d", axis,
                           length, transformed ? "a transformed axis" : "a batch axis",
                           transformed ? 1 : 0);
        }
        /* A convolution adds to its lengths before its sides are measured. */
        SF_TRY(sf_check_length("shape", axis, problem->convolution ? length : 0, 1, SF_MAX_BYTES,
                               "no array can be so large"));
        const int64_t asked = given->lengths[axis];
        SF_TRY(sf_check_length(
            "lengths", axis, asked, transformed ? 1 : length, transformed ? SF_MAX_BYTES : length,
            transformed ? "it is the transform's length" : "a batch axis keeps its length"));
        problem->length[axis] = asked ? asked : length;
        problem->empty |= length == 0;
    }
    return SUREFFT_OK;
}

/* Padding can make the transform larger than any of its sides. */
static surefft_status check_padded_size(const sf_problem *problem) {
    int64_t bytes = (int64_t)problem->side[SUREFFT_SIGNAL].width * problem->scalar_bytes;
    bool can_step = true;
    for (int axis = 0; axis < problem->rank; axis++) {
        bytes = sf_product(bytes, sf_max(problem->length[axis], 1));
        SF_FOR_SIDES(side, problem) {
            can_step &= !sf_has_axis(problem->transformed, axis) ||
                        (problem->frame && axis != problem->time_axis) ||
                        sf_problem_can_step(problem, axis, problem->side[side].stride[axis]);
        }
    }
    if (bytes > SF_MAX_BYTES || !can_step) {
        return SF_FAIL(SUREFFT_ERROR_TOO_LARGE,
                       "at its lengths, the %s spans more than 2^56 bytes; check shape, lengths "
                       "and the strides",
                       sf_problem_title(problem).text);
    }
    return SUREFFT_OK;
}

/* What the plan was made with that rules a direction out, or NULL. */
static const char *exclusion(const surefft_problem *given, const sf_problem *problem,
                             sf_direction direction) {
    const uint32_t flags = given->flags;
    if (sf_has_chirp(given) && direction != (problem->is_adjoint ? SF_INVERSE : SF_FORWARD)) {
        return "a chirp, which has an adjoint but no inverse";
    }
    if (direction == SF_FORWARD) {
        return flags & SUREFFT_INVERSE_ONLY     ? "SUREFFT_INVERSE_ONLY"
               : flags & SUREFFT_SPECTRUM_GIVEN ? "SUREFFT_SPECTRUM_GIVEN"
               : flags & SUREFFT_FILTER_GIVEN   ? "SUREFFT_FILTER_GIVEN"
                                                : NULL;
    }
    for (int axis = 0; axis < problem->rank; axis++) {
        if (problem->length[axis] < given->shape[axis] && !problem->convolution &&
            !problem->frame) {
            return "lengths below the signal's shape";
        }
    }
    const bool is_forward_by_callbacks = sf_problem_has_callbacks(problem) &&
                                         !problem->convolution && !(flags & SUREFFT_INVERSE_ONLY);
    return flags & SUREFFT_FORWARD_ONLY ? "SUREFFT_FORWARD_ONLY"
           : flags & SUREFFT_POWER      ? "SUREFFT_POWER"
           : flags & SUREFFT_MAGNITUDE  ? "SUREFFT_MAGNITUDE"
           : is_forward_by_callbacks    ? "callbacks for the forward transform"
                                        : NULL;
}

static surefft_status choose_directions(const surefft_problem *given, sf_problem *problem) {
    const bool convolves = problem->convolution != SUREFFT_NO_CONVOLUTION;
    problem->reads[SF_FORWARD] = convolves ? SUREFFT_FILTER : SUREFFT_SIGNAL;
    problem->writes[SF_FORWARD] = SUREFFT_SPECTRUM;
    problem->reads[SF_INVERSE] = convolves ? SUREFFT_SIGNAL : SUREFFT_SPECTRUM;
    problem->writes[SF_INVERSE] = convolves ? SUREFFT_RESULT : SUREFFT_SIGNAL;
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        problem->excluded_by[direction] = exclusion(given, problem, direction);
        problem->runs[direction] = true;
        /* A callback that is given offsets decides for itself where its values go. */
        const surefft_side written = problem->writes[direction];
        if (problem->excluded_by[direction] ||
            (problem->overlaps[written] && !sf_side_is_unchecked(problem, written))) {
            sf_problem_drop_direction(problem, direction);
        }
    }
    const bool needs_inverse =
        convolves || problem->runs[SF_INVERSE] || problem->excluded_by[SF_FORWARD];
    return sf_problem_check_direction(problem, needs_inverse ? SF_INVERSE : SF_FORWARD);
}

/* An adjoint has the scale of the opposite direction. */
static surefft_norm norm_of(const surefft_problem *given) {
    const bool one_sided =
        given->norm == SUREFFT_NORM_BACKWARD || given->norm == SUREFFT_NORM_FORWARD;
    return !(given->flags & SUREFFT_ADJOINT) || !one_sided ? given->norm
           : given->norm == SUREFFT_NORM_FORWARD           ? SUREFFT_NORM_BACKWARD
                                                           : SUREFFT_NORM_FORWARD;
}

/* A composite problem takes its measures from an ordinary transform. */
static surefft_status measure_composite(const surefft_problem *given, sf_problem *problem) {
    const bool chirps = sf_has_chirp(given);
    if (sf_listed_count(given) != 1) {
        return SF_FAIL(
            SUREFFT_ERROR_ARGUMENT,
            "a %stransform runs along one axis, but %d are transformed; list one in axes",
            chirps ? "chirp z-" : "short-time ", sf_listed_count(given));
    }
    problem->time_axis = sf_listed_axis(given, 0);
    problem->is_adjoint = given->flags & SUREFFT_ADJOINT;
    surefft_problem ordinary;
    SF_TRY((chirps ? sf_problem_describe_chirp : sf_problem_describe_frames)(given, problem,
                                                                             &ordinary));
    SF_TRY(check_shape(&ordinary, problem));
    SF_TRY(sf_problem_measure_transform(&ordinary, problem));
    (chirps ? sf_problem_finish_chirp : sf_problem_finish_frames)(given, problem);
    return SUREFFT_OK;
}

static surefft_status measure(const surefft_problem *given, sf_problem *problem) {
    if (given->frame || sf_has_chirp(given)) {
        return measure_composite(given, problem);
    }
    SF_TRY(check_shape(given, problem));
    return given->convolution ? sf_problem_measure_convolution(given, problem)
                              : sf_problem_measure_transform(given, problem);
}

surefft_status sf_problem_create(const surefft_problem *given, sf_problem *problem) {
    SF_TRY(sf_problem_check_fields(given));
    *problem = (sf_problem){
        .rank = given->rank,
        .scalar_bytes = given->precision == SUREFFT_F64 ? 8 : 4,
        .real_axis = -1,
        .norm = norm_of(given),
        .convolution = given->convolution,
        .correlates = given->flags & SUREFFT_CORRELATE,
        .takes_filter = given->flags & SUREFFT_FILTER_GIVEN,
        .reduction = given->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE),
        .in_place = given->flags & SUREFFT_IN_PLACE,
        .overwrites = given->flags & (SUREFFT_IN_PLACE | SUREFFT_OVERWRITE_INPUT),
        .workspace_limit = given->workspace_limit,
    };
    SF_TRY(choose_axes(given, problem));
    SF_TRY(choose_kinds(given, problem));
    SF_TRY(sf_problem_check_options(given, problem));
    SF_TRY(measure(given, problem));
    SF_TRY(sf_problem_read_sides(given, problem));
    SF_TRY(sf_problem_is_plain(problem) ? SUREFFT_OK : check_padded_size(problem));
    problem->clears_padding = problem->padded_rows && !problem->strided[SUREFFT_SPECTRUM] &&
                              problem->real_axis == problem->rank - 1 &&
                              problem->transformed != 1U << problem->real_axis &&
                              sf_problem_is_plain(problem);
    return choose_directions(given, problem);
}
