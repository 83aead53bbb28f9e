/* Short-time and chirp z-transforms: random problems, the ways through them that small problems do
 * not take, and their refusals. SUREFFT_TEST_COUNT and SUREFFT_TEST_SEED are as in random.c. */
#include "composite.h"

#include "callbacks.h"
#include "random_composite.h"

#include <math.h>
#include <stdlib.h>

/* Puts the imaginary parts of some complex sides above or below all of their real parts. */
static void make_planar(uint64_t *state, surefft_problem *problem) {
    const verify_line line = verify_line_of(problem);
    int64_t beyond = (line.samples + line.frames * line.bins) * (one_in(state, 2) ? 1 : -1);
    for (int axis = 0; axis < problem->rank; axis++) {
        beyond *= axis == line.axis ? 1 : problem->shape[axis];
    }
    if (problem->kind == SUREFFT_COMPLEX && one_in(state, 2)) {
        problem->signal_imaginary_offset = beyond;
    }
    if (!(problem->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE))) {
        problem->spectrum_imaginary_offset = beyond;
    }
}

/* A tight limit makes small problems take several chunks. A custom window has no values yet, and
 * gets none. */
static void tighten_limit(uint64_t *state, surefft_problem *problem) {
    surefft_problem tighter = *problem;
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    for (int64_t tries = random_between(state, 0, 6);
         tries >= 0 && surefft_workspace(&tighter, &info) == SUREFFT_OK; tries--) {
        problem->workspace_limit = tighter.workspace_limit;
        tighter.workspace_limit = info.table_bytes + info.scratch_bytes - 1;
    }
}

static void check_one(int64_t index, const void *context) {
    (void)context;
    const uint64_t seed = (uint64_t)(setting("SUREFFT_TEST_SEED", 1) + index);
    uint64_t state = ~seed;
    surefft_problem problem = random_composite(&state);
    if (one_in(&state, 3)) {
        verify_add_callbacks(&problem, seed);
    } else if (one_in(&state, 4) && !problem.spectrum_strides[0]) {
        make_planar(&state, &problem);
    }
    if (!device_is_cpu() && one_in(&state, 4)) {
        problem.device = "cuda:0,cuda:0";
    } else {
        tighten_limit(&state, &problem);
    }
    check_problem(&problem, (verify_options){.seed = seed,
                                             .misaligned = one_in(&state, 3),
                                             .general = !device_is_cpu()});
}

static void random_problems(void) {
    const int64_t usual = device_is_cpu() ? 300 : test_is_emulated() ? 3 : 48;
    in_parallel(0, setting("SUREFFT_TEST_COUNT", usual), check_one, NULL);
}

/* The limit cuts the five members into chunks of three and two. In place on host arrays, the
 * output waits in a work array, and is stored from there. */
static void callbacks_and_planar_sides(void) {
    surefft_problem problem = test_problem("r2c:5x1x4000:axes=2:frame=8:forward:limit=250000");
    EXPECT(verify_add_callbacks(&problem, VERIFY_BOTH_CALLBACKS) && problem.load && problem.store);
    check_problem(&problem, (verify_options){.seed = VERIFY_BOTH_CALLBACKS});
    if (!device_is_cpu()) {
        problem.flags |= SUREFFT_IN_PLACE;
        problem.device = "cuda:0,cuda:0";
        problem.workspace_limit = 0;
        problem.shape[0] = 6;
        check_problem(&problem, (verify_options){.seed = VERIFY_BOTH_CALLBACKS});
    }
    problem = test_problem("3x8:axes=1:chirp-step=1/20:imaginary=24,-24");
    problem.flags |= SUREFFT_COMPILE_NEVER;
    check_problem(&problem, (verify_options){.seed = 1});
}

static void frames_within_the_signal_and_long_ones(void) {
    check_token("r2c:3x1x4000:axes=2:frame=24:hop=10:window=hann:limit=100000");
    if (!test_is_emulated()) {
        check_token("r2c:1x300000:axes=1:frame=16:hop=3:window=hamming:pad=wrap:adjoint");
        check_token("c2c:f64:1x50000:axes=1:frame=40000:hop=30000:bins=0,3:pad=odd");
        check_token("c2c:f64:40000:bins=3:chirp-start=1/7:chirp-step=1/288230376151711743");
    }
}

