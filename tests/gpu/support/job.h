/* One f32 transform or convolution, out of place, on memory that the test allocates itself in the
 * current context. A job knows the bits that its plan gives when it runs alone, and has compared
 * them with the CPU's result. Every job has data of its own. */
#ifndef JOB_H
#define JOB_H

#include "cuda_calls.h"

/* A job runs the inverse if its token says so. */
#define WITHOUT_SCRATCH "c2c:f32:3x240:axes=1:forward"
#define WITH_SCRATCH "r2c:f32:2x3x4x32:inverse"

typedef struct {
    const surefft_plan *plan;
    surefft_problem problem;
    surefft_buffer input, output;
    float *source, *expected; /* on the host */
    surefft_buffer factor;    /* the spectrum that a convolution is given */
    float *factor_source;
} job;

/* Ends the program if there can be no plan, since no test could go on. */
surefft_plan *plan_for(const char *token);

size_t scratch_bytes_of(const surefft_plan *plan);

surefft_buffer device_buffer(size_t bytes);

/* Values from -1 to 1. */
void fill_randomly(float *values, size_t count, uint64_t seed);

/* Leaves the output poisoned. */
job job_create(const surefft_plan *plan, const char *token);
void job_destroy(job *work);

surefft_status job_run(const job *work, void *stream, const surefft_buffer *scratch);

/* Whether the output has the expected bits, after all that is on the stream and waiting for nothing
 * else. Poisons the output again. */
bool job_is_done(const job *work, void *stream);

/* Likewise, whether it is still poisoned. */
bool job_is_untouched(const job *work, void *stream);

/* Plans the problem, checks one job of it, and frees everything. */
void expect_transform(const char *token);

/* Ends the capture, and returns an executable graph that has outlived the captured one. */
void *end_capture(void *stream);

#endif
