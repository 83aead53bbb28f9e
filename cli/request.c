/* The defaults and refusals of numpy.fft's fftn, ifftn, rfftn and irfftn, whose `s` is --n. */
#include "request.h"

#include "frames.h"
#include "report.h"

#include <inttypes.h>
#include <string.h>

bool request_resolve_axes(const request *asked, const array *input, job *work) {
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
        if (length == 1 && asked->kind == SUREFFT_DCT1) {
            return FAIL("axis %d would be transformed at length 1; --type 1 needs at least 2",
                        array_axis(input, axis));
        }
        work->lengths[i] = work->signal.shape[axis] = length;
        work->spectrum.shape[axis] = halved ? length / 2 + 1 : length;
    }
    return true;
}

/* The library pads a fused transform's input, and crops its result. */
static bool trim_sides(const request *asked, const array *input, job *work) {
    if (asked->kept.count && asked->kept.count != work->axis_count) {
        return FAIL("--keep lists %d; give one count for each transformed axis, %d in all",
                    asked->kept.count, work->axis_count);
    }
    array *read = asked->inverse ? &work->spectrum : &work->signal;
    array *result = job_result(asked, work);
    for (int i = 0; i < work->axis_count; i++) {
        const int axis = work->axes[i];
        const int64_t held = input->shape[axis];
        const int64_t kept = asked->kept.count ? asked->kept.values[i] : -1;
        if (kept != -1 && (kept < 1 || kept > result->shape[axis])) {
            return FAIL("--keep is %" PRId64 " on axis %d; give from 1 to the result's %" PRId64
                        ", or -1",
                        kept, array_axis(input, axis), result->shape[axis]);
        }
        result->shape[axis] = kept == -1 ? result->shape[axis] : kept;
        read->shape[axis] = held > 0 && held < read->shape[axis] ? held : read->shape[axis];
        const bool halved = asked->kind == SUREFFT_REAL && i == work->axis_count - 1;
        if (asked->inverse && asked->flags & SUREFFT_CENTERED && !halved && held > 0) {
            work->start[axis] = held / 2 - read->shape[axis] / 2;
        }
    }
    return true;
}

/* Real rows line up with their spectra only if the halved axis is the fastest. Along any other, in
 * place would be staged through a second copy, so it would save nothing. */
static bool lay_out(surefft_kind kind, job *work) {
    array *signal = &work->signal;
    const array *spectrum = &work->spectrum;
    if (!array_pack(&work->signal) || !array_pack(&work->spectrum)) {
        return FAIL("the transform is too large: it would span more than 2^63 bytes");
    }
    work->in_place = signal->type.kind == spectrum->type.kind &&
                     memcmp(signal->shape, spectrum->shape, sizeof signal->shape) == 0;
    if (kind == SUREFFT_REAL) {
        const int halved = work->axes[work->axis_count - 1];
        work->in_place = !work->fused && signal->strides[halved] == signal->type.bytes;
        for (int axis = 0; work->in_place && axis < halved; axis++) {
            signal->strides[axis] = spectrum->strides[axis];
        }
    }
    if (work->in_place) {
        signal->bytes = spectrum->bytes;
    }
    return true;
}

static bool resolve_types(const request *asked, element_type stored, job *work) {
    const bool is_complex = stored.kind == 'c', cosines = asked->kind >= SUREFFT_DCT1;
    if (asked->kind == SUREFFT_REAL && !asked->inverse && is_complex) {
        return FAIL("rfft needs real input, and this array is complex; use fft");
    }
    const bool reduced = asked->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE);
    work->signal.type = element_promote(stored, cosines ? is_complex : asked->kind != SUREFFT_REAL);
    work->spectrum.type = element_promote(stored, cosines ? is_complex : !reduced);
    if (!asked->half) {
        return true;
    }
    if (!element_is_half(stored)) {
        return FAIL("--half needs an array of float16");
    }
    if (work->signal.type.kind == 'c' || work->spectrum.type.kind == 'c') {
        return FAIL("NumPy has no complex float16, so --half needs dct, dst, or rfft with --output "
                    "power or magnitude");
    }
    work->signal.type = work->spectrum.type = element_half;
    return true;
}

static bool resolve_array(const request *asked, const array *input, job *work) {
    *work = (job){.signal = *input, .spectrum = *input};
    work->fused = asked->kind >= SUREFFT_DCT1 || asked->kept.count || asked->flags ||
                  asked->window || asked->frame;
    if (!resolve_types(asked, input->type, work) || !request_resolve_axes(asked, input, work)) {
        return false;
    }
    if ((asked->kind == SUREFFT_REAL || work->fused) && work->axis_count == 0) {
        return FAIL("this transform needs an axis, and the array has 0 dimensions");
    }
    return resolve_lengths(asked, input, work) &&
           (!work->fused || trim_sides(asked, input, work)) && lay_out(asked->kind, work);
}

bool request_resolve(const request *asked, const array *input, job *work) {
    if (!asked->frame) {
        return resolve_array(asked, input, work);
    }
    request along;
    array frames;
    return frames_describe(asked, input, &along, &frames) && resolve_array(&along, &frames, work) &&
           frames_lay_out(asked, input, work);
}

array *job_input(const request *asked, job *work) {
    return asked->inverse ? &work->spectrum : asked->frame ? &work->samples : &work->signal;
}

array *job_result(const request *asked, job *work) {
    return asked->inverse ? &work->signal : &work->spectrum;
}
