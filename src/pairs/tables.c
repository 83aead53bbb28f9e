/* The tables of a problem of pairs: the taper, a weight for each bin, and the list of pairs. */
#include "passes/tables.h"

#include "base/status.h"
#include "pairs/problem.h"
#include "problem/description.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static surefft_status check_finite(const char *name, const double *weights, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(weights[i])) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "weight %" PRId64 " of the %s is %g; give finite weights", i, name,
                           weights[i]);
        }
    }
    return SUREFFT_OK;
}

/* Copies weights, divided by a power of two so that the largest lies between 1 and 2. It returns
 * the exponent. */
static int copy_scaled(double *to, const double *from, int64_t count) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(from[i]));
    }
    const int exponent = largest > 0 ? ilogb(largest) : 0;
    for (int64_t i = 0; i < count; i++) {
        to[i] = ldexp(from[i], -exponent);
    }
    return exponent;
}

/* The four frequencies at which a band's weight leaves 0, reaches 1, leaves 1 and reaches 0. */
static surefft_status find_corners(const surefft_pairs_problem *given, double corners[4]) {
    const bool limited = given->band_limits[0] != 0 || given->band_limits[1] != 0;
    corners[0] = limited ? given->band_limits[0] : 0.8 * given->band[0];
    corners[1] = given->band[0];
    corners[2] = given->band[1];
    corners[3] = limited ? given->band_limits[1] : 1.2 * given->band[1];
    if (!(0 <= corners[1] && corners[1] <= corners[2] && corners[2] <= 0.5)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the band is from %g to %g cycles for each sample, but it must rise and lie "
                       "from 0 to 0.5; divide hertz by the sampling rate",
                       corners[1], corners[2]);
    }
    if (!(0 <= corners[0] && corners[0] <= corners[1] && corners[2] <= corners[3] &&
          isfinite(corners[3])) ||
        (limited && corners[2] == 0)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the band's limits are %g and %g cycles for each sample, and the band is "
                       "from %g to %g; give a band, and limits from 0 on that enclose it",
                       corners[0], corners[3], corners[1], corners[2]);
    }
    return SUREFFT_OK;
}

static double band_weight(const double corners[4], double frequency) {
    if (frequency >= corners[1] && frequency <= corners[2]) {
        return 1;
    }
    const double *slope = frequency < corners[1] ? (double[]){corners[0], corners[1]}
                                                 : (double[]){corners[3], corners[2]};
    const double way_up = slope[0] == slope[1] ? 0 : (frequency - slope[0]) / (slope[1] - slope[0]);
    const double sine = sin(M_PI / 2 * fmax(way_up, 0));
    return sine * sine;
}

static surefft_status fill_bin_weights(const surefft_pairs_problem *given, const double corners[4],
                                       sf_pairs *pairs) {
    sf_pairs_method *method = &pairs->method;
    double *weights = (double *)(pairs->tables + pairs->weight_offset);
    bool passes = false;
    for (int64_t k = 0; k < method->bins; k++) {
        const double band =
            corners[2] == 0 ? 1 : band_weight(corners, (double)k / (double)method->length);
        weights[k] = band * (given->bin_weights ? given->bin_weights[k] : 1);
        passes |= band > 0;
    }
    method->weight_exponent = copy_scaled(weights, weights, method->bins);
    return passes ? SUREFFT_OK
                  : SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                            "the band from %g to %g cycles for each sample holds no bin, since "
                            "bins are %g apart; widen it, or lengthen the windows",
                            corners[1], corners[2], 1 / (double)method->length);
}

static surefft_status copy_list(const surefft_pairs_problem *given, sf_pairs *pairs) {
    if (!given->list) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "list is NULL; point it at the pairs");
    }
    int *list = (int *)(pairs->tables + pairs->list_offset);
    pairs->set.list = list;
    for (int64_t entry = 0; entry < 2 * given->list_count; entry++) {
        if (given->list[entry] < 0 || given->list[entry] >= given->signals) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "pair %" PRId64 " of the list names signal %" PRId64
                           ", but there are %" PRId64 "; number them from 0",
                           entry / 2, given->list[entry], given->signals);
        }
        list[entry] = (int)given->list[entry];
    }
    return SUREFFT_OK;
}

surefft_status sf_pairs_make_tables(const surefft_pairs_problem *given, sf_pairs *pairs) {
    sf_pairs_method *method = &pairs->method;
    const int64_t samples = given->taper ? given->samples : 0;
    const int64_t bins = given->bin_weights ? method->bins : 0;
    SF_TRY(sf_check_range("taper_count", given->taper_count, samples, samples,
                          given->taper ? "with a weight for each sample " : "with no taper "));
    SF_TRY(sf_check_range("bin_weight_count", given->bin_weight_count, bins, bins,
                          given->bin_weights ? "with a weight for each of the length / 2 + 1 bins "
                                             : "with no bin_weights "));
    SF_TRY(check_finite("taper", given->taper, samples));
    SF_TRY(check_finite("bins", given->bin_weights, bins));
    double corners[4];
    SF_TRY(find_corners(given, corners));
    pairs->weight_offset = sf_round_up(samples * (int64_t)sizeof(double), SF_ALIGNMENT);
    pairs->list_offset =
        pairs->weight_offset +
        sf_round_up(method->weights_bins * method->bins * (int64_t)sizeof(double), SF_ALIGNMENT);
    pairs->table_bytes = pairs->list_offset +
                         sf_round_up(given->list_count * 2 * (int64_t)sizeof(int), SF_ALIGNMENT);
    if (pairs->table_bytes == 0) {
        return SUREFFT_OK;
    }
    if (!(pairs->tables = calloc((size_t)pairs->table_bytes, 1))) {
        return SF_OUT_OF_MEMORY(pairs->table_bytes, "the weights and the list of pairs");
    }
    method->taper_exponent = copy_scaled((double *)pairs->tables, given->taper, samples);
    SF_TRY(method->weights_bins ? fill_bin_weights(given, corners, pairs) : SUREFFT_OK);
    return given->list_count > 0 ? copy_list(given, pairs) : SUREFFT_OK;
}
