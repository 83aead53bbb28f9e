/* What a transform does along one axis. Every kind, padded, cropped, centered or windowed, is
 *
 *     output[k] = v(k) * sum over j of w(j) input[j] wave(2 pi (k + a/2) (j + b/2) / period),
 *
 * with whole numbers a and b, and a wave that is exp(-i x), exp(i x), cos x, sin x or their sum.
 * Over several axes the matrices multiply. A complex-to-real transform is the real part of that
 * product, with the bins doubled that stand for their mirror image too; this is also NumPy's result
 * when the input is not Hermitian. Past the middle of a half-complex side, the wave is a quarter
 * turn late: a sine. In an adjoint, w and v change places. */
#ifndef VERIFY_MATRIX_H
#define VERIFY_MATRIX_H

#include "geometry.h"

typedef enum {
    VERIFY_FALLING, /* exp(-i x) */
    VERIFY_RISING,
    VERIFY_COSINE,
    VERIFY_SINE,
    VERIFY_HARTLEY /* cos x + sin x */
} verify_wave;

typedef struct {
    int64_t inputs, outputs; /* how many are read, and written */
    int64_t period;
    int64_t output_shift, input_shift; /* a and b */
    verify_wave wave;
    bool mirrored; /* an input, or an adjoint's output, stands for its mirror image too */
    bool adjoint;
    bool half_complex_input, half_complex_output;
    bool real_output;
    bool orthogonal; /* SciPy's orthogonalize */
    surefft_window window;
    const double *window_values;
} verify_matrix;

/* Not for VERIFY_CONVOLVE. On a batch axis it is the 1 by 1 identity. */
verify_matrix verify_matrix_of(const verify_geometry *geometry, verify_direction direction,
                               int axis);

/* w(j) and v(k). */
long double verify_input_weight(const verify_matrix *matrix, int64_t index);
long double verify_output_weight(const verify_matrix *matrix, int64_t index);

/* The wave's argument, in units of 2 pi / (4 period), from 0 to less than a whole turn. */
int64_t verify_angle(const verify_matrix *matrix, int64_t output, int64_t input);

/* wave(x), from exp(-i x). It is linear over the real numbers. */
static inline wide verify_wave_of(verify_wave wave, wide root) {
    return wave == VERIFY_FALLING ? root
           : wave == VERIFY_RISING
               ? wide_conjugate(root)
               : (wide){(wave != VERIFY_SINE ? root.re : 0) - (wave != VERIFY_COSINE ? root.im : 0),
                        0};
}

/* The value itself, or its power or magnitude if the problem's flags ask for one. */
wide verify_reduce(uint32_t flags, wide value);

/* What is stored for a sum over every axis: it is scaled, and may become a power or magnitude. */
wide verify_finish(const verify_geometry *geometry, verify_direction direction, wide sum);

/* The mean square of an output, if the inputs are random and independent. */
long double verify_typical_energy(const verify_geometry *geometry, verify_direction direction);

#endif
