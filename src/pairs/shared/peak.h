/* A peak between samples. Whoever includes this has defined the type `scalar`. */
#ifndef SF_PEAK_H
#define SF_PEAK_H

/* The vertex of the parabola through a peak at `lag` and its neighbours. At the end of the range
 * of lags one neighbour is unknown. A correlation that is zero all round has no best lag. */
static inline scalar sf_refine_lag(scalar lag, scalar before, scalar peak, scalar after,
                                   int at_end) {
    const scalar bend = (peak - before) + (peak - after);
    if (peak == 0 && bend == 0) {
        return peak / bend;
    }
    return at_end || bend <= 0 ? lag : lag + (after - before) / (2 * bend);
}

#endif
