/* Short-time and chirp z-transforms drawn at random. */
#ifndef RANDOM_COMPOSITE_H
#define RANDOM_COMPOSITE_H

#include "check.h"

/* A small valid problem on the test's device. A custom window has no values, which the verifier
 * then makes up. */
surefft_problem random_composite(uint64_t *state);

#endif
