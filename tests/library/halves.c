/* What random data cannot show of 16-bit storage: its range, and how it rounds. */
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

#define SIGNAL SUREFFT_SIGNAL
#define SPECTRUM SUREFFT_SPECTRUM

/* The verifier's own conversions, against constants of the two formats. */
static void the_reference_knows_the_formats(void) {
    static const struct {
        verify_scalar scalar;
        double value;
        uint16_t bits;
    } rows[] = {
        {VERIFY_F16, 1, 0x3c00},           {VERIFY_F16, -65504, 0xfbff},
        {VERIFY_F16, 0x1p-24, 0x0001},     {VERIFY_F16, 0x1p-14, 0x0400},
        {VERIFY_F16, INFINITY, 0x7c00},    {VERIFY_BF16, -1.5, 0xbfc0},
        {VERIFY_BF16, 0x1.fep127, 0x7f7f}, {VERIFY_BF16, 0x1p-133, 0x0001},
    };
    for (int i = 0; i < COUNT(rows); i++) {
        EXPECT(verify_encode(rows[i].value, rows[i].scalar) == rows[i].bits);
        EXPECT(verify_decode(rows[i].bits, rows[i].scalar) == rows[i].value);
    }
    EXPECT(verify_round(2049, VERIFY_F16) == 2048 && verify_round(2051, VERIFY_F16) == 2052);
    EXPECT(verify_round(65519, VERIFY_F16) == 65504 && isinf(verify_round(65520, VERIFY_F16)));
    EXPECT(verify_miss(2050, 2050.9L, VERIFY_F16) == 0 && verify_miss(2050, 2052, VERIFY_F16) == 1);
    EXPECT(verify_miss(-INFINITY, -70000, VERIFY_F16) == 0);
    EXPECT(verify_miss(INFINITY, 65500, VERIFY_F16) == 20);
}

/* Each transform has two real points, a and b, whose sum and difference f32 holds exactly. */
static void check_rounding(const char *precision, int fraction_bits) {
    fixture f = fixture_open(test_problem("c2c:%s:65536x2:axes=1:forward", precision));
    double *signal = f.values[SIGNAL];
    for (int64_t bits = 0; bits < 65536; bits++) {
        const double a = verify_decode((uint16_t)bits, f.scalar[SIGNAL]);
        /* A quarter, a half and three quarters of the last place, where those can be stored. */
        const double step = isfinite(a) && a != 0 ? ldexp(1, ilogb(a) - fraction_bits - 2) : 0;
        signal[4 * bits] = a;
        signal[4 * bits + 2] = verify_round(step * (double)(1 + bits % 3), f.scalar[SIGNAL]);
    }
    fixture_run(&f, SIGNAL);
    int wrong = 0;
    for (int64_t i = 0; i < 2 * 65536; i++) {
        const double exact =
            i % 2 ? signal[2 * i - 2] - signal[2 * i] : signal[2 * i] + signal[2 * i + 2];
        const double wanted = verify_round(exact, f.scalar[SPECTRUM]);
        const double found = f.values[SPECTRUM][2 * i];
        /* An infinite input may give a NaN. */
        wrong += isfinite(exact) ? found != wanted : isfinite(found) != 0;
    }
    EXPECT_THAT(wrong == 0, "%d values in %s are not rounded to the nearest", wrong, precision);
    fixture_close(&f);
}

static void every_value_is_read_and_rounded(void) {
    check_rounding("f16", 10);
    check_rounding("bf16", 7);
}

/* Scalar 0 must be `first`, and the others `rest`, to within f32's error in the largest. */
static void expect_values(const fixture *f, surefft_side side, double first, double rest) {
    size_t wrong = 0;
    for (size_t i = 0; i < f->scalars[side]; i++) {
        const long double miss = verify_miss(f->values[side][i], i ? rest : first, f->scalar[side]);
        wrong += !(fabsl(miss) <= first * error_bound(SUREFFT_F32, (double)f->scalars[side]));
    }
    EXPECT_THAT(wrong == 0, "%s: %zu values are wrong", token_of(&f->problem).text, wrong);
}

static void fill(const fixture *f, surefft_side side, double value) {
    for (size_t i = 0; i < f->scalars[side]; i++) {
        f->values[side][i] = value;
    }
}

/* A constant near the largest f16, whose every partial sum is far beyond it. */
static void no_overflow_between_passes(void) {
    static const char *const tokens[] = {"r2c:f16:12x10x16:inplace", "dct2:f16:12x16",
                                         "r2c:f16:65536"};
    for (int i = 0; i < COUNT(tokens); i++) {
        fixture f = fixture_open(test_problem("%s:norm=forward:forward", tokens[i]));
        fill(&f, SIGNAL, 60000);
        fixture_run(&f, SIGNAL);
        expect_values(&f, SPECTRUM, 60000, 0);
        fixture_close(&f);
    }
}

/* The bins of the filter overflow f16, and those of a faint impulse, once scaled, underflow it. */
static void a_convolution_keeps_its_range(void) {
    fixture f = fixture_open(test_problem("r2c:f16:12x16:convolve=circular"));
    fill(&f, SUREFFT_FILTER, 1250);
    fixture_run(&f, SUREFFT_FILTER);
    expect_values(&f, SPECTRUM, 240000, 0);
    fill(&f, SIGNAL, 0);
    f.values[SIGNAL][0] = 0x1p-24;
    fixture_run(&f, SIGNAL);
    expect_values(&f, SUREFFT_RESULT, 1250 * 0x1p-24, 1250 * 0x1p-24);
    fill(&f, SIGNAL, 0.25);
    fixture_run(&f, SIGNAL);
    expect_values(&f, SUREFFT_RESULT, 60000, 60000);
    fixture_close(&f);
}

static const test_case tests[] = {
    {"the_reference_knows_the_formats", the_reference_knows_the_formats},
    {"every_value_is_read_and_rounded", every_value_is_read_and_rounded},
    {"no_overflow_between_passes", no_overflow_between_passes},
    {"a_convolution_keeps_its_range", a_convolution_keeps_its_range},
};
TEST_MAIN(tests)