/* Transforms a signal, by way of the plan's own buffers. */
static void transform_on(const char *devices, const char *text, const float *signal, size_t bytes,
                         float *spectrum, size_t spectrum_bytes) {
    surefft_problem problem = test_problem("%s", text);
    problem.device = devices;
    surefft_plan *plan = NULL;
    surefft_buffer at[2] = {SUREFFT_INIT(surefft_buffer), SUREFFT_INIT(surefft_buffer)};
    const surefft_buffer *output = &at[!(problem.flags & SUREFFT_IN_PLACE)];
    if (EXPECT_OK(surefft_plan_create(&problem, &plan)) &&
        EXPECT_OK(surefft_allocate(plan, SUREFFT_SIGNAL, &at[0])) &&
        EXPECT_OK(surefft_allocate(plan, SUREFFT_SPECTRUM, &at[1]))) {
        EXPECT_OK(surefft_copy_in(plan, SUREFFT_SIGNAL, &at[0], signal, bytes));
        EXPECT_OK(surefft_forward(plan, &at[0], output, NULL));
        EXPECT_OK(surefft_copy_out(plan, SUREFFT_SPECTRUM, output, spectrum, spectrum_bytes));
    }
    surefft_free(&at[0]);
    surefft_free(&at[1]);
    surefft_plan_destroy(plan);
}

/* A grid may cut the frames, or the signal itself, which then move to one GPU. */
static void parts_of_a_list(void) {
    static const char *const tokens[] = {"r2c:3x1x40:axes=2:frame=8:forward",
                                         "r2c:3x1x40:axes=2:frame=8:forward:grid=1x2:inplace"};
    if (device_is_cpu()) {
        test_skip("only GPUs make lists");
        return;
    }
    float signal[3 * 40], whole[3 * 11 * 5 * 2] = {0};
    for (int i = 0; i < COUNT(signal); i++) {
        signal[i] = sinf((float)(i * i));
    }
    transform_on(test_device(), tokens[0], signal, sizeof signal, whole, sizeof whole);
    for (int i = 0; i < COUNT(tokens); i++) {
        float parts[COUNT(whole)] = {0};
        transform_on("cuda:0,cuda:0", tokens[i], signal, sizeof signal, parts, sizeof parts);
        for (int j = 0; j < COUNT(whole); j++) {
            EXPECT(fabsf(parts[j] - whole[j]) < 1e-5F);
        }
    }
}

static void refusals(void) {
    static const char *const cases[][2] = {
        {"r2c:100:frame=8", "must have length 1"},
        {"r2c:1x100:frame=8", "list one in axes"},
        {"r2c:1x100:axes=1:hop=8", "frame is 0"},
        {"r2c:1x100:axes=1:frame=-8", "frame is -8"},
        {"r2c:1x100:axes=1:frame=8:lengths=0,7", "must hold a frame"},
        {"r2c:1x4:axes=1:frame=8", "at least 5"},
        {"r2c:1x7:axes=1:frame=8:pad=none", "has 7 samples"},
        {"r2c:1x100:axes=1:frame=8:hop=9", "sample 4 gets no weight"},
        {"r2c:1x100:axes=1:frame=8:hop=8:window=hann", "cannot be inverted"},
        {"r2c:1x100:axes=1:frame=8:window=hann:pad=none", "does not start at 0"},
        {"dct2:1x100:axes=1:frame=8", "does not go with"},
        {"8:chirp-start=1/8", "denominator of chirp_step"},
        {"8:chirp-step=1/8:chirp-radius=1/0", "chirp_radius is 1 / 0"},
        {"8:chirp-step=1/8:inverse", "an inverse"},
        {"8:chirp-step=1/8:centered", "centering"},
        {"100:chirp-step=1/8:chirp-growth=1/100", "would lose 71 bits"},
        {"100:chirp-step=1/8:chirp-radius=-1/1", "may overflow"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        expect_no_plan(test_problem("%s", cases[i][0]), SUREFFT_ERROR_ARGUMENT, cases[i][1]);
    }
    expect_no_plan(test_problem("r2c:1x100:axes=1:frame=8:limit=100"),
                   SUREFFT_ERROR_WORKSPACE_LIMIT, "at least");
    check_token("r2c:0x1x100:axes=2:frame=8");
}

static void workspace_does_not_grow_with_the_signal(void) {
    static const char *const tokens[] = {
        "r2c:1x4000000000:axes=1:frame=400:hop=160:window=hann:threads=2",
        "c2c:10000000x1000:axes=1:chirp-step=1/5000:threads=2"};
    for (int i = 0; i < COUNT(tokens); i++) {
        const surefft_problem problem = test_problem("%s", tokens[i]);
        surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
        EXPECT_OK(surefft_workspace(&problem, &info));
        EXPECT(info.table_bytes + info.scratch_bytes < 20 << 20);
    }
}

static const test_case tests[] = {
    {"random_problems", random_problems},
    {"frames_within_the_signal_and_long_ones", frames_within_the_signal_and_long_ones},
    {"callbacks_and_planar_sides", callbacks_and_planar_sides},
    {"parts_of_a_list", parts_of_a_list},
    {"refusals", refusals},
    {"workspace_does_not_grow_with_the_signal", workspace_does_not_grow_with_the_signal},
};

TEST_MAIN(tests)
