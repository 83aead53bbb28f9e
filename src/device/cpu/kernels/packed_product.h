/* Multiplies a packed real row by a convolution's spectrum, between its two transforms. One sweep
 * unpacks bins k and n - k, multiplies them, and packs them again. */
#ifndef SF_PACKED_PRODUCT_H
#define SF_PACKED_PRODUCT_H

#include "device/cpu/kernels/shuffles.h"

/* Returns the conjugate of a bin's product. `sign` is that of the filter's imaginary parts. */
SF_INLINE point conjugated_product(point bin, point filter, scalar sign) {
    return conjugate(times_each(bin, (point){{filter.re, filter.im * sign}}));
}

/* Both arrays have bin k and then bin n - k. `root` is w(k, 2 n). The bins come out doubled. */
SF_INLINE void multiply_pair(point bins[2], const point filter[2], point root, scalar sign) {
    point low = bins[0];
    point high = bins[1];
    unpack(&low, &high, times_each(minus(low, conjugate(high)), root));
    low = conjugated_product(low, filter[0], sign);
    high = conjugated_product(high, filter[1], sign);
    unpack(&low, &high, times_each(minus(low, conjugate(high)), root));
    bins[0] = conjugate(low);
    bins[1] = conjugate(high);
}

/* `row` has the n bins of the packed row, and `filter` the n + 1 bins of a real one. */
static void multiply_packed_row(number *row, int64_t n, const number *filter, const number *roots,
                                scalar sign) {
    const scalar first = 2 * (row->re + row->im) * filter[0].re;
    const scalar last = 2 * (row->re - row->im) * filter[n].re;
    *row = (number){first + last, first - last};
    int64_t k = 1;
    for (; 2 * (k + SF_LANES - 1) <= n; k += SF_LANES) {
        const int64_t mirror = n - k - SF_LANES + 1;
        point bins[2] = {load_point(row + k), backwards(load_point(row + mirror))};
        const point factors[2] = {load_point(filter + k), backwards(load_point(filter + mirror))};
        multiply_pair(bins, factors, load_point(roots + k), sign);
        store_point(row + mirror, backwards(bins[1]));
        store_point(row + k, bins[0]);
    }
    for (; 2 * k <= n; k++) {
        point bins[2] = {broadcast(row[k]), broadcast(row[n - k])};
        const point factors[2] = {broadcast(filter[k]), broadcast(filter[n - k])};
        multiply_pair(bins, factors, broadcast(roots[k]), sign);
        row[n - k] = first_lane(bins[1]);
        row[k] = first_lane(bins[0]);
    }
}

#endif
