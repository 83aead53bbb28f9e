/* Checks a description of pairs, and works out its lags, its length and its rows. */
#include "pairs/problem.h"

#include "base/status.h"
#include "problem/description.h"

#include <float.h>
#include <math.h>

enum {
    KNOWN_FLAGS = SUREFFT_SIGNAL_STRIDED | SUREFFT_CALLER_SCRATCH | SUREFFT_DRY_RUN |
                  (2 * SUREFFT_PAIRS_COUNTED - SUREFFT_PAIRS_CIRCULAR),
    MOST_ITEMS = 1 << 30 /* signals, or pairs in a list, so that kernels can count them in an int */
};

#define MOST_SAMPLES ((int64_t)1 << 48)

const char *const sf_pairs_array_names[] = {"signals", "others", "mask", "result", "counts"};

static surefft_status check_fields(const surefft_pairs_problem *given) {
    SF_TRY(sf_check_range("output", given->output, 0, SUREFFT_PAIRS_COHERENCE, ""));
    SF_TRY(sf_check_range("precision", given->precision, 0, SUREFFT_F64, ""));
    SF_TRY(sf_check_range("set", given->set, 0, SUREFFT_PAIRS_LIST, ""));
    SF_TRY(sf_check_range("reserved", given->reserved, 0, 0, ""));
    SF_TRY(sf_check_range("signals", given->signals, 0, MOST_ITEMS, ""));
    SF_TRY(sf_check_range("windows", given->windows, 0, MOST_SAMPLES, ""));
    SF_TRY(sf_check_range("samples", given->samples, 1, MOST_SAMPLES, ""));
    SF_TRY(sf_check_range("threads", given->threads, 0, INT32_MAX, ""));
    const bool whitens = given->flags & SUREFFT_PAIRS_WHITEN;
    SF_TRY(sf_check_range("smoothing", given->smoothing, 0, whitens ? MOST_SAMPLES : 0,
                          whitens ? "" : "unless the windows are whitened "));
    if (given->flags & SUREFFT_PAIRS_ABSOLUTE_PEAK && given->output != SUREFFT_PAIRS_PEAK) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "only a peak is chosen by its absolute value; leave "
                                               "that option out, or ask for the peak");
    }
    const struct {
        const char *name;
        int64_t value, most;
        const char *elsewhere;
    } of_set[] = {{"order", given->order, SUREFFT_LOWER_DIAG, "unless set is a triangle "},
                  {"others", given->others, MOST_ITEMS, "unless set is a rectangle "},
                  {"list_count", given->list_count, MOST_ITEMS, "unless set is a list "}};
    for (int set = 0; set < SF_COUNT(of_set); set++) {
        const bool own = set == (int)given->set;
        SF_TRY(sf_check_range(of_set[set].name, of_set[set].value, 0, own ? of_set[set].most : 0,
                              own ? "" : of_set[set].elsewhere));
    }
    if (given->flags & ~(uint32_t)KNOWN_FLAGS) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "flags has the bits 0x%x, which pairs do not take in surefft %s; clear them",
                       given->flags & ~(uint32_t)KNOWN_FLAGS, surefft_version());
    }
    return SUREFFT_OK;
}

static surefft_status choose_lags(const surefft_pairs_problem *given, sf_pairs_method *method) {
    const bool circular = given->flags & SUREFFT_PAIRS_CIRCULAR;
    const int64_t most = circular ? given->samples / 2 : given->samples - 1;
    SF_TRY(sf_check_range("max_lag", given->max_lag, 0, most,
                          circular ? "for a circular correlation of that many samples "
                                   : "for windows of that many samples "));
    method->max_lag =
        given->max_lag > 0 || given->flags & SUREFFT_PAIRS_LIMIT_LAG ? given->max_lag : most;
    const int64_t least = given->samples + (circular ? 0 : method->max_lag);
    method->length = given->length ? given->length
                     : circular    ? least
                                   : sf_smooth_multiple(least, 2, 7);
    if (method->output == SF_PEAK && given->precision == SUREFFT_F32 &&
        method->max_lag > 1 << FLT_MANT_DIG) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "a peak may lie at a lag of up to %lld, but f32 holds whole numbers only up "
                       "to %d; use the precision f64, or limit max_lag",
                       method->max_lag, 1 << FLT_MANT_DIG);
    }
    method->wraps = circular && method->max_lag == most;
    return sf_check_range("length", method->length, least, circular ? least : 4 * MOST_SAMPLES,
                          circular ? "for a circular correlation " : "to hold samples + max_lag ");
}

