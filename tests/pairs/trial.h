/* A problem of pairs with random data, run on the test's device and compared with direct sums. */
#ifndef PAIRS_TRIAL_H
#define PAIRS_TRIAL_H

#include "test.h"

#include <surefft_pairs.h>

typedef struct {
    surefft_pairs_problem problem;
    surefft_pairs_plan *plan;
    surefft_pairs_info info;
    size_t scalar_bytes;
    /* On the host, by surefft_pairs_array. They may be changed before a run. */
    surefft_buffer host[SUREFFT_PAIRS_COUNTS + 1];
    surefft_buffer device[SUREFFT_PAIRS_COUNTS + 1];
} trial;

/* Returns SUREFFT_TEST_SEED, or else 0. Each seed gives other data, and other random problems. */
unsigned short trial_seed(void);

/* In f32. */
surefft_pairs_problem trial_problem(surefft_pairs_output output, int64_t signals, int64_t windows,
                                    int64_t samples, uint32_t flags);

/* 0 to 3 are the orders, 4 is a rectangle, and 5 a list of the first five signals. */
surefft_pairs_problem trial_with_set(surefft_pairs_problem problem, int set);

/* On the test's device, unless the problem names one. False if it cannot be planned. A quarter of
 * the mask is set, and the windows behind that are NaN. The result is NaN. */
bool trial_open(const surefft_pairs_problem *problem, trial *opened);
void trial_close(trial *t);

/* Others are numbered after the signals. */
double trial_sample(const trial *t, int64_t signal, int64_t window, int64_t sample);
void trial_set_sample(const trial *t, int64_t signal, int64_t window, int64_t sample, double value);
bool trial_is_missing(const trial *t, int64_t signal, int64_t window);

/* Real number `index` of a row of the host's result. */
double trial_result(const trial *t, int64_t row, int64_t index);
void trial_poison(const trial *t);

/* Options that name the others, the mask and the counts among `arrays`, if the plan takes them. */
surefft_pairs_run_options trial_options(const trial *t, const surefft_buffer *arrays);

void trial_upload(const trial *t);
void trial_download(const trial *t);

/* Uploads, runs all the pairs, and downloads. */
bool trial_run(const trial *t);

/* The two signals of a row, counted without the library. */
void trial_pair(const trial *t, int64_t row, int64_t pair[2]);

/* Expects the host's result to be `times` the direct sums, within the contract's bound. */
bool trial_check(const trial *t, int times);

/* All of the above. */
void check_problem(surefft_pairs_problem problem);

#endif
