/* The definitions of NumPy's transforms, of SciPy's cosines and sines, and of the windows. */
#include "matrix.h"

#include "values.h"

enum {
    ESTIMATE_POINTS = 1024 /* at which a long axis's weights are looked at, for a typical output */
};

/* By kind: how many half samples index 0 lies from the origin, in the signal and the spectrum. */
static const int shifts[SUREFFT_DHT + 1][2] = {
    [SUREFFT_DCT1] = {0, 0}, [SUREFFT_DCT2] = {1, 0}, [SUREFFT_DCT3] = {0, 1},
    [SUREFFT_DCT4] = {1, 1}, [SUREFFT_DST1] = {2, 2}, [SUREFFT_DST2] = {1, 2},
    [SUREFFT_DST3] = {2, 1}, [SUREFFT_DST4] = {1, 1},
};

static int64_t count_read(const verify_geometry *geometry, surefft_side side, int axis) {
    const int64_t stored = geometry->side[side].shape[axis];
    return stored < geometry->lengths[axis] ? stored : geometry->lengths[axis];
}

static int64_t shift_of(const verify_geometry *geometry, surefft_side side, int axis) {
    const bool spectrum = side == SUREFFT_SPECTRUM;
    const surefft_kind kind = verify_kind(&geometry->problem, axis);
    if (spectrum && geometry->problem.flags & SUREFFT_CENTERED && kind <= SUREFFT_REAL &&
        axis != geometry->real_axis) {
        return -2 * (geometry->side[side].shape[axis] / 2);
    }
    if (!spectrum && geometry->problem.flags & SUREFFT_CENTERED_SIGNAL && kind <= SUREFFT_REAL) {
        return -2 * (count_read(geometry, side, axis) / 2);
    }
    return shifts[kind][spectrum];
}

static bool is_orthogonal(const surefft_problem *problem) {
    const bool usual =
        problem->norm == SUREFFT_NORM_ORTHO && !(problem->flags & SUREFFT_NO_ORTHOGONALIZE);
    return usual || problem->flags & SUREFFT_ORTHOGONALIZE;
}

verify_matrix verify_matrix_of(const verify_geometry *geometry, verify_direction direction,
                               int axis) {
    if (!geometry->transformed[axis]) {
        return (verify_matrix){.inputs = 1, .outputs = 1, .period = 1};
    }
    const surefft_problem *problem = &geometry->problem;
    const bool inverse = direction == VERIFY_INVERSE;
    const bool adjoint = problem->flags & SUREFFT_ADJOINT;
    const surefft_kind kind = verify_kind(problem, axis);
    const bool half_complex = kind == SUREFFT_R2HC || kind == SUREFFT_HC2R;
    const bool cosine_or_sine = kind >= SUREFFT_DCT1 && kind <= SUREFFT_DST4;
    const bool reads_bins = inverse != (kind == SUREFFT_HC2R);
    verify_matrix matrix = {
        .inputs = count_read(geometry, verify_input(direction), axis),
        .outputs = geometry->side[verify_output(direction)].shape[axis],
        .period = verify_period(geometry, axis),
        .output_shift = shift_of(geometry, verify_output(direction), axis),
        .input_shift = shift_of(geometry, verify_input(direction), axis),
        .wave = kind == SUREFFT_DHT    ? VERIFY_HARTLEY
                : half_complex         ? VERIFY_COSINE
                : kind >= SUREFFT_DST1 ? VERIFY_SINE
                : kind >= SUREFFT_DCT1 ? VERIFY_COSINE
                : inverse              ? VERIFY_RISING
                                       : VERIFY_FALLING,
        .mirrored = cosine_or_sine ||
                    (reads_bins != adjoint && (half_complex || axis == geometry->real_axis)),
        .half_complex_input = half_complex && reads_bins,
        .half_complex_output = half_complex && !reads_bins,
        .adjoint = adjoint,
        .real_output = kind > SUREFFT_REAL || (inverse && axis == geometry->real_axis),
        .orthogonal = cosine_or_sine && is_orthogonal(problem),
        .window = inverse != adjoint || kind > SUREFFT_REAL ? SUREFFT_NO_WINDOW : problem->window,
        .window_values = problem->window_values,
    };
    for (int lower = 0; lower < axis && matrix.window == SUREFFT_CUSTOM_WINDOW; lower++) {
        const bool windowed =
            geometry->transformed[lower] && verify_kind(problem, lower) <= SUREFFT_REAL;
        matrix.window_values += windowed ? count_read(geometry, SUREFFT_SIGNAL, lower) : 0;
    }
    return matrix;
}

static long double window_at(const verify_matrix *matrix, int64_t index) {
    if (matrix->window == SUREFFT_CUSTOM_WINDOW) {
        return matrix->window_values[index];
    }
    const int64_t samples = matrix->adjoint ? matrix->outputs : matrix->inputs;
    if (samples == 1) {
        return 1; /* as in SciPy */
    }
    const long double cosine = wide_root(index, samples).re;
    return matrix->window == SUREFFT_HANN ? 0.5L - 0.5L * cosine
           : matrix->window == SUREFFT_HAMMING
               ? 0.54L - 0.46L * cosine
               : 0.42L - 0.5L * cosine + 0.08L * (2 * cosine * cosine - 1);
}

