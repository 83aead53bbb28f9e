/* A real volume of 446 MB, in place, with only 64 MiB of the device free: from before it is planned
 * until after it has been transformed there and back. */
#include "ballast.h"
#include "job.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PLANES = 1499,
    ROWS = 329,
    COLUMNS = 225,
    BINS = COLUMNS / 2 + 1
};

#define POINTS ((size_t)PLANES * ROWS * COLUMNS)
#define SPECTRUM_BYTES ((size_t)PLANES * ROWS * BINS * sizeof(float complex))

static double complex root(int bin, int point, int length) {
    return cexp(-2 * M_PI * (bin * point % length) / length * (double complex)I);
}

static double complex sum_bin(const float *signal, const int bin[3]) {
    double complex along_row[COLUMNS];
    for (int j = 0; j < COLUMNS; j++) {
        along_row[j] = root(bin[2], j, COLUMNS);
    }
    double complex total = 0;
    for (int row = 0; row < PLANES * ROWS; row++) {
        double complex sum = 0;
        for (int j = 0; j < COLUMNS; j++) {
            sum += (double)*signal++ * along_row[j];
        }
        total += sum * root(bin[0], row / ROWS, PLANES) * root(bin[1], row % ROWS, ROWS);
    }
    return total;
}

/* A bin's error is measured against itself, or against the root mean square bin if that is more. */
static void check_spectrum(const float *signal, const float complex *spectrum) {
    static const int bins[][3] = {{0, 0, 0},
                                  {0, 1, 0},
                                  {1, 2, 3},
                                  {PLANES / 2, ROWS / 3, 7},
                                  {PLANES - 1, ROWS - 1, BINS - 1}};
    double energy = 0;
    for (size_t i = 0; i < POINTS; i++) {
        energy += (double)signal[i] * signal[i];
    }
    for (size_t i = 0; i < sizeof bins / sizeof *bins; i++) {
        const int *bin = bins[i];
        const double complex wanted = sum_bin(signal, bin);
        const double complex got = spectrum[(bin[0] * ROWS + bin[1]) * BINS + bin[2]];
        const double scale = fmax(cabs(wanted), sqrt(energy));
        EXPECT_THAT(cabs(got - wanted) <= 1e-5 * scale, "bin (%d, %d, %d) is %g%+gi, not %g%+gi",
                    bin[0], bin[1], bin[2], creal(got), cimag(got), creal(wanted), cimag(wanted));
    }
}

static void check_round_trip(const float *signal, const float *result) {
    double error = 0;
    double norm = 0;
    for (size_t i = 0; i < POINTS; i++) {
        const double wanted = (double)signal[i] * (double)POINTS;
        error += (result[i] - wanted) * (result[i] - wanted);
        norm += wanted * wanted;
    }
    const double bound = 2 * 0x1p-23 * sqrt(1 + log2((double)POINTS));
    EXPECT_THAT(sqrt(error / norm) <= bound, "the round trip is off by %g", sqrt(error / norm));
}

/* Returns bin 0. */
static double transform(const surefft_plan *plan, const surefft_buffer *data, const float *signal) {
    void *result = calloc(1, SPECTRUM_BYTES);
    EXPECT_OK(surefft_copy_in(plan, SUREFFT_SIGNAL, data, signal, POINTS * sizeof *signal));
    EXPECT_OK(surefft_forward(plan, data, data, NULL));
    EXPECT_OK(surefft_copy_out(plan, SUREFFT_SPECTRUM, data, result, SPECTRUM_BYTES));
    check_spectrum(signal, result);
    const double first = crealf(*(const float complex *)result);
    EXPECT_OK(surefft_inverse(plan, data, data, NULL));
    EXPECT_OK(surefft_copy_out(plan, SUREFFT_SIGNAL, data, result, SPECTRUM_BYTES));
    check_round_trip(signal, result);
    free(result);
    return first;
}

static void the_volume_fits_in_a_nearly_full_device(void) {
    use_primary_context();
    const surefft_buffer data = device_buffer(SPECTRUM_BYTES);
    ballast filling = ballast_create(64 << 20);
    char token[64];
    snprintf(token, sizeof token, "r2c:f32:%dx%dx%d:inplace:norm=none", PLANES, ROWS, COLUMNS);
    surefft_plan *plan = plan_for(token);
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_plan_get_info(plan, &info));
    EXPECT(info.table_bytes + info.scratch_bytes <= 4 << 20);

    float *signal = malloc(POINTS * sizeof *signal);
    for (size_t i = 0; i < POINTS; i++) {
        signal[i] = (float)(i % (ROWS * COLUMNS) + 1);
    }
    EXPECT(fabs(transform(plan, &data, signal) / 4107091100175 - 1) < 1e-6);
    /* That input is constant along the first axis, which would hide most faults there. */
    fill_randomly(signal, POINTS, 1);
    transform(plan, &data, signal);

    free(signal);
    surefft_plan_destroy(plan);
    ballast_destroy(&filling);
    CUDA(cuMemFree, data.data);
}

static const test_case tests[] = {
    {"the_volume_fits_in_a_nearly_full_device", the_volume_fits_in_a_nearly_full_device},
};

TEST_MAIN(tests)
