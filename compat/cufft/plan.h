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
    /* These are allocated by the first run that needs them. */
    surefft_buffer late_scratch; /* of an oversized variant */
    surefft_buffer input_copy;   /* for runs whose output overlaps their input */
    bool has_run;
} variant;

/* What an exported function does with a plan. */
typedef enum {
    CALL_MAKING,
    CALL_CALLBACK,
    CALL_SHARED_SIZE,
    CALL_GPUS,
    CALL_POLICY,
    CALL_WORK_AREA,
    CALL_DESCRIPTOR,
    SETUP_CALLS, /* counts those above, which a run depends on */
    CALL_RUN,
    CALL_OTHER
} call_kind;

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
    failure failures[SETUP_CALLS]; /* of the latest call of each kind */

    bool made; /* the rest has been filled in */
    transform transform;
    size_t work_bytes;      /* on each GPU, as the caller was told */
    variant variants[2][2]; /* by in place, then inverse */
} plan;

/* For a run whose function names no type. */
enum {
    ANY_TYPE = 0
};

/* These set the size of the work area on each GPU, unless `bytes` is NULL. plan_make also makes
 * the plan, and the others leave it as it is. */
result plan_make(plan *self, const request *asked, size_t *bytes);
result plan_estimate(const plan *self, const request *asked, size_t *bytes);
void plan_get_work_bytes(const plan *self, size_t *bytes);

/* Makes the variants anew, after a change to work_limit or to a callback. A failure leaves the old
 * ones. */
result plan_remake(plan *self);

/* Call this after a change to work_area. A variant that can use the area gives up its own scratch,
 * and one that no longer can gets some. */
result plan_adopt_work_areas(plan *self);

/* Frees all that the plan holds. */
void plan_clear(plan *self);

result plan_check_made(const plan *self);

/* Waits for all work on the plan's GPUs, whichever plan queued it. */
result plan_wait(const plan *self);

/* Finds a variant, and makes it on first use. The library allows that during a graph capture. */
result plan_find_variant(plan *self, bool in_place, bool inverse, variant **found);

/* Whether a variant needs scratch, and the caller has supplied enough on every GPU. */
bool plan_has_work_areas(const plan *self, const variant *subject);

/* Logs an event, such as "runs", with the variant's token. */
void plan_log_variant(const plan *self, const variant *subject, const char *event);

/* ---- run.c ---- */

/* Refuses a run if the latest call of that kind failed, since the run would not do what the program
 * asked. */
result plan_check_call(const plan *self, call_kind needed);

/* Checks the direction that a run was called with. As in cuFFT, the plan's type prevails. */
result plan_check_run(const plan *self, int type, int direction, bool *inverse);

/* Runs a variant. `input` and `output` are arrays, with a buffer for each GPU. */
result plan_run(plan *self, variant *chosen, bool inverse, surefft_buffer *input,
                surefft_buffer *output);

#endif
