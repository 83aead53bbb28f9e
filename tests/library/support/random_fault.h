/* Mistakes drawn at random, each of which must get its own error. */
#ifndef RANDOM_FAULT_H
#define RANDOM_FAULT_H

#include "check.h"

/* Spoils one field of a valid problem, and expects no plan. */
void expect_fault_refused(uint64_t seed, const surefft_problem *problem);

/* Plans a valid problem, gives each of its runs one bad argument, and expects that nothing is
 * written. */
void expect_misuse_refused(uint64_t seed, const surefft_problem *problem);

#endif
