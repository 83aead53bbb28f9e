/* A record is one line of stored tuning: two times, a route, or the choices for one pass. */
#ifndef SF_RECORD_H
#define SF_RECORD_H

#include "passes/program.h"

typedef enum {
    SF_RECORD_TIME,
    SF_RECORD_ROUTE,
    SF_RECORD_PASS
} sf_record_kind;

/* It holds only int64_t, so that it can be compared as bytes. Other kinds' fields are zero. */
typedef struct {
    int64_t direction, kind;
    int64_t foreign; /* it has a field or a word that this release does not know */

    int64_t default_ns, tuned_ns;

    int64_t medium, axes, axis, digits[SF_MAX_DIGITS]; /* axis is 0 if there are no digits */

    int64_t kernel; /* from 1, in the order in which the direction first runs them */
    int64_t group;
    int64_t length, method, split, radices[SF_MAX_STAGES];
    int64_t lines, threads, blocks, staged[2], halved;
} sf_record;

typedef struct {
    int count;
    sf_record *record;
} sf_records;

surefft_status sf_records_add(sf_records *records, sf_record record);

sf_record sf_record_of_route(const sf_decision *decision);
sf_record sf_record_of_pass(int64_t direction, int64_t kernel, int64_t group,
                            const sf_recipe *recipe);

/* The decision that a route's record advises. */
sf_decision sf_record_decision(const sf_record *record);

void sf_record_print(FILE *out, const sf_record *record);

/* Takes apart a line whose words have one space between them. The message names only the cause. */
surefft_status sf_record_read(char *line, sf_record *record);

#endif
