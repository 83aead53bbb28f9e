/* A GPU's program from stored tuning, from measuring, or else from the cost model. */
#ifndef SF_TUNE_H
#define SF_TUNE_H

#include "base/status.h"
#include "plan/program.h"

/* What tuning did for a program. */
typedef struct {
    double tuned_seconds, default_seconds; /* 0 if it is not tuned */
    bool passed_over;                      /* an entry was stored, but does not apply */
    sf_outcome saving;
} sf_tuning;

/* As sf_program_create. `tuning` starts zeroed. */
surefft_status sf_tuned_program_create(const sf_problem *problem, const sf_target *target,
                                       int ordinal, sf_program *program, sf_tuning *tuning);

/* Nothing, if tuning played no part. */
void sf_tuning_print(FILE *out, const sf_tuning *tuning);

#endif
