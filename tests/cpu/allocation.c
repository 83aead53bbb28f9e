/* A run allocates nothing, not even a plan's first. */
#include "allocator.h"
#include "fixture.h"

#include <stdatomic.h>
#include <stdlib.h>

static atomic_long allocations;

static bool count(const void *caller) {
    (void)caller;
    allocations++;
    return true;
}

static void expect_none(const char *words, bool callers_scratch) {
    const long at_first = allocations;
    fixture f = fixture_open(test_problem("%s%s", words, callers_scratch ? ":scratch" : ""));
    EXPECT_THAT(allocations > at_first, "planning allocates, so the count is not working");
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_plan_get_info(f.plan, &info));
    const surefft_buffer scratch =
        surefft_wrap(must_allocate(info.scratch_bytes, 1), info.scratch_bytes);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.scratch = callers_scratch ? &scratch : NULL;
    fixture_upload(&f, SUREFFT_SIGNAL);

    const long before = allocations;
    const surefft_buffer *buffers = f.buffer;
    EXPECT_OK(
        surefft_forward(f.plan, &buffers[SUREFFT_SIGNAL], &buffers[SUREFFT_SPECTRUM], &options));
    EXPECT_OK(
        surefft_inverse(f.plan, &buffers[SUREFFT_SPECTRUM], &buffers[SUREFFT_SIGNAL], &options));
    const long during = allocations - before;
    EXPECT_THAT(during == 0, "%s allocated %ld times", token_of(&f.problem).text, during);
    free(scratch.data);
    fixture_close(&f);
}

/* Each asks for more threads than the one before, so that its first run would have to start some.
 */
static void expect_none_in_any(bool callers_scratch) {
    static const char *const problems[] = {
        "c2c:f32:1024",
        "r2c:f32:67x45x107:threads=2",
        "c2c:f64:65537:inplace:threads=3",
        "r2c:f32:4096x8x8:axes=1,2:threads=4",
        "c2c:f32:40000x16:axes=0:threads=5",
        "r2c:f64:100003:threads=6",
    };
    static const allocator_watcher counter = {.allows = count};
    if (!allocator_watch(&counter)) {
        return;
    }
    for (int i = 0; i < COUNT(problems); i++) {
        expect_none(problems[i], callers_scratch);
    }
}

static void with_the_callers_scratch(void) {
    expect_none_in_any(true);
}

static void with_the_plans_scratch(void) {
    expect_none_in_any(false);
}

static const test_case tests[] = {
    {"with_the_callers_scratch", with_the_callers_scratch},
    {"with_the_plans_scratch", with_the_plans_scratch},
};
TEST_MAIN(tests)
