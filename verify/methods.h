/* The ways of checking the values of an open trial, in a direction that it runs. */
#ifndef VERIFY_METHODS_H
#define VERIFY_METHODS_H

#include "trial.h"

/* Every output, against the reference transform. */
bool verify_exhaustively(verify_trial *trial, verify_direction direction);

/* A few outputs summed directly, and every point of a round trip. Needs no memory of its own. */
bool verify_by_samples(verify_trial *trial, verify_direction direction);

/* Every output of a convolution with a filter of a few taps. Needs no memory of its own, but
 * neither the filter nor its spectrum may overlap itself. */
bool verify_by_taps(verify_trial *trial);

#endif
