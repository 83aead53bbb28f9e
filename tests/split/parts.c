/* Who holds what in a plan for a list of GPUs, and which lists and buffers are refused. */
#include "support.h"

#include <string.h>

static surefft_plan *dry_plan(const char *token) {
    surefft_problem problem = test_problem("%s", token);
    problem.device = "sm_80,sm_90,sm_80";
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_plan *plan = NULL;
    EXPECT_OK(surefft_plan_create(&problem, &plan));
    return plan;
}

/* `ends` has where each of the three parts ends along the axis. */
static void expect_cut(const char *token, surefft_side side, int axis, const int64_t ends[3]) {
    surefft_plan *plan = dry_plan(token);
    EXPECT(surefft_plan_part_count(plan) == 3);
    for (int i = 0; i < 3; i++) {
        const surefft_part part = part_of(plan, side, i);
        EXPECT_THAT(part.start[axis] == (i ? ends[i - 1] : 0) &&
                        part.start[axis] + part.shape[axis] == ends[i],
                    "part %d of %s is misplaced", i, token);
        EXPECT(strcmp(part.device, i == 1 ? "sm_90" : "sm_80") == 0);
    }
    surefft_plan_destroy(plan);
}

static void the_first_parts_get_one_more(void) {
    expect_cut("r2c:8x8x8:axes=1,2:transposed", SUREFFT_SPECTRUM, 0, (int64_t[]){3, 6, 8});
    expect_cut("c2c:2x64:axes=1", SUREFFT_SIGNAL, 0, (int64_t[]){1, 2, 2});
    expect_cut("r2c:10x11x14", SUREFFT_SPECTRUM, 0, (int64_t[]){4, 7, 10});
    expect_cut("r2c:10x11x14:transposed", SUREFFT_SIGNAL, 0, (int64_t[]){4, 7, 10});
    expect_cut("r2c:10x11x14:transposed", SUREFFT_SPECTRUM, 1, (int64_t[]){4, 8, 11});
    expect_cut("r2c:1x10x14:axes=1,2:transposed", SUREFFT_SPECTRUM, 2, (int64_t[]){3, 6, 8});

    surefft_plan *plan = dry_plan("r2c:10x11x14:transposed:inplace");
    const surefft_part signal = part_of(plan, SUREFFT_SIGNAL, 1);
    const surefft_part spectrum = part_of(plan, SUREFFT_SPECTRUM, 1);
    EXPECT(signal.strides[0] == 11 * 16 && signal.strides[1] == 16 && signal.strides[2] == 1);
    EXPECT(spectrum.strides[0] == 4 * 8 && spectrum.strides[1] == 8 && spectrum.strides[2] == 1);
    EXPECT(signal.bytes == 10 * 4 * 8 * 8 && spectrum.bytes == signal.bytes);
    surefft_part part = SUREFFT_INIT(surefft_part);
    EXPECT_ERROR(surefft_plan_get_part(plan, SUREFFT_SIGNAL, 3, &part), SUREFFT_ERROR_ARGUMENT,
                 "0 to 2");
    surefft_plan_destroy(plan);
}

static void the_workspace_does_not_grow_with_the_array(void) {
    surefft_problem problem = test_problem("r2c:2700x700x560:inplace");
    problem.device = "sm_90,sm_90";
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_workspace(&problem, &info));
    EXPECT(info.table_bytes + info.scratch_bytes <= 52 << 20);
}

static void bad_lists_are_refused(void) {
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    const surefft_status argument = SUREFFT_ERROR_ARGUMENT;
    EXPECT_ERROR(surefft_device_get_info("cuda:0,", &info), argument, "the entry \"\"");
    EXPECT_ERROR(surefft_device_get_info("cuda:0,cpu", &info), argument, "the entry \"cpu\"");
    EXPECT_ERROR(surefft_device_get_info("cuda:0,cuda:99", &info), SUREFFT_ERROR_NO_DEVICE,
                 "cuda:99");
    char commas[65] = {0};
    memset(commas, ',', 64);
    EXPECT_ERROR(surefft_device_get_info(commas, &info), argument, "at most 64");
}

static void expect_refused(const surefft_plan *plan, surefft_buffer first, surefft_buffer second,
                           size_t count, surefft_status status, const char *words) {
    surefft_buffer parts[2] = {first, second};
    surefft_buffer data = surefft_wrap(parts, count * sizeof *parts);
    data.memory = SUREFFT_MEMORY_PARTS;
    const emulator_counters before = read_counters();
    EXPECT_ERROR(surefft_forward(plan, &data, &data, NULL), status, words);
    EXPECT(read_counters().launches == before.launches && read_counters().queued == before.queued);
}

