/* Plans with options, on lists of GPUs and on host memory. */
#include "ballast.h"
#include "support.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void every_layout(void) {
    static const char *const tokens[] = {
        "r2c:9x16:axes=1:signal=5,1:window=hann:power", /* frames */
        "dct2:6x10:signal=-25,2:spectrum=1,-7",
        "r2c:4x10:axes=1:convolve=circular:inplace",
        "c2c:3x8:axes=1:convolve=same:filter=1,3:result=-20,2",
    };
    for (size_t i = 0; i < sizeof tokens / sizeof *tokens; i++) {
        expect_on_host("cuda:0", tokens[i]);
    }
}

/* Parts keep strides that are given, and are otherwise packed. */
static void lists_share_the_members(void) {
    expect_on_host(device_list(2), "r2c:9x16:axes=1:signal=5,1:window=hann:power");
    expect_on_host(device_list(3), "dct2:8x2:axes=0:inplace");
}

/* The verifier takes a list both through host arrays and through its parts. */
static void lists_take_any_problem(void) {
    expect_on_host(device_list(3), "r2c:5x12:axes=1:convolve=same:filter=1,3");
    expect_on_host(device_list(2), "c2c:1x12:convolve=full:filter=5,3:correlate");
    expect_on_host(device_list(3), "r2c:6x8:convolve=circular:inplace");
    expect_on_host(device_list(2), "r2c:f16:5x6:lengths=8,8:centered:bins=6,0");
    expect_on_host(device_list(2), "r2c:6x8:kinds=dct2,-:transposed");
    expect_on_host(device_list(4), "r2c:4x6x8:grid=2x2:inplace");
}

static void options_go_in_pieces(void) {
    expect_on_host("cuda:0", "r2c:f16:60x16:axes=1:signal=5,1:window=custom:power:memory=3000");
    expect_on_host("cuda:0", "dct2:24x32:memory=4000");
    expect_on_host("cuda:0", "r2c:40x12:axes=1:convolve=same:filter=40,3:memory=4000");
    expect_on_host("cuda:0", "c2c:24x16:convolve=circular:spectrum=0,-1:given:memory=4000");
}

static void count_progress(void *context, double fraction) {
    *(double *)context += fraction;
}

/* The filter delays by one sample. */
static void a_spectrum_stays_on_the_gpu(void) {
    surefft_plan *plan = plan_on("cuda:0", "r2c:4x10:axes=1:convolve=circular:inplace");
    float taps[10] = {0, 1};
    float rows[4][12] = {[3] = {[9] = 5}};
    const surefft_buffer filter = host_buffer(taps, sizeof taps);
    const surefft_buffer data = host_buffer(rows, sizeof rows);
    surefft_buffer spectrum = allocated(plan, SUREFFT_SPECTRUM);
    double progress = 0;
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.progress = count_progress;
    options.progress_context = &progress;
    EXPECT_OK(surefft_transform_filter(plan, &filter, &spectrum, NULL));
    EXPECT_OK(surefft_convolve(plan, &data, &spectrum, &data, &options));
    EXPECT(progress == 1 && fabsf(rows[3][0] - 5) < 1e-5F && fabsf(rows[3][9]) < 1e-5F);

    const surefft_buffer cut = host_buffer(rows, sizeof rows - 1);
    EXPECT_ERROR(surefft_convolve(plan, &cut, &spectrum, &cut, NULL), SUREFFT_ERROR_BUFFER_SIZE,
                 "needs 192 bytes");
    const surefft_buffer inside = host_buffer(rows[1], sizeof rows[1]);
    EXPECT_ERROR(surefft_convolve(plan, &data, &inside, &data, NULL), SUREFFT_ERROR_OVERLAP,
                 "overlaps the spectrum");
    surefft_buffer on_gpu = allocated(plan, SUREFFT_RESULT);
    EXPECT_ERROR(surefft_convolve(plan, &data, &spectrum, &on_gpu, NULL), SUREFFT_ERROR_POINTER,
                 "both input and output on the host");
    surefft_free(&on_gpu);
    surefft_free(&spectrum);
    surefft_plan_destroy(plan);
}

/* The filter is on the host too, and the data waits in the spectrum between two steps. */
static void expect_shift_by_spectrum(const char *devices, const char *strides) {
    enum {
        ROWS = 24,
        COLUMNS = 16
    };
    char token[96];
    snprintf(token, sizeof token, "c2c:24x16:convolve=circular:inplace:memory=4000%s", strides);
    surefft_plan *plan = plan_on(devices, token);
    float taps[ROWS][COLUMNS][2] = {[2] = {[3] = {1}}};
    float rows[ROWS][COLUMNS][2] = {[23] = {[1] = {5}}};
    const surefft_buffer filter = host_buffer(taps, sizeof taps);
    const surefft_buffer data = host_buffer(rows, sizeof rows);
    surefft_buffer spectrum = allocated(plan, SUREFFT_SPECTRUM);
    EXPECT_OK(surefft_transform_filter(plan, &filter, &spectrum, NULL));
    EXPECT_OK(surefft_convolve(plan, &data, &spectrum, &data, NULL));
    rows[1][4][0] -= 5;
    float error = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        error += hypotf(rows[i / COLUMNS][i % COLUMNS][0], rows[i / COLUMNS][i % COLUMNS][1]);
    }
    EXPECT_THAT(error < 1e-3F, "%s on %s is off by %g", token, devices, (double)error);
    surefft_free(&spectrum);
    surefft_plan_destroy(plan);
}

