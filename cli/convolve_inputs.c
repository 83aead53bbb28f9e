/* The types and axes of a convolution's two arrays. */
#include "convolve.h"

#include "report.h"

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

bool convolution_resolve(const convolution_request *asked, array *signal, array *filter,
                         job *work) {
    *work = (job){0};
    if (!choose_axes(asked, signal, filter, work) || !choose_types(asked, signal, filter, work)) {
        return false;
    }
    work->signal = *signal;
    work->filter = align(filter, signal);
    return true;
}
