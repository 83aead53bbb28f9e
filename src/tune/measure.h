/* The state of one measurement. measure.c proposes programs, and comparison.c times them. */
#ifndef SF_MEASURE_H
#define SF_MEASURE_H

#include "device/gpu/design.h"
#include "tune/record.h"
#include "tune/timer.h"

enum {
    SF_MOST_TRIALS = 64
};

/* A program that is timed. */
typedef struct {
    sf_program program;
    int base;       /* the trial whose designs this one varies, or else this trial itself */
    int kernel;     /* the kernel whose design differs from the base's, or -1 */
    double seconds; /* the time of all its directions together */
} sf_trial;

typedef struct {
    const sf_problem *problem;
    const sf_device *device;
    sf_timer timer;
    /* A program with no steps has every trial's kernels, so that all cores compile them at once. */
    sf_program all;
    sf_loaded_program kernels;
    int runs; /* how many runs one timing takes */
    int count, timed;
    sf_trial trial[SF_MOST_TRIALS]; /* the first is the default */
    sf_sample samples[2];
} sf_measurement;

/* Compiles and times the trials that are new. */
surefft_status sf_measurement_time_trials(sf_measurement *measurement);

/* Times the default and the best trial in turn, and appends a record of each direction's times. If
 * that trial is faster beyond doubt it checks its output, and appends its choices too. */
surefft_status sf_measurement_compare(sf_measurement *measurement, const sf_program *best,
                                      sf_records *records);

/* Measures a problem, and appends the result. The caller frees records->record, even on failure. */
surefft_status sf_measure(const sf_problem *problem, const sf_device *device, sf_records *records);

#endif
