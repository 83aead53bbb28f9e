/* surefft_plan_info.held_bytes counts what a plan holds, on the GPU and pinned on the host. */
#include "job.h"

static surefft_plan_info info_of(const surefft_plan *plan) {
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_plan_get_info(plan, &info));
    return info;
}

static void expect_held(const char *token, const char *device, size_t tables, size_t scratches) {
    use_primary_context();
    surefft_problem problem = test_problem("%s", token);
    problem.device = device;
    surefft_plan *plan = NULL;
    if (EXPECT_OK(surefft_plan_create(&problem, &plan))) {
        const surefft_plan_info info = info_of(plan);
        EXPECT(info.table_bytes > 0 && info.scratch_bytes > 0);
        EXPECT_THAT(info.held_bytes == tables * info.table_bytes + scratches * info.scratch_bytes,
                    "%s on %s holds %zu bytes", token, device, info.held_bytes);
    }
    surefft_plan_destroy(plan);
}

static void tables_and_the_plans_own_scratch_count(void) {
    expect_held(WITH_SCRATCH, test_device(), 1, 1);
    expect_held(WITH_SCRATCH ":scratch", test_device(), 1, 0);
    expect_held(WITH_SCRATCH, "cpu", 1, 1);
}

static void a_dry_run_holds_nothing(void) {
    const surefft_problem problem = test_problem(WITH_SCRATCH);
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_workspace(&problem, &info));
    EXPECT(info.scratch_bytes > 0 && info.held_bytes == 0);
}

/* The pinned buffers stay for the next run, and each has room for this small array. */
static void a_run_on_host_arrays_raises_it_once(void) {
    use_primary_context();
    const emulator_counters before = read_counters();
    surefft_plan *plan = plan_for(WITHOUT_SCRATCH);
    const size_t at_first = info_of(plan).held_bytes;
    static float values[2][3][240][2];
    surefft_buffer input = surefft_wrap(values[0], sizeof values[0]);
    surefft_buffer output = surefft_wrap(values[1], sizeof values[1]);
    input.memory = output.memory = SUREFFT_MEMORY_HOST;
    EXPECT_OK(surefft_forward(plan, &input, &output, NULL));
    const size_t held = info_of(plan).held_bytes;
    const size_t on_gpu = (size_t)(read_counters().allocated_bytes - before.allocated_bytes);
    EXPECT_THAT(held >= at_first + sizeof values && held >= on_gpu + sizeof values,
                "it went from %zu to %zu bytes, with %zu on the GPU", at_first, held, on_gpu);
    EXPECT_OK(surefft_forward(plan, &input, &output, NULL));
    EXPECT(info_of(plan).held_bytes == held);
    surefft_plan_destroy(plan);
}

static const test_case tests[] = {
    {"tables_and_the_plans_own_scratch_count", tables_and_the_plans_own_scratch_count},
    {"a_dry_run_holds_nothing", a_dry_run_holds_nothing},
    {"a_run_on_host_arrays_raises_it_once", a_run_on_host_arrays_raises_it_once},
};

TEST_MAIN(tests)
