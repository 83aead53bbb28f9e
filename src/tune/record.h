/* A record is one line of stored tuning: two times, a route, or the choices for one pass. */
#ifndef SF_RECORD_H
#define SF_RECORD_H

#include "passes/program.h"

typedef enum {
    SF_RECORD_TIME,
    SF_RECORD_ROUTE,
    SF_RECORD_PASS
} sf_record_kind;

/* A record holds only int64_t, so that it can be compared as bytes. Unused fields are 0. */
typedef struct {
    int64_t direction, kind;
    int64_t foreign; /* it has a field or a word that this release does not know */

    int64_t default_ns, tuned_ns;

    int64_t medium, axes, axis, digits[SF_MAX_DIGITS]; /* axis is 0 if there are no digits */

    int64_t kernel; /* from 1, in the order in which the direction first runs them */
    int64_t group;  /* the design's group_units */
    int64_t length, method, split, radices[SF_MAX_STAGES];
    int64_t lines, threads, blocks, separate[2], two_threads, cluster;
} sf_record;

typedef struct {
    int count;
    sf_record *record;
} sf_records;

surefft_status sf_records_add(sf_records *records, sf_record record);

void sf_record_print(FILE *out, const sf_record *record);

/* Parses a line whose words have one space between them. A message names only the cause. */
surefft_status sf_record_read(char *line, sf_record *record);

/* ---- recall.c ---- */

/* Returns the index of the first pass of a schedule that runs a kernel, or -1. */
int sf_schedule_find_kernel(const sf_schedule *schedule, int kernel);

/* Returns the design of the nth different kernel that a direction runs, from 1, or else NULL. */
sf_design *sf_program_kernel(const sf_program *program, int direction, int nth);

/* Returns the record of the choices in one recipe. */
sf_record sf_record_of_pass(int64_t direction, int64_t kernel, int64_t group,
                            const sf_recipe *recipe);

/* Appends a program's routes and passes. The caller frees records->record, even on failure. */
surefft_status sf_program_record(const sf_program *program, sf_records *records);

/* Makes the program that has just these routes and passes. Records only select among what the
 * planner offers: if it offers no such program, the result is false, with nothing to destroy. */
bool sf_program_recall(const sf_problem *problem, const sf_target *target, sf_records choices,
                       sf_program *program);

#endif
