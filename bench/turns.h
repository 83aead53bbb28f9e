/* Times variants that take turns run by run, so that all meet the same clock speed and caches. */
#ifndef BENCH_TURNS_H
#define BENCH_TURNS_H

#include <stdbool.h>

enum {
    BENCH_MOST_TIMES = 10
};

/* Gives every variant a turn, and writes the times that it takes, in milliseconds. */
typedef bool bench_round(void *comparison, double times[BENCH_MOST_TIMES]);

/* The median of each time, over at least 11 rounds after warming up. False if a round fails. */
bool bench_take_turns(bench_round *play, void *comparison, double medians[BENCH_MOST_TIMES]);

#endif
