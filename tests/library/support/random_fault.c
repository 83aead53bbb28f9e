/* Faults in a description. Each is the only one, so that the message must name it. */
#include "random_fault.h"

#include "geometry.h"

#include <inttypes.h>
#include <string.h>

/* `axis` is a transformed one. Returns words of the message, or NULL if the problem cannot have the
 * fault. The status is SUREFFT_ERROR_ARGUMENT unless it says otherwise. */
typedef const char *fault(surefft_problem *problem, int axis, surefft_status *status);

static const char *bad_number(surefft_problem *problem, int axis, surefft_status *status) {
    (void)status;
    switch ((problem->shape[axis] + axis) % 8) {
    case 0:
        problem->kind = SUREFFT_DHT + 1;
        return "kind is";
    case 1:
        problem->precision = SUREFFT_BF16 + 1;
        return "precision is";
    case 2:
        problem->window = SUREFFT_CUSTOM_WINDOW + 1;
        return "window is";
    case 3:
        problem->convolution = SUREFFT_CAUSAL + 1;
        return "convolution is";
    case 4:
        problem->flags |= 1U << 31;
        return "does not know";
    case 5:
        problem->lengths[axis] = -problem->shape[axis];
        return "lengths[";
    case 6:
        problem->rank += SUREFFT_MAX_RANK;
        return "rank is";
    default:
        problem->shape[axis] = 0;
        return "has length 0";
    }
}

static const char *bad_axis(surefft_problem *problem, int axis, surefft_status *status) {
    (void)status;
    if (problem->axis_count == 0 || problem->axis_count == SUREFFT_MAX_RANK) {
        return NULL;
    }
    problem->axes[problem->axis_count++] = axis % 2 ? axis : problem->rank;
    return axis % 2 ? "is repeated" : "is out of range";
}

static const char *foreign_option(surefft_problem *problem, int axis, surefft_status *status) {
    (void)status;
    const bool odd = problem->shape[axis] % 2;
    if (problem->convolution) {
        problem->flags |= odd ? SUREFFT_CENTERED : SUREFFT_FORWARD_ONLY;
        return "does not go with a convolution";
    }
    const bool fourier = verify_has_kind(problem, false);
    const bool mixed = fourier && verify_has_kind(problem, true);
    problem->flags |= odd || mixed ? SUREFFT_CORRELATE
                      : fourier    ? SUREFFT_ORTHOGONALIZE
                                   : SUREFFT_CENTERED_SIGNAL;
    return fourier ? "does not go with a Fourier" : "does not go with a cosine";
}

static const char *bad_kind(surefft_problem *problem, int axis, surefft_status *status) {
    (void)status;
    problem->axis_kinds[axis] = problem->shape[axis] % 2 ? SUREFFT_REAL : SUREFFT_DHT + 1;
    return "axis_kinds";
}

static const char *bad_grid(surefft_problem *problem, int axis, surefft_status *status) {
    (void)status;
    problem->grid[axis % 2] = 2 + axis;
    return "does not suit";
}

static const char *too_many_bins(surefft_problem *problem, int axis, surefft_status *status) {
    (void)status;
    problem->spectrum_shape[axis] = problem->shape[axis] + problem->lengths[axis] + 1;
    return "spectrum_shape";
}

static const char *wraps_around(surefft_problem *problem, int axis, surefft_status *status) {
    (void)status;
    problem->lengths[axis] = problem->shape[axis] - 1;
    problem->filter_shape[axis] =
        problem->convolution > SUREFFT_CIRCULAR ? problem->shape[axis] : 1;
    problem->result_start[axis] = problem->result_shape[axis] = 0;
    return problem->convolution && problem->lengths[axis] > 0 ? "would wrap around" : NULL;
}

