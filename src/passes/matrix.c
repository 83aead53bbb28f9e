/* The entries of the real transforms' matrices.
 *
 * A cosine or sine transform extends its n samples to a period of p. Input j weighs in output k by
 * twice the cosine or sine of 2 pi (j + a / 2) (k + b / 2) / p, where a and b depend on the kind.
 * An input that is its own mirror image in that period counts half. */
#include "passes/matrix.h"

#include <math.h>

static const struct {
    int a, b;
    int beyond; /* p is 2 (n + beyond) */
} cosines[] = {
    [SUREFFT_DCT1] = {0, 0, -1}, [SUREFFT_DCT2] = {1, 0, 0}, [SUREFFT_DCT3] = {0, 1, 0},
    [SUREFFT_DCT4] = {1, 1, 0},  [SUREFFT_DST1] = {2, 2, 1}, [SUREFFT_DST2] = {1, 2, 0},
    [SUREFFT_DST3] = {2, 1, 0},  [SUREFFT_DST4] = {1, 1, 0},
};

sf_matrix sf_matrix_of_axis(const sf_problem *problem, sf_direction direction, int axis) {
    /* The other kinds undo themselves. */
    static const surefft_kind undone_by[SUREFFT_DHT + 1] = {
        [SUREFFT_DCT2] = SUREFFT_DCT3, [SUREFFT_DCT3] = SUREFFT_DCT2,
        [SUREFFT_DST2] = SUREFFT_DST3, [SUREFFT_DST3] = SUREFFT_DST2,
        [SUREFFT_R2HC] = SUREFFT_HC2R, [SUREFFT_HC2R] = SUREFFT_R2HC};
    const surefft_kind kind = problem->kind[axis];
    return (sf_matrix){
        .kind = direction == SF_INVERSE && undone_by[kind] ? undone_by[kind] : kind,
        .length = problem->length[axis],
        .edge = sf_has_axis(problem->orthogonal, axis) ? 2
                : sf_has_axis(problem->adjoint, axis)  ? 4
                                                       : 1,
    };
}

bool sf_matrices_are_same(const sf_matrix *a, const sf_matrix *b) {
    return a->kind == b->kind && a->length == b->length && a->scale == b->scale &&
           a->edge == b->edge && a->inverse == b->inverse && a->conjugated == b->conjugated &&
           a->folded == b->folded;
}

int64_t sf_matrix_order(const sf_matrix *matrix) {
    return sf_is_cosine_or_sine(matrix->kind) ? 8 * (matrix->length + cosines[matrix->kind].beyond)
                                              : matrix->length;
}

static void cosine_weights(const sf_matrix *matrix, const sf_roots *roots, size_t scalar_bytes,
                           int64_t output, int64_t count, double *weights) {
    const int64_t order = sf_matrix_order(matrix);
    const double moved = sqrt(matrix->edge);
    const int64_t period = order / 4;
    const int64_t k = 2 * output + cosines[matrix->kind].b;
    const double scale = matrix->scale * (cosines[matrix->kind].a == 1 ? 1 : 2) *
                         (k % period == 0 ? moved / matrix->edge : 1);
    int64_t j = cosines[matrix->kind].a;
    for (int64_t power = j * k; count > 0; count--, j += 2) {
        const sf_complex root = sf_roots_at(roots, power, scalar_bytes);
        const double edge = j != 0 && j != period ? 1 : moved / 2;
        *weights++ = scale * edge * (matrix->kind >= SUREFFT_DST1 ? -root[1] : root[0]);
        power += power + 2 * k < order ? 2 * k : 2 * k - order;
    }
}

/* A half-complex array has cosines' coefficients up to its middle, and sines' beyond it. */
static void half_complex_weights(const sf_matrix *matrix, const sf_roots *roots,
                                 size_t scalar_bytes, int64_t output, int64_t count,
                                 double *weights) {
    const int64_t n = matrix->length;
    const bool inverse = matrix->kind == SUREFFT_HC2R;
    for (int64_t input = 0; input < count; input++) {
        const sf_complex root = sf_roots_at(roots, input * output % n, scalar_bytes);
        const int64_t k = inverse ? input : output;
        const bool is_edge = k == 0 || 2 * k == n;
        const double weight =
            (inverse ? 2 : 1) * (is_edge && inverse == (matrix->edge == 1) ? 0.5 : 1);
        weights[input] = matrix->scale * (matrix->kind == SUREFFT_DHT
                                              ? (root[0] - root[1]) * M_SQRT1_2
                                              : weight * (2 * k <= n ? root[0] : -root[1]));
    }
}

void sf_matrix_weights(const sf_matrix *matrix, const sf_roots *roots, size_t scalar_bytes,
                       int64_t output, int64_t count, double *weights) {
    if (matrix->kind != SUREFFT_REAL) {
        (sf_is_cosine_or_sine(matrix->kind) ? cosine_weights : half_complex_weights)(
            matrix, roots, scalar_bytes, output, count, weights);
        return;
    }
    const int n = (int)matrix->length;
    for (int input = 0; input < count; input++) {
        const int sample = matrix->inverse ? (int)output : input;
        const int scalar = matrix->inverse ? input : (int)output; /* of the spectrum */
        const int bin = scalar / 2;
        const bool is_real = bin == 0 || 2 * bin == n;
        const sf_complex root = sf_roots_at(roots, sample * bin % n, scalar_bytes);
        const double part = scalar % 2 == 0      ? root[0]
                            : is_real            ? 0
                            : matrix->conjugated ? -root[1]
                                                 : root[1];
        weights[input] = matrix->scale * part *
                         (matrix->inverse                     ? (is_real ? 1 : 2)
                          : matrix->folded && 2 * sample == n ? 0.5
                                                              : 1);
    }
}
