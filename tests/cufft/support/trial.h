/* A transform as a cuFFT program describes it, with random input and the right output. It works out
 * every address by itself, and shares no code with the drop-in. */
#ifndef TRIAL_H
#define TRIAL_H

#include "interface.h"
#include "scalar.h"

#include <stdbool.h>

typedef struct {
    long long embed[3], stride, distance; /* the layout is basic if the stride is 0 */
} trial_layout;

typedef struct {
    int type, rank;
    long long n[3], batch;
    trial_layout layout[2]; /* of input and output */
    bool in_place;
    bool inverse; /* for complex types */
    uint64_t seed;
    verify_scalar half; /* if set, the data of a single-precision type has 16 bits */

    /* Filled in by trial_prepare. */
    size_t bytes[2]; /* that each end spans */
    char *input;     /* with NaN in its gaps */
    wide *expected;
    char title[256];
} trial;

void trial_prepare(trial *subject);
void trial_destroy(trial *subject);

bool trial_is_real(const trial *subject, int end);
int trial_direction(const trial *subject);

/* The elements along an axis of one end. */
long long trial_length(const trial *subject, int end, int axis);

/* Calls cufftMakePlanMany64, or another library's. */
result trial_plan(const trial *subject, __typeof__(cufftMakePlanMany64) *make, int handle,
                  size_t *work_bytes);

/* Likewise cufftXtMakePlanMany, for a trial of 16 bits. */
result trial_plan_half(const trial *subject, __typeof__(cufftXtMakePlanMany) *make, int handle,
                       size_t *work_bytes);

/* Relative L2 distances, from the right output and between two outputs; NaN if any value is. */
double trial_error(const trial *subject, const void *output);
double trial_distance(const trial *subject, const void *output, const void *other);

/* Twice the contract's bound, since few outputs scatter more than the 1024 that it pools. Data of
 * 16 bits adds its roundings. */
double trial_bound(const trial *subject);

/* The same for a library that computes in the type of the data. */
double trial_bound_as_stored(const trial *subject);

bool trial_expect(const trial *subject, const void *output);

/* Whether the gaps of an output that began as bytes of 0xff still are. */
bool trial_kept_gaps(const trial *subject, const void *output);

/* The trial's buffers on the current GPU, with the input in place and the rest 0xff. */
typedef struct {
    void *input, *output;
} trial_buffers;

trial_buffers trial_upload(const trial *subject);
void trial_free_buffers(trial_buffers buffers);

/* Waits for the GPU. The result is the caller's to free. */
void *download(const void *memory, size_t bytes);

/* Whether the buffers are still as trial_upload left them. */
bool trial_is_untouched(const trial *subject, trial_buffers buffers);

/* Expects the right output in the buffers, and frees them. */
bool trial_finish(const trial *subject, trial_buffers buffers);

#endif
