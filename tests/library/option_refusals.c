/* Options that do not go together, and runs of a convolution that cannot be right. */
#include "fixture.h"

#include <math.h>

#define SIGNAL SUREFFT_SIGNAL
#define SPECTRUM SUREFFT_SPECTRUM
#define FILTER SUREFFT_FILTER
#define RESULT SUREFFT_RESULT

static const surefft_status argument = SUREFFT_ERROR_ARGUMENT;

static void descriptions(void) {
    static const char *const rows[][2] = {
        {"dct1:4x1", "axis 1 has length 1; a cosine transform of type I needs at least 2"},
        {"dct2:8:window=hann", "window does not go with a cosine or sine transform"},
        {"dst2:8:centered", "SUREFFT_CENTERED does not go"},
        {"dct4:8:magnitude", "SUREFFT_MAGNITUDE does not go"},
        {"dct2:8:orthogonalize:no-orthogonalize", "has both"},
        {"dct2:8:convolve=same", "a cosine or sine kind does not go with a convolution"},
        {"8:orthogonalize", "SUREFFT_ORTHOGONALIZE does not go with a Fourier transform"},
        {"r2c:8:imaginary=8,8", "signal_imaginary_offset is set, but the signal is real"},
        {"8:convolve=full:imaginary=8,0", "signal_imaginary_offset does not go with a convolution"},
        {"8:correlate", "SUREFFT_CORRELATE does not go"},
        {"8:given", "SUREFFT_SPECTRUM_GIVEN does not go"},
        {"8:filter=3", "filter_shape does not go"},
        {"8:result=2", "result_strides does not go"},
        {"8:power:magnitude", "both SUREFFT_POWER and SUREFFT_MAGNITUDE"},
        {"8:power:inverse", "SUREFFT_POWER; plan without that to run the inverse"},
        {"8:power:adjoint", "SUREFFT_POWER, which is not linear"},
        {"8:convolve=full:adjoint", "SUREFFT_ADJOINT does not go with a convolution"},
        {"8:after", "SUREFFT_GATE_AFTER does not go with a Fourier transform"},
        {"8:convolve=same:before-strides=2", "flags lacks SUREFFT_GATE_BEFORE"},
        {"8:convolve=same:given:filter-given",
         "both SUREFFT_SPECTRUM_GIVEN and SUREFFT_FILTER_GIVEN"},
        {"4x8:axes=1:convolve=same:keep=2,0", "result_shape[0] is 2, but a batch axis keeps all"},
        {"0x8:axes=1:convolve=same:keep=1,0", "or sums two or more"},
        {"8:keep=3", "result_shape does not go"},
        {"8:convolve=causal:start=8", "result_start[0] is 8, but only samples of the mode's"},
        {"8:convolve=full:filter=3:start=4:keep=7", "make it 0, or at most 6"},
        {"8:convolve=full:filter=3:start=4:lengths=5", "wrap around; make it 0, or at least 6"},
        {"4x8:axes=1:convolve=same:start=1,0", "result_start[0] is 1, but a batch axis"},
        {"8:lengths=-1", "lengths[0] is -1"},
        {"4x8:axes=1:lengths=5,8", "lengths[0] is 5, but a batch axis keeps its length"},
        {"4x8:axes=1:bins=3,8", "spectrum_shape[0] is 3, but a batch axis keeps its length"},
        {"r2c:8:bins=6", "spectrum_shape[0] is 6"},
        {"8:convolve=full:norm=ortho", "norm does not go with a convolution"},
        {"8:convolve=full:forward", "SUREFFT_FORWARD_ONLY does not go"},
        {"8:convolve=full:inverse", "SUREFFT_INVERSE_ONLY does not go"},
        {"8:convolve=full:bins=4", "spectrum_shape does not go"},
        {"8:convolve=full:window=hann", "window does not go"},
        {"8:convolve=full:filter=-2", "filter_shape[0] is -2"},
        {"8:convolve=full:filter=8:lengths=14", "wrap around; make it 0, or at least 15"},
        {"1x1x1x1x1x1x1x40:axes=7:convolve=full:filter=1,1,1,1,1,1,1,3:lengths=0,0,0,0,0,0,0,8",
         "merge some batch axes"},
        {"8:convolve=same:filter=5:lengths=9", "wrap around; make it 0, or at least 10"},
        {"8:convolve=circular:filter=3:lengths=7", "wrap around; make it 0, or at least 8"},
        {"8:convolve=circular:filter=9", "filter must fit in its period"},
        {"4x8:axes=1:convolve=same:filter=2,3", "filter_shape[0] is 2 on a batch axis of 4"},
        {"8x8:convolve=valid:filter=3,9", "longer on axis 0 and the filter on axis 1"},
        {"8x8:convolve=valid:filter=9,3", "longer on axis 1 and the filter on axis 0"},
    };
    for (int i = 0; i < COUNT(rows); i++) {
        expect_no_plan(test_problem("%s", rows[i][0]), argument, rows[i][1]);
    }
    expect_no_plan(test_problem("4x4:convolve=same:result=3,1"), SUREFFT_ERROR_OVERLAP,
                   "cannot write the result");
}

static void sizes(void) {
    static const char *const vast[] = {
        "8:lengths=9223372036854775807",
        "8x8:lengths=4294967296,4294967296:bins=1,1",
        "8:convolve=full:filter=9223372036854775807",
        "9223372036854775807:convolve=full:filter=8",
        "8x8:convolve=same:filter=4294967296,4294967296:filter-strides=0,0",
        "8:convolve=same:result=4611686018427387904",
        /* Strides that suit the side, but not the padded axis. */
        "2:lengths=16777216:signal=1099511627776",
        "r2c:16777216:bins=2:spectrum=-1099511627776",
        "16777216:convolve=circular:filter=2:filter-strides=1099511627776",
        "16777216:convolve=valid:filter=16777215:result=1099511627776",
    };
    for (int i = 0; i < COUNT(vast); i++) {
        expect_no_plan(test_problem("%s", vast[i]), SUREFFT_ERROR_TOO_LARGE, NULL);
    }
}

