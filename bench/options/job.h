/* One of our plans, with random input on its device and the means to check its output. A function
 * that returns false has said why on the standard error. */
#ifndef BENCH_OPTIONS_JOB_H
#define BENCH_OPTIONS_JOB_H

#include "samples.h"

typedef struct {
    surefft_plan *plan;
    verify_geometry geometry;
    verify_direction direction; /* forward, or convolve */
    surefft_buffer buffers[VERIFY_SIDES];
    surefft_buffer pristine; /* the signal, if a run overwrites it */
    surefft_buffer host;     /* as large as the largest side */
    verify_samples samples;
    double bytes; /* that it takes on the device, besides its input, filter and output */
} options_job;

/* Close it either way. */
bool job_open(options_job *job, const surefft_problem *problem);
void job_close(options_job *job);

/* Brings back the input, if a run overwrites it. */
bool job_restore(const options_job *job);

/* `with_filter` has a convolution transform its filter first. */
bool job_run(const options_job *job, bool with_filter);

/* Fills with NaN the output, if it has a buffer of its own. */
bool job_poison(const options_job *job);

/* Brings the output to `host`, and returns its element zero there; NULL if that fails. */
const void *job_fetch(const options_job *job);

#endif
