/* What later releases must keep: tokens, the sizes of structs, and the numbers of errors. */
#include "random_problem.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static bool same_problem(const surefft_problem *a, const surefft_problem *b) {
    return a->kind == b->kind && a->precision == b->precision && a->norm == b->norm &&
           a->flags == b->flags && a->rank == b->rank && a->axis_count == b->axis_count &&
           a->workspace_limit == b->workspace_limit && a->threads == b->threads &&
           a->device == b->device && memcmp(a->axes, b->axes, sizeof a->axes) == 0 &&
           memcmp(a->shape, b->shape, sizeof a->shape) == 0 &&
           memcmp(a->signal_strides, b->signal_strides, sizeof a->shape) == 0 &&
           memcmp(a->spectrum_strides, b->spectrum_strides, sizeof a->shape) == 0 &&
           a->window == b->window && a->convolution == b->convolution &&
           memcmp(a->lengths, b->lengths, sizeof a->shape) == 0 &&
           memcmp(a->spectrum_shape, b->spectrum_shape, sizeof a->shape) == 0 &&
           memcmp(a->filter_shape, b->filter_shape, sizeof a->shape) == 0 &&
           memcmp(a->filter_strides, b->filter_strides, sizeof a->shape) == 0 &&
           memcmp(a->result_strides, b->result_strides, sizeof a->shape) == 0;
}

static void tokens_round_trip(void) {
    surefft_problem parsed = test_problem("1");
    for (uint64_t seed = 0; seed < 5000; seed++) {
        surefft_problem problem =
            (seed % 3 ? random_problem_with_options : random_problem)(seed, 1000000000000);
        problem.workspace_limit = seed % 2 * seed * seed * seed;
        const token name = token_of(&problem);
        EXPECT_OK(surefft_token_parse(name.text, &parsed));
        EXPECT_THAT(same_problem(&problem, &parsed), "%s came back as %s", name.text,
                    token_of(&parsed).text);
    }
}

static void token_spelling(void) {
    surefft_problem problem =
        surefft_describe(SUREFFT_REAL, SUREFFT_F32, 3, (int64_t[]){8, 64, 64}, SUREFFT_IN_PLACE);
    problem.device = test_device();
    problem.axis_count = 2;
    problem.axes[0] = 1;
    problem.axes[1] = 2;
    char text[] = "r2c:f32:8x64x64:axes=1,2:inplace";
    EXPECT(strcmp(token_of(&problem).text, text) == 0);
    const surefft_problem shuffled = test_problem("inplace:axes=1,2:8x64x64:r2c");
    EXPECT(same_problem(&problem, &shuffled));
    EXPECT_OK(surefft_token_format(&problem, text, sizeof text));
    EXPECT_ERROR(surefft_token_format(&problem, text, sizeof text - 1), SUREFFT_ERROR_BUFFER_SIZE,
                 "needs 33 bytes");
}

static void bad_tokens(void) {
    static const char *const rows[][2] = {
        {"r2c", "has no shape"},
        {"", "cannot read"},
        {"8x", "cannot read \"8x\""},
        {"8:8", "cannot read"},
        {"8:f8", "cannot read \"f8\""},
        {"8:limit=-1", "cannot read"},
        {"1x1x1x1x1x1x1x1x1", "up to 8 axes"},
        {"99999999999999999999", "cannot read"},
        {"8x8:signal=1", "1 signal strides for 2 axes"},
        {"8:forward:inverse", "has both"},
    };
    const surefft_problem before = test_problem("r2c:5x6");
    surefft_problem problem = before;
    for (int i = 0; i < COUNT(rows); i++) {
        EXPECT_ERROR(surefft_token_parse(rows[i][0], &problem), SUREFFT_ERROR_ARGUMENT, rows[i][1]);
    }
    char endless[2 * SUREFFT_TOKEN_BYTES] = "";
    memset(endless, '0', sizeof endless - 1);
    EXPECT_ERROR(surefft_token_parse(endless, &problem), SUREFFT_ERROR_ARGUMENT, "longer than");
    EXPECT(same_problem(&problem, &before));
}

