/* A program from stored tuning, from measuring, or else from the cost model. */
#ifndef SF_TUNE_H
#define SF_TUNE_H

#include "base/status.h"
#include "device/device.h"

/* What tuning did for a program. */
typedef struct {
    double tuned_seconds, default_seconds; /* 0 if it is not tuned */
    bool passed_over;                      /* an entry was stored, but does not apply */
    sf_outcome saving;
} sf_tuning;

/* Makes a program, and reports in a zeroed `tuning`. To measure, the device must be open. */
surefft_status sf_tuned_program_create(const sf_problem *problem, const sf_device *device,
                                       bool measures, sf_program *program, sf_tuning *tuning);

/* Prints the lines of a plan's text that are about tuning, if tuning played any part. */
void sf_tuning_print(FILE *out, const sf_tuning *tuning);

/* ---- key.c ---- */

typedef struct {
    char text[SUREFFT_TOKEN_BYTES];
} sf_token;

/* The token under which a problem's tuning is stored. Problems that call for the same passes have
 * the same one, however they were described. */
sf_token sf_tuning_token(const sf_problem *problem);

/* Whether a stored token, in any spelling, names this problem or one that has more directions. */
bool sf_tuning_token_serves(const char *token, const sf_problem *problem);

#endif