static void a_spectrum_on_the_gpus_has_any_layout(void) {
    expect_shift_by_spectrum("cuda:0", ":spectrum=-1,24");
    expect_shift_by_spectrum("cuda:0", ":spectrum=16,-1");
    if (surefft_gpu_count() > 1) {
        expect_shift_by_spectrum(device_list(2), ":spectrum=-1,24");
        expect_shift_by_spectrum(device_list(2), ":transposed");
    }
}

/* The first limit is too little even for one child. */
static void a_list_names_its_whole_need(void) {
    surefft_problem problem = test_problem("r2c:64x60x50:limit=100");
    problem.device = device_list(2);
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_ERROR(surefft_workspace(&problem, &info), SUREFFT_ERROR_WORKSPACE_LIMIT, "64×60×50");
    problem.workspace_limit = test_needed_bytes();
    EXPECT_OK(surefft_workspace(&problem, &info));
    EXPECT(info.table_bytes + info.scratch_bytes <= problem.workspace_limit);
}

/* Each part has 16 MiB of lines to transform, though it holds only a little of the spectrum. */
static void a_small_spectrum_leaves_pieces_large(void) {
    static const char *const tokens[] = {"c2c:2048x2048:bins=4,0",
                                         "c2c:64x64x1024:axes=0,1:convolve=circular:grid=2x1"};
    for (int i = 0; i < 2; i++) {
        surefft_problem problem = test_problem("%s", tokens[i]);
        problem.device = device_list(2);
        problem.flags |= SUREFFT_DRY_RUN;
        surefft_plan *plan = NULL;
        EXPECT_OK(surefft_plan_create(&problem, &plan));
        const char *text = surefft_plan_text(plan);
        long most = 0;
        while ((text = strstr(text, "\n  axis 0: "))) {
            text += strlen("\n  axis 0: ");
            const long rounds = strtol(text, NULL, 10);
            most = rounds > most ? rounds : most;
        }
        EXPECT_THAT(most >= 2 && most <= 4, "%s takes %ld rounds", tokens[i], most);
        surefft_plan_destroy(plan);
    }
}

static void expect_need_is_kept_to(const char *token) {
    surefft_problem problem = test_problem("%s:memory=100", token);
    surefft_plan *plan = NULL;
    EXPECT_ERROR(surefft_plan_create(&problem, &plan), SUREFFT_ERROR_WORKSPACE_LIMIT,
                 "a line at a time");
    const size_t needed = test_needed_bytes();
    problem.memory_limit = needed - 1;
    EXPECT_ERROR(surefft_plan_create(&problem, &plan), SUREFFT_ERROR_WORKSPACE_LIMIT, "raise it");
    char limited[128];
    snprintf(limited, sizeof limited, "%s:memory=%zu", token, needed);
    const emulator_counters before = read_counters();
    expect_on_host("cuda:0", limited);
    EXPECT(read_counters().peak_bytes - before.allocated_bytes <= (int64_t)needed);
    expect_no_leak(before);
}

static void the_need_that_is_named_is_enough_and_is_kept_to(void) {
    expect_need_is_kept_to("r2c:f16:6x2x10:axes=0,2:inplace"); /* with scratch */
    expect_need_is_kept_to("r2c:9x16:axes=1:signal=5,1:window=hann:power");
}

static void *run_often(void *plan) {
    float rows[64][8] = {{0}};
    const surefft_buffer data = host_buffer(rows, sizeof rows);
    for (int run = 0; run < 100; run++) {
        EXPECT_OK(surefft_forward(plan, &data, &data, NULL));
    }
    return NULL;
}

/* The limit has room for one array, and not for two. */
static void threads_take_turns(void) {
    const emulator_counters before = read_counters();
    surefft_plan *plan = plan_on("cuda:0", "dct2:64x8:axes=1:inplace:forward:memory=4000");
    pthread_t other;
    if (EXPECT(pthread_create(&other, NULL, run_often, plan) == 0)) {
        run_often(plan);
        pthread_join(other, NULL);
    }
    EXPECT(read_counters().peak_bytes - before.allocated_bytes <= 4000);
    surefft_plan_destroy(plan);
}

static const test_case tests[] = {
    {"every_layout", every_layout},
    {"lists_share_the_members", lists_share_the_members},
    {"lists_take_any_problem", lists_take_any_problem},
    {"options_go_in_pieces", options_go_in_pieces},
    {"threads_take_turns", threads_take_turns},
    {"a_spectrum_stays_on_the_gpu", a_spectrum_stays_on_the_gpu},
    {"a_spectrum_on_the_gpus_has_any_layout", a_spectrum_on_the_gpus_has_any_layout},
    {"a_list_names_its_whole_need", a_list_names_its_whole_need},
    {"a_small_spectrum_leaves_pieces_large", a_small_spectrum_leaves_pieces_large},
    {"the_need_that_is_named_is_enough_and_is_kept_to",
     the_need_that_is_named_is_enough_and_is_kept_to},
};

TEST_MAIN(tests)
