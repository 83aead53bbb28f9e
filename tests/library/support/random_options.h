/* The part of a random problem that lies around its transform. */
#ifndef RANDOM_OPTIONS_H
#define RANDOM_OPTIONS_H

#include "check.h"

/* Gives a valid problem of default strides another kind or precision, padding, a window, a filter
 * and the like, and keeps it valid. No side gets more than a few times larger or smaller. A custom
 * window has no values, which the verifier then makes up. */
void random_options(uint64_t *state, surefft_problem *problem);

#endif
