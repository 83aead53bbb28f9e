/* Random plans. */
#ifndef DRAW_H
#define DRAW_H

#include "trial.h"

/* A run of this many seeds has one precision and two lengths, so that its kernels recur. */
enum {
    SEEDS_IN_FAMILY = 40,
    FIRST_HALF_SEED = 1000000,    /* from here on, data has 16 bits */
    FIRST_CALLBACK_SEED = 2000000 /* from here on it does not, and plans have callbacks */
};

/* Any rank, type, layout and placement whose result cuFFT defines. */
trial draw_trial(uint64_t seed);

#endif
