/* Draws the options that go with a Fourier transform, a cosine or sine transform, or a convolution.
 */
#include "random_options.h"

#include "geometry.h"

#include <math.h>

/* How many times the points may grow or shrink, over all axes together. */
static const double most_change = 5;

/* From `least` to `most`, but near enough to `usual` for what is left of the allowance. */
static int64_t draw_near(uint64_t *state, double *allowance, int64_t usual, int64_t least,
                         int64_t most) {
    least = (int64_t)fmax((double)least, ceil((double)usual / *allowance));
    most = (int64_t)fmin((double)most, (double)usual * *allowance);
    const int64_t drawn = least <= most ? random_between(state, least, most) : usual;
    *allowance /= fmax((double)drawn / (double)usual, (double)usual / (double)drawn);
    return drawn;
}

static void pad_and_crop(uint64_t *state, surefft_problem *problem) {
    const bool pads = one_in(state, 2);
    const bool crops = one_in(state, 3);
    const bool shortens = !(problem->flags & SUREFFT_INVERSE_ONLY) && one_in(state, 3);
    double allowances[] = {most_change, most_change};
    for (int axis = 0; axis < problem->rank; axis++) {
        if (!verify_is_listed(problem, axis)) {
            continue;
        }
        const int64_t samples = problem->shape[axis];
        if (pads && !one_in(state, 3)) {
            problem->lengths[axis] =
                draw_near(state, &allowances[0], samples, shortens ? 1 : samples, 2 * samples + 1);
        }
        int64_t length = problem->lengths[axis] ? problem->lengths[axis] : samples;
        if (verify_kind(problem, axis) == SUREFFT_DCT1 && length == 1) {
            length = problem->lengths[axis] = 2;
        }
        const int64_t bins = axis == verify_real_axis(problem) ? length / 2 + 1 : length;
        if (crops && !one_in(state, 3)) {
            problem->spectrum_shape[axis] = draw_near(state, &allowances[1], bins, 1, bins);
        }
    }
}

static void draw_fourier(uint64_t *state, surefft_problem *problem) {
    if (one_in(state, 3)) {
        problem->window =
            (surefft_window)random_between(state, SUREFFT_HANN, SUREFFT_CUSTOM_WINDOW);
    }
    problem->flags |= one_in(state, 3) ? SUREFFT_CENTERED : 0;
    problem->flags |= one_in(state, 3) ? SUREFFT_CENTERED_SIGNAL : 0;
    if (!(problem->flags & SUREFFT_INVERSE_ONLY) && one_in(state, 3)) {
        problem->flags |= one_in(state, 2) ? SUREFFT_POWER : SUREFFT_MAGNITUDE;
    }
    pad_and_crop(state, problem);
}

static void draw_cosine(uint64_t *state, surefft_problem *problem) {
    problem->kind = (surefft_kind)random_between(state, SUREFFT_DCT1, SUREFFT_DHT);
    if (one_in(state, 3)) {
        problem->flags |= one_in(state, 2) ? SUREFFT_ORTHOGONALIZE : SUREFFT_NO_ORTHOGONALIZE;
    }
    pad_and_crop(state, problem);
}

/* Some axes get a cosine or sine kind of their own, beside Fourier axes or other such kinds. */
static void draw_mixed(uint64_t *state, surefft_problem *problem) {
    if (one_in(state, 4)) {
        problem->kind = (surefft_kind)random_between(state, SUREFFT_DCT1, SUREFFT_DHT);
    }
    for (int axis = 0; axis < problem->rank; axis++) {
        if (verify_is_listed(problem, axis) && one_in(state, 2)) {
            problem->axis_kinds[axis] =
                (surefft_kind)random_between(state, SUREFFT_DCT1, SUREFFT_DHT);
        }
    }
    if (verify_has_kind(problem, true) && one_in(state, 3)) {
        problem->flags |= one_in(state, 2) ? SUREFFT_ORTHOGONALIZE : SUREFFT_NO_ORTHOGONALIZE;
    }
    (verify_has_kind(problem, false) ? draw_fourier : pad_and_crop)(state, problem);
}

