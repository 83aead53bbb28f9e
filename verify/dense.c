/* A matrix's angle is (2k + a)(2j + b) = 4kj + 2ja + (2k + a)b quarters of 2 pi / period: the first
 * term is a Fourier transform's, and the other two are factors of the input and of the output. */
#include "dense.h"

#include <stdlib.h>

static wide root_of(const verify_matrix *matrix, int64_t angle) {
    const int64_t turn = 4 * matrix->period;
    return angle == 0 ? (wide){1, 0} : wide_root(angle < 0 ? angle + turn : angle, turn);
}

bool verify_factored_create(verify_factored *factored, verify_matrix matrix) {
    *factored = (verify_factored){.matrix = matrix};
    factored->before = calloc((size_t)matrix.inputs, sizeof(wide));
    factored->after = calloc((size_t)matrix.outputs, sizeof(wide));
    if (!factored->before || !factored->after) {
        return false;
    }
    for (int64_t j = 0; j < matrix.inputs; j++) {
        const int64_t angle = verify_angle(&matrix, 0, j) - verify_angle(&matrix, 0, 0);
        factored->before[j] = wide_scale(root_of(&matrix, angle), verify_input_weight(&matrix, j));
    }
    for (int64_t k = 0; k < matrix.outputs; k++) {
        factored->after[k] = wide_scale(root_of(&matrix, verify_angle(&matrix, k, 0)),
                                        verify_output_weight(&matrix, k));
    }
    return verify_reference_create(&factored->reference, matrix.period);
}

void verify_factored_destroy(verify_factored *factored) {
    verify_reference_destroy(&factored->reference);
    free(factored->before);
    free(factored->after);
}

/* Zeros, in the shape that its array has. */
static bool allocate(verify_dense *dense) {
    verify_array *array = &dense->array;
    array->count = 1;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        array->strides[axis] = array->count;
        array->count *= array->shape[axis];
    }
    dense->data = calloc((size_t)array->count, sizeof(wide));
    return dense->data != NULL;
}

bool verify_dense_load(verify_dense *dense, const verify_array *array, const void *zero) {
    free(dense->data);
    dense->array = *array;
    if (!allocate(dense)) {
        return false;
    }
    int64_t index[SUREFFT_MAX_RANK] = {0};
    wide *next = dense->data;
    do {
        const int64_t offset = verify_array_offset(array, index);
        *next++ = (wide){verify_load(zero, offset, array->scalar),
                         array->width == 2
                             ? verify_load(zero, offset + verify_part(array, 1), array->scalar)
                             : 0};
    } while (verify_array_next(array, index));
    return true;
}

void verify_dense_destroy(verify_dense *dense) {
    free(dense->data);
}

/* Gives an axis `length` points: the first `count` times their factors, and then zeros. */
static bool resize(verify_dense *dense, int axis, int64_t length, const wide *factors,
                   int64_t count) {
    const verify_dense old = *dense;
    const int64_t old_length = old.array.shape[axis];
    const int64_t stride = old.array.strides[axis];
    const bool moves = length != old_length || count < length;
    dense->array.shape[axis] = length;
    if (moves && !allocate(dense)) {
        *dense = old;
        return false;
    }
    for (int64_t outer = 0; outer < old.array.count / (old_length * stride); outer++) {
        for (int64_t j = 0; j < count; j++) {
            const wide *from = old.data + (outer * old_length + j) * stride;
            wide *to = dense->data + (outer * length + j) * stride;
            for (int64_t i = 0; i < stride; i++) {
                to[i] = wide_multiply(from[i], factors[j]);
            }
        }
    }
    if (moves) {
        free(old.data);
    }
    return true;
}

static void apply_wave(verify_dense *dense, verify_wave wave) {
    for (int64_t i = 0; wave != VERIFY_FALLING && i < dense->array.count; i++) {
        dense->data[i] = verify_wave_of(wave, dense->data[i]);
    }
}

static bool transform_axis(verify_dense *dense, int axis, const verify_factored *factored) {
    const verify_matrix *matrix = &factored->matrix;
    /* The rising wave is the falling one between two conjugations. */
    apply_wave(dense, matrix->wave == VERIFY_RISING ? VERIFY_RISING : VERIFY_FALLING);
    if (!resize(dense, axis, matrix->period, factored->before, matrix->inputs) ||
        !verify_reference_run(&factored->reference, dense->data, dense->array.count,
                              dense->array.strides[axis]) ||
        !resize(dense, axis, matrix->outputs, factored->after, matrix->outputs)) {
        return false;
    }
    apply_wave(dense, matrix->wave);
    return true;
}

/* A real wave takes real data, so the imaginary parts go through it apart from the real ones. */
static bool transform_parts(verify_dense *dense, int axis, const verify_factored *factored) {
    verify_dense imaginary = {dense->array, NULL};
    bool done = allocate(&imaginary);
    for (int64_t i = 0; done && i < dense->array.count; i++) {
        imaginary.data[i].re = dense->data[i].im;
        dense->data[i].im = 0;
    }
    done =
        done && transform_axis(dense, axis, factored) && transform_axis(&imaginary, axis, factored);
    for (int64_t i = 0; done && i < dense->array.count; i++) {
        dense->data[i].im = imaginary.data[i].re;
    }
    verify_dense_destroy(&imaginary);
    return done;
}

static bool is_real(const verify_dense *dense) {
    int64_t i = 0;
    while (i < dense->array.count && dense->data[i].im == 0) {
        i++;
    }
    return i == dense->array.count;
}

bool verify_dense_transform(verify_dense *dense, const verify_factored axes[SUREFFT_MAX_RANK]) {
    for (int axis = 0; axis < dense->array.rank; axis++) {
        const bool by_parts = axes[axis].matrix.wave >= VERIFY_COSINE && !is_real(dense);
        if (axes[axis].before &&
            !(by_parts ? transform_parts : transform_axis)(dense, axis, &axes[axis])) {
            return false;
        }
    }
    return true;
}
