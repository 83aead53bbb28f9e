/* Suites: one case a line, as "group kind precision shape batch". Every axis of the shape is
 * transformed, in place, and the members of the batch follow one another. */
#ifndef BENCH_SUITE_H
#define BENCH_SUITE_H

#include <stdbool.h>
#include <surefft.h>

typedef struct {
    char group[64];
    char shape[160];         /* as written */
    surefft_problem problem; /* its axis 0 is the batch */
    size_t bytes;            /* of the array, padding included */
} bench_case;

typedef struct {
    bench_case *cases; /* the caller frees them */
    int count;
} bench_suite;

extern const char *const bench_kinds[2];
extern const char *const bench_precisions[2];

/* Both add to the suite, or return false having said on the standard error what is wrong. */
bool bench_suite_parse(const char *name, const char *text, bench_suite *suite);
bool bench_suite_read(const char *path, bench_suite *suite);

/* Keeps the cases of one group whose shapes contain some text. NULL stands for any. If there
 * are none, it returns false and changes nothing. */
bool bench_suite_select(bench_suite *suite, const char *group, const char *shape);

#endif
