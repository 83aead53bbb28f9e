/* Cut and window frames, transform them in place, and take each bin's power. With a late window
 * cuFFT reads the overlapping frames where they lie, and the last kernel mixes neighbouring bins.
 */
#include "device.h"
#include "matrix.h"
#include "options/box.h"
#include "options/pipeline.h"

#include <stdlib.h>

/* By window: what a bin keeps of itself, of its neighbours, and of theirs. */
static const double mixtures[][3] = {
    [SUREFFT_NO_WINDOW] = {1, 0, 0},
    [SUREFFT_HANN] = {0.5, -0.25, 0},
    [SUREFFT_HAMMING] = {0.54, -0.23, 0},
    [SUREFFT_BLACKMAN] = {0.42, -0.25, 0.04},
};

static bool fits(const verify_geometry *geometry) {
    const surefft_problem *problem = &geometry->problem;
    const verify_array *signal = &geometry->side[SUREFFT_SIGNAL];
    return problem->kind == SUREFFT_REAL && problem->rank == 2 && !geometry->transformed[0] &&
           problem->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE) &&
           !(problem->flags & (SUREFFT_IN_PLACE | SUREFFT_SPECTRUM_STRIDED)) &&
           !problem->spectrum_shape[1] && !problem->spectrum_strides[0] &&
           !problem->spectrum_strides[1] && signal->strides[0] > 0 && signal->strides[1] == 1;
}

static bool upload_window(pipeline *p) {
    const verify_matrix matrix = verify_matrix_of(&p->job->geometry, VERIFY_FORWARD, 1);
    const size_t bytes = (size_t)matrix.inputs * sizeof(float);
    float *window = malloc(bytes);
    for (int64_t j = 0; window && j < matrix.inputs; j++) {
        window[j] = (float)verify_input_weight(&matrix, j);
    }
    const bool uploaded = device_succeeded(!window, "malloc") &&
                          pipeline_allocate(p, &p->factor, (int64_t)bytes) &&
                          device_copy(p->factor, window, bytes);
    free(window);
    return uploaded;
}

static bool prepare(pipeline *p) {
    const int64_t hop = p->job->geometry.side[SUREFFT_SIGNAL].strides[0];
    if (!pipeline_allocate(p, &p->work, p->choice.chunk * p->bins * 2 * (int64_t)sizeof(float))) {
        return false;
    }
    return p->choice.late_window
               ? pipeline_plan_chunks(p, PIPELINE_FORWARD, p->choice.lengths[2], hop)
               : upload_window(p) && pipeline_plan_chunks(p, PIPELINE_FORWARD, 2 * p->bins, 0);
}

static bool cut_frames(const pipeline *p, float *signal, int64_t count) {
    const verify_geometry *geometry = &p->job->geometry;
    void *frames = p->work;
    void *window = p->factor;
    unsigned pitch = (unsigned)(2 * p->bins);
    unsigned floats = (unsigned)count * pitch;
    unsigned samples = (unsigned)verify_matrix_of(geometry, VERIFY_FORWARD, 1).inputs;
    long long hop = geometry->side[SUREFFT_SIGNAL].strides[0];
    return device_launch("cut_frames", (floats + BLOCK_POINTS - 1) / BLOCK_POINTS,
                         (void *[]){&signal, &frames, &window, &floats, &samples, &pitch, &hop});
}

static bool detect_bins(const pipeline *p, int64_t first, int64_t count) {
    const verify_geometry *geometry = &p->job->geometry;
    void *spectra = p->work;
    float *powers = (float *)p->job->buffers[SUREFFT_SPECTRUM].data + first * p->bins;
    unsigned points = (unsigned)(count * p->bins);
    int length = (int)p->choice.lengths[2];
    int takes_root = (geometry->problem.flags & SUREFFT_MAGNITUDE) != 0;
    const double *mixture = mixtures[p->choice.late_window ? geometry->problem.window : 0];
    float taps[3];
    for (int i = 0; i < 3; i++) {
        taps[i] = (float)(mixture[i] * geometry->scale[VERIFY_FORWARD]);
    }
    return device_launch(
        "detect_bins", (points + BLOCK_POINTS - 1) / BLOCK_POINTS,
        (void *[]){&spectra, &powers, &points, &length, &taps[0], &taps[1], &taps[2], &takes_root});
}

static bool run_chunk(const pipeline *p, int64_t first, int64_t count) {
    float *signal = (float *)p->job->buffers[SUREFFT_SIGNAL].data +
                    first * p->job->geometry.side[SUREFFT_SIGNAL].strides[0];
    const bool late = p->choice.late_window;
    return (late || cut_frames(p, signal, count)) &&
           pipeline_transform(p, PIPELINE_FORWARD, count, late ? (void *)signal : p->work,
                              p->work) &&
           detect_bins(p, first, count);
}

const pipeline_kind pipeline_spectrogram = {fits, prepare, NULL, run_chunk};