/* `longer` says whether the filter may be the longer of the two. */
static void draw_filter_axis(uint64_t *state, double *allowance, bool longer, int axis,
                             surefft_problem *problem) {
    const int64_t samples = problem->shape[axis];
    int64_t *taps = &problem->filter_shape[axis];
    if (problem->convolution == SUREFFT_CIRCULAR) {
        if (one_in(state, 4)) {
            problem->lengths[axis] = draw_near(state, allowance, samples, samples, 2 * samples);
        }
        const int64_t period = problem->lengths[axis] ? problem->lengths[axis] : samples;
        *taps = one_in(state, 2) ? 0 : random_between(state, 1, period);
        return;
    }
    if (problem->convolution != SUREFFT_VALID) {
        *taps = 1 - samples +
                draw_near(state, allowance, samples, samples, (longer ? 3 : 2) * samples - 1);
    } else {
        const int64_t kept = draw_near(state, allowance, samples, 1, samples);
        *taps = longer ? samples + kept - 1 : samples - kept + 1;
    }
    if (one_in(state, 4)) {
        problem->lengths[axis] = samples + *taps - 1 + random_between(state, 0, samples / 8);
    }
}

/* A short filter, and a length that is too short for the whole signal. */
static void draw_blocks(uint64_t *state, int axis, surefft_problem *problem) {
    const int64_t samples = problem->shape[axis];
    const int64_t taps = random_between(state, 1, samples / random_between(state, 2, samples / 2));
    problem->filter_shape[axis] = taps;
    problem->lengths[axis] =
        random_between(state, 2 * taps, one_in(state, 2) ? 2 * taps + 3 : samples + 1);
}

static void crop_result(uint64_t *state, int axis, surefft_problem *problem) {
    const bool in_period = problem->convolution == SUREFFT_CIRCULAR && problem->lengths[axis] > 0;
    const int64_t count = in_period ? problem->lengths[axis] : verify_mode_length(problem, axis);
    const int64_t start = one_in(state, 3) ? 0 : random_between(state, 0, count / 2);
    problem->result_start[axis] = start;
    if (in_period || !one_in(state, 3)) {
        problem->result_shape[axis] = random_between(state, (count - start + 1) / 2, count - start);
    }
}

static void draw_convolution(uint64_t *state, surefft_problem *problem) {
    problem->convolution =
        (surefft_convolution)random_between(state, SUREFFT_CIRCULAR, SUREFFT_CAUSAL);
    problem->norm = SUREFFT_NORM_BACKWARD;
    problem->flags &= ~(uint32_t)(SUREFFT_FORWARD_ONLY | SUREFFT_INVERSE_ONLY);
    problem->flags |= one_in(state, 3) ? SUREFFT_CORRELATE : 0;
    problem->flags |= one_in(state, 4)   ? SUREFFT_SPECTRUM_GIVEN
                      : one_in(state, 3) ? SUREFFT_FILTER_GIVEN
                                         : 0;
    problem->flags |= one_in(state, 3) ? SUREFFT_GATE_BEFORE : 0;
    problem->flags |= one_in(state, 3) ? SUREFFT_GATE_AFTER : 0;
    const bool longer = problem->rank <= 3 && one_in(state, 5);
    const bool crops = one_in(state, 3);
    int blocked = problem->convolution == SUREFFT_CIRCULAR || longer || one_in(state, 2)
                      ? 0
                      : (int)fmin(2, SUREFFT_MAX_RANK - problem->rank);
    double allowance = most_change;
    for (int axis = 0; axis < problem->rank; axis++) {
        if (verify_is_listed(problem, axis)) {
            if (blocked > 0 && problem->shape[axis] >= 4 && !one_in(state, 4)) {
                draw_blocks(state, axis, problem);
                blocked--;
            } else {
                draw_filter_axis(state, &allowance, longer, axis, problem);
            }
            /* No sample is valid if the filter is the longer on only some axes. */
            if (problem->lengths[axis] == 0 && one_in(state, 8) &&
                !(longer && problem->convolution == SUREFFT_VALID)) {
                problem->filter_shape[axis] = 1;
            }
            if (crops && one_in(state, 2)) {
                crop_result(state, axis, problem);
            }
        } else if (problem->shape[axis] == 1) {
            problem->filter_shape[axis] = random_between(state, 0, 3);
        } else {
            problem->filter_shape[axis] =
                one_in(state, 2) ? problem->shape[axis] : random_between(state, 0, 1);
        }
        if (!verify_is_listed(problem, axis) && problem->shape[axis] > 0 && one_in(state, 4)) {
            problem->result_shape[axis] = 1;
        }
    }
}

void random_options(uint64_t *state, surefft_problem *problem) {
    if (one_in(state, 4)) {
        problem->precision = one_in(state, 2) ? SUREFFT_F16 : SUREFFT_BF16;
    }
    void (*const families[])(uint64_t *, surefft_problem *) = {draw_fourier, draw_cosine,
                                                               draw_mixed, draw_convolution};
    families[random_between(state, 0, COUNT(families) - 1)](state, problem);
    const bool linear = !(problem->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE));
    problem->flags |= linear && !problem->convolution && one_in(state, 3) ? SUREFFT_ADJOINT : 0;
}
