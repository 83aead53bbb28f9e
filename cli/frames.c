/* Samples after the last whole frame are left out. */
#include "frames.h"

#include "report.h"

#include <inttypes.h>
#include <string.h>

/* Gives the axis at `place` a twin. The frames come first, as the user sees the axes. */
static int split_axis(array *values, int place) {
    const size_t later = (size_t)(values->rank++ - place);
    memmove(&values->shape[place + 1], &values->shape[place], later * sizeof *values->shape);
    memmove(&values->strides[place + 1], &values->strides[place], later * sizeof *values->strides);
    return place + values->column_major;
}

bool frames_describe(const request *asked, const array *input, request *along, array *frames) {
    *along = *asked;
    along->axes = asked->axes.count ? asked->axes : (integer_list){1, {-1}};
    job whole;
    if (!request_resolve_axes(along, input, &whole)) {
        return false;
    }
    const int place = whole.axes[0];
    if (input->shape[place] < asked->frame) {
        return FAIL("--frame is %" PRId64 ", but axis %d has %" PRId64 " samples", asked->frame,
                    array_axis(input, place), input->shape[place]);
    }
    if (input->rank == ARRAY_MAX_RANK) {
        return FAIL("the array has %d dimensions, so its frames cannot have one more", input->rank);
    }
    *frames = *input;
    frames->shape[place] = asked->frame;
    frames->shape[split_axis(frames, place)] =
        (input->shape[place] - asked->frame) / asked->hop + 1;
    along->axes.values[0] = array_axis(input, place) + 1;
    return true;
}

bool frames_lay_out(const request *asked, const array *input, job *work) {
    const int place = work->axes[0] - !input->column_major;
    work->samples = *input;
    work->samples.type = work->signal.type;
    if (!array_pack(&work->samples)) {
        return FAIL("the signal is too large: it would span more than 2^63 bytes");
    }
    array frames = work->samples;
    const int outer = split_axis(&frames, place);
    frames.strides[outer] *= work->signal.shape[outer] > 1 ? (size_t)asked->hop : 0;
    memcpy(work->signal.strides, frames.strides, sizeof frames.strides);
    work->in_place = false;
    return true;
}
