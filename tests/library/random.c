/* Seeded random problems against the reference. For a longer search, set SUREFFT_TEST_COUNT to the
 * number of problems, and SUREFFT_TEST_SEED to the seed of the first. */
#include "random_problem.h"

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

static void check_one(int64_t index, const void *context) {
    (void)context;
    const uint64_t seed = (uint64_t)(setting("SUREFFT_TEST_SEED", 1) + index);
    uint64_t state = ~seed;
    /* A few are large enough for long axes and several threads. */
    const bool large = random_between(&state, 1, device_is_cpu() ? 50 : 8) == 1;
    surefft_problem problem = random_problem(seed, large ? 150000 : 3000);
    if (random_between(&state, 0, 1)) {
        tighten_limit(&problem, random_between(&state, 20, 99));
    }
    check_problem(&problem,
                  (verify_options){.seed = seed, .misaligned = random_between(&state, 0, 2) == 0});
}

static void random_problems(void) {
    const int64_t usual = device_is_cpu() ? 3000 : test_is_emulated() ? 24 : 64;
    in_parallel(0, setting("SUREFFT_TEST_COUNT", usual), check_one, NULL);
}

static const test_case tests[] = {{"random_problems", random_problems}};
TEST_MAIN(tests)
