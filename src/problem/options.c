/* Checks what a description asks for around its transform: padding, windows and the like. From
 * those follow the lengths of a transform's sides. */
#include "base/integers.h"
#include "base/status.h"
#include "problem/description.h"

#include <inttypes.h>
#include <math.h>

enum {
    FOURIER = 1,
    COSINE = 2,
    CONVOLUTION = 4
};

static surefft_status check_families(const surefft_problem *given, const sf_problem *problem) {
    int kinds = 0;
    for (int axis = 0; axis < given->rank; axis++) {
        kinds |= problem->kind[axis] ? COSINE : sf_has_axis(problem->transformed, axis) * FOURIER;
    }
    const uint32_t flags = given->flags;
    const int rank = given->rank;
    const struct {
        const char *name;
        bool set;
        int families;
    } options[] = {
        {"a cosine or sine kind", kinds & COSINE, COSINE},
        {"norm", given->norm != SUREFFT_NORM_BACKWARD, FOURIER | COSINE},
        {"SUREFFT_FORWARD_ONLY", flags & SUREFFT_FORWARD_ONLY, FOURIER | COSINE},
        {"SUREFFT_INVERSE_ONLY", flags & SUREFFT_INVERSE_ONLY, FOURIER | COSINE},
        {"spectrum_shape", sf_any_is_set(given->spectrum_shape, rank), FOURIER | COSINE},
        {"signal_imaginary_offset", given->signal_imaginary_offset != 0, FOURIER | COSINE},
        {"spectrum_imaginary_offset", given->spectrum_imaginary_offset != 0, FOURIER | COSINE},
        {"window", given->window != SUREFFT_NO_WINDOW, FOURIER},
        {"SUREFFT_CENTERED", flags & SUREFFT_CENTERED, FOURIER},
        {"SUREFFT_CENTERED_SIGNAL", flags & SUREFFT_CENTERED_SIGNAL, FOURIER},
        {"SUREFFT_ADJOINT", flags & SUREFFT_ADJOINT, FOURIER | COSINE},
        {"SUREFFT_POWER", flags & SUREFFT_POWER, FOURIER},
        {"SUREFFT_MAGNITUDE", flags & SUREFFT_MAGNITUDE, FOURIER},
        {"frame", given->frame != 0, FOURIER},
        {"a chirp", sf_has_chirp(given), FOURIER},
        {"SUREFFT_ORTHOGONALIZE", flags & SUREFFT_ORTHOGONALIZE, COSINE},
        {"SUREFFT_NO_ORTHOGONALIZE", flags & SUREFFT_NO_ORTHOGONALIZE, COSINE},
        {"SUREFFT_CORRELATE", flags & SUREFFT_CORRELATE, CONVOLUTION},
        {"SUREFFT_SPECTRUM_GIVEN", flags & SUREFFT_SPECTRUM_GIVEN, CONVOLUTION},
        {"SUREFFT_FILTER_GIVEN", flags & SUREFFT_FILTER_GIVEN, CONVOLUTION},
        {"filter_shape", sf_any_is_set(given->filter_shape, rank), CONVOLUTION},
        {"filter_strides", sf_problem_is_strided(given, SUREFFT_FILTER), CONVOLUTION},
        {"result_strides", sf_problem_is_strided(given, SUREFFT_RESULT), CONVOLUTION},
        {"SUREFFT_GATE_BEFORE", flags & SUREFFT_GATE_BEFORE, CONVOLUTION},
        {"SUREFFT_GATE_AFTER", flags & SUREFFT_GATE_AFTER, CONVOLUTION},
        {"result_start", sf_any_is_set(given->result_start, rank), CONVOLUTION},
        {"result_shape", sf_any_is_set(given->result_shape, rank), CONVOLUTION},
    };
    const int own = given->convolution ? CONVOLUTION : kinds;
    for (int i = 0; i < SF_COUNT(options); i++) {
        if (options[i].set && !(options[i].families & own)) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "%s does not go with %s; leave it out",
                           options[i].name,
                           own == CONVOLUTION ? "a convolution"
                           : own == COSINE    ? "a cosine or sine transform"
                                              : "a Fourier transform");
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_problem_check_options(const surefft_problem *given, const sf_problem *problem) {
    static const struct {
        uint32_t flags;
        const char *names;
    } rivals[] = {
        {SUREFFT_POWER | SUREFFT_MAGNITUDE, "SUREFFT_POWER and SUREFFT_MAGNITUDE"},
        {SUREFFT_POWER | SUREFFT_ADJOINT, "SUREFFT_ADJOINT and SUREFFT_POWER, which is not linear"},
        {SUREFFT_MAGNITUDE | SUREFFT_ADJOINT,
         "SUREFFT_ADJOINT and SUREFFT_MAGNITUDE, which is not linear"},
        {SUREFFT_SPECTRUM_GIVEN | SUREFFT_FILTER_GIVEN,
         "SUREFFT_SPECTRUM_GIVEN and SUREFFT_FILTER_GIVEN"},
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
    for (surefft_side gate = SUREFFT_BEFORE; gate <= SUREFFT_AFTER; gate++) {
        const bool before = gate == SUREFFT_BEFORE;
        if (sf_problem_is_strided(given, gate) &&
            !(given->flags & (before ? SUREFFT_GATE_BEFORE : SUREFFT_GATE_AFTER))) {
            return SF_FAIL(
                SUREFFT_ERROR_ARGUMENT,
                "the %s has strides, but flags lacks SUREFFT_GATE_%s; set that too, or clear them",
                sf_side_name(gate), before ? "BEFORE" : "AFTER");
        }
    }
    if (given->frame == 0 && (given->hop || given->padding)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "hop or padding is set, but frame is 0; set that too, or clear them");
    }
    return check_families(given, problem);
}

/* The samples that a window covers along an axis. Cosine and sine axes have no window. */
static int64_t window_length(const surefft_problem *given, const sf_problem *problem, int axis) {
    const bool windowed = sf_has_axis(problem->transformed, axis) && !problem->kind[axis];
    return windowed ? sf_min(given->shape[axis], problem->length[axis]) : 0;
}

static surefft_status check_window(const surefft_problem *given, const sf_problem *problem) {
    int64_t count = 0;
    for (int axis = 0; axis < given->rank; axis++) {
        count = sf_sum(count, window_length(given, problem, axis));
    }
    if (!given->window_values || given->window_count != (size_t)count) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the window needs %" PRId64 " values, one for each sample that is read "
                       "along each Fourier axis, but window_values has %zu; pass that many",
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

/* A window of ones is left out. The named windows are such if they have one sample. */
static void set_windows(const surefft_problem *given, sf_problem *problem) {
    const double *values = given->window_values;
    for (int axis = 0; axis < given->rank; axis++) {
        const int64_t samples = window_length(given, problem, axis);
        bool weighs = !values && samples > 1;
        for (int64_t i = 0; values && i < samples && !weighs; i++) {
            weighs = values[i] != 1;
        }
        problem->window[axis] = weighs ? given->window : SUREFFT_NO_WINDOW;
        problem->window_values[axis] = weighs ? values : NULL;
        values = values ? values + samples : NULL;
    }
}

/* The matrices of type IV, and of the sine transform of type I, are orthogonal already. */
static bool has_uneven_weights(surefft_kind kind) {
    return sf_is_cosine_or_sine(kind) && kind != SUREFFT_DCT4 && kind != SUREFFT_DST1 &&
           kind != SUREFFT_DST4;
}

static surefft_status measure_axis(const surefft_problem *given, sf_problem *problem, int axis) {
    const surefft_kind kind = problem->kind[axis];
    const int64_t bins = sf_problem_bins(problem, axis);
    const int64_t kept = given->spectrum_shape[axis] ? given->spectrum_shape[axis] : bins;
    const bool batch = !sf_has_axis(problem->transformed, axis);
    SF_TRY(sf_check_length(
        "spectrum_shape", axis, given->spectrum_shape[axis], batch ? bins : 1, bins,
        batch ? "a batch axis keeps its length" : "it counts some of the transform's bins"));
    if (kind == SUREFFT_DCT1 && bins < 2) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "axis %d has length 1; a cosine transform of type I needs at least 2", axis);
    }
    problem->side[SUREFFT_SIGNAL].length[axis] = given->shape[axis];
    problem->side[SUREFFT_SPECTRUM].length[axis] = kept;
    if (given->flags & SUREFFT_CENTERED && !batch && !kind && axis != problem->real_axis) {
        problem->centered |= (sf_axes)(kept > 1) << axis;
    }
    if (given->flags & SUREFFT_CENTERED_SIGNAL && !batch && !kind) {
        const int64_t length = problem->length[axis];
        problem->first[axis] = (length - sf_min(given->shape[axis], length) / 2) % length;
    }
    const bool orthogonal =
        given->flags & SUREFFT_ORTHOGONALIZE ||
        (given->norm == SUREFFT_NORM_ORTHO && !(given->flags & SUREFFT_NO_ORTHOGONALIZE));
    problem->orthogonal |= (sf_axes)(orthogonal && has_uneven_weights(kind)) << axis;
    return SUREFFT_OK;
}

/* Along any other axis, the adjoint of one direction is the other direction but for its scale. */
static bool has_own_adjoint(const sf_problem *problem, int axis) {
    const bool has_bins = axis == problem->real_axis || problem->kind[axis] == SUREFFT_R2HC ||
                          problem->kind[axis] == SUREFFT_HC2R;
    return problem->window[axis] || (has_bins && problem->length[axis] > 2) ||
           (has_uneven_weights(problem->kind[axis]) && !sf_has_axis(problem->orthogonal, axis));
}

surefft_status sf_problem_measure_transform(const surefft_problem *given, sf_problem *problem) {
    for (int axis = 0; axis < given->rank; axis++) {
        SF_TRY(measure_axis(given, problem, axis));
    }
    SF_TRY(given->window == SUREFFT_CUSTOM_WINDOW ? check_window(given, problem) : SUREFFT_OK);
    set_windows(given, problem);
    for (int axis = 0; axis < given->rank && given->flags & SUREFFT_ADJOINT; axis++) {
        problem->adjoint |= (sf_axes)has_own_adjoint(problem, axis) << axis;
    }
    return SUREFFT_OK;
}
