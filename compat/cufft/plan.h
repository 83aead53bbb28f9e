/* What a handle stands for. cuFFT learns the placement and the direction only when a plan runs,
 * while the library wants them beforehand, so a plan is up to four of the library's: its variants.
 */
#ifndef DROPIN_PLAN_H
#define DROPIN_PLAN_H

#include "callbacks.h"
#include "report.h"

#include <pthread.h>

typedef struct {
    surefft_plan *plan;
    bool in_place, inverse;
    bool measured; /* by a dry run, which takes as long as the rest of planning */
    size_t scratch_bytes;
    bool borrows_scratch; /* it has none but the work area */
    bool oversized;       /* its arrays and scratch exceed the GPU: see oversized.h */
    surefft_buffer late_scratch;
    bool has_run;
} variant;

/* What an exported function does with a plan. */
typedef enum {
    STEP_MAKING,
    STEP_CALLBACK,
    STEP_SHARED_SIZE,
    STEP_GPUS,
    STEP_POLICY,
    STEP_WORK_AREA,
    STEP_DESCRIPTOR,
    SETUP_STEPS, /* counts those above, which a run depends on */
    STEP_RUN,
    STEP_OTHER
} step;

typedef struct {
    pthread_mutex_t lock;
    int handle;
    bool manual;       /* the caller supplies the work area */
    size_t work_limit; /* a variant that needs more keeps scratch of its own */
    long long properties[PROPERTY_HOST_THREADS + 1];
    void *stream;
    int gpu_count; /* 0 until they are chosen */
    int gpu[MOST_GPUS];
    void *work_area[MOST_GPUS];
    callback callbacks[2];         /* by end */
    failure failures[SETUP_STEPS]; /* of the latest attempt at each step */

    bool made; /* the rest has been filled in */
    transform transform;
    size_t work_bytes;      /* on each GPU, as the caller was told */
    variant variants[2][2]; /* by in place, then inverse */
} plan;

/* For a run whose function names no type. */
enum {
    ANY_TYPE = 0
};

/* These give the size of the work area on each GPU, if `bytes` is set. Only the first plans. */
result plan_make(plan *self, const request *asked, size_t *bytes);
result plan_estimate(const plan *self, const request *asked, size_t *bytes);
void plan_get_work_bytes(const plan *self, size_t *bytes);

/* Makes the variants anew, after a change to work_limit or to a callback. A failure leaves the old
 * ones. */
result plan_remake(plan *self);

/* After a change to work_area: a variant that can use it gives up its own scratch, and the reverse.
 */
result plan_adopt_work_areas(plan *self);

/* Frees all that the plan holds. */
void plan_clear(plan *self);

result plan_check_made(const plan *self);

/* Refuses a run if that step has failed, since the run would not do what the program asked. */
result plan_check_step(const plan *self, step needed);

/* For all work on its GPUs, whichever plan queued it. */
result plan_wait(const plan *self);

/* Checks the direction that a run was called with. As in cuFFT, the plan's type prevails. */
result plan_check_run(const plan *self, int type, int direction, bool *inverse);

/* Makes it on first use. That may be during a graph capture, which the library allows. */
result plan_find_variant(plan *self, bool in_place, bool inverse, variant **found);

/* The buffers are arrays, with one for each GPU. */
result plan_run(plan *self, variant *chosen, bool inverse, surefft_buffer *input,
                surefft_buffer *output);

#endif
