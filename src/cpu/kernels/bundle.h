/* One vector of a tile's lines, as the hooks see it. */
#ifndef SF_BUNDLE_H
#define SF_BUNDLE_H

#include "cpu/kernels/move.h"
#include "plan/pass.h"

typedef struct {
    const sf_pattern *pattern;
    const sf_arguments *arguments;
    const int32_t *places[2];
    const sf_location *at; /* by line; if there are fewer lines than lanes, the last is repeated */
    scalar factor[2][2];   /* by end and part */
    point *line;
    point *spectra; /* in order, for a form that mixes */
} bundle;

#endif
