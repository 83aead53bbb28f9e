/* The types and shapes of a convolution's two arrays. Messages name axes as the user sees them. */
#include "convolve.h"

#include "report.h"

#include <inttypes.h>

/* The filter with the signal's rank and order of axes. Axes that it lacks are the user's first. */
static array align(const array *filter, const array *signal) {
    array seen = *filter;
    seen.rank = signal->rank;
    seen.column_major = signal->column_major;
    for (int axis = 0; axis < signal->rank; axis++) {
        const int own = axis - (signal->rank - filter->rank);
        const int place = array_axis(signal, axis);
        seen.shape[place] = own < 0 ? 1 : filter->shape[array_axis(filter, own)];
        seen.strides[place] = own < 0 ? 0 : filter->strides[array_axis(filter, own)];
    }
    return seen;
}

static bool choose_axes(const convolution_request *asked, const array *signal, const array *filter,
                        job *work) {
    if (signal->rank == 0) {
        return FAIL("a convolution needs an axis, and the signal has 0 dimensions");
    }
    if (filter->rank > signal->rank) {
        return FAIL("the filter has %d dimensions, and the signal only %d", filter->rank,
                    signal->rank);
    }
    if (filter->bytes == 0) {
        return FAIL("the filter is empty");
    }
    if (!request_resolve_axes(&asked->common, signal, work)) {
        return false;
    }
    /* Only a given spectrum shows which axis is halved, and the fastest is best. */
    for (int i = 0, *last = &work->axes[work->axis_count - 1]; i < work->axis_count; i++) {
        if (!asked->given && work->axes[i] > *last) {
            const int later = work->axes[i];
            work->axes[i] = *last;
            *last = later;
        }
    }
    return true;
}

static bool choose_types(const convolution_request *asked, array *signal, array *filter,
                         const job *work) {
    const int last = work->axes[work->axis_count - 1];
    const bool halved = align(filter, signal).shape[last] == signal->shape[last] / 2 + 1;
    const bool is_complex =
        signal->type.kind == 'c' || (asked->given ? !halved : filter->type.kind == 'c');
    const element_type first = element_promote(signal->type, is_complex);
    const element_type second = element_promote(filter->type, is_complex);
    element_type common = asked->given || first.bytes > second.bytes ? first : second;
    if (asked->common.half) {
        if (!element_is_half(signal->type) || is_complex ||
            !(asked->given || element_is_half(filter->type))) {
            return FAIL("--half needs a signal and a filter of float16, and a real result");
        }
        common = element_half;
    }
    signal->type = common;
    filter->type = asked->given ? element_promote(common, true) : common;
    return (array_pack(signal) && array_pack(filter)) ||
           FAIL("the arrays are too large: they would span more than 2^63 bytes");
}

static bool check_convolved_axes(const convolution_request *asked, const job *work) {
    int longer[2] = {-1, -1}; /* an axis on which the signal is, and one on which the filter is */
    for (int i = 0; i < work->axis_count; i++) {
        const int axis = array_axis(&work->signal, work->axes[i]);
        const int64_t n = work->signal.shape[work->axes[i]], m = work->filter.shape[work->axes[i]];
        const bool halved = work->signal.type.kind == 'f' && i == work->axis_count - 1;
        if (n == 0) {
            return FAIL("the signal has no samples on axis %d", axis);
        }
        if (asked->given && m != (halved ? n / 2 + 1 : n)) {
            return FAIL("the spectrum has %" PRId64 " bins on axis %d, and the signal %" PRId64
                        " samples; lay it out as fft does, or for a real signal as rfft does",
                        m, axis, n);
        }
        if (asked->mode == SUREFFT_CIRCULAR && m > n) {
            return FAIL("the filter has %" PRId64 " samples on axis %d, but a circular one must "
                        "fit in the signal's %" PRId64,
                        m, axis, n);
        }
        longer[m > n] = m != n ? axis : longer[0];
    }
    return asked->mode != SUREFFT_VALID || longer[0] < 0 || longer[1] < 0 ||
           FAIL("the signal is the longer on axis %d and the filter on axis %d, so no sample is "
                "valid; use another --mode",
                longer[0], longer[1]);
}

static bool broadcast(const convolution_request *asked, job *work, int place) {
    array *signal = &work->signal, *filter = &work->filter;
    array *single = filter->shape[place] == 1 ? filter : signal;
    if (signal->shape[place] == filter->shape[place]) {
        return true;
    }
    /* SciPy's "same" has the signal's shape even there, and so drops all filters but one. */
    if (single->shape[place] != 1 || (single == signal && asked->mode == SUREFFT_SAME)) {
        return FAIL("axis %d is not convolved, so the filter's length there must be 1 or the "
                    "signal's %" PRId64 "; it is %" PRId64,
                    array_axis(signal, place), signal->shape[place], filter->shape[place]);
    }
    single->shape[place] = (single == signal ? filter : signal)->shape[place];
    single->strides[place] = 0;
    return true;
}

bool convolution_resolve(const convolution_request *asked, array *signal, array *filter,
                         job *work) {
    *work = (job){.fused = true};
    if (!choose_axes(asked, signal, filter, work) || !choose_types(asked, signal, filter, work)) {
        return false;
    }
    work->signal = *signal;
    work->filter = align(filter, signal);
    bool convolved[ARRAY_MAX_RANK] = {false};
    for (int i = 0; i < work->axis_count; i++) {
        convolved[work->axes[i]] = true;
    }
    for (int place = 0; place < signal->rank; place++) {
        if (!convolved[place] && !broadcast(asked, work, place)) {
            return false;
        }
    }
    array whole = work->signal;
    return (array_pack(&whole) || FAIL("the result would span more than 2^63 bytes")) &&
           check_convolved_axes(asked, work);
}
