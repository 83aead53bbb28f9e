/* The shapes of a convolution. Each mode is a stretch of the full result, and that is taken from a
 * circular convolution whose period is just long enough for nothing to wrap into the stretch.
 * Where the period is shorter, the axis is cut into blocks: see blocks.c. */
#include "base/integers.h"
#include "base/status.h"
#include "problem/description.h"

#include <inttypes.h>

typedef struct {
    int64_t least, best;
    double cost;
} search;

/* Each odd factor makes a point about this much slower. */
static const struct {
    int prime;
    double penalty;
} factors[] = {{3, 0.007}, {5, 0.012}, {7, 0.025}, {11, 0.06}, {13, 0.06}};

static void try_multiples(search *s, int64_t part, int factor, double penalty) {
    int64_t length = part;
    while (length < s->least) {
        length *= 2;
    }
    if ((double)length * penalty < s->cost) {
        s->cost = (double)length * penalty;
        s->best = length;
    }
    for (; factor < SF_COUNT(factors) && part < s->least; factor++) {
        const double more = penalty + factors[factor].penalty;
        if ((double)s->least * more < s->cost) {
            try_multiples(s, part * factors[factor].prime, factor, more);
        }
    }
}

/* The cheapest length from `least` on. It does not depend on the device, so that a kept spectrum
 * serves on any. */
static int64_t fast_length(int64_t least, bool even) {
    search s = {least, least, 4.0 * (double)least};
    try_multiples(&s, even && least > 1 ? 2 : 1, 0, 1);
    return s.best;
}

/* The *ladder* is these lengths times any power of two. Each is about an eighth more than the one
 * before it. With so few, signals of different lengths share a GPU's kernels. */
static const int rungs[] = {64, 72, 80, 90, 100, 112};

/* The first length from `least` on that is on the ladder. It does not depend on the device either.
 */
static int64_t ladder_length(int64_t least) {
    for (int64_t scale = 1;; scale *= 2) {
        for (int i = 0; i < SF_COUNT(rungs); i++) {
            if (rungs[i] * scale >= least) {
                return rungs[i] * scale;
            }
        }
    }
}

static int64_t taps_of(const surefft_problem *given, int axis) {
    return given->filter_shape[axis] ? given->filter_shape[axis] : given->shape[axis];
}

/* A stretch of the full result, or of a circular convolution's period. */
typedef struct {
    int64_t start, count;
} stretch;

static stretch stretch_of_mode(const surefft_problem *given, int axis) {
    const int64_t n = given->shape[axis];
    const int64_t m = taps_of(given, axis);
    switch (given->convolution) {
    case SUREFFT_FULL:
        return (stretch){0, n + m - 1};
    case SUREFFT_SAME:
        return (stretch){(m - 1) / 2, n};
    case SUREFFT_VALID:
        return (stretch){sf_min(n, m) - 1, sf_abs(n - m) + 1};
    default:
        return (stretch){0, n};
    }
}

static bool is_cropped(const surefft_problem *given, int axis) {
    const int64_t kept = given->result_shape[axis];
    return given->result_start[axis] != 0 ||
           (kept != 0 && kept != stretch_of_mode(given, axis).count);
}

/* Narrows the mode's stretch to the samples that the caller keeps. */
static surefft_status crop(const surefft_problem *given, sf_problem *problem, int axis,
                           stretch *kept) {
    const int64_t start = given->result_start[axis];
    const int64_t count = given->result_shape[axis];
    const bool in_period = given->convolution == SUREFFT_CIRCULAR && count != 0;
    const int64_t most = in_period ? sf_max(kept->count, problem->length[axis]) : kept->count;
    static const char reason[] = "only samples of the mode's result can be kept";
    SF_TRY(sf_check_length("result_start", axis, start, 1, most - 1, reason));
    SF_TRY(sf_check_length("result_shape", axis, count, 1, most - start, reason));
    *kept = (stretch){kept->start + start, count ? count : most - start};
    problem->cropped |= (sf_axes)is_cropped(given, axis) << axis;
    problem->result_start[axis] = start;
    return SUREFFT_OK;
}

