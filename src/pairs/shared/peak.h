/* A peak between samples. Whoever includes this has defined the type `scalar`. */
#ifndef SF_PEAK_H
#define SF_PEAK_H

#include "pairs/shared/scales.h"

/* Values of a correlation that differ by no more than this may differ by rounding alone, so they
 * count as equal. `norms` is the sum, over a pair's windows, of the products of their norms. */
static inline scalar sf_tie_margin(const sf_method_of_pairs *method, double norms) {
    return (scalar)(norms * method->tie_margin);
}

/* The top of a broad peak has several values within the margin. The lowest lag of those lies on a
 * gentle flank, from which the search climbs to the top. A plateau starts with a steeper rise. */
static inline int sf_is_flank(scalar before, scalar value, scalar margin) {
    return value - before <= 8 * margin;
}

/* The vertex of the parabola through a peak at `lag` and its neighbours. At the end of the range
 * of lags one neighbour is unknown. The vertex stays within half a sample, even if a
 * neighbour is the larger by rounding. `margin` is that of a tie at the lowest lag, where a flat
 * circle has its peak, and otherwise 0. */
static inline scalar sf_refine_lag(scalar lag, scalar before, scalar peak, scalar after,
                                   scalar margin, int at_end) {
    const scalar bend = (peak - before) + (peak - after);
    if (at_end || bend <= 2 * margin) {
        return lag;
    }
    return lag + sf_within_one((after - before) / bend) / 2;
}

#endif
