/* A job done by cuFFT and elementwise kernels, on the job's own input, filter and output. */
#ifndef BENCH_OPTIONS_PIPELINE_H
#define BENCH_OPTIONS_PIPELINE_H

#include "cufft_calls.h"
#include "options/job.h"

/* What a careful user would try. */
typedef struct {
    int64_t lengths[CUFFT_MAX_RANK]; /* of the transformed axes, after as many ones as it takes */
    int64_t chunk;                   /* members at a time; a few can stay in the cache */
    bool late_window;                /* transform frames where they lie, and window their spectra */
} pipeline_choice;

enum {
    PIPELINE_FORWARD, /* of a whole chunk; the next plan is for the last, shorter one */
    PIPELINE_INVERSE = 2,
    PIPELINE_FILTER = 4,
    PIPELINE_PLANS
};

typedef struct {
    const options_job *job;
    pipeline_choice choice;
    int rank; /* of a transform */
    bool real;
    int64_t members;
    int64_t row_bins, bins; /* of a spectrum: in a row, and in all */
    int plans[PIPELINE_PLANS];
    bool planned[PIPELINE_PLANS];
    size_t area_bytes; /* cuFFT's work area, which the plans share */
    char *area;
    char *work;   /* a chunk's spectra, unless they lie in the output */
    char *factor; /* the filter's spectrum, or the window */
    double bytes; /* of those three */
} pipeline;

/* A kind of job. A function that returns false has said why on the standard error. */
typedef struct {
    bool (*fits)(const verify_geometry *geometry);
    bool (*prepare)(pipeline *p);
    bool (*transform_filter)(const pipeline *p); /* may be NULL */
    bool (*run_chunk)(const pipeline *p, int64_t first, int64_t count);
} pipeline_kind;

extern const pipeline_kind pipeline_convolution, pipeline_spectrogram;

/* Whether there is a pipeline for the job: it must be in f32, and have at most one batch axis,
 * before at most three transformed ones. */
bool pipeline_fits(const options_job *job);

/* Destroy it either way. */
bool pipeline_create(pipeline *p, const options_job *job, pipeline_choice choice);
void pipeline_destroy(pipeline *p);
bool pipeline_execute(const pipeline *p, bool with_filter);

/* The axis of the array that lengths[slot] belongs to, or -1 if that is one of the leading ones. */
int pipeline_axis(const verify_geometry *geometry, int slot);

/* ---- For the kinds ---- */

bool pipeline_allocate(pipeline *p, char **memory, int64_t bytes);

/* Plans `batch` members whose signals have rows of `pitch` elements and lie `distance` apart, or
 * packed if that is 0. Their spectra are packed. */
bool pipeline_plan(pipeline *p, int slot, int64_t batch, int64_t pitch, int64_t distance);

/* The same for a whole chunk, and for the last if it is shorter. */
bool pipeline_plan_chunks(pipeline *p, int slot, int64_t pitch, int64_t distance);

/* `count` members, which picks between those two. */
bool pipeline_transform(const pipeline *p, int slot, int64_t count, void *input, void *output);

#endif
