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

/* Allocates the arrays on an open device. The caller closes the timer, even after a failure. */
surefft_status sf_timer_open(sf_timer *timer, const sf_problem *problem, const sf_device *device);
void sf_timer_close(sf_timer *timer);

/* A program, and the engine that was made for it without scratch. */
typedef struct {
    const sf_program *program;
    const sf_device *device;
    void *engine;
} sf_loaded_program;

/* Loads a program in place of what `loaded` held, which is nothing if it is zeroed. Unload it even
 * after a failure. Unloading returns `status`, and keeps the message that goes with it. */
surefft_status sf_program_load(const sf_program *program, const sf_device *device,
                               sf_loaded_program *loaded);
surefft_status sf_program_unload(sf_loaded_program loaded, surefft_status status);

/* Gives the arrays the same random values each time. */
surefft_status sf_timer_fill(sf_timer *timer);

/* Measures the mean time of that many runs in a row. */
surefft_status sf_timer_time(sf_timer *timer, sf_loaded_program loaded, sf_direction direction,
                             int runs, double *seconds);

/* Stretches of an output. They are the same each time, and include its first and its last. */
typedef struct {
    int count;
    double value[1 << 17];
} sf_sample;

/* Fills the arrays, runs the program once, and takes a sample of its output. */
surefft_status sf_timer_sample(sf_timer *timer, sf_loaded_program loaded, sf_direction direction,
                               sf_sample *sample);

/* Returns the relative L2 distance of two samples, without values that overflowed in both. */
double sf_sample_distance(const sf_sample *expected, const sf_sample *found);

#endif
