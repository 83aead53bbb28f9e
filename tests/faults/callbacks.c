/* Failures under a plan with callbacks. */
#include "sweep.h"

#include <string.h>

enum {
    POINTS = 4
};

static void load_ones(const surefft_elements *run) {
    for (int64_t i = 0; i < run->count; i++) {
        ((float *)run->values)[i] = 1;
    }
}

static void transform_ones(void *subject) {
    float bins[POINTS / 2 + 1][2];
    memset(bins, 0xff, sizeof bins);
    surefft_plan *plan = NULL;
    STEP(surefft_plan_create(subject, &plan));
    surefft_buffer at[] = {SUREFFT_INIT(surefft_buffer), SUREFFT_INIT(surefft_buffer)};
    STEP(surefft_allocate(plan, SUREFFT_SIGNAL, &at[SUREFFT_SIGNAL]));
    STEP(surefft_allocate(plan, SUREFFT_SPECTRUM, &at[SUREFFT_SPECTRUM]));
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.load_data = &at[SUREFFT_SIGNAL];
    STEP(surefft_forward(plan, &at[SUREFFT_SIGNAL], &at[SUREFFT_SPECTRUM], &options));
    STEP(surefft_copy_out(plan, SUREFFT_SPECTRUM, &at[SUREFFT_SPECTRUM], bins, sizeof bins));
    EXPECT(bins[0][0] == POINTS && bins[1][0] == 0 && bins[2][0] == 0);
    surefft_free(&at[SUREFFT_SIGNAL]);
    surefft_free(&at[SUREFFT_SPECTRUM]);
    surefft_plan_destroy(plan);
}

/* The emulator's LTO-IR is source. */
static void with_source_and_lto_ir(void) {
    static const char one[] = "extern \"C\" float one() { return 1; }";
    const surefft_callback load = {
        sizeof load, load_ones,
        "extern \"C\" float one();\nfloat load(const void *, long long, void *) { return one(); }",
        .lto_ir = one, .lto_ir_bytes = sizeof one};
    surefft_problem problem = test_problem("r2c:f32:%d", POINTS);
    problem.load = &load;
    sweep((scenario){.name = "callbacks",
                     .play = transform_ones,
                     .subject = &problem,
                     .landmark = test_is_emulated() ? "cuLaunchKernelEx" : NULL});
}

static const test_case tests[] = {
    {"with_source_and_lto_ir", with_source_and_lto_ir},
};

TEST_MAIN(tests)
