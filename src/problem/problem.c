/* What follows from a canonical problem: its name, its scales and its directions. */
#include "problem/problem.h"

#include "base/status.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

sf_title sf_problem_title(const sf_problem *problem) {
    const sf_layout *signal = &problem->side[SUREFFT_SIGNAL];
    const char *kind = signal->width == 1 ? "real" : "complex";
    for (int axis = 0; axis < problem->rank && sf_problem_width(problem) == 1; axis++) {
        kind = problem->kind[axis] == SUREFFT_DHT    ? "Hartley"
               : problem->kind[axis] >= SUREFFT_R2HC ? "half-complex"
               : problem->kind[axis] >= SUREFFT_DST1 ? "sine"
               : problem->kind[axis] >= SUREFFT_DCT1 ? "cosine"
                                                     : kind;
    }
    sf_title title;
    int length = sprintf(title.text, "%s%s %s of ", problem->in_place ? "in-place " : "", kind,
                         problem->convolution ? "convolution" : "transform");
    for (int axis = 0; axis < problem->rank; axis++) {
        length += sprintf(title.text + length, "%s%" PRId64, axis ? "×" : "", signal->length[axis]);
    }
    return title;
}

surefft_status sf_problem_refuse_workspace(const sf_problem *problem, size_t least) {
    return SF_FAIL(SUREFFT_ERROR_WORKSPACE_LIMIT,
                   "%s needs at least %zu bytes of workspace, but workspace_limit is %zu; raise "
                   "it, or set it to 0 for no limit",
                   sf_problem_title(problem).text, least, problem->workspace_limit);
}

/* The norms count a cosine or sine transform as that of the symmetric signal which it implies. */
double sf_problem_scale(const sf_problem *problem, sf_direction direction) {
    long double points = 1;
    for (int axis = 0; axis < problem->rank; axis++) {
        const surefft_kind kind = problem->kind[axis];
        const int beyond = kind == SUREFFT_DCT1 ? -1 : kind == SUREFFT_DST1;
        if (sf_has_axis(problem->transformed, axis)) {
            points *= (long double)(problem->length[axis] + beyond);
            points *= sf_is_cosine_or_sine(kind) ? 2 : 1;
        }
    }
    const surefft_norm own = direction == SF_FORWARD ? SUREFFT_NORM_FORWARD : SUREFFT_NORM_BACKWARD;
    return (double)(problem->norm == own                  ? 1 / points
                    : problem->norm == SUREFFT_NORM_ORTHO ? 1 / sqrtl(points)
                                                          : 1);
}

bool sf_problem_is_plain(const sf_problem *problem) {
    bool plain = !problem->convolution && !sf_problem_is_composite(problem) && !problem->gated[0] &&
                 !problem->gated[1] && !problem->reduction && !problem->centered &&
                 !problem->adjoint && !problem->storage[SUREFFT_SIGNAL] &&
                 !problem->storage[SUREFFT_SPECTRUM] && !problem->side[SUREFFT_SIGNAL].imaginary &&
                 !problem->side[SUREFFT_SPECTRUM].imaginary;
    for (int axis = 0; axis < problem->rank; axis++) {
        plain &= !problem->kind[axis] && !problem->window[axis] && !problem->first[axis] &&
                 problem->side[SUREFFT_SIGNAL].length[axis] == problem->length[axis] &&
                 problem->side[SUREFFT_SPECTRUM].length[axis] == sf_problem_bins(problem, axis);
    }
    return plain;
}

surefft_status sf_problem_check_direction(const sf_problem *problem, sf_direction direction) {
    static const char *const names[2][2] = {{"forward transform", "inverse transform"},
                                            {"filter's transform", "convolution"}};
    if (problem->runs[direction]) {
        return SUREFFT_OK;
    }
    const char *name = names[problem->convolution != SUREFFT_NO_CONVOLUTION][direction];
    if (problem->excluded_by[direction]) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the plan was made with %s; plan without that to run the %s",
                       problem->excluded_by[direction], name);
    }
    const surefft_side written = problem->writes[direction];
    const sf_layout *layout = &problem->side[written];
    char steps[SUREFFT_MAX_RANK * 48];
    int length = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        length += sprintf(steps + length, "%s%" PRId64 " by %" PRId64, axis ? ", " : "",
                          layout->length[axis], layout->stride[axis] / sf_layout_grain(layout));
    }
    return SF_FAIL(SUREFFT_ERROR_OVERLAP,
                   "the %s cannot write the %s, which overlaps itself (lengths by "
                   "%s_strides: %s); make each stride clear the axes with smaller ones%s",
                   name, sf_side_name(written), sf_side_name(written), steps,
                   layout->imaginary ? ", and the imaginary offset clear the real parts" : "");
}

void sf_problem_drop_direction(sf_problem *problem, sf_direction direction) {
    problem->runs[direction] = false;
    for (int axis = 0; axis < problem->rank; axis++) {
        if (direction == sf_problem_windowed(problem, axis) && !sf_problem_is_composite(problem)) {
            problem->window[axis] = SUREFFT_NO_WINDOW;
            problem->window_values[axis] = NULL;
        }
    }
}
