/* The callbacks of a plan. The library runs them as they are, by SUREFFT_CUFFT_SIGNATURE. */
#ifndef DROPIN_CALLBACKS_H
#define DROPIN_CALLBACKS_H

#include "transform.h"

typedef struct {
    char *copy; /* of the LTO-IR and the name, which `code` points to; NULL if there is none */
    surefft_callback code;
    int type;
    void *caller_info[MOST_GPUS];
} callback;

/* Stores each element of 32 or 64 bits at its offset. The library refuses an output that overlaps
 * itself unless a callback stores it, whereas cuFFT runs such a transform. */
extern const surefft_callback plain_store;

/* Refuses callbacks, which are given by end, that do not suit a transform on that many GPUs. */
result callbacks_check(const callback callbacks[2], const transform *subject, int gpu_count);

#endif
