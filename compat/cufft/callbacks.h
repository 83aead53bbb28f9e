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

/* Refuses callbacks, which are given by end, that do not suit a transform on that many GPUs. */
result callbacks_check(const callback callbacks[2], const transform *subject, int gpu_count);

#endif
