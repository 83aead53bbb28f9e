/* Computes the powers for `surefft spectrum`, and arranges them as a picture with its scales. */
#include "picture.h"
#include "run.h"
#include "spectrum.h"

#include <math.h>
#include <stdlib.h>

static const char per_sample[] = "Frequency (cycles per sample)";

/* A frame is drawn at the time of its middle. */
static void scale_spectrogram(const drawing *asked, picture *drawn) {
    const request *transform = &asked->transform;
    const bool timed = asked->rate > 0;
    const double rate = timed ? asked->rate : 1, spacing = rate / (double)transform->frame;
    const int64_t highest = (transform->frame - (transform->kind == SUREFFT_COMPLEX)) / 2;
    drawn->scale[0] =
        (picture_scale){timed ? "Frequency (Hz)" : per_sample, (double)highest * spacing, -spacing};
    drawn->scale[1] =
        (picture_scale){timed ? "Time (s)" : "Time (samples)", (double)transform->frame / 2 / rate,
                        (double)transform->hop / rate};
}

/* Time runs to the right and frequency upwards. An image's spectrum lies as the image does. */
static picture arrange(const drawing *asked, const array *powers) {
    const bool frames = asked->transform.frame;
    const int64_t *axes = asked->transform.axes.values;
    const int64_t directions[] = {axes[0] + frames, frames ? axes[0] : axes[1]};
    picture drawn = {.top_left = (const double *)powers->data,
                     .panels = 1,
                     .stretches = frames,
                     .range = (double)asked->range};
    for (int i = 0; i < 2; i++) {
        const int place = array_axis(powers, (int)directions[i]);
        drawn.count[i] = powers->shape[place];
        drawn.step[i] = (int64_t)(powers->strides[place] / sizeof(double));
    }
    for (int i = 0; i < 2 && !frames; i++) {
        const int64_t below = drawn.count[i] / 2;
        const double spacing = 1 / (double)drawn.count[i];
        drawn.scale[i] = (picture_scale){per_sample, (double)-below * spacing, spacing};
    }
    if (asked->channel_axis >= 0) {
        const int place = array_axis(powers, 2 * asked->channel_axis);
        drawn.panels = powers->shape[place];
        drawn.panel_step = (int64_t)(powers->strides[place] / sizeof(double));
    }
    if (frames) {
        scale_spectrogram(asked, &drawn);
        drawn.top_left += (drawn.count[0] - 1) * drawn.step[0];
        drawn.step[0] = -drawn.step[0];
    }
    return drawn;
}

/* Colours are relative to the peak, so the input may be scaled. Its squares then stay in range. */
static void remove_units(const array *input) {
    double *values = (double *)input->data;
    const size_t count = input->bytes / sizeof *values;
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(values[i]));
    }
    const int exponent = largest > 0 && isfinite(largest) ? ilogb(largest) : 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = ldexp(values[i], -exponent);
    }
}

bool spectrum_draw(drawing *asked, const npy_file *source, const output *sink) {
    const request *transform = &asked->transform;
    array wanted;
    int64_t start[ARRAY_MAX_RANK] = {0};
    job work;
    if (!spectrum_choose(asked, source, &wanted, start) ||
        !request_resolve(transform, &wanted, &work)) {
        return false;
    }
    array *input = job_input(transform, &work), *powers = job_result(transform, &work);
    surefft_plan *plan = NULL;
    bool done = run_plan(transform, &work, &plan) && array_allocate(input) &&
                array_allocate(powers) && npy_read_from(source, start, input);
    if (done) {
        remove_units(input);
        done = run_on_arrays(plan, transform, &work);
    }
    if (done) {
        const picture drawn = arrange(asked, powers);
        done = picture_write(&drawn, sink);
    }
    surefft_plan_destroy(plan);
    free(input->data);
    free(powers->data);
    return done;
}