static surefft_status choose_bins(const surefft_pairs_problem *given, sf_pairs_method *method) {
    const uint32_t of_lags =
        SUREFFT_PAIRS_CIRCULAR | SUREFFT_PAIRS_NORMALISE | SUREFFT_PAIRS_LIMIT_LAG;
    if (given->max_lag != 0 || given->flags & of_lags) {
        return SF_FAIL(
            SUREFFT_ERROR_ARGUMENT,
            "spectra and coherence have no lags to limit, wrap or normalise; leave those "
            "options out, or ask for lags or the peak");
    }
    if (given->output == SUREFFT_PAIRS_COHERENCE && method->windows < 2) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "coherence needs at least two windows, since that of one is always 1; cut "
                       "the signals into windows");
    }
    method->length = given->length ? given->length : given->samples;
    return sf_check_range("length", method->length, given->samples, 4 * MOST_SAMPLES,
                          "to hold the samples ");
}

/* Samples of 2^headroom give sums of products that are a mantissa's width short of overflow. That
 * leaves room for growth within a transform, and the most room below for weak windows. */
static void choose_scales(int scalar_bytes, sf_pairs_method *method) {
    const bool single = scalar_bytes == 4;
    const int range = single ? FLT_MAX_EXP - FLT_MANT_DIG : DBL_MAX_EXP - DBL_MANT_DIG;
    const double length = (double)method->length;
    const double terms = (double)method->windows * (double)method->samples * length;
    method->headroom = (range - ilogb(terms)) / 2 - 5;
    method->rounding = (single ? 2 * 0x1p-24 : 3 * 0x1p-53) * sqrt(1 + log2(length));
    /* Rounding sets equal values up to 0.8 of that bound apart, or 3.5 if the length has a large
     * prime factor. A wider margin would take more true differences for ties. */
    const bool smooth = sf_smooth_multiple(method->length, 1, 7) == method->length;
    method->tie_margin = (smooth ? 1.5 : 5) * method->rounding * length;
}

static surefft_status choose_method(sf_pairs *pairs) {
    const surefft_pairs_problem *given = &pairs->given;
    sf_pairs_method *method = &pairs->method;
    *method = (sf_pairs_method){
        .signals = given->signals + given->others,
        .windows = sf_max(given->windows, 1),
        .samples = given->samples,
        .output = (int)given->output,
        .masks_nan = !!(given->flags & SUREFFT_PAIRS_MASK_NAN),
        .removes_mean = !!(given->flags & (SUREFFT_PAIRS_REMOVE_MEAN | SUREFFT_PAIRS_DETREND)),
        .detrends = given->flags & SUREFFT_PAIRS_DETREND && given->samples > 1,
        .one_bit = !!(given->flags & SUREFFT_PAIRS_ONE_BIT),
        .weights_bins = given->bin_weight_count != 0 || given->band[1] != 0,
        .absolute = !!(given->flags & SUREFFT_PAIRS_ABSOLUTE_PEAK),
        .whitens = !!(given->flags & SUREFFT_PAIRS_WHITEN),
        .reverses = !!(given->flags & SUREFFT_PAIRS_CONJUGATE_FIRST),
        .rescales =
            given->flags & SUREFFT_PAIRS_NORMALISE || given->output == SUREFFT_PAIRS_COHERENCE,
        .masked = !!(given->flags & (SUREFFT_PAIRS_MASKED | SUREFFT_PAIRS_MASK_NAN)),
    };
    SF_TRY(sf_pairs_in_time(pairs) ? choose_lags(given, method) : choose_bins(given, method));
    method->bins = method->length / 2 + 1;
    method->smoothing = sf_min(given->smoothing, method->bins - 1);
    choose_scales(pairs->scalar_bytes, method);
    pairs->row_length = method->output == SF_LAGS   ? 2 * method->max_lag + 1
                        : method->output == SF_PEAK ? 2
                                                    : method->bins;
    pairs->row_bytes =
        pairs->row_length * pairs->scalar_bytes * (method->output == SF_SPECTRA ? 2 : 1);
    return SUREFFT_OK;
}

