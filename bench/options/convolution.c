/* Pad, transform, multiply, transform back, crop. A circular convolution of the signal's own
 * lengths neither pads nor crops, and keeps its spectra in the result if they fit there. */
#include "device.h"
#include "options/box.h"
#include "options/pipeline.h"

enum {
    POINT_BYTES = 8
};

static bool fits(const verify_geometry *geometry) {
    const surefft_problem *problem = &geometry->problem;
    const uint32_t unsuited = SUREFFT_SIGNAL_STRIDED | SUREFFT_FILTER_STRIDED |
                              SUREFFT_GATE_BEFORE | SUREFFT_GATE_AFTER | SUREFFT_FILTER_GIVEN;
    bool packed =
        !(problem->flags & unsuited) && geometry->terms.count == 1 && !verify_keeps_part(problem);
    for (int axis = 0; axis < problem->rank; axis++) {
        packed &= !problem->signal_strides[axis] && !problem->filter_strides[axis] &&
                  !problem->result_strides[axis];
    }
    return packed;
}

static bool needs_padding(const pipeline *p, surefft_side side) {
    const verify_geometry *geometry = &p->job->geometry;
    bool differs = geometry->problem.convolution != SUREFFT_CIRCULAR;
    for (int slot = 0; slot < CUFFT_MAX_RANK; slot++) {
        const int axis = pipeline_axis(geometry, slot);
        differs |= axis >= 0 && geometry->side[side].shape[axis] != p->choice.lengths[slot];
    }
    return differs;
}

/* In elements: of the rows that cuFFT reads for one side. */
static int64_t pitch_of(const pipeline *p, surefft_side side) {
    const bool in_place =
        side == SUREFFT_SIGNAL && p->job->geometry.problem.flags & SUREFFT_IN_PLACE;
    return p->real && (in_place || needs_padding(p, side)) ? 2 * p->row_bins : p->choice.lengths[2];
}

static bool prepare(pipeline *p) {
    const int64_t filters = verify_members(&p->job->geometry, SUREFFT_FILTER);
    const int64_t pitch = pitch_of(p, SUREFFT_SIGNAL);
    const bool apart = needs_padding(p, SUREFFT_SIGNAL) || (p->real && pitch != 2 * p->row_bins);
    return pipeline_allocate(p, &p->factor, filters * p->bins * POINT_BYTES) &&
           pipeline_allocate(p, &p->work, apart ? p->choice.chunk * p->bins * POINT_BYTES : 0) &&
           pipeline_plan(p, PIPELINE_FILTER, filters, pitch_of(p, SUREFFT_FILTER), 0) &&
           pipeline_plan_chunks(p, PIPELINE_FORWARD, pitch, 0) &&
           pipeline_plan_chunks(p, PIPELINE_INVERSE, pitch, 0);
}

static float *member_of(const pipeline *p, surefft_side side, int64_t member) {
    return (float *)p->job->buffers[side].data + member * p->job->geometry.side[side].strides[0];
}

/* From the signal or the filter to padded members, or from those to the result. */
static bool copy_box(const pipeline *p, surefft_side side, void *from, void *to, int64_t count) {
    const verify_geometry *geometry = &p->job->geometry;
    const verify_array *array = &geometry->side[side];
    const bool crops = side == SUREFFT_RESULT;
    element_box box = {.shape = {(int)count}, .period = {(int)count}, .stored = {(int)count}};
    long long *own = crops ? box.to_strides : box.from_strides;
    long long *padded = crops ? box.from_strides : box.to_strides;
    own[0] = array->strides[0];
    padded[0] = 2 * p->bins;
    for (int slot = 0; slot < CUFFT_MAX_RANK; slot++) {
        const int axis = pipeline_axis(geometry, slot);
        const int floats = slot == CUFFT_MAX_RANK - 1 ? array->width : 1;
        const int period = (int)p->choice.lengths[slot] * floats;
        const int length = axis < 0 ? 1 : (int)array->shape[axis] * floats;
        const int lag = axis < 0 || !crops ? 0 : (int)verify_lag(geometry, axis) * floats;
        box.shape[slot + 1] = crops ? length : period;
        box.stored[slot + 1] = crops ? period : length;
        box.period[slot + 1] = period;
        box.first[slot + 1] = lag < 0 ? lag + period : lag;
        if (slot < CUFFT_MAX_RANK - 1) {
            own[slot + 1] = axis < 0 ? 0 : array->strides[axis];
            padded[slot + 1] = padded[slot] / period;
        }
    }
    const int64_t warps =
        count * box.shape[1] * box.shape[2] * ((box.shape[3] + BOX_SEGMENT - 1) / BOX_SEGMENT);
    return device_launch("copy_box", (warps + BLOCK_WARPS - 1) / BLOCK_WARPS,
                         (void *[]){&from, &to, &box});
}

static bool transform_filter(const pipeline *p) {
    void *filter = member_of(p, SUREFFT_FILTER, 0);
    const bool pads = needs_padding(p, SUREFFT_FILTER);
    const int64_t filters = verify_members(&p->job->geometry, SUREFFT_FILTER);
    return (!pads || copy_box(p, SUREFFT_FILTER, filter, p->factor, filters)) &&
           pipeline_transform(p, PIPELINE_FILTER, p->members, pads ? p->factor : filter, p->factor);
}

static bool multiply(const pipeline *p, void *spectra, int64_t first, int64_t count) {
    const verify_geometry *geometry = &p->job->geometry;
    const bool shared = verify_members(geometry, SUREFFT_FILTER) == 1;
    void *filter = p->factor + (shared ? 0 : first * p->bins * POINT_BYTES);
    unsigned points = (unsigned)(count * p->bins);
    unsigned filter_points = shared ? (unsigned)p->bins : points;
    const int64_t *n = p->choice.lengths;
    const float factor = (float)(1 / (double)(n[0] * n[1] * n[2]));
    float scale[] = {factor, geometry->problem.flags & SUREFFT_CORRELATE ? -factor : factor};
    return device_launch("multiply", (count * p->bins + BLOCK_POINTS - 1) / BLOCK_POINTS,
                         (void *[]){&spectra, &filter, &points, &filter_points, scale});
}

static bool run_chunk(const pipeline *p, int64_t first, int64_t count) {
    void *signal = member_of(p, SUREFFT_SIGNAL, first);
    void *result = member_of(p, SUREFFT_RESULT, first);
    void *spectra = p->work ? p->work : result;
    const bool pads = needs_padding(p, SUREFFT_SIGNAL);
    return (!pads || copy_box(p, SUREFFT_SIGNAL, signal, spectra, count)) &&
           pipeline_transform(p, PIPELINE_FORWARD, count, pads ? spectra : signal, spectra) &&
           multiply(p, spectra, first, count) &&
           pipeline_transform(p, PIPELINE_INVERSE, count, spectra, pads ? spectra : result) &&
           (!pads || copy_box(p, SUREFFT_RESULT, spectra, result, count));
}

const pipeline_kind pipeline_convolution = {fits, prepare, transform_filter, run_chunk};