/* On a batch axis, a signal or a filter of length 1 is repeated to the other's length. */
static surefft_status measure_batch_axis(const surefft_problem *given, sf_problem *problem,
                                         int axis) {
    const int64_t signals = given->shape[axis];
    const int64_t stated = given->filter_shape[axis];
    const int64_t filters = stated ? stated : 1;
    if (filters != 1 && filters != signals && (signals != 1 || filters < 0)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "filter_shape[%d] is %" PRId64 " on a batch axis of %" PRId64
                       "; make it that too, or 1 to share the filter",
                       axis, filters, signals);
    }
    problem->length[axis] = signals == 1 ? filters : signals;
    const int64_t members = problem->length[axis];
    const bool summed = given->result_shape[axis] == 1 && members > 1;
    static const char reason[] = "a batch axis keeps all its members, or sums two or more of them";
    SF_TRY(sf_check_length("result_start", axis, given->result_start[axis], 0, 0, reason));
    SF_TRY(sf_check_length("result_shape", axis, summed ? 0 : given->result_shape[axis], members,
                           members, reason));
    problem->summed |= (sf_axes)summed << axis;
    problem->side[SUREFFT_RESULT].length[axis] = summed ? 1 : members;
    problem->side[SUREFFT_FILTER].length[axis] = filters;
    problem->side[SUREFFT_SPECTRUM].length[axis] = filters;
    return SUREFFT_OK;
}

/* Along an axis on which one array has a single sample, the convolution only multiplies the other
 * by it. Such an axis joins the batch, so that its rows are independent members. A caller who sets
 * `lengths` there, or crops the result, gets a transform. */
static void make_batch_axis(sf_problem *problem, int axis, int64_t start, int64_t count) {
    const int64_t m = problem->side[SUREFFT_FILTER].length[axis];
    const bool reversed = m > 1 && problem->correlates;
    problem->transformed &= ~(1U << axis);
    problem->reversed |= (sf_axes)reversed << axis;
    problem->length[axis] = count;
    problem->first[axis] = reversed ? m - 1 - start : start;
    problem->side[SUREFFT_SPECTRUM].length[axis] = m;
}

static bool only_multiplies(const surefft_problem *given, int axis) {
    return given->lengths[axis] == 0 && (given->shape[axis] == 1) != (taps_of(given, axis) == 1) &&
           !is_cropped(given, axis);
}

/* The last listed axis that is still transformed, or -1 if there is none. */
static int find_real_axis(const surefft_problem *given) {
    for (int i = sf_listed_count(given) - 1; i >= 0; i--) {
        const int axis = sf_listed_axis(given, i);
        if (!only_multiplies(given, axis)) {
            return axis;
        }
    }
    return -1;
}

/* Padding costs time along every axis. So the ladder is for lines, and for planes that are so small
 * that compiling takes far longer than many runs. */
static bool takes_ladder(const surefft_problem *given) {
    int axes = 0;
    int64_t samples = 1;
    for (int i = 0; i < sf_listed_count(given); i++) {
        const int axis = sf_listed_axis(given, i);
        if (!only_multiplies(given, axis)) {
            axes++;
            samples = sf_product(samples, sf_max(given->shape[axis], taps_of(given, axis)));
        }
    }
    return axes == 1 || (axes == 2 && samples <= 1 << 22);
}

static surefft_status measure_axis(const surefft_problem *given, sf_problem *problem, int axis) {
    const bool circular = given->convolution == SUREFFT_CIRCULAR;
    const int64_t n = given->shape[axis];
    const int64_t m = taps_of(given, axis);
    stretch kept = stretch_of_mode(given, axis);
    SF_TRY(crop(given, problem, axis, &kept));
    const int64_t start = kept.start;
    problem->side[SUREFFT_RESULT].length[axis] = kept.count;
    problem->side[SUREFFT_FILTER].length[axis] = m;
    if (only_multiplies(given, axis)) {
        make_batch_axis(problem, axis, start, kept.count);
        return SUREFFT_OK;
    }
    const int64_t least =
        circular ? n : sf_max(sf_max(n, m), sf_max(n + m - 1 - start, start + kept.count));
    SF_TRY(sf_check_length("lengths", axis, given->lengths[axis],
                           circular ? least : sf_min(least, 2 * m), SF_MAX_BYTES,
                           "the convolution would wrap around"));
    SF_TRY(sf_check_length("lengths", axis, given->load || given->store ? given->lengths[axis] : 0,
                           least, SF_MAX_BYTES,
                           "shorter blocks would overlap, and callbacks see each sample once"));
    problem->blocked |= (sf_axes)(given->lengths[axis] > 0 && given->lengths[axis] < least) << axis;
    if (!circular && given->lengths[axis] == 0) {
        const bool laddered = takes_ladder(given);
        problem->laddered |= (sf_axes)laddered << axis;
        problem->length[axis] = laddered && least >= rungs[0]
                                    ? ladder_length(least)
                                    : fast_length(least, axis == problem->real_axis);
    }
    problem->first[axis] = start;
    return SUREFFT_OK;
}