static void custom_windows(void) {
    double values[8] = {0};
    surefft_problem problem = test_problem("9x5x3:axes=0,2:lengths=4,0,6:window=custom");
    expect_no_plan(problem, argument, "needs 7 values");
    problem.window_values = values;
    problem.window_count = 8;
    expect_no_plan(problem, argument, "window_values has 8");
    problem.window_count = 7;
    values[6] = NAN;
    expect_no_plan(problem, argument, "window_values[6]");
    problem.window = SUREFFT_HANN;
    expect_no_plan(problem, argument, "window is not SUREFFT_CUSTOM_WINDOW");
}

static void directions(void) {
    static const char *const rows[][2] = {{"8:power", "made with SUREFFT_POWER"},
                                          {"8:lengths=6", "made with lengths below"}};
    for (int i = 0; i < COUNT(rows); i++) {
        fixture f = fixture_open_marked(rows[i][0]);
        const surefft_buffer *b = f.buffer;
        EXPECT_ERROR(surefft_inverse(f.plan, &b[SPECTRUM], b, NULL), argument, rows[i][1]);
        EXPECT_ERROR(surefft_convolve(f.plan, b, &b[SPECTRUM], b, NULL), argument,
                     "run it by surefft_forward");
        fixture_close_unwritten(&f);
    }
    fixture f = fixture_open_marked("8:convolve=circular:given");
    const surefft_buffer *b = f.buffer;
    EXPECT_ERROR(surefft_transform_filter(f.plan, &b[FILTER], &b[SPECTRUM], NULL), argument,
                 "made with SUREFFT_SPECTRUM_GIVEN");
    EXPECT_ERROR(surefft_forward(f.plan, b, &b[SPECTRUM], NULL), argument, "surefft_convolve");
    fixture_close_unwritten(&f);
}

static void buffers(void) {
    fixture f = fixture_open_marked("8:convolve=circular");
    const surefft_buffer *b = f.buffer;
    const surefft_status overlap = SUREFFT_ERROR_OVERLAP;
    EXPECT_ERROR(surefft_convolve(f.plan, b, NULL, &b[RESULT], NULL), argument, "spectrum is NULL");
    EXPECT_ERROR(surefft_convolve(f.plan, b, &b[SPECTRUM], b, NULL), overlap, "SUREFFT_IN_PLACE");
    EXPECT_ERROR(surefft_convolve(f.plan, b, &b[RESULT], &b[RESULT], NULL), overlap,
                 "overlaps the spectrum");
    EXPECT_ERROR(surefft_transform_filter(f.plan, &b[FILTER], &b[FILTER], NULL), overlap,
                 "overlaps the spectrum");
    surefft_buffer cut = b[SPECTRUM];
    cut.bytes--;
    EXPECT_ERROR(surefft_convolve(f.plan, b, &cut, &b[RESULT], NULL), SUREFFT_ERROR_BUFFER_SIZE,
                 "needs 64 bytes for its spectrum; the buffer has 63");
    fixture_close_unwritten(&f);

    f = fixture_open_marked("r2c:4x10:axes=1:convolve=circular:given:inplace");
    cut = b[SIGNAL];
    cut.bytes = sizeof(float[4][10]);
    EXPECT_ERROR(surefft_convolve(f.plan, &cut, &b[SPECTRUM], &cut, NULL),
                 SUREFFT_ERROR_BUFFER_SIZE, "rows padded from 10 to 12 floats");
    fixture_close_unwritten(&f);
}

static void gates(void) {
    fixture f = fixture_open_marked("8:convolve=circular:given:after");
    const surefft_buffer *b = f.buffer;
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.after = &b[RESULT];
    EXPECT_ERROR(surefft_convolve(f.plan, b, &b[SPECTRUM], &b[RESULT], &options),
                 SUREFFT_ERROR_OVERLAP, "overlaps the after gate");
    surefft_layout layout = SUREFFT_INIT(surefft_layout);
    EXPECT_ERROR(surefft_plan_get_layout(f.plan, SUREFFT_BEFORE, &layout), argument, "side is 4");
    fixture_close_unwritten(&f);

    f = fixture_open_marked("8:convolve=circular:filter-given");
    EXPECT_ERROR(surefft_convolve(f.plan, b, &b[RESULT], &b[RESULT], NULL), SUREFFT_ERROR_OVERLAP,
                 "overlaps the filter");
    EXPECT_ERROR(surefft_transform_filter(f.plan, &b[FILTER], &b[SPECTRUM], NULL), argument,
                 "made with SUREFFT_FILTER_GIVEN");
    fixture_close_unwritten(&f);
}

static void lists(void) {
    if (device_is_cpu()) {
        test_skip("only GPUs make lists");
        return;
    }
    surefft_problem problem = test_problem("8x8x8:grid=2x2");
    problem.device = "cuda:0,cuda:0";
    expect_no_plan(problem, argument, "does not suit 2 devices");
}

static const test_case tests[] = {
    {"descriptions", descriptions},
    {"sizes", sizes},
    {"custom_windows", custom_windows},
    {"directions", directions},
    {"buffers", buffers},
    {"gates", gates},
    {"lists", lists},
};
TEST_MAIN(tests)
