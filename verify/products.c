/* Sums of a filter's taps times the samples that they meet. */
#include "products.h"

#include "values.h"

verify_products verify_products_of(const verify_geometry *geometry, uint64_t seed) {
    verify_products products = {.geometry = geometry, .seed = seed};
    for (int axis = 0; axis < geometry->problem.rank; axis++) {
        products.lags[axis] = verify_lag(geometry, axis);
    }
    return products;
}

wide verify_gate(const verify_geometry *geometry, surefft_side gate, uint64_t seed,
                 const int64_t *index) {
    const verify_array *array = &geometry->side[gate];
    return verify_has_side(&geometry->problem, (int)gate)
               ? verify_random_element(array, verify_gate_seed(seed, (int)gate),
                                       verify_array_offset(array, index))
               : (wide){1, 0};
}

/* The sample that a tap meets along one axis, or -1 if it meets padding. */
static inline int64_t sample_of(const verify_products *products, int axis, int64_t index,
                                int64_t tap) {
    const verify_geometry *geometry = products->geometry;
    const surefft_problem *problem = &geometry->problem;
    if (!geometry->transformed[axis]) {
        return index;
    }
    int64_t place =
        index + products->lags[axis] + (problem->flags & SUREFFT_CORRELATE ? tap : -tap);
    if (problem->convolution == SUREFFT_CIRCULAR) {
        const int64_t period = geometry->lengths[axis];
        place += place < 0 ? period : place >= period ? -period : 0;
    }
    return place >= 0 && place < problem->shape[axis] ? place : -1;
}

/* In one member, the products of `count` taps, from `tap` on along the axis `along`. */
static wide sum_member(const verify_products *products, const int64_t *index, const int64_t *tap,
                       int along, int64_t count) {
    const verify_geometry *geometry = products->geometry;
    const verify_array *signal = &geometry->side[SUREFFT_SIGNAL];
    const verify_array *filter = &geometry->side[SUREFFT_FILTER];
    int64_t row = 0;
    int64_t met[SUREFFT_MAX_RANK] = {0};
    for (int axis = 0; axis < signal->rank; axis++) {
        const int64_t place = axis == along ? 0 : sample_of(products, axis, index[axis], tap[axis]);
        if (place < 0) {
            return (wide){0};
        }
        row += place * signal->strides[axis];
        met[axis] = place;
    }
    int64_t member[SUREFFT_MAX_RANK];
    verify_filter_index(geometry, index, member);
    const int64_t first =
        verify_member_offset(geometry, SUREFFT_FILTER, member) + verify_array_offset(filter, tap);
    wide sum = {0};
    for (int64_t j = 0; j < count; j++) {
        const int64_t place = sample_of(products, along, index[along], tap[along] + j);
        if (place >= 0) {
            wide factor =
                verify_random_element(filter, ~products->seed, first + j * filter->strides[along]);
            factor = geometry->problem.flags & SUREFFT_CORRELATE ? wide_conjugate(factor) : factor;
            const wide sample =
                verify_random_element(signal, products->seed, row + place * signal->strides[along]);
            met[along] = place;
            factor =
                wide_multiply(factor, verify_gate(geometry, SUREFFT_BEFORE, products->seed, met));
            sum = wide_add(sum, wide_multiply(factor, sample));
        }
    }
    return wide_multiply(sum, verify_gate(geometry, SUREFFT_AFTER, products->seed, index));
}

/* The same over all the members that the result at `index` sums. */
static wide sum_row(const verify_products *products, const int64_t *index, const int64_t *tap,
                    int along, int64_t count) {
    const verify_array *terms = &products->geometry->terms;
    int64_t term[SUREFFT_MAX_RANK] = {0};
    wide sum = {0};
    do {
        int64_t member[SUREFFT_MAX_RANK] = {0};
        for (int axis = 0; axis < terms->rank; axis++) {
            member[axis] = index[axis] + term[axis];
        }
        sum = wide_add(sum, sum_member(products, member, tap, along, count));
    } while (verify_array_next(terms, term));
    return sum;
}

wide verify_product(const verify_products *products, const int64_t *index, const int64_t *tap) {
    return sum_row(products, index, tap, 0, 1);
}

wide verify_sum_products(const verify_products *products, const int64_t *index) {
    enum {
        PIECE = 4096 /* of a row, summed apart so that rounding stays far under that of f64 */
    };
    const verify_geometry *geometry = products->geometry;
    verify_array pieces = geometry->side[SUREFFT_FILTER];
    int along = 0;
    for (int axis = 0; axis < pieces.rank; axis++) {
        pieces.shape[axis] = geometry->transformed[axis] ? pieces.shape[axis] : 1;
        along = pieces.shape[axis] >= pieces.shape[along] ? axis : along;
    }
    const int64_t length = pieces.shape[along];
    pieces.shape[along] = 1;
    wide sum = {0};
    int64_t tap[SUREFFT_MAX_RANK] = {0};
    do {
        for (; tap[along] < length; tap[along] += PIECE) {
            const int64_t left = length - tap[along];
            sum = wide_add(sum, sum_row(products, index, tap, along, left < PIECE ? left : PIECE));
        }
        tap[along] = 0;
    } while (verify_array_next(&pieces, tap));
    return sum;
}