static bool is_own_image(const verify_matrix *matrix, int64_t index, int64_t shift) {
    return 2 * index + shift == 0 || 2 * index + shift == matrix->period;
}

/* w and v of a matrix that is no adjoint. */
static long double weight_before(const verify_matrix *matrix, int64_t index, int64_t shift) {
    if (!matrix->mirrored) {
        return matrix->window ? window_at(matrix, index) : 1;
    }
    return !is_own_image(matrix, index, shift) ? 2 : matrix->orthogonal ? M_SQRT2l : 1;
}

static long double weight_after(const verify_matrix *matrix, int64_t index, int64_t shift) {
    return matrix->orthogonal && is_own_image(matrix, index, shift) ? M_SQRT1_2l : 1;
}

long double verify_input_weight(const verify_matrix *matrix, int64_t index) {
    return (matrix->adjoint ? weight_after : weight_before)(matrix, index, matrix->input_shift);
}

long double verify_output_weight(const verify_matrix *matrix, int64_t index) {
    return (matrix->adjoint ? weight_before : weight_after)(matrix, index, matrix->output_shift);
}

int64_t verify_angle(const verify_matrix *matrix, int64_t output, int64_t input) {
    const int64_t turn = 4 * matrix->period;
    const int64_t index = matrix->half_complex_input ? input : matrix->half_complex_output * output;
    const int64_t delay = 2 * index > matrix->period ? matrix->period : 0;
    const int64_t angle = (int64_t)(((__int128)(2 * output + matrix->output_shift) *
                                         (2 * input + matrix->input_shift) -
                                     delay) %
                                    turn);
    return angle < 0 ? angle + turn : angle;
}

wide verify_reduce(uint32_t flags, wide value) {
    return flags & SUREFFT_POWER       ? (wide){wide_energy(value), 0}
           : flags & SUREFFT_MAGNITUDE ? (wide){sqrtl(wide_energy(value)), 0}
                                       : value;
}

wide verify_finish(const verify_geometry *geometry, verify_direction direction, wide sum) {
    return verify_reduce(geometry->problem.flags, wide_scale(sum, geometry->scale[direction]));
}

static long double mean_square(const verify_matrix *matrix, int64_t length,
                               long double (*weight_of)(const verify_matrix *, int64_t)) {
    const int64_t count = length < ESTIMATE_POINTS ? length : ESTIMATE_POINTS;
    long double sum = 0;
    for (int64_t i = 0; i < count; i++) {
        const long double weight = weight_of(matrix, length * i / count);
        sum += weight * weight;
    }
    return sum / count;
}

/* The sum of the squares along a typical row. A real output keeps half of the energy. */
static long double gain_of(const verify_matrix *matrix) {
    return mean_square(matrix, matrix->inputs, verify_input_weight) * matrix->inputs *
           (matrix->adjoint ? mean_square(matrix, matrix->outputs, verify_output_weight) : 1) /
           (matrix->real_output && matrix->wave != VERIFY_HARTLEY ? 2 : 1);
}

static long double typical_product(const verify_geometry *geometry) {
    const verify_array *signal = &geometry->side[SUREFFT_SIGNAL];
    const long double factor = signal->width * VERIFY_RANDOM_VARIANCE;
    long double energy = factor * factor * geometry->terms.count;
    for (int gate = SUREFFT_BEFORE; gate <= SUREFFT_AFTER; gate++) {
        energy *= verify_has_side(&geometry->problem, gate) ? factor : 1;
    }
    for (int axis = 0; axis < signal->rank; axis++) {
        const long double samples = signal->shape[axis];
        const long double taps = geometry->side[SUREFFT_FILTER].shape[axis];
        const long double spread = geometry->problem.convolution == SUREFFT_CIRCULAR
                                       ? geometry->lengths[axis]
                                       : samples + taps - 1;
        energy *= geometry->transformed[axis] ? samples * taps / spread : 1;
    }
    return energy;
}

long double verify_typical_energy(const verify_geometry *geometry, verify_direction direction) {
    if (direction == VERIFY_CONVOLVE) {
        return typical_product(geometry);
    }
    const verify_array *input = &geometry->side[verify_input(direction)];
    const long double scale = geometry->scale[direction];
    long double energy = input->width * VERIFY_RANDOM_VARIANCE * scale * scale;
    for (int axis = 0; axis < input->rank; axis++) {
        const verify_matrix matrix = verify_matrix_of(geometry, direction, axis);
        energy *= gain_of(&matrix);
    }
    /* The power of a complex Gaussian is exponential: its mean square is twice its mean's. */
    return geometry->problem.flags & SUREFFT_POWER ? 2 * energy * energy : energy;
}
