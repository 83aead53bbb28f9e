/* The transform that makes the spectra of convolution filters, in more precision than they keep. */
#ifndef SF_TWOFOLD_TRANSFORM_H
#define SF_TWOFOLD_TRANSFORM_H

#include "base/odometer.h"
#include "base/twofold.h"
#include "surefft.h"

enum {
    SF_TWOFOLD_LONGEST = 1 << 17
};

/* Transforms n normalised values forward, in place. Neither n nor the sum of their magnitudes may
 * exceed SF_TWOFOLD_LONGEST, and n's prime factors must be below 64. `places` then counts through
 * where bins 0, 1 and so on lie. */
surefft_status sf_twofold_transform(sf_twofold *values, int n, sf_odometer *places);

#endif
