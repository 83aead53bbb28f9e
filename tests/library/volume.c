/* The volume that was never transformed: 1499×329×225 reals in place, x[k][i][j] = 225 i + j + 1.
 */
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

enum {
    PLANES = 1499,
    PLANE = 329 * 225,
    POINTS = PLANES * PLANE
};

static void expect_first_bin(const fixture *f) {
    float bin[2] = {NAN, NAN};
    const surefft_buffer host = surefft_wrap(bin, sizeof bin);
    const surefft_buffer first = surefft_wrap(f->buffer[SUREFFT_SPECTRUM].data, sizeof bin);
    EXPECT_OK(surefft_copy_bytes(f->plan, &host, &first));
    const double error = hypot(bin[0] - 4107091100175.0, bin[1]) / 4107091100175.0;
    EXPECT_THAT(error <= error_bound(SUREFFT_F32, POINTS), "bin 0 is %.9g%+.9gi", bin[0], bin[1]);
}

static void expect_scaled_ramp(const float *volume) {
    double error = 0;
    double energy = 0;
    for (int i = 0; i < POINTS; i++) {
        const double wanted = (double)POINTS * (i % PLANE + 1);
        error += (volume[i] - wanted) * (volume[i] - wanted);
        energy += wanted * wanted;
    }
    EXPECT_THAT(sqrt(error / energy) <= 2 * error_bound(SUREFFT_F32, POINTS),
                "the round trip's relative error is %.3g", sqrt(error / energy));
}

static void ramp(void) {
    fixture f = fixture_open(test_problem("r2c:f32:1499x329x225:inplace:norm=none"));
    EXPECT(f.layout[SUREFFT_SIGNAL].strides[1] == 226);
    const surefft_buffer *data = &f.buffer[SUREFFT_SIGNAL];
    float *volume = must_allocate(POINTS, sizeof *volume);
    for (int i = 0; i < POINTS; i++) {
        volume[i] = (float)(i % PLANE + 1);
    }
    EXPECT_OK(surefft_copy_in(f.plan, SUREFFT_SIGNAL, data, volume, POINTS * sizeof *volume));
    EXPECT_OK(surefft_forward(f.plan, data, data, NULL));
    expect_first_bin(&f);
    EXPECT_OK(surefft_inverse(f.plan, data, data, NULL));
    EXPECT_OK(surefft_copy_out(f.plan, SUREFFT_SIGNAL, data, volume, POINTS * sizeof *volume));
    expect_scaled_ramp(volume);
    free(volume);
    fixture_close(&f);
}

/* The ramp is constant along the hardest axis. */
static void random_data(void) {
    check_token("r2c:f32:1499x329x225:inplace");
}

static void second_volume(void) {
    check_token("r2c:f32:1099x321x218:inplace");
}

static const test_case tests[] = {
    {"ramp", ramp},
    {"random_data", random_data},
    {"second_volume", second_volume},
};
TEST_MAIN(tests)
