/* What the tests of split plans share: device lists, and f32 arrays with their right results. */
#ifndef SPLIT_SUPPORT_H
#define SPLIT_SUPPORT_H

#include "job.h"

/* So many GPUs, starting at the last and repeating if there are too few. Valid until the next call.
 */
const char *device_list(int count);

/* Ends the program if there can be no plan, since no test could go on. */
surefft_plan *plan_on(const char *devices, const char *token);

surefft_buffer host_buffer(void *data, size_t bytes);
surefft_buffer allocated(const surefft_plan *plan, surefft_side side);
surefft_part part_of(const surefft_plan *plan, surefft_side side, int index);

surefft_status run_from(const surefft_plan *plan, surefft_side side, const surefft_buffer *from,
                        const surefft_buffer *to, const surefft_run_options *options);

/* Packed random input for one side, and its transform by the CPU in f64. Of the options, that has
 * the kinds, the centering and a named window. */
typedef struct {
    const char *token;
    size_t input_bytes, output_bytes;
    float *input, *output; /* the latter is for the test to fill */
    double *wanted;
    double bound;
} sample;

sample sample_create(const char *token, surefft_side side);
void sample_destroy(sample *values);

/* The relative L2 error of the output, or NaN. Poisons the output again. */
double sample_error(const sample *values);
bool expect_sample(const sample *values);

/* Runs the verifier on host buffers. */
void expect_on_host(const char *devices, const char *token);

#endif
