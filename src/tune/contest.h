/* The state of one measurement. measure.c proposes programs, and contest.c times them. */
#ifndef SF_CONTEST_H
#define SF_CONTEST_H

#include "tune/record.h"
#include "tune/rig.h"
#include "tune/trials.h"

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
    const sf_target *target;
    sf_rig rig;
    sf_stock stock;
    int runs; /* in each timing */
    int count, timed;
    sf_trial trial[SF_MOST_TRIALS]; /* the first is the default */
    sf_sample samples[2];
} sf_contest;

/* Compiles and times the trials that are new. */
surefft_status sf_contest_heat(sf_contest *contest);

/* Times the default and a challenger in turn, and appends a record of each direction's times. If
 * the challenger is faster beyond doubt it checks its output, and appends its choices too. */
surefft_status sf_contest_final(sf_contest *contest, const sf_program *challenger,
                                sf_records *records);

/* Holds a whole contest. The caller frees records->record, even after a failure. */
surefft_status sf_measure(const sf_problem *problem, const sf_target *target, int ordinal,
                          sf_records *records);

#endif