static void bad_buffers_are_refused(void) {
    surefft_plan *plan = plan_on("cuda:0,cuda:0", "c2c:10x8:inplace");
    surefft_buffer data = allocated(plan, SUREFFT_SIGNAL);
    const surefft_buffer *parts = data.data;
    const surefft_buffer shorter = surefft_wrap(parts[1].data, 319);
    float values[160];
    expect_refused(plan, parts[0], shorter, 2, SUREFFT_ERROR_BUFFER_SIZE, "part 1, on cuda:0");
    expect_refused(plan, parts[0], parts[1], 1, SUREFFT_ERROR_BUFFER_SIZE, "has 2 parts");
    expect_refused(plan, parts[0], parts[0], 2, SUREFFT_ERROR_OVERLAP, "of part 1 overlaps");
    expect_refused(plan, parts[0], data, 2, SUREFFT_ERROR_ARGUMENT, "pass one of its parts");
    expect_refused(plan, parts[0], surefft_wrap(values, 320), 2, SUREFFT_ERROR_POINTER,
                   "can reach");
    EXPECT_ERROR(surefft_forward(plan, parts, parts, NULL), SUREFFT_ERROR_POINTER, "has 2 devices");
    EXPECT_ERROR(surefft_copy_in(plan, SUREFFT_SIGNAL, &data, values, 639),
                 SUREFFT_ERROR_BUFFER_SIZE, "640 bytes");
    EXPECT_ERROR(surefft_copy_bytes(plan, parts, &data), SUREFFT_ERROR_ARGUMENT, "one by one");
    if (surefft_gpu_count() > 1) {
        surefft_plan *pair = plan_on("cuda:0,cuda:1", "c2c:10x8:inplace");
        expect_refused(pair, parts[0], parts[1], 2, SUREFFT_ERROR_POINTER, "is on cuda:0");
        surefft_plan_destroy(pair);
    }
    surefft_free(&data);
    surefft_plan_destroy(plan);
}

static void an_empty_batch_does_nothing(void) {
    surefft_plan *plan = plan_on(device_list(2), "r2c:0x8:axes=1:memory=4096");
    surefft_buffer data = allocated(plan, SUREFFT_SIGNAL);
    const surefft_buffer nothing = host_buffer(NULL, 0);
    EXPECT_OK(surefft_copy_in(plan, SUREFFT_SIGNAL, &data, NULL, 0));
    EXPECT_OK(surefft_forward(plan, &data, &data, NULL));
    EXPECT_OK(surefft_forward(plan, &nothing, &nothing, NULL));
    surefft_free(&data);
    surefft_plan_destroy(plan);
}

/* Each part has two columns of the four, with the whole array's strides. */
static void copies_keep_the_gaps_of_parts(void) {
    surefft_plan *plan = plan_on(device_list(2), "dct2:2x4:axes=0:signal=4,1");
    surefft_buffer data = allocated(plan, SUREFFT_SIGNAL);
    const surefft_buffer *first = data.data;
    const float packed[] = {1, 2, 3, 4, 5, 6, 7, 8};
    float part[6] = {0};
    const surefft_buffer held = host_buffer(part, sizeof part);
    EXPECT_OK(surefft_copy_bytes(plan, first, &held));
    EXPECT_OK(surefft_copy_in(plan, SUREFFT_SIGNAL, &data, packed, sizeof packed));
    EXPECT_OK(surefft_copy_bytes(plan, &held, first));
    EXPECT(part[1] == 2 && part[2] == 0 && part[3] == 0 && part[4] == 5);
    surefft_free(&data);
    surefft_plan_destroy(plan);
}

static const test_case tests[] = {
    {"the_first_parts_get_one_more", the_first_parts_get_one_more},
    {"the_workspace_does_not_grow_with_the_array", the_workspace_does_not_grow_with_the_array},
    {"bad_lists_are_refused", bad_lists_are_refused},
    {"bad_buffers_are_refused", bad_buffers_are_refused},
    {"an_empty_batch_does_nothing", an_empty_batch_does_nothing},
    {"copies_keep_the_gaps_of_parts", copies_keep_the_gaps_of_parts},
};

TEST_MAIN(tests)
