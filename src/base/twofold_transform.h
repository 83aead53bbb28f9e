/* The transform that makes the spectra of convolution filters, in more precision than they keep. */
#ifndef SF_TWOFOLD_TRANSFORM_H
#define SF_TWOFOLD_TRANSFORM_H

#include "base/odometer.h"
#include "base/twofold.h"
#include "surefft.h"

/* Transforms n normalised values forward, in place. Their magnitudes must be at most 1, n at most
 * 2^17, and its prime factors below 64. `places` then counts through where bins 0, 1, ... lie. */
surefft_status sf_twofold_transform(sf_twofold *values, int n, sf_odometer *places);

#endif
