/* Times programs for one problem, and samples their output, on random arrays of its own. It has its
 * own stream, and its context must be current in every call. */
#ifndef SF_RIG_H
#define SF_RIG_H

#include "cuda/engine.h"

typedef struct {
    const sf_problem *problem;
    sf_context context;
    cu_stream stream;
    cu_event events[2];
    char *memory; /* the noise, then the arrays */
    size_t noise_bytes, array_bytes;
    sf_region side[SF_SIDES], scratch;
} sf_rig;

/* The caller closes it, even after a failure. */
surefft_status sf_rig_open(sf_rig *rig, const sf_problem *problem, const sf_context *context);
void sf_rig_close(sf_rig *rig);

/* A program, and the engine that was made for it without scratch. */
typedef struct {
    const sf_program *program;
    void *engine;
} sf_entrant;

/* Gives the arrays the same random values each time. */
surefft_status sf_rig_fill(sf_rig *rig);

/* The mean seconds of that many runs in a row. */
surefft_status sf_rig_time(sf_rig *rig, sf_entrant entrant, sf_direction direction, int runs,
                           double *seconds);

/* Stretches of the output, the same ones each time, the first and the last among them. */
typedef struct {
    int count;
    double value[1 << 17];
} sf_sample;

/* Fills the arrays, and runs once. */
surefft_status sf_rig_sample(sf_rig *rig, sf_entrant entrant, sf_direction direction,
                             sf_sample *sample);

/* The relative L2 distance, of the values that did not overflow in both. */
double sf_sample_distance(const sf_sample *expected, const sf_sample *found);

#endif