/* Programs built against the first release pass structs of these sizes for ever. */
static void first_sizes_are_accepted(void) {
    surefft_problem problem = test_problem("8");
    surefft_plan_info info = {.size = 168};
    surefft_layout layout = {.size = 160};
    surefft_device_info device = {.size = 376};
    surefft_buffer data[2] = {{.size = 40}, {.size = 40}};
    surefft_plan *plan;
    problem.size = 632;
    EXPECT_OK(surefft_plan_create(&problem, &plan));
    EXPECT(EXPECT_OK(surefft_plan_get_info(plan, &info)) && strcmp(info.device, "cpu") == 0);
    EXPECT(EXPECT_OK(surefft_plan_get_layout(plan, SUREFFT_SIGNAL, &layout)) && layout.bytes == 64);
    EXPECT_OK(surefft_device_get_info("cpu", &device));
    EXPECT_OK(surefft_allocate(plan, SUREFFT_SIGNAL, &data[0]));
    EXPECT_OK(surefft_allocate(plan, SUREFFT_SPECTRUM, &data[1]));
    EXPECT_OK(surefft_forward(plan, &data[0], &data[1], &(surefft_run_options){.size = 40}));
    EXPECT_ERROR(surefft_forward(plan, &data[0], &data[1], &(surefft_run_options){0}),
                 SUREFFT_ERROR_ARGUMENT, "SUREFFT_INIT(surefft_run_options)");
    surefft_plan_destroy(plan);
    surefft_free(&data[0]);
    surefft_free(&data[1]);
    EXPECT(data[0].data == NULL && data[0].bytes == 0 && data[0].size == 40);
    problem.size = 279;
    EXPECT_ERROR(surefft_plan_create(&problem, &plan), SUREFFT_ERROR_ARGUMENT,
                 "SUREFFT_INIT(surefft_problem)");
}

static void structs_of_a_later_release(void) {
    struct {
        surefft_problem known;
        int64_t added;
    } problem = {test_problem("8"), 0};
    struct {
        surefft_plan_info known;
        int64_t added;
    } info = {{.size = sizeof info}, -1};
    problem.known.size = sizeof problem;
    EXPECT_OK(surefft_workspace(&problem.known, &info.known));
    EXPECT(info.known.size == sizeof info && info.added == 0);
    problem.added = 1;
    EXPECT_ERROR(surefft_workspace(&problem.known, &info.known), SUREFFT_ERROR_ARGUMENT,
                 "use a newer release");
}

static void numbers_and_names(void) {
    static const char *const names[] = {
        "SUREFFT_OK",
        "SUREFFT_ERROR_ARGUMENT",
        "SUREFFT_ERROR_TOO_LARGE",
        "SUREFFT_ERROR_BUFFER_SIZE",
        "SUREFFT_ERROR_OVERLAP",
        "SUREFFT_ERROR_POINTER",
        "SUREFFT_ERROR_MEMORY",
        "SUREFFT_ERROR_WORKSPACE_LIMIT",
        "SUREFFT_ERROR_NO_DEVICE",
        "SUREFFT_ERROR_DEVICE",
        "SUREFFT_ERROR_FILE",
    };
    for (int i = 0; i < COUNT(names); i++) {
        EXPECT(strcmp(surefft_status_name((surefft_status)i), names[i]) == 0);
    }
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", SUREFFT_VERSION_MAJOR, SUREFFT_VERSION_MINOR,
             SUREFFT_VERSION_PATCH);
    EXPECT(strcmp(surefft_version(), version) == 0);
}

static void *fail_elsewhere(void *unused) {
    EXPECT_ERROR(surefft_wait(NULL), SUREFFT_ERROR_ARGUMENT, "plan is NULL");
    return unused;
}

static void each_thread_has_its_message(void) {
    EXPECT_ERROR(surefft_token_parse(NULL, NULL), SUREFFT_ERROR_ARGUMENT, "token is NULL");
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, fail_elsewhere, NULL) == 0 &&
           pthread_join(thread, NULL) == 0);
    EXPECT(strstr(surefft_last_error(), "token is NULL") != NULL);
}

static const test_case tests[] = {
    {"tokens_round_trip", tokens_round_trip},
    {"token_spelling", token_spelling},
    {"bad_tokens", bad_tokens},
    {"first_sizes_are_accepted", first_sizes_are_accepted},
    {"structs_of_a_later_release", structs_of_a_later_release},
    {"numbers_and_names", numbers_and_names},
    {"each_thread_has_its_message", each_thread_has_its_message},
};
TEST_MAIN(tests)
