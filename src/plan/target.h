/* What the planner knows of a device. */
#ifndef SF_TARGET_H
#define SF_TARGET_H

#include "surefft.h"

#include <stdbool.h>

typedef struct {
    bool gpu;

    /* The CPU. */
    int threads;
    int vector_bytes;

    /* A GPU. Limits are for one multiprocessor unless they say "block". */
    int architecture; /* 90 for sm_90 */
    int shared_bytes, block_shared_bytes, reserved_shared_bytes;
    int registers, resident_threads, resident_blocks;
    int f64_slowdown; /* how many f32 operations take the time of one f64 operation */
    int processors;
    int cache_bytes; /* of the second level, for all of them */
} sf_target;

/* The published limits of an architecture, for planning without the device. */
surefft_status sf_target_for_architecture(int architecture, sf_target *target);

/* The most complex points that one line may take up in a tile, padding for convolution included. */
int sf_target_capacity(const sf_target *target, int scalar_bytes);

#endif
