/* The half-complex and Hartley kinds, as rearrangements of the bins X of a real transform.
 *
 *     half-complex   y[k] = Re X[k]              y[n - k] = Im X[k]
 *     Hartley        y[k] = Re X[k] - Im X[k]    y[n - k] = Re X[k] + Im X[k]
 *
 * Bins 0 and n/2 are real, and are stored once. */
#ifndef FFTW_DROPIN_HALFCOMPLEX_H
#define FFTW_DROPIN_HALFCOMPLEX_H

#include "request.h"

/* The reals are a packed array of outer x length x inner. The bins have length/2 + 1 instead. */
typedef struct {
    int kind;
    int64_t outer, length, inner;
} halfcomplex_axis;

void halfcomplex_from_bins(const halfcomplex_axis *along, pair *bins, real *reals);
void halfcomplex_to_bins(const halfcomplex_axis *along, const real *reals, pair *bins);

#endif
