/* The shapes of a short-time transform. It is measured as the transform of its frames, and then its
 * signal becomes the one that they are cut from. */
#include "base/status.h"
#include "problem/description.h"

#include <inttypes.h>

static surefft_status check_padding(const sf_problem *problem, int64_t samples) {
    const int64_t before = sf_problem_before(problem);
    const bool mirrors =
        problem->padding == SUREFFT_PAD_REFLECT || problem->padding == SUREFFT_PAD_ODD;
    const int64_t least = mirrors ? before + 1 : problem->padding == SUREFFT_PAD_WRAP ? before : 0;
    if (samples < least) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "frames of %" PRId64 " samples need a signal of at least %" PRId64
                       " to take their padding from, and it has %" PRId64
                       "; check the axis, pad with zeros, or use shorter frames",
                       problem->frame, least, samples);
    }
    return SUREFFT_OK;
}

surefft_status sf_problem_describe_frames(const surefft_problem *given, sf_problem *problem,
                                          surefft_problem *frames) {
    const int axis = problem->time_axis;
    if (axis < 1 || given->shape[axis - 1] != 1) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "frames lie along the axis before the transformed one, on which the signal "
                       "must have length 1; give it that axis, as in a shape of {1, samples}");
    }
    SF_TRY(sf_check_range("frame", given->frame, 1, SF_MAX_BYTES, ""));
    SF_TRY(sf_check_range("hop", given->hop, 0, SF_MAX_BYTES, ""));
    SF_TRY(sf_check_range("the signal's length", given->shape[axis], 1, SF_MAX_BYTES, ""));
    SF_TRY(sf_check_length("lengths", axis, given->lengths[axis], given->frame, SF_MAX_BYTES,
                           "the transform must hold a frame"));
    problem->frame = given->frame;
    problem->hop = given->hop ? given->hop : (given->frame + 1) / 2;
    problem->padding = given->padding;
    const bool pads =
        !(given->flags & (problem->is_adjoint ? SUREFFT_FORWARD_ONLY : SUREFFT_INVERSE_ONLY));
    SF_TRY(pads ? check_padding(problem, given->shape[axis]) : SUREFFT_OK);
    const int64_t room = given->shape[axis] + 2 * sf_problem_before(problem) - problem->frame;
    const int64_t stated = given->spectrum_shape[axis - 1];
    if (room < 0 && stated == 0) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "frame is %" PRId64 ", but the signal has %" PRId64
                       " samples; check the axis, pad it, or use shorter frames",
                       problem->frame, given->shape[axis]);
    }
    SF_TRY(sf_check_length("spectrum_shape", axis - 1, stated, 1, SF_MAX_BYTES / problem->hop,
                           "it counts the frames"));
    *frames = *given;
    frames->shape[axis - 1] = stated ? stated : room / problem->hop + 1;
    frames->shape[axis] = problem->frame;
    return SUREFFT_OK;
}

void sf_problem_finish_frames(const surefft_problem *given, sf_problem *problem) {
    const int axis = problem->time_axis;
    problem->side[SUREFFT_SIGNAL].length[axis - 1] = 1;
    problem->side[SUREFFT_SIGNAL].length[axis] = given->shape[axis];
    problem->transformed |= 1U << (axis - 1);
}
