/* Draws the frames or the chirp of a problem, and then its layout. */
#include "random_composite.h"

#include <composite.h>
#include <string.h>

static void draw_frames(uint64_t *state, int axis, surefft_problem *problem) {
    const int64_t frame = problem->frame = random_between(state, 1, one_in(state, 2) ? 8 : 40);
    problem->padding =
        (surefft_padding)random_between(state, SUREFFT_PAD_REFLECT, SUREFFT_PAD_NONE);
    problem->hop = one_in(state, 4) ? 0 : random_between(state, 1, frame + one_in(state, 6) * 5);
    problem->shape[axis - 1] = 1;
    const int64_t least = problem->padding == SUREFFT_PAD_NONE ? frame : frame / 2 + 1;
    problem->shape[axis] = least + random_between(state, 0, one_in(state, 3) ? 3 : 200);
    problem->lengths[axis] = one_in(state, 4) ? random_between(state, frame, 2 * frame) : 0;
    const verify_line line = verify_line_of(problem);
    problem->spectrum_shape[axis] = one_in(state, 5) ? random_between(state, 1, line.bins) : 0;
    problem->spectrum_shape[axis - 1] =
        one_in(state, 4) ? random_between(state, 1, line.frames + 3) : 0;
    problem->flags |= (one_in(state, 4) ? SUREFFT_CENTERED : 0) |
                      (one_in(state, 4) ? SUREFFT_CENTERED_SIGNAL : 0);
    /* Hann's and Blackman's windows give no weight to a frame's first sample. */
    const bool vanishes = problem->window == SUREFFT_HANN || problem->window == SUREFFT_BLACKMAN;
    const bool loses = line.hop > frame - vanishes || (vanishes && line.before == 0);
    if (loses && !(problem->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE))) {
        problem->flags |=
            problem->flags & SUREFFT_ADJOINT ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY;
    }
}

static void draw_chirp(uint64_t *state, int axis, surefft_problem *problem) {
    const int64_t most = (int64_t)1 << random_between(state, 2, 58);
    problem->shape[axis] = random_between(state, 1, one_in(state, 4) ? 3 : 40);
    problem->spectrum_shape[axis] = random_between(state, 0, one_in(state, 4) ? 3 : 60);
    int64_t *const angles[] = {problem->chirp_step, problem->chirp_start};
    for (int i = 0; i < (one_in(state, 3) ? 1 : 2); i++) {
        angles[i][0] = random_between(state, -most, most);
        angles[i][1] = random_between(state, 1, most);
    }
    if (one_in(state, 4)) {
        problem->chirp_radius[0] = random_between(state, -20, 20);
        problem->chirp_growth[0] = random_between(state, -20, 20);
        problem->chirp_radius[1] = 1000;
        problem->chirp_growth[1] = 50000;
    }
}

/* The axes in a random order, with gaps, and some of them backwards. */
static void draw_strides(uint64_t *state, int rank, const int64_t *shape, int64_t *strides) {
    int64_t reach = random_between(state, 1, 2);
    for (int left = rank; left > 0;) {
        const int64_t axis = random_between(state, 0, rank - 1);
        if (strides[axis] == 0) {
            strides[axis] = one_in(state, 4) ? -reach : reach;
            reach = reach * shape[axis] + random_between(state, 0, 2);
            left--;
        }
    }
}

surefft_problem random_composite(uint64_t *state) {
    const bool chirps = one_in(state, 3);
    surefft_problem problem = test_problem("1");
    problem.kind = one_in(state, 2) ? SUREFFT_REAL : SUREFFT_COMPLEX;
    problem.precision = (surefft_precision)random_between(state, 0, one_in(state, 3) ? 3 : 1);
    problem.norm = (surefft_norm)random_between(state, 0, SUREFFT_NORM_NONE);
    problem.window = (surefft_window)random_between(state, 0, SUREFFT_CUSTOM_WINDOW);
    problem.rank = (int32_t)random_between(state, 2 - chirps, 4);
    const int axis = (int)random_between(state, !chirps, problem.rank - 1);
    problem.axis_count = 1;
    problem.axes[0] = axis;
    for (int other = 0; other < problem.rank; other++) {
        problem.shape[other] = random_between(state, 1, 3);
    }
    static const uint32_t forms[] = {
        0, 0, 0, SUREFFT_ADJOINT, SUREFFT_ADJOINT, SUREFFT_POWER, SUREFFT_MAGNITUDE};
    problem.flags = forms[random_between(state, 0, COUNT(forms) - 1)];
    problem.flags |=
        (one_in(state, 6) ? SUREFFT_IN_PLACE : 0) | (one_in(state, 3) ? SUREFFT_CALLER_SCRATCH : 0);
    (chirps ? draw_chirp : draw_frames)(state, axis, &problem);
    /* The tips of these windows magnify a value beyond what f16 holds. */
    problem.precision += problem.precision == SUREFFT_F16 &&
                         (problem.window == SUREFFT_HANN || problem.window == SUREFFT_BLACKMAN);
    const verify_line line = verify_line_of(&problem);
    int64_t bins[SUREFFT_MAX_RANK];
    memcpy(bins, problem.shape, sizeof bins);
    bins[axis - !chirps] = line.frames;
    bins[axis] = line.bins;
    if (one_in(state, 2)) {
        draw_strides(state, problem.rank, problem.shape, problem.signal_strides);
        draw_strides(state, problem.rank, bins, problem.spectrum_strides);
    }
    return problem;
}
