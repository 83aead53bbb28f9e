/* Repeats rounds, and takes medians. */
#include "turns.h"

#include "timing.h"

enum {
    WARM_UP_RUNS = 2,
    LEAST_RUNS = 11,
    MOST_RUNS = 301,
    ENOUGH_MS = 50 /* short cases are noisy, so they run on until this much has passed */
};

bool bench_take_turns(bench_round *play, void *comparison, double medians[BENCH_MOST_TIMES]) {
    double rounds[MOST_RUNS][BENCH_MOST_TIMES] = {0};
    double deadline = 0;
    int runs = -WARM_UP_RUNS;
    for (; runs < LEAST_RUNS || (runs < MOST_RUNS && bench_wall_ms() < deadline); runs++) {
        deadline = runs == 0 ? bench_wall_ms() + ENOUGH_MS : deadline;
        if (!play(comparison, rounds[runs < 0 ? 0 : runs])) {
            return false;
        }
    }
    for (int which = 0; which < BENCH_MOST_TIMES; which++) {
        double times[MOST_RUNS];
        for (int run = 0; run < runs; run++) {
            times[run] = rounds[run][which];
        }
        medians[which] = bench_median(times, runs);
    }
    return true;
}
