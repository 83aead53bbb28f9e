/* The state of one measurement. measure.c proposes programs, and comparison.c times them. */
#ifndef SF_MEASURE_H
#define SF_MEASURE_H

#include "tune/candidates.h"
#include "tune/record.h"
#include "tune/timer.h"

enum {
    SF_MOST_TRIALS = 64
};

typedef struct {
    sf_program program;
    int route;      /* the trial that this one varies; for a route, itself */
    int kernel;     /* the one whose design it changes, or -1 */
    double seconds; /* of all its directions */
} sf_trial;

typedef struct {
    const sf_problem *problem;
    const sf_device *device;
    sf_timer timer;
    sf_kernel_set kernels;
    int runs; /* in each timing */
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

/* Takes a whole measurement. The caller frees records->record, even after a failure. */
surefft_status sf_measure(const sf_problem *problem, const sf_device *device, sf_records *records);

#endif
