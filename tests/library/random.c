/* Seeded random problems, half of them with options around the transform. Each must give the
 * reference's values, and with one fault in its description or in a run, the error for that fault.
 * For a longer search, set SUREFFT_TEST_COUNT to the number of problems, and SUREFFT_TEST_SEED to
 * the seed of the first. SUREFFT_TEST_ELEMENTS sets their usual size. */
#include "random_fault.h"
#include "random_problem.h"

#include <stdio.h>

/* A limit under what the plan would take, if some leaner plan meets it. */
static void tighten_limit(surefft_problem *problem, int64_t percent) {
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    if (surefft_workspace(problem, &info) == SUREFFT_OK) {
        problem->workspace_limit = info.table_bytes + info.scratch_bytes * (size_t)percent / 100;
    }
    if (surefft_workspace(problem, &info) == SUREFFT_ERROR_WORKSPACE_LIMIT) {
        problem->workspace_limit = 0;
    }
}

/* A list cuts a fused problem only between members, and a convolution not at all. */
static bool may_be_split(surefft_problem problem) {
    for (int i = 0; i < problem.axis_count; i++) {
        problem.shape[(problem.axes[i] + problem.rank) % problem.rank] = 1;
    }
    bool members = false;
    for (int axis = 0; axis < problem.rank && problem.axis_count > 0; axis++) {
        members |= problem.shape[axis] > 1;
    }
    return members && !problem.convolution;
}

/* With too few GPUs, the list repeats them. */
static void check_on_host(uint64_t *state, surefft_problem problem, bool fused,
                          verify_options options) {
    char list[64];
    char *end = list;
    for (int64_t i = 0, count = random_between(state, 2, 3); i < count; i++) {
        end += sprintf(end, "%scuda:%d", i ? "," : "", (int)i % surefft_gpu_count());
    }
    problem.device = !fused || may_be_split(problem) ? list : problem.device;
    problem.flags &= ~(uint32_t)SUREFFT_CALLER_SCRATCH;
    options.on_host = true;
    check_problem(&problem, options);
}

static void check_one(int64_t index, const void *context) {
    (void)context;
    const uint64_t seed = (uint64_t)(setting("SUREFFT_TEST_SEED", 1) + index);
    uint64_t state = ~seed;
    /* A few are large enough for long axes and several threads. */
    const int64_t elements = setting("SUREFFT_TEST_ELEMENTS", 2000) *
                             (one_in(&state, device_is_cpu() ? 100 : 8) ? 75 : 1);
    const bool fused = one_in(&state, 2);
    surefft_problem problem = (fused ? random_fused_problem : random_problem)(seed, elements);
    const verify_options options = {.seed = seed, .misaligned = one_in(&state, 3)};
    expect_fault_refused(seed, &problem);
    if (one_in(&state, 4) && !device_is_cpu()) {
        check_on_host(&state, problem, fused, options);
        return;
    }
    if (one_in(&state, 2)) {
        tighten_limit(&problem, random_between(&state, 20, 99));
    }
    if (check_problem(&problem, options) && one_in(&state, 2)) {
        expect_misuse_refused(seed, &problem);
    }
}

static void random_problems(void) {
    const int64_t usual = device_is_cpu() ? 1000 : test_is_emulated() ? 24 : 64;
    in_parallel(0, setting("SUREFFT_TEST_COUNT", usual), check_one, NULL);
}

static const test_case tests[] = {{"random_problems", random_problems}};
TEST_MAIN(tests)