sf_extent sf_pairs_extent(const sf_pairs *pairs, surefft_pairs_array array, int64_t count) {
    if (array == SUREFFT_PAIRS_MASK) {
        return (sf_extent){0, sf_product(pairs->method.signals, pairs->method.windows)};
    }
    if (array >= SUREFFT_PAIRS_RESULT) {
        return (sf_extent){0, sf_product(count, array == SUREFFT_PAIRS_RESULT
                                                    ? pairs->row_bytes
                                                    : (int64_t)sizeof(int64_t))};
    }
    const sf_extent reals = sf_layout_extent(&pairs->input[array], ~0U);
    return (sf_extent){sf_product(reals.below, pairs->scalar_bytes),
                       sf_product(reals.above, pairs->scalar_bytes)};
}

static surefft_status lay_out(sf_pairs *pairs, surefft_pairs_array array) {
    const surefft_pairs_problem *given = &pairs->given;
    const bool other = array == SUREFFT_PAIRS_OTHERS;
    const int64_t *strides = other ? given->other_strides : given->signal_strides;
    sf_layout *layout = &pairs->input[array];
    *layout =
        (sf_layout){3,
                    1,
                    {other ? given->others : given->signals, pairs->method.windows, given->samples},
                    {0},
                    0};
    if (given->flags & SUREFFT_SIGNAL_STRIDED || strides[0] || strides[1] || strides[2]) {
        for (int axis = 0; axis < layout->rank; axis++) {
            layout->stride[axis] = layout->length[axis] > 1 ? strides[axis] : 0;
        }
    } else {
        sf_layout_pack(layout);
    }
    const sf_extent extent = sf_pairs_extent(pairs, array, 0);
    /* Spectra are padded by less than 32 bins. */
    const int64_t spectra = sf_product(sf_product(pairs->method.signals, pairs->method.windows),
                                       (pairs->method.bins + 32) * 2 * pairs->scalar_bytes);
    if (sf_max(spectra, sf_sum(extent.below, extent.above)) > SF_MAX_BYTES) {
        return SF_FAIL(SUREFFT_ERROR_TOO_LARGE,
                       "the %s or their spectra span more than 2^56 bytes; check the shape and the "
                       "strides",
                       sf_pairs_array_names[array]);
    }
    return SUREFFT_OK;
}

static sf_pair_set set_of(const surefft_pairs_problem *given) {
    switch (given->set) {
    case SUREFFT_PAIRS_RECTANGLE:
        return (sf_pair_set){SF_RECTANGLE, (int)given->signals, (int)given->others, NULL};
    case SUREFFT_PAIRS_LIST:
        return (sf_pair_set){SF_LIST, 1, (int)given->list_count, NULL};
    default:
        return (sf_pair_set){(int)given->order, (int)given->signals, (int)given->signals, NULL};
    }
}

surefft_status sf_pairs_create(const surefft_pairs_problem *given, sf_pairs *pairs) {
    *pairs = (sf_pairs){.given = *given, .scalar_bytes = given->precision == SUREFFT_F32 ? 4 : 8};
    pairs->given.taper = NULL;
    pairs->given.bin_weights = NULL;
    pairs->given.list = NULL;
    pairs->given.device = NULL;
    SF_TRY(check_fields(given));
    SF_TRY(choose_method(pairs));
    SF_TRY(lay_out(pairs, SUREFFT_PAIRS_SIGNALS));
    SF_TRY(lay_out(pairs, SUREFFT_PAIRS_OTHERS));
    pairs->set = set_of(given);
    pairs->pair_count = sf_pairs_before(&pairs->set, pairs->set.rows);
    return sf_pairs_make_tables(given, pairs);
}
