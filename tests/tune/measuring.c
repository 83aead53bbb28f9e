/* What SUREFFT_MEASURE does and leaves alone. No test depends on which plan is the fastest. */
#include "job.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void input_keeps_its_bits(void) {
    const folder temporary = begin_with_own_file();
    use_primary_context();
    float before[36], after[36];
    fill_randomly(before, 36, 1);
    const surefft_buffer input = device_buffer(sizeof before);
    CUDA(cuMemcpyAsync, input.data, before, sizeof before, NULL);
    CUDA(cuStreamSynchronize, NULL);
    const emulator_counters counters = read_counters();
    const summary measured = summarise("18", SUREFFT_MEASURE);
    expect_no_leak(counters);
    CUDA(cuMemcpyAsync, after, input.data, sizeof after, NULL);
    CUDA(cuStreamSynchronize, NULL);
    EXPECT(memcmp((void *)before, (void *)after, sizeof before) == 0);
    EXPECT(measured.info.tuned_seconds > 0 && strstr(measured.text, "\ntuned: "));
    EXPECT(measured.info.tuned_seconds <= measured.info.default_seconds);
    CUDA(cuMemFree, input.data);
    folder_remove(&temporary);
}

static void results_are_right_and_reused(void) {
    static const char *const tokens[] = {"c2c:f64:5x18:axes=1:signal=-40,-2",
                                         "r2c:f32:3x8x6:axes=1,2:inplace:inverse"};
    const folder temporary = begin_with_own_file();
    for (int i = 0; i < 2; i++) {
        EXPECT(!is_tuned(tokens[i]));
        const summary measured = summarise(tokens[i], SUREFFT_MEASURE);
        const contents saved = read_text(OWN);
        const int64_t launches = read_counters().launches;
        EXPECT(strcmp(summarise(tokens[i], SUREFFT_MEASURE).text, measured.text) == 0);
        EXPECT(read_counters().launches == launches);
        EXPECT(strcmp(read_text(OWN).text, saved.text) == 0);
        const summary later = summarise(tokens[i], 0);
        EXPECT(later.info.tuned_seconds > 0);
        EXPECT(strcmp(strchr(later.text, '\n'), strchr(measured.text, '\n')) == 0);
        expect_right(tokens[i]);
    }
    folder_remove(&temporary);
}

static void workspace_limit_holds(void) {
    const folder temporary = begin_with_own_file();
    const surefft_plan_info usual = summarise("18", SUREFFT_DRY_RUN).info;
    const size_t limit = usual.table_bytes + usual.scratch_bytes + 1;
    char token[64];
    snprintf(token, sizeof token, "18:limit=%zu", limit);
    const surefft_plan_info tuned = summarise(token, SUREFFT_MEASURE).info;
    EXPECT(tuned.tuned_seconds > 0 && tuned.table_bytes + tuned.scratch_bytes <= limit);
    EXPECT(!is_tuned("18"));
    surefft_plan *plan = NULL;
    const surefft_problem tight = test_problem("1499:limit=16:measure");
    EXPECT_ERROR(surefft_plan_create(&tight, &plan), SUREFFT_ERROR_WORKSPACE_LIMIT, "is 16");
    folder_remove(&temporary);
}

static void too_little_memory_is_refused(void) {
    const folder temporary = begin_with_own_file();
    const surefft_problem huge = test_problem("100000000000x18:axes=1:measure");
    const emulator_counters before = read_counters();
    surefft_plan *plan = NULL;
    EXPECT_ERROR(surefft_plan_create(&huge, &plan), SUREFFT_ERROR_MEMORY, "SUREFFT_MEASURE");
    EXPECT(read_counters().compiles == before.compiles && access(OWN, F_OK) != 0);
    expect_no_leak(before);
    folder_remove(&temporary);
}

