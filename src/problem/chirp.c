/* The contour and the shapes of a chirp z-transform. */
#include "base/status.h"
#include "problem/description.h"

#include <inttypes.h>
#include <math.h>

/* Twice this is the order of the chirp's roots of unity, and sf_root needs eight times that. */
#define MOST_DENOMINATOR ((int64_t)1 << 58)

static surefft_status read_fraction(const char *name, const int64_t given[2],
                                    sf_fraction *fraction) {
    if ((given[0] != 0 || given[1] != 0) &&
        (given[1] < 1 || given[1] > MOST_DENOMINATOR || given[0] == INT64_MIN)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "%s is %" PRId64 " / %" PRId64
                       "; give a denominator from 1 to 2^58, and a numerator above -2^63",
                       name, given[0], given[1]);
    }
    *fraction = (sf_fraction){given[0], sf_max(given[1], 1)};
    return SUREFFT_OK;
}

static double magnitude_of(sf_fraction fraction) {
    return fabs((double)fraction.numerator / (double)fraction.denominator);
}

/* Off the unit circle the chirp's magnitude changes with the square of its index, and the
 * convolution's rounding errors are relative to its largest value. */
static surefft_status check_range(const sf_problem *problem, int64_t samples, int64_t bins) {
    const bool single = problem->scalar_bytes == sizeof(float);
    const double most = (double)(sf_max(samples, bins) - 1);
    const double lost_bits = magnitude_of(problem->chirp.growth) * most * most / 2 / M_LN2;
    if (lost_bits > (single ? 12 : 26)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "a spiral that grows or shrinks so fast over %" PRId64
                       " samples and %" PRId64
                       " bins would lose %.0f bits to rounding, which is over half of them; keep "
                       "the ratio of its points nearer the unit circle, or take fewer",
                       samples, bins, lost_bits);
    }
    const double range_bits = magnitude_of(problem->chirp.radius) * (double)(samples - 1) / M_LN2;
    if (problem->chirp.radius.numerator < 0 && range_bits > (single ? 64 : 512)) {
        return SF_FAIL(
            SUREFFT_ERROR_ARGUMENT,
            "a contour that starts so far inside the unit circle multiplies the last of %" PRId64
            " samples by 2^%.0f, which may overflow; start nearer the circle",
            samples, range_bits);
    }
    return SUREFFT_OK;
}

surefft_status sf_problem_describe_chirp(const surefft_problem *given, sf_problem *problem,
                                         surefft_problem *line) {
    const int axis = problem->time_axis;
    sf_chirp *chirp = &problem->chirp;
    const uint32_t one_way = problem->is_adjoint ? SUREFFT_FORWARD_ONLY : SUREFFT_INVERSE_ONLY;
    const char *unsuited = given->frame ? "frames"
                           : given->flags & (SUREFFT_CENTERED | SUREFFT_CENTERED_SIGNAL)
                               ? "centering, since chirp_start places its bins"
                           : given->lengths[axis] && given->lengths[axis] != given->shape[axis]
                               ? "lengths, since chirp_step spaces its bins"
                           : given->flags & one_way ? "an inverse, though it has an adjoint"
                                                    : NULL;
    if (unsuited) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "a chirp z-transform does not go with %s; leave that out", unsuited);
    }
    SF_TRY(sf_check_range("the denominator of chirp_step", given->chirp_step[1], 1,
                          MOST_DENOMINATOR, "in a chirp z-transform "));
    SF_TRY(read_fraction("chirp_start", given->chirp_start, &chirp->start));
    SF_TRY(read_fraction("chirp_step", given->chirp_step, &chirp->step));
    SF_TRY(read_fraction("chirp_radius", given->chirp_radius, &chirp->radius));
    SF_TRY(read_fraction("chirp_growth", given->chirp_growth, &chirp->growth));
    SF_TRY(sf_check_length("spectrum_shape", axis, given->spectrum_shape[axis], 1, SF_MAX_BYTES,
                           "it counts the bins"));
    problem->real_axis = -1;
    *line = *given;
    line->spectrum_shape[axis] = 0;
    return check_range(problem, given->shape[axis], given->spectrum_shape[axis]);
}

void sf_problem_finish_chirp(const surefft_problem *given, sf_problem *problem) {
    const int axis = problem->time_axis;
    problem->side[SUREFFT_SPECTRUM].length[axis] =
        given->spectrum_shape[axis] ? given->spectrum_shape[axis] : given->shape[axis];
}
