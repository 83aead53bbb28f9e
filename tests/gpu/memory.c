/* Device memory: a device that is nearly full, and what plans leave behind. */
#include "ballast.h"
#include "job.h"
#include "process.h"

#include <stdio.h>

enum {
    PLANS = 100,
    PLANNERS = 12
};

static void a_full_device_is_refused_until_there_is_room(void) {
    use_primary_context();
    const emulator_counters before = read_counters();
    /* Planning a large prime runs a transform of its own, which the emulator would take long on. */
    const surefft_problem problem =
        test_problem("r2c:f32:%d:forward", test_is_emulated() ? 200003 : 100000007);
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_workspace(&problem, &info));
    const size_t needed = info.table_bytes + info.scratch_bytes;
    if (free_device_bytes() < needed + needed / 4) {
        test_skip("the GPU is too small for this length even when it is empty");
        return;
    }
    char words[64];
    snprintf(words, sizeof words, "%zu bytes are needed", needed);
    ballast filling = ballast_create(needed / 2);
    surefft_plan *plan = NULL;
    EXPECT_ERROR(surefft_plan_create(&problem, &plan), SUREFFT_ERROR_MEMORY, words);
    EXPECT(plan == NULL);
    ballast_destroy(&filling);
    EXPECT_OK(surefft_plan_create(&problem, &plan));
    surefft_plan_destroy(plan);
    expect_no_leak(before);
}

static void a_buffer_larger_than_the_device_is_refused(void) {
    use_primary_context();
    surefft_plan *plan = plan_for(WITHOUT_SCRATCH);
    surefft_buffer buffer = SUREFFT_INIT(surefft_buffer);
    EXPECT_ERROR(surefft_allocate_bytes(plan, (size_t)1 << 40, &buffer), SUREFFT_ERROR_MEMORY,
                 "1099511627776 bytes");
    EXPECT(buffer.data == NULL);
    job work = job_create(plan, WITHOUT_SCRATCH);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void a_plan_allocates_what_it_announced(void) {
    if (!needs_emulator("a real driver rounds allocations up")) {
        return;
    }
    const char *const tokens[] = {WITHOUT_SCRATCH, WITH_SCRATCH, WITH_SCRATCH ":scratch"};
    for (int i = 0; i < 3; i++) {
        const surefft_problem problem = test_problem("%s", tokens[i]);
        surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
        const int64_t before = read_counters().allocated_bytes;
        EXPECT_OK(surefft_workspace(&problem, &info));
        surefft_plan *plan = plan_for(tokens[i]);
        const size_t taken = (size_t)(read_counters().allocated_bytes - before);
        const size_t scratch = problem.flags & SUREFFT_CALLER_SCRATCH ? 0 : info.scratch_bytes;
        EXPECT_THAT(taken == info.table_bytes + scratch, "%s took %zu bytes", tokens[i], taken);
        surefft_plan_destroy(plan);
    }
}

static bool has_small_factors(int length) {
    for (int factor = 2; factor <= 11; factor++) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length == 1;
}

static void plan_a_share(void *subject, int index) {
    const int *lengths = subject;
    for (int i = index; i < PLANS; i += PLANNERS) {
        char token[64];
        snprintf(token, sizeof token, "c2c:f32:%d:forward", lengths[i]);
        surefft_plan_destroy(plan_for(token));
    }
}

/* Compiling takes all the time, so most lengths are simple ones and threads share them out. */
static void many_plans_leave_bounded_memory(void) {
    use_primary_context();
    int lengths[PLANS] = {8009, 10007, 12289, 14999};
    for (int count = 4, length = 8000; count < PLANS; length++) {
        if (has_small_factors(length)) {
            lengths[count++] = length;
        }
    }
    const emulator_counters before = read_counters();
    const size_t available = free_device_bytes();
    run_in_threads(PLANNERS, plan_a_share, lengths);
    expect_no_leak(before);
    /* Idle kernels stay loaded, up to 16 MiB of them, and the driver rounds each one up. */
    const size_t left = free_device_bytes();
    EXPECT_THAT(left + (64 << 20) >= available, "%zu bytes were free, and now %zu", available,
                left);
}

static const test_case tests[] = {
    {"a_full_device_is_refused_until_there_is_room", a_full_device_is_refused_until_there_is_room},
    {"a_buffer_larger_than_the_device_is_refused", a_buffer_larger_than_the_device_is_refused},
    {"a_plan_allocates_what_it_announced", a_plan_allocates_what_it_announced},
    {"many_plans_leave_bounded_memory", many_plans_leave_bounded_memory},
};

TEST_MAIN(tests)
