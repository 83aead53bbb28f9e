/* Seeded random problems, half of them with options around the transform. Each must give the
 * reference's values, and with one fault in its description or in a run, the error for that fault.
 * For a longer search, set SUREFFT_TEST_COUNT to the number of problems, and SUREFFT_TEST_SEED to
 * the seed of the first. SUREFFT_TEST_ELEMENTS sets their usual size. On a GPU, one in
 * SUREFFT_TEST_SPLIT_ODDS goes through a list or under a memory limit. One in
 * SUREFFT_TEST_CALLBACK_ODDS has callbacks. */
#include "callbacks.h"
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

/* The least limit under which the problem goes through a GPU, as its refusal states it. */
static size_t least_memory(surefft_problem problem) {
    problem.memory_limit = 1;
    problem.window = problem.window ? SUREFFT_HANN : SUREFFT_NO_WINDOW;
    surefft_plan *plan = NULL;
    const bool refused = surefft_plan_create(&problem, &plan) == SUREFFT_ERROR_WORKSPACE_LIMIT;
    surefft_plan_destroy(plan);
    return refused ? test_needed_bytes() : 1;
}

/* Takes the problem through a list, which repeats the GPUs if there are too few, or through one GPU
 * that has little room. */
static void check_in_pieces(uint64_t *state, surefft_problem problem, verify_options options) {
    char list[64];
    char *end = list;
    const int64_t count = random_between(state, 1, 4);
    for (int64_t i = 0; i < count; i++) {
        end += sprintf(end, "%scuda:%d", i ? "," : "", (int)i % surefft_gpu_count());
    }
    problem.device = list;
    problem.flags |= one_in(state, 3) ? SUREFFT_TRANSPOSED : 0;
    if (one_in(state, 2)) {
        problem.grid[1] =
            problem.rank >= 3 && count % 2 == 0 ? (int32_t)random_between(state, 1, 2) : 1;
    }
    if (count == 1 || one_in(state, 4)) {
        /* The other 2048 bytes are for a custom window's tables. */
        problem.memory_limit =
            (least_memory(problem) + 2048 * (size_t)count) * (size_t)random_between(state, 1, 3);
    }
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
    surefft_problem problem =
        (one_in(&state, 2) ? random_problem_with_options : random_problem)(seed, elements);
    const verify_options options = {.seed = seed,
                                    .misaligned = one_in(&state, 3),
                                    .general = !device_is_cpu(),
                                    .repeated = !device_is_cpu() && seed % 4 == 0};
    expect_fault_refused(seed, &problem);
    uint64_t own_state = seed;
    const bool called = one_in(&own_state, setting("SUREFFT_TEST_CALLBACK_ODDS", 4)) &&
                        verify_add_callbacks(&problem, seed);
    if (one_in(&state, setting("SUREFFT_TEST_SPLIT_ODDS", 3)) && !device_is_cpu()) {
        check_in_pieces(&state, problem, options);
        return;
    }
    if (one_in(&state, 2)) {
        tighten_limit(&problem, random_between(&state, 20, 99));
    }
    if (check_problem(&problem, options) && one_in(&state, 2) && !called) {
        expect_misuse_refused(seed, &problem);
    }
}

static void random_problems(void) {
    const int64_t usual = device_is_cpu() ? 1000 : test_is_emulated() ? 24 : 64;
    in_parallel(0, setting("SUREFFT_TEST_COUNT", usual), check_one, NULL);
}

static const test_case tests[] = {{"random_problems", random_problems}};
TEST_MAIN(tests)
