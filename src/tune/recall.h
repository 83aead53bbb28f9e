/* From a program to the records of its choices, and back. */
#ifndef SF_RECALL_H
#define SF_RECALL_H

#include "tune/record.h"

/* The design of the nth different kernel that a direction runs, from 1; NULL past the last. */
const sf_design *sf_program_kernel(const sf_program *program, int direction, int nth);

/* Appends the routes and the passes. The caller frees records->record, even after a failure. */
surefft_status sf_program_record(const sf_program *program, sf_records *records);

/* Makes the program that has just these routes and passes. Records only select among what the
 * planner offers: if it offers no such program, the result is false, with nothing to destroy. */
bool sf_program_recall(const sf_problem *problem, const sf_target *target, sf_records choices,
                       sf_program *program);

#endif
