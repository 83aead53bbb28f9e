/* The two ways of checking an open trial's values. */
#ifndef VERIFY_METHODS_H
#define VERIFY_METHODS_H

#include "trial.h"

/* Every output, against the reference transform. */
bool verify_exhaustively(verify_trial *trial);

/* A few outputs summed directly, and every point of a round trip. Needs no memory of its own. */
bool verify_by_samples(verify_trial *trial);

#endif
