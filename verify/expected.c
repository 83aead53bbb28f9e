/* A transform is its matrices. A convolution is a product of spectra: of the plan's lengths if it
 * is circular or is given a spectrum, and else of n + m - 1 points, where nothing wraps around. */
#include "expected.h"

#include "products.h"

static bool prepare_convolution(verify_expected *expected, int axis) {
    const verify_geometry *geometry = expected->geometry;
    const bool given = expected->factor == SUREFFT_SPECTRUM;
    const int64_t samples = geometry->side[SUREFFT_SIGNAL].shape[axis];
    const int64_t taps = geometry->side[SUREFFT_FILTER].shape[axis];
    const int64_t period = given || geometry->problem.convolution == SUREFFT_CIRCULAR
                               ? geometry->lengths[axis]
                               : samples + taps - 1;
    const bool halved = axis == geometry->real_axis;
    const int64_t bins = halved ? period / 2 + 1 : period;
    const verify_matrix of_signal = {.inputs = samples, .outputs = bins, .period = period};
    const verify_matrix of_filter = {.inputs = taps, .outputs = bins, .period = period};
    const verify_matrix back = {
        .inputs = bins,
        .outputs = geometry->side[SUREFFT_RESULT].shape[axis],
        .period = period,
        .output_shift = 2 * verify_lag(geometry, axis),
        .wave = VERIFY_RISING,
        .mirrored = halved,
    };
    return verify_factored_create(&expected->input[axis], of_signal) &&
           (given || verify_factored_create(&expected->filter[axis], of_filter)) &&
           verify_factored_create(&expected->back[axis], back);
}

bool verify_expected_create(verify_expected *expected, const verify_geometry *geometry,
                            verify_direction direction, surefft_side factor) {
    *expected = (verify_expected){.geometry = geometry, .direction = direction, .factor = factor};
    bool made = true;
    for (int axis = 0; made && axis < geometry->problem.rank; axis++) {
        if (geometry->transformed[axis]) {
            made = direction == VERIFY_CONVOLVE
                       ? prepare_convolution(expected, axis)
                       : verify_factored_create(&expected->input[axis],
                                                verify_matrix_of(geometry, direction, axis));
        }
    }
    return made;
}

void verify_expected_destroy(verify_expected *expected) {
    for (int axis = 0; axis < SUREFFT_MAX_RANK; axis++) {
        verify_factored_destroy(&expected->input[axis]);
        verify_factored_destroy(&expected->filter[axis]);
        verify_factored_destroy(&expected->back[axis]);
    }
    verify_dense_destroy(&expected->values);
    verify_dense_destroy(&expected->spectrum);
}

bool verify_expected_take_factor(verify_expected *expected, const void *zero) {
    const verify_array *factor = &expected->geometry->side[expected->factor];
    return verify_dense_load(&expected->spectrum, factor, zero) &&
           verify_dense_transform(&expected->spectrum, expected->filter);
}

static void multiply_spectra(verify_expected *expected) {
    verify_array shared = expected->spectrum.array;
    long double scale = 1;
    for (int axis = 0; axis < shared.rank; axis++) {
        shared.strides[axis] = shared.shape[axis] > 1 ? shared.strides[axis] : 0;
        scale /= expected->geometry->transformed[axis] ? expected->back[axis].matrix.period : 1;
    }
    const bool correlates = expected->geometry->problem.flags & SUREFFT_CORRELATE;
    int64_t index[SUREFFT_MAX_RANK] = {0};
    wide *next = expected->values.data;
    do {
        int64_t bin[SUREFFT_MAX_RANK];
        verify_filter_index(expected->geometry, index, bin);
        const wide factor = expected->spectrum.data[verify_array_offset(&shared, bin)];
        *next =
            wide_multiply(wide_scale(*next, scale), correlates ? wide_conjugate(factor) : factor);
        next++;
    } while (verify_array_next(&expected->values.array, index));
}

/* The sums are gathered at the start of the array, where the terms have been read already. */
static void sum_members(verify_expected *expected) {
    const verify_array *terms = &expected->geometry->terms;
    verify_dense *values = &expected->values;
    const verify_array all = values->array;
    values->array.count = 1;
    for (int axis = all.rank - 1; axis >= 0; axis--) {
        values->array.shape[axis] /= terms->shape[axis];
        values->array.strides[axis] = values->array.count;
        values->array.count *= values->array.shape[axis];
    }
    int64_t index[SUREFFT_MAX_RANK] = {0};
    wide *next = values->data;
    do {
        int64_t term[SUREFFT_MAX_RANK] = {0};
        wide sum = {0};
        do {
            sum = wide_add(
                sum,
                values->data[verify_array_offset(&all, index) + verify_array_offset(&all, term)]);
        } while (verify_array_next(terms, term));
        *next++ = sum;
    } while (verify_array_next(&values->array, index));
}

static void apply_gate(verify_expected *expected, surefft_side gate, uint64_t seed) {
    if (expected->direction != VERIFY_CONVOLVE ||
        !verify_has_side(&expected->geometry->problem, (int)gate)) {
        return;
    }
    int64_t index[SUREFFT_MAX_RANK] = {0};
    wide *next = expected->values.data;
    do {
        *next = wide_multiply(*next, verify_gate(expected->geometry, gate, seed, index));
        next++;
    } while (verify_array_next(&expected->values.array, index));
}

bool verify_expected_take_input(verify_expected *expected, const void *zero, uint64_t seed) {
    const verify_geometry *geometry = expected->geometry;
    verify_array input = geometry->side[verify_input(expected->direction)];
    /* A lone signal is repeated for each filter. */
    for (int axis = 0; axis < input.rank; axis++) {
        if (!geometry->transformed[axis]) {
            input.shape[axis] =
                geometry->side[verify_output(expected->direction)].shape[axis] *
                (expected->direction == VERIFY_CONVOLVE ? geometry->terms.shape[axis] : 1);
        }
    }
    if (!verify_dense_load(&expected->values, &input, zero)) {
        return false;
    }
    apply_gate(expected, SUREFFT_BEFORE, seed);
    if (!verify_dense_transform(&expected->values, expected->input)) {
        return false;
    }
    if (expected->direction != VERIFY_CONVOLVE) {
        return true;
    }
    multiply_spectra(expected);
    sum_members(expected);
    if (!verify_dense_transform(&expected->values, expected->back)) {
        return false;
    }
    apply_gate(expected, SUREFFT_AFTER, seed);
    return true;
}

void verify_expected_compare(const verify_expected *expected, const void *output_zero,
                             verify_tally *tally) {
    const verify_array *output = &expected->geometry->side[verify_output(expected->direction)];
    int64_t index[SUREFFT_MAX_RANK] = {0};
    const wide *next = expected->values.data;
    do {
        verify_tally_add(tally, output, output_zero, verify_array_offset(output, index),
                         verify_finish(expected->geometry, expected->direction, *next++));
    } while (verify_array_next(output, index));
}