/* Completes the transformed axes, once their lengths are final. Blocks are one more batch axis. */
static surefft_status place_results(sf_problem *problem) {
    if (problem->rank + __builtin_popcount(problem->blocked) > SUREFFT_MAX_RANK) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "lengths cuts %d axes into blocks, each of which counts as one more axis, "
                       "and there may be %d in all; merge some batch axes, or raise lengths",
                       __builtin_popcount(problem->blocked), SUREFFT_MAX_RANK);
    }
    for (int axis = 0; axis < problem->rank; axis++) {
        if (sf_has_axis(problem->transformed, axis)) {
            problem->side[SUREFFT_SPECTRUM].length[axis] = sf_problem_bins(problem, axis);
        }
        if (sf_has_axis(problem->transformed & ~problem->blocked, axis) &&
            problem->convolution != SUREFFT_CIRCULAR) {
            problem->first[axis] = sf_problem_place(problem, axis, problem->first[axis]);
        }
    }
    problem->laddered &= ~problem->blocked;
    return SUREFFT_OK;
}

static surefft_status check_taps(const surefft_problem *given, const sf_problem *problem) {
    const bool circular = given->convolution == SUREFFT_CIRCULAR;
    for (int i = 0; i < sf_listed_count(given); i++) {
        const int axis = sf_listed_axis(given, i);
        const int64_t period = sf_max(given->shape[axis], problem->length[axis]);
        SF_TRY(sf_check_length("filter_shape", axis, given->filter_shape[axis], 1,
                               circular ? period : SF_MAX_BYTES,
                               circular ? "a circular convolution's filter must fit in its period"
                                        : "it is the filter's length"));
    }
    return SUREFFT_OK;
}

surefft_status sf_problem_measure_convolution(const surefft_problem *given, sf_problem *problem) {
    int longer_signal = -1; /* an axis on which it is */
    int longer_filter = -1;
    SF_TRY(check_taps(given, problem));
    problem->real_axis = given->kind == SUREFFT_REAL ? find_real_axis(given) : -1;
    for (int axis = 0; axis < given->rank; axis++) {
        problem->side[SUREFFT_SIGNAL].length[axis] = given->shape[axis];
        if (!sf_has_axis(problem->transformed, axis)) {
            SF_TRY(measure_batch_axis(given, problem, axis));
            continue;
        }
        SF_TRY(measure_axis(given, problem, axis));
        const int64_t excess =
            sf_has_axis(problem->transformed, axis) ? taps_of(given, axis) - given->shape[axis] : 0;
        longer_signal = excess < 0 ? axis : longer_signal;
        longer_filter = excess > 0 ? axis : longer_filter;
    }
    if (given->convolution == SUREFFT_VALID && longer_signal >= 0 && longer_filter >= 0) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the signal is the longer on axis %d and the filter on axis %d, so no "
                       "sample is valid; use another mode, or a filter that fits in the signal",
                       longer_signal, longer_filter);
    }
    if (given->flags & SUREFFT_GATE_BEFORE) {
        sf_problem_add_gate(problem, SUREFFT_BEFORE, SUREFFT_SIGNAL, SF_AS_COMPUTED);
    }
    if (given->flags & SUREFFT_GATE_AFTER) {
        sf_problem_add_gate(problem, SUREFFT_AFTER, SUREFFT_RESULT, SF_AS_COMPUTED);
    }
    sf_problem_choose_blocks(given, problem);
    return place_results(problem);
}