static const char *beyond_the_result(surefft_problem *problem, int axis, surefft_status *status) {
    (void)status;
    const int64_t beyond = verify_mode_length(problem, axis) + problem->lengths[axis] + 1;
    (axis % 2 ? problem->result_start : problem->result_shape)[axis] = beyond;
    return !problem->convolution ? NULL : axis % 2 ? "result_start[" : "result_shape[";
}

static int64_t *output_strides(surefft_problem *problem) {
    return problem->convolution                    ? problem->result_strides
           : problem->flags & SUREFFT_INVERSE_ONLY ? problem->signal_strides
                                                   : problem->spectrum_strides;
}

/* Whether every side that is written has at least two elements along the axis. */
static bool writes_several(const surefft_problem *problem, int axis) {
    bool several = problem->shape[axis] > 1 && problem->lengths[axis] != 1 &&
                   problem->spectrum_shape[axis] != 1 && problem->convolution != SUREFFT_VALID &&
                   !problem->result_start[axis] && problem->result_shape[axis] != 1;
    for (int other = 0; other < problem->rank; other++) {
        several &= problem->shape[other] > 0;
    }
    return several;
}

static const char *vast_stride(surefft_problem *problem, int axis, surefft_status *status) {
    output_strides(problem)[axis] = INT64_MIN + problem->shape[axis];
    *status = SUREFFT_ERROR_TOO_LARGE;
    return writes_several(problem, axis) ? "2^56 bytes" : NULL;
}

static const char *overlapping_output(surefft_problem *problem, int axis, surefft_status *status) {
    if (problem->rank == 1 || !writes_several(problem, axis)) {
        return NULL;
    }
    if (!problem->convolution && !(problem->flags & SUREFFT_INVERSE_ONLY)) {
        problem->flags |= SUREFFT_FORWARD_ONLY;
    }
    output_strides(problem)[axis] = 0;
    output_strides(problem)[(axis + 1) % problem->rank] = 1;
    *status = SUREFFT_ERROR_OVERLAP;
    return "overlaps itself";
}

static const char *no_workspace(surefft_problem *problem, int axis, surefft_status *status) {
    (void)axis;
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    problem->workspace_limit = 1;
    *status = SUREFFT_ERROR_WORKSPACE_LIMIT;
    const bool fits = surefft_workspace(problem, &info) == SUREFFT_OK &&
                      info.table_bytes + info.scratch_bytes <= 1;
    return fits ? NULL : "workspace_limit is 1";
}

void expect_fault_refused(uint64_t seed, const surefft_problem *problem) {
    static fault *const faults[] = {bad_number,     bad_number,   bad_axis,     vast_stride,
                                    too_many_bins,  wraps_around, no_workspace, overlapping_output,
                                    foreign_option, bad_kind,     bad_grid,     beyond_the_result};
    uint64_t state = seed;
    surefft_problem spoiled;
    surefft_status wanted;
    const char *words = NULL;
    while (!words) {
        spoiled = *problem;
        /* Its values would be a second fault. */
        spoiled.window = spoiled.window == SUREFFT_CUSTOM_WINDOW ? SUREFFT_HANN : spoiled.window;
        wanted = SUREFFT_ERROR_ARGUMENT;
        const int axis = (int)random_between(&state, 0, problem->rank - 1);
        fault *chosen = faults[random_between(&state, 0, COUNT(faults) - 1)];
        words = verify_is_listed(problem, axis) ? chosen(&spoiled, axis, &wanted) : NULL;
    }
    surefft_plan *plan = (surefft_plan *)&spoiled;
    const surefft_status status = surefft_plan_create(&spoiled, &plan);
    EXPECT_THAT(status == wanted && !plan && strstr(surefft_last_error(), words),
                "seed %" PRIu64 " spoils %s: wanted %s with \"%s\", but got %s: %s", seed,
                token_of(problem).text, surefft_status_name(wanted), words,
                surefft_status_name(status), status ? surefft_last_error() : "");
    surefft_plan_destroy(status == SUREFFT_OK ? plan : NULL);
}
