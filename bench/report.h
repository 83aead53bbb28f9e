/* The output: a table between tabs, with everything else in lines that start with #. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "measure.h"

void bench_report_header(const bench_setup *setup);
void bench_report_case(const bench_setup *setup, const bench_case *item,
                       const bench_result *result);

/* There is one result for each case. */
void bench_report_groups(const bench_suite *suite, const bench_result *results);

/* A tab, and the value unless it is NaN. */
void bench_report_column(double value, int decimals, bool scientific);

#endif
