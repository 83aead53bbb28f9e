/* Suites: one case a line, as "group kind precision shape batch". Every axis of the shape is
 * transformed, and the members of the batch follow one another. Cases are in place, unless the
 * header line names a further column "placement", which then holds "in-place" or "out-of-place".
 * Without a header, a sixth column of "out-of-place" has the same meaning. */
#ifndef BENCH_SUITE_H
#define BENCH_SUITE_H

#include <stdbool.h>
#include <surefft.h>

typedef struct {
    char group[64];
    char shape[160];         /* as written */
    surefft_problem problem; /* its axis 0 is the batch */
    size_t bytes;            /* of the spectrum, which is the larger side */
} bench_case;

typedef struct {
    bench_case *cases; /* the caller frees them */
    int count;
} bench_suite;

extern const char *const bench_kinds[2];
extern const char *const bench_precisions[2];
extern const char *const bench_placements[2];

static inline bool bench_is_out_of_place(const bench_case *item) {
    return !(item->problem.flags & SUREFFT_IN_PLACE);
}

/* Both add to the suite, or return false having said on the standard error what is wrong. */
bool bench_suite_parse(const char *name, const char *text, bench_suite *suite);
bool bench_suite_read(const char *path, bench_suite *suite);

/* Keeps the cases of one group whose shapes contain some text. NULL stands for any. If there
 * are none, it returns false and changes nothing. */
bool bench_suite_select(bench_suite *suite, const char *group, const char *shape);

#endif
