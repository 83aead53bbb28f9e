/* Checks what a description asks for around its transform: padding, windows and the like. From
 * those follow the lengths of a transform's sides. */
#include "base/integers.h"
#include "base/status.h"
#include "problem/problem.h"

#include <inttypes.h>
#include <math.h>

typedef enum {
    FOURIER = 1,
    COSINE = 2,
    CONVOLUTION = 4
} family;

static surefft_status check_families(const surefft_problem *given) {
    const uint32_t flags = given->flags;
    const int rank = given->rank;
    const struct {
        const char *name;
        bool set;
        int families;
    } options[] = {
        {"a cosine or sine kind", sf_is_cosine_or_sine(given->kind), COSINE},
        {"norm", given->norm != SUREFFT_NORM_BACKWARD, FOURIER | COSINE},
        {"SUREFFT_FORWARD_ONLY", flags & SUREFFT_FORWARD_ONLY, FOURIER | COSINE},
        {"SUREFFT_INVERSE_ONLY", flags & SUREFFT_INVERSE_ONLY, FOURIER | COSINE},
        {"spectrum_shape", sf_any_is_set(given->spectrum_shape, rank), FOURIER | COSINE},
        {"window", given->window != SUREFFT_NO_WINDOW, FOURIER},
        {"SUREFFT_CENTERED", flags & SUREFFT_CENTERED, FOURIER},
        {"SUREFFT_POWER", flags & SUREFFT_POWER, FOURIER},
        {"SUREFFT_MAGNITUDE", flags & SUREFFT_MAGNITUDE, FOURIER},
        {"SUREFFT_ORTHOGONALIZE", flags & SUREFFT_ORTHOGONALIZE, COSINE},
        {"SUREFFT_NO_ORTHOGONALIZE", flags & SUREFFT_NO_ORTHOGONALIZE, COSINE},
        {"SUREFFT_CORRELATE", flags & SUREFFT_CORRELATE, CONVOLUTION},
        {"SUREFFT_SPECTRUM_GIVEN", flags & SUREFFT_SPECTRUM_GIVEN, CONVOLUTION},
        {"filter_shape", sf_any_is_set(given->filter_shape, rank), CONVOLUTION},
        {"filter_strides", sf_problem_is_strided(given, SUREFFT_FILTER), CONVOLUTION},
        {"result_strides", sf_problem_is_strided(given, SUREFFT_RESULT), CONVOLUTION},
    };
    const family own = given->convolution                  ? CONVOLUTION
                       : sf_is_cosine_or_sine(given->kind) ? COSINE
                                                           : FOURIER;
    for (int i = 0; i < SF_COUNT(options); i++) {
        if (options[i].set && !(options[i].families & (int)own)) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "%s does not go with %s; leave it out",
                           options[i].name,
                           own == CONVOLUTION ? "a convolution"
                           : own == COSINE    ? "a cosine or sine transform"
                                              : "a Fourier transform");
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_problem_check_options(const surefft_problem *given) {
    static const struct {
        uint32_t flags;
        const char *names;
    } rivals[] = {
        {SUREFFT_POWER | SUREFFT_MAGNITUDE, "SUREFFT_POWER and SUREFFT_MAGNITUDE"},
        {SUREFFT_ORTHOGONALIZE | SUREFFT_NO_ORTHOGONALIZE,
         "SUREFFT_ORTHOGONALIZE and SUREFFT_NO_ORTHOGONALIZE"},
    };
    for (int i = 0; i < SF_COUNT(rivals); i++) {
        if ((given->flags & rivals[i].flags) == rivals[i].flags) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "flags has both %s; clear one", rivals[i].names);
        }
    }
    if (given->window != SUREFFT_CUSTOM_WINDOW && (given->window_values || given->window_count)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "window_values or window_count is set, but window is not "
                       "SUREFFT_CUSTOM_WINDOW; set that too, or clear them");
    }
    return check_families(given);
}

surefft_status sf_check_length(const char *field, int axis, int64_t value, int64_t least,
                               int64_t most, const char *reason) {
    if (value == 0 || (value >= least && value <= most)) {
        return SUREFFT_OK;
    }
    return SF_FAIL(value > SF_MAX_BYTES ? SUREFFT_ERROR_TOO_LARGE : SUREFFT_ERROR_ARGUMENT,
                   "%s[%d] is %" PRId64 ", but %s; make it 0, or at %s %" PRId64, field, axis,
                   value, reason, value < least ? "least" : "most", value < least ? least : most);
}

static surefft_status check_window(const sf_problem *problem) {
    const surefft_problem *given = &problem->given;
    int64_t count = 0;
    for (int axis = 0; axis < given->rank; axis++) {
        const int64_t read = sf_min(given->shape[axis], problem->length[axis]);
        count = sf_sum(count, sf_has_axis(problem->transformed, axis) ? read : 0);
    }
    if (!given->window_values || given->window_count != (size_t)count) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the window needs %" PRId64 " values, one for each sample that is read "
                       "along each transformed axis, but window_values has %zu; pass that many",
                       count, given->window_values ? given->window_count : 0);
    }
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(given->window_values[i])) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "window_values[%" PRId64 "] is %g; a window must be finite", i,
                           given->window_values[i]);
        }
    }
    return SUREFFT_OK;
}

static surefft_status measure_axis(sf_problem *problem, int axis) {
    const surefft_problem *given = &problem->given;
    const int64_t length = problem->length[axis];
    const int64_t bins = axis == problem->real_axis ? length / 2 + 1 : length;
    const int64_t kept = given->spectrum_shape[axis];
    const bool batch = !sf_has_axis(problem->transformed, axis);
    SF_TRY(sf_check_length("spectrum_shape", axis, kept, batch ? bins : 1, bins,
                           batch ? "a batch axis keeps its length"
                                 : "it counts some of the transform's bins"));
    if (given->kind == SUREFFT_DCT1 && !batch && length < 2) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "axis %d has length 1; a cosine transform of type I needs at least 2", axis);
    }
    problem->side[SUREFFT_SIGNAL].length[axis] = given->shape[axis];
    problem->side[SUREFFT_SPECTRUM].length[axis] = kept ? kept : bins;
    return SUREFFT_OK;
}

surefft_status sf_problem_measure_transform(sf_problem *problem) {
    for (int axis = 0; axis < problem->given.rank; axis++) {
        SF_TRY(measure_axis(problem, axis));
    }
    return problem->given.window == SUREFFT_CUSTOM_WINDOW ? check_window(problem) : SUREFFT_OK;
}
