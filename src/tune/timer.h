/* Times programs for one problem, and samples their output, on random arrays and a stream of its
 * own. */
#ifndef SF_TIMER_H
#define SF_TIMER_H

#include "device/device.h"

typedef struct {
    const sf_problem *problem;
    const sf_device *device;
    sf_resources resources; /* its scratch holds the noise, then the arrays */
    void *events[2];
    size_t noise_bytes, array_bytes;
    sf_region side[SF_SIDES], scratch;
} sf_timer;

/* The device must be open. The caller closes the timer, even after a failure. */
surefft_status sf_timer_open(sf_timer *timer, const sf_problem *problem, const sf_device *device);
void sf_timer_close(sf_timer *timer);

/* A program, and the engine that was made for it without scratch. */
typedef struct {
    const sf_program *program;
    void *engine;
} sf_loaded_program;

/* Gives the arrays the same random values each time. */
surefft_status sf_timer_fill(sf_timer *timer);

/* The mean seconds of that many runs in a row. */
surefft_status sf_timer_time(sf_timer *timer, sf_loaded_program loaded, sf_direction direction,
                             int runs, double *seconds);

/* Stretches of the output, the same ones each time, the first and the last among them. */
typedef struct {
    int count;
    double value[1 << 17];
} sf_sample;

/* Fills the arrays, and runs once. */
surefft_status sf_timer_sample(sf_timer *timer, sf_loaded_program loaded, sf_direction direction,
                               sf_sample *sample);

/* The relative L2 distance, of the values that did not overflow in both. */
double sf_sample_distance(const sf_sample *expected, const sf_sample *found);

#endif
