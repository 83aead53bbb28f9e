/* The defaults and refusals of numpy.fft's fftn, ifftn, rfftn and irfftn, whose `s` is --n. */
#include "request.h"

#include "report.h"

#include <inttypes.h>

static bool resolve_axes(const request *asked, const array *input, job *work) {
    const int rank = input->rank, listed = asked->axes.count, lengths = asked->lengths.count;
    if (listed && lengths && listed != lengths) {
        return FAIL("--axes lists %d and --n lists %d; give one length for each axis", listed,
                    lengths);
    }
    if (lengths > rank) {
        return FAIL("--n lists %d, but the array has %d dimensions", lengths, rank);
    }
    work->axis_count = listed ? listed : lengths ? lengths : rank;
    bool seen[ARRAY_MAX_RANK] = {false};
    for (int i = 0; i < work->axis_count; i++) {
        const int64_t given = listed ? asked->axes.values[i] : i - work->axis_count;
        if (given < -rank || given >= rank) {
            return FAIL("axis %" PRId64 " is out of range: the array has %d dimensions", given,
                        rank);
        }
        const int axis = (int)(given < 0 ? given + rank : given);
        if (seen[axis]) {
            return FAIL("axis %d is repeated in --axes; list each axis once", axis);
        }
        seen[axis] = true;
        work->axes[i] = array_axis(input, axis);
    }
    return true;
}

static bool resolve_lengths(const request *asked, const array *input, job *work) {
    for (int i = 0; i < work->axis_count; i++) {
        const int axis = work->axes[i];
        const bool halved = asked->kind == SUREFFT_REAL && i == work->axis_count - 1;
        int64_t length = input->shape[axis];
        if (asked->lengths.count && asked->lengths.values[i] != -1) {
            length = asked->lengths.values[i];
        } else if (!asked->lengths.count && halved && asked->inverse &&
                   __builtin_mul_overflow(length - 1, 2, &length)) {
            length = INT64_MAX; /* refused below as too large */
        }
        if (length < 1) {
            return FAIL("axis %d would be transformed at length %" PRId64
                        "; give it a length of at least 1 with --n",
                        array_axis(input, axis), length);
        }
        work->signal.shape[axis] = length;
        work->spectrum.shape[axis] = halved ? length / 2 + 1 : length;
    }
    return true;
}

/* Real rows line up with their spectra only if the halved axis is the fastest. Along any other, in
 * place would be staged through a second copy, so it would save nothing. */
static bool lay_out(surefft_kind kind, job *work) {
    if (!array_pack(&work->signal) || !array_pack(&work->spectrum)) {
        return FAIL("the transform is too large: it would span more than 2^63 bytes");
    }
    work->in_place = true;
    if (kind == SUREFFT_REAL) {
        const int halved = work->axes[work->axis_count - 1];
        work->in_place = work->signal.strides[halved] == work->signal.type.bytes;
        for (int axis = 0; work->in_place && axis < halved; axis++) {
            work->signal.strides[axis] = work->spectrum.strides[axis];
        }
    }
    if (work->in_place) {
        work->signal.bytes = work->spectrum.bytes;
    }
    return true;
}

bool request_resolve(const request *asked, const array *input, job *work) {
    const bool is_real = asked->kind == SUREFFT_REAL;
    if (is_real && !asked->inverse && input->type.kind == 'c') {
        return FAIL("rfft needs real input, and this array is complex; use fft");
    }
    *work = (job){.signal = *input, .spectrum = *input};
    work->signal.type = element_promote(input->type, !is_real);
    work->spectrum.type = element_promote(input->type, true);
    if (!resolve_axes(asked, input, work)) {
        return false;
    }
    if (is_real && work->axis_count == 0) {
        return FAIL("a real transform needs an axis, and the array has 0 dimensions");
    }
    return resolve_lengths(asked, input, work) && lay_out(asked->kind, work);
}
