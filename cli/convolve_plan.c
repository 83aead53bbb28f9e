/* Describes a convolution of two arrays to the library, which decides which axes are transformed,
 * how the arrays broadcast and what is refused. The problem has the axes in the user's order, so
 * that the library's messages name them as the user does. */
#include "convolve.h"

#include "report.h"

#include <inttypes.h>

/* Arrays with more axes than the library takes have neighbouring batch axes merged into groups.
 * Otherwise each axis is a group of its own. Groups are counted slowest first, as places are. */
typedef struct {
    int count;
    int of_place[ARRAY_MAX_RANK]; /* -1 if the axis was dropped, because it has one element */
    int members[ARRAY_MAX_RANK];  /* how many axes each group has */
} grouping;

static bool is_listed(const job *work, int place) {
    for (int i = 0; i < work->axis_count; i++) {
        if (work->axes[i] == place) {
            return true;
        }
    }
    return false;
}

/* The signal is packed, so only the filter's strides can keep two axes apart. */
static bool can_merge(const job *work, int outer, int inner) {
    const int64_t *n = work->signal.shape, *m = work->filter.shape;
    const size_t *strides = work->filter.strides;
    if (is_listed(work, outer) || is_listed(work, inner)) {
        return false;
    }
    if (m[outer] == 1 || m[inner] == 1) {
        return m[outer] == m[inner];
    }
    return strides[outer] == strides[inner] * (size_t)m[inner] &&
           ((n[outer] == 1 && n[inner] == 1) || (n[outer] == m[outer] && n[inner] == m[inner]));
}

static grouping group_axes(const job *work) {
    const bool merges = work->signal.rank > SUREFFT_MAX_RANK;
    grouping groups = {0};
    int previous = -1;
    for (int place = 0; place < work->signal.rank; place++) {
        const bool single = work->signal.shape[place] == 1 && work->filter.shape[place] == 1;
        if (merges && single && !is_listed(work, place)) {
            groups.of_place[place] = -1;
            continue;
        }
        groups.count += !(merges && previous >= 0 && can_merge(work, previous, place));
        groups.of_place[place] = groups.count - 1;
        groups.members[groups.count - 1]++;
        previous = place;
    }
    return groups;
}

/* The problem's axis for a place that was not dropped. */
static int axis_of(const job *work, const grouping *groups, int place) {
    const int group = groups->of_place[place];
    return work->signal.column_major ? groups->count - 1 - group : group;
}

/* A group has the stride of its fastest axis. */
static void describe_array(const job *work, const grouping *groups, const array *values,
                           int64_t *shape, int64_t *strides) {
    for (int axis = 0; axis < groups->count; axis++) {
        shape[axis] = 1;
    }
    for (int place = 0; place < values->rank; place++) {
        if (groups->of_place[place] >= 0) {
            const int axis = axis_of(work, groups, place);
            shape[axis] *= values->shape[place];
            strides[axis] = (int64_t)(values->strides[place] / values->type.bytes);
        }
    }
}

static surefft_problem describe(const convolution_request *asked, const job *work,
                                const grouping *groups) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.kind = work->signal.type.kind == 'c' ? SUREFFT_COMPLEX : SUREFFT_REAL;
    problem.precision = element_precision(work->signal.type);
    problem.device = asked->common.device;
    problem.memory_limit = asked->common.memory_limit;
    problem.convolution = asked->mode;
    problem.flags =
        (asked->correlates ? SUREFFT_CORRELATE : 0U) | (asked->given ? SUREFFT_SPECTRUM_GIVEN : 0U);
    problem.rank = groups->count;
    describe_array(work, groups, &work->signal, problem.shape, problem.signal_strides);
    describe_array(work, groups, &work->filter, problem.filter_shape,
                   asked->given ? problem.spectrum_strides : problem.filter_strides);
    problem.axis_count = work->axis_count;
    for (int i = 0; i < work->axis_count; i++) {
        const int axis = axis_of(work, groups, work->axes[i]);
        problem.axes[i] = axis;
        if (asked->given) {
            problem.filter_shape[axis] = problem.shape[axis];
        }
    }
    return problem;
}

/* Asks the library for the shapes that follow from the problem. */
static bool measure(const job *work, surefft_problem problem, surefft_layout *spectrum,
                    surefft_layout *result) {
    problem.device = "cpu";
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_plan *plan = NULL;
    surefft_status status = surefft_plan_create(&problem, &plan);
    status = status ? status : surefft_plan_get_layout(plan, SUREFFT_SPECTRUM, spectrum);
    status = status ? status : surefft_plan_get_layout(plan, SUREFFT_RESULT, result);
    surefft_plan_destroy(plan);
    if (status != SUREFFT_OK && problem.rank < work->signal.rank) {
        return FAIL("%s (axes are counted after the arrays' %d were merged into %d)",
                    surefft_last_error(), work->signal.rank, problem.rank);
    }
    return succeeded(status);
}

static bool check_given_spectrum(const job *work, const grouping *groups,
                                 const surefft_layout *spectrum) {
    for (int i = 0; i < work->axis_count; i++) {
        const int place = work->axes[i];
        if (work->filter.shape[place] != spectrum->shape[axis_of(work, groups, place)]) {
            return FAIL("the spectrum has %" PRId64 " bins on axis %d, and the signal %" PRId64
                        " samples; lay it out as fft does, or for a real signal as rfft does",
                        work->filter.shape[place], array_axis(&work->signal, place),
                        work->signal.shape[place]);
        }
    }
    return true;
}

static void pack_column_major(const surefft_layout *side, int64_t *strides) {
    int64_t span = 1;
    for (int axis = 0; axis < side->rank; axis++) {
        strides[axis] = span;
        span *= side->shape[axis] ? side->shape[axis] : 1;
    }
}

/* Merged axes are given back the lengths of the array that spans them. */
static bool describe_result(const job *work, const grouping *groups, const surefft_layout *layout,
                            array *result) {
    *result = work->signal;
    for (int place = 0; place < result->rank; place++) {
        const int group = groups->of_place[place];
        if (group >= 0 && groups->members[group] == 1) {
            result->shape[place] = layout->shape[axis_of(work, groups, place)];
        } else if (result->shape[place] == 1) {
            result->shape[place] = work->filter.shape[place];
        }
    }
    return array_pack(result) || FAIL("the result would span more than 2^63 bytes");
}

bool convolution_plan(const convolution_request *asked, const job *work, surefft_plan **plan,
                      array *result) {
    const grouping groups = group_axes(work);
    if (groups.count > SUREFFT_MAX_RANK) {
        return FAIL("the arrays have %d dimensions, and still %d with neighbouring ones that are "
                    "not convolved merged; the limit is %d",
                    work->signal.rank, groups.count, SUREFFT_MAX_RANK);
    }
    surefft_problem problem = describe(asked, work, &groups);
    surefft_layout spectrum = SUREFFT_INIT(surefft_layout), layout = SUREFFT_INIT(surefft_layout);
    if (!measure(work, problem, &spectrum, &layout) ||
        (asked->given && !check_given_spectrum(work, &groups, &spectrum)) ||
        !describe_result(work, &groups, &layout, result)) {
        return false;
    }
    if (result->column_major) {
        pack_column_major(&layout, problem.result_strides);
        if (!asked->given) {
            pack_column_major(&spectrum, problem.spectrum_strides);
        }
    }
    problem.flags |= SUREFFT_COMPILE_IN_BACKGROUND; /* the one run waits if that is quicker */
    return succeeded(surefft_plan_create(&problem, plan));
}
