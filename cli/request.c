/* The defaults and refusals of numpy.fft's fftn, ifftn, rfftn and irfftn, whose `s` is --n. */
#include "request.h"

#include "frames.h"
#include "report.h"

#include <inttypes.h>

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

/* A real transform halves the last Fourier axis that is listed. */
static bool resolve_kinds(const request *asked, job *work) {
    if (asked->kinds.count && asked->kinds.count != work->axis_count) {
        return FAIL("--kinds lists %d; give one kind for each transformed axis, %d in all",
                    asked->kinds.count, work->axis_count);
    }
    work->halved = -1;
    for (int i = 0; i < work->axis_count; i++) {
        work->kinds[i] =
            asked->kind >= SUREFFT_DCT1 ? asked->kind : (surefft_kind)asked->kinds.values[i];
        if (asked->kind == SUREFFT_REAL && !work->kinds[i]) {
            work->halved = work->axes[i];
        }
    }
    return true;
}

static bool resolve_lengths(const request *asked, const array *input, job *work) {
    for (int i = 0; i < work->axis_count; i++) {
        const int axis = work->axes[i];
        const bool halved = axis == work->halved;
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
        if (length == 1 && work->kinds[i] == SUREFFT_DCT1) {
            return FAIL("axis %d would be transformed at length 1; a cosine transform of type 1 "
                        "needs at least 2",
                        array_axis(input, axis));
        }
        work->lengths[i] = work->signal.shape[axis] = length;
        work->spectrum.shape[axis] = halved ? length / 2 + 1 : length;
    }
    return true;
}

/* Shortens the result to --keep, and sets *cropped if that leaves anything out. */
static bool crop_result(const request *asked, job *work, bool *cropped) {
    if (asked->kept.count && asked->kept.count != work->axis_count) {
        return FAIL("--keep lists %d; give one count for each transformed axis, %d in all",
                    asked->kept.count, work->axis_count);
    }
    array *result = job_result(asked, work);
    for (int i = 0; i < asked->kept.count; i++) {
        const int axis = work->axes[i];
        const int64_t whole = result->shape[axis];
        const int64_t kept = asked->kept.values[i] == -1 ? whole : asked->kept.values[i];
        if (kept < 1 || kept > whole) {
            return FAIL("--keep is %" PRId64 " on axis %d; give from 1 to the result's %" PRId64
                        ", or -1",
                        kept, array_axis(result, axis), whole);
        }
        *cropped |= kept < whole;
        result->shape[axis] = kept;
    }
    return true;
}

/* Both sides share an array if the result is whole and can lie where the input does. Real rows
 * line up with their spectra only if the halved axis is the fastest. Along any other, in place
 * would be staged through a second copy, so it would save nothing. */
static bool lay_out(job *work, bool cropped) {
    array *signal = &work->signal;
    const array *spectrum = &work->spectrum;
    if (!array_pack(&work->signal) || !array_pack(&work->spectrum)) {
        return FAIL("the transform is too large: it would span more than 2^63 bytes");
    }
    const bool lines_up =
        work->halved < 0
            ? signal->type.kind == spectrum->type.kind
            : spectrum->type.kind == 'c' && signal->strides[work->halved] == signal->type.bytes;
    work->in_place = lines_up && !cropped;
    if (work->in_place) {
        for (int axis = 0; axis < work->halved; axis++) {
            signal->strides[axis] = spectrum->strides[axis];
        }
        signal->bytes = spectrum->bytes;
    }
    return true;
}

/* Shortens the side that is read to what the file holds, since the library pads it. In place it
 * keeps its strides, and so lies in a corner of the shared array. */
static void trim_input(const request *asked, const array *input, job *work) {
    array *read = asked->inverse ? &work->spectrum : &work->signal;
    const bool centered = asked->inverse && asked->flags & SUREFFT_CENTERED;
    /* An inverse with missing bins needs scratch between its axes. In place that is saved by
     * passing the zeros that the shared array holds already. */
    if (work->in_place && asked->inverse && !centered) {
        return;
    }
    for (int i = 0; i < work->axis_count; i++) {
        const int axis = work->axes[i];
        const int64_t held = input->shape[axis];
        read->shape[axis] = held > 0 && held < read->shape[axis] ? held : read->shape[axis];
        if (centered && !work->kinds[i] && axis != work->halved && held > 0) {
            work->start[axis] = held / 2 - read->shape[axis] / 2;
        }
    }
    if (!work->in_place) {
        array_pack(read);
    }
}

static bool resolve_types(const request *asked, element_type stored, job *work) {
    const bool is_complex = stored.kind == 'c', halves = work->halved >= 0;
    if (asked->kind == SUREFFT_REAL && !asked->inverse && is_complex) {
        return FAIL("rfft needs real input, and this array is complex; use fft");
    }
    if (asked->kind == SUREFFT_REAL && !halves && is_complex) {
        return FAIL("with no Fourier axis irfft needs real input, and this array is complex; use "
                    "ifft");
    }
    const bool complex_signal = asked->kind == SUREFFT_COMPLEX || (is_complex && !halves);
    const bool reduced = asked->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE);
    work->signal.type = element_promote(stored, complex_signal);
    work->spectrum.type = element_promote(stored, (complex_signal || halves) && !reduced);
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
    if (!request_resolve_axes(asked, input, work) || !resolve_kinds(asked, work)) {
        return false;
    }
    if ((asked->kind != SUREFFT_COMPLEX || asked->window) && work->axis_count == 0) {
        return FAIL("this transform needs an axis, and the array has 0 dimensions");
    }
    bool cropped = false;
    if (!resolve_types(asked, input->type, work) || !resolve_lengths(asked, input, work) ||
        !crop_result(asked, work, &cropped) || !lay_out(work, cropped)) {
        return false;
    }
    trim_input(asked, input, work);
    return true;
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
