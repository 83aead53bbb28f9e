/* Problems drawn at random from everything that a description can say. */
#ifndef RANDOM_PROBLEM_H
#define RANDOM_PROBLEM_H

#include "check.h"

/* A valid problem on the test's device, with about `elements` elements at most, and no workspace
 * limit. One side may overlap itself. */
surefft_problem random_problem(uint64_t seed, int64_t elements);

/* Likewise, with what random_options() adds. */
surefft_problem random_problem_with_options(uint64_t seed, int64_t elements);

#endif