static int count_tuned(const char *token, const char *device) {
    surefft_problem problem = test_problem("%s", token);
    problem.device = device;
    surefft_plan *plan = NULL;
    EXPECT_OK(surefft_plan_create(&problem, &plan));
    int count = 0;
    for (const char *text = surefft_plan_text(plan); (text = strstr(text, "\ntuned:")); text++) {
        count++;
    }
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_plan_get_info(plan, &info));
    EXPECT((info.tuned_seconds > 0) == (count > 0) && info.tuned_seconds <= info.default_seconds);
    surefft_plan_destroy(plan);
    return count;
}

/* Each part has two children: one for its rows, and one for its pieces of the columns. */
static void the_children_of_a_list_are_measured(void) {
    const folder temporary = begin_with_own_file();
    EXPECT(count_tuned("c2c:f16:4x4:forward", "cuda:0,cuda:0") == 0);
    EXPECT(count_tuned("c2c:f16:4x4:forward:measure", "cuda:0,cuda:0") == 4);
    EXPECT(count_tuned("c2c:f16:4x4:forward", "cuda:0,cuda:0") == 4);
    folder_remove(&temporary);
}

static void some_plans_are_not_measured(void) {
    const folder temporary = begin_with_own_file();
    EXPECT(summarise("18", SUREFFT_MEASURE | SUREFFT_DRY_RUN).info.tuned_seconds == 0);
    EXPECT(summarise("0x18:axes=1", SUREFFT_MEASURE).info.tuned_seconds == 0);
    EXPECT(summarise("18:memory=10000000", SUREFFT_MEASURE).info.tuned_seconds == 0);
    EXPECT(count_tuned("2x18:axes=1:measure", "cpu") == 0);
    EXPECT(access(OWN, F_OK) != 0);
    folder_remove(&temporary);
}

static void a_damaged_file_is_left_alone(void) {
    const folder temporary = begin_with_own_file();
    write_text(OWN, "surefft tuning 2\n");
    EXPECT(strstr(summarise("18", SUREFFT_MEASURE).text, "not saved: "));
    EXPECT_ERROR(surefft_tuning_export(NULL), SUREFFT_ERROR_FILE, "version 2");
    EXPECT(strcmp(read_text(OWN).text, "surefft tuning 2\n") == 0 && is_tuned("18"));
    EXPECT(unlink(OWN) == 0);
    EXPECT_OK(surefft_tuning_export(NULL));
    EXPECT(strstr(read_text(OWN).text, "problem c2c:f32:18\n"));
    folder_remove(&temporary);
}

static void measure_on_a_thread(void *seconds, int index) {
    ((double *)seconds)[index] = summarise("18", SUREFFT_MEASURE).info.tuned_seconds;
}

static void threads_share_one_result(void) {
    const folder temporary = begin_with_own_file();
    double seconds[3];
    run_in_threads(3, measure_on_a_thread, seconds);
    EXPECT(seconds[0] > 0 && seconds[1] == seconds[0] && seconds[2] == seconds[0]);
    folder_remove(&temporary);
}

static void measuring_joins_no_capture(void) {
    const folder temporary = begin_with_own_file();
    use_primary_context();
    void *stream = new_stream(CUDA_STREAM_BLOCKING);
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    EXPECT(summarise("18", SUREFFT_MEASURE).info.tuned_seconds > 0);
    void *graph = NULL;
    CUDA(cuStreamEndCapture, stream, &graph);
    CUDA(cuGraphDestroy, graph);
    CUDA(cuStreamDestroy, stream);
    folder_remove(&temporary);
}

static const test_case tests[] = {
    {"input_keeps_its_bits", input_keeps_its_bits},
    {"results_are_right_and_reused", results_are_right_and_reused},
    {"workspace_limit_holds", workspace_limit_holds},
    {"too_little_memory_is_refused", too_little_memory_is_refused},
    {"the_children_of_a_list_are_measured", the_children_of_a_list_are_measured},
    {"some_plans_are_not_measured", some_plans_are_not_measured},
    {"a_damaged_file_is_left_alone", a_damaged_file_is_left_alone},
    {"threads_share_one_result", threads_share_one_result},
    {"measuring_joins_no_capture", measuring_joins_no_capture},
};

TEST_MAIN(tests)
