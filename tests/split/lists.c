/* The values that plans for a list of GPUs give. */
#include "support.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Reads a part as its description says, and compares it with the gathered array. */
static int64_t expect_part(const surefft_plan *plan, surefft_side side, int index,
                           const surefft_buffer *buffer, const char *whole) {
    surefft_layout layout = SUREFFT_INIT(surefft_layout);
    EXPECT_OK(surefft_plan_get_layout(plan, side, &layout));
    const surefft_part part = part_of(plan, side, index);
    const surefft_buffer copy = host_buffer(malloc(part.bytes + 1), part.bytes);
    EXPECT_OK(surefft_copy_bytes(plan, &copy, buffer));
    int64_t count = 1;
    for (int axis = 0; axis < part.rank; axis++) {
        count *= part.shape[axis];
    }
    bool same = true;
    for (int64_t element = 0; element < count; element++) {
        int64_t rest = element, here = 0, there = 0, step = 1;
        for (int axis = part.rank - 1; axis >= 0; rest /= part.shape[axis--]) {
            here += rest % part.shape[axis] * part.strides[axis];
            there += (part.start[axis] + rest % part.shape[axis]) * step;
            step *= layout.shape[axis];
        }
        same &= memcmp((char *)copy.data + part.offset + here * part.element_bytes,
                       whole + there * part.element_bytes, (size_t)part.element_bytes) == 0;
    }
    EXPECT_THAT(same, "part %d is not as it is described", index);
    free(copy.data);
    return count * part.element_bytes;
}

static void expect_parts(const surefft_plan *plan, surefft_side side, const surefft_buffer *buffer,
                         const sample *values) {
    const surefft_buffer *parts = buffer->memory == SUREFFT_MEMORY_PARTS ? buffer->data : buffer;
    int64_t bytes = 0;
    for (int index = 0; index < surefft_plan_part_count(plan); index++) {
        bytes += expect_part(plan, side, index, &parts[index], (const char *)values->output);
    }
    EXPECT_THAT((size_t)bytes == values->output_bytes, "the parts of %s do not add up",
                values->token);
}

static void expect_direction(const surefft_plan *plan, const char *token, surefft_side side,
                             const surefft_run_options *options) {
    const uint32_t flags = test_problem("%s", token).flags;
    const surefft_side other = (surefft_side)!side;
    sample values = sample_create(token, side);
    surefft_buffer from = allocated(plan, side);
    surefft_buffer second = allocated(plan, other);
    const surefft_buffer *to = flags & SUREFFT_IN_PLACE ? &from : &second;
    EXPECT_OK(surefft_copy_in(plan, side, &from, values.input, values.input_bytes));
    EXPECT_OK(run_from(plan, side, &from, to, options));
    EXPECT_OK(surefft_copy_out(plan, other, to, values.output, values.output_bytes));
    expect_parts(plan, other, to, &values);
    if (!expect_sample(&values)) {
        printf("that was from side %d, in %d parts\n", side, surefft_plan_part_count(plan));
    }
    if (!(flags & (SUREFFT_IN_PLACE | SUREFFT_OVERWRITE_INPUT))) {
        float *kept = malloc(values.input_bytes);
        EXPECT_OK(surefft_copy_out(plan, side, &from, kept, values.input_bytes));
        EXPECT_THAT(memcmp(kept, values.input, values.input_bytes) == 0, "%s lost its input",
                    token);
        free(kept);
    }
    surefft_free(&from);
    surefft_free(&second);
    sample_destroy(&values);
}

/* Scratch that the caller supplies is the least that the plan asks for, and barely aligned. */
static void expect_split(int devices, const char *token) {
    const emulator_counters before = read_counters();
    surefft_plan *plan = plan_on(device_list(devices), token);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    surefft_buffer scratch = SUREFFT_INIT(surefft_buffer);
    surefft_buffer parts[8];
    surefft_buffer shifted = surefft_wrap(parts, (size_t)devices * sizeof *parts);
    shifted.memory = SUREFFT_MEMORY_PARTS;
    if (test_problem("%s", token).flags & SUREFFT_CALLER_SCRATCH) {
        EXPECT_OK(surefft_allocate_bytes(plan, scratch_bytes_of(plan) + 4, &scratch));
        for (int i = 0; i < devices; i++) {
            parts[i] = surefft_wrap((char *)((surefft_buffer *)scratch.data)[i].data + 4,
                                    scratch_bytes_of(plan));
        }
        options.scratch = &shifted;
    }
    expect_direction(plan, token, SUREFFT_SIGNAL, &options);
    expect_direction(plan, token, SUREFFT_SPECTRUM, &options);
    surefft_free(&scratch);
    surefft_plan_destroy(plan);
    expect_no_leak(before);
}

static void expect_lost_batches(float complex spectrum[8][8][5]) {
    for (int member = 0; member < 8; member++) {
        const float times = (float)member + 1;
        EXPECT(cabsf(spectrum[member][0][0] / times - 2016) < 1e-3);
        EXPECT(cabsf(spectrum[member][0][1] / times - (-32 + 77.2548F * I)) < 1e-3);
        EXPECT(cabsf(spectrum[member][1][0] / times - (-256 + 618.039F * I)) < 1e-3);
    }
}

/* Eight 8×8 real transforms in place, from 512 packed floats that end at an unmapped page. */
static void no_member_is_lost(void) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(mprotect(pages + page, page, PROT_NONE) == 0);
    float *signal = (float *)(pages + page) - 512;
    for (int i = 0; i < 512; i++) {
        const int member = i / 64;
        signal[i] = (float)((member + 1) * (i % 64));
    }
    static const char *const tokens[] = {
        "r2c:8x8x8:axes=1,2:inplace", "r2c:8x8x8:axes=1,2:inplace:signal=64,8,1:spectrum=40,5,1"};
    static const int counts[] = {1, 2, 3, 8};
    for (int i = 0; i < 8; i++) {
        surefft_plan *plan = plan_on(device_list(counts[i / 2]), tokens[i % 2]);
        surefft_buffer data = allocated(plan, SUREFFT_SIGNAL);
        float complex spectrum[8][8][5] = {0};
        EXPECT_OK(surefft_copy_in(plan, SUREFFT_SIGNAL, &data, signal, 2048));
        EXPECT_OK(surefft_forward(plan, &data, &data, NULL));
        EXPECT_OK(surefft_copy_out(plan, SUREFFT_SPECTRUM, &data, spectrum, sizeof spectrum));
        expect_lost_batches(spectrum);
        EXPECT_ERROR(surefft_copy_out(plan, SUREFFT_SPECTRUM, &data, signal, 2048),
                     SUREFFT_ERROR_BUFFER_SIZE, "2560 bytes");
        const surefft_buffer tight = host_buffer(signal, 2048);
        EXPECT_ERROR(surefft_forward(plan, &tight, &tight, NULL), SUREFFT_ERROR_BUFFER_SIZE,
                     "needs 2560 bytes");
        surefft_free(&data);
        surefft_plan_destroy(plan);
        expect_split(counts[i / 2], tokens[i % 2]);
    }
    munmap(pages, 2 * page);
}

static void batches(void) {
    expect_split(8, "r2c:3x8x8:axes=1,2:scratch");
    expect_split(3, "c2c:2x8x7:axes=1");
    expect_split(3, "c2c:7x8:axes=1:signal=-11,1:spectrum=8,1:norm=ortho");
}

static void slabs(void) {
    static const char *const options[] = {"", ":inplace", ":overwrite", ":transposed",
                                          ":transposed:inplace:scratch:norm=forward"};
    for (int i = 0; i < 10; i++) {
        char token[128];
        snprintf(token, sizeof token, "%s%s", i % 2 ? "c2c:10x8" : "r2c:10x12x14", options[i / 2]);
        expect_split(3, token);
    }
    expect_split(2, "r2c:10x12x14:inplace");
    expect_split(8, "r2c:10x12x14:inplace");
}

/* There are more GPUs than slabs, or than columns. */
static void parts_that_hold_nothing(void) {
    expect_split(8, "r2c:1x5x8:axes=1,2");
    expect_split(8, "r2c:10x8:inplace:transposed");
    expect_split(8, "c2c:5x8:transposed");
    expect_split(2, "c2c:64");
}

static void slabs_of_other_layouts(void) {
    expect_split(2, "r2c:8x10:axes=1,0:inplace");
    expect_split(2, "r2c:8x10:axes=1,0:transposed");
    expect_split(3, "c2c:10x8:signal=1,10:spectrum=-9,1");
}

static void a_workspace_limit_shrinks_the_pieces(void) {
    surefft_problem problem = test_problem("c2c:10x8x64:inplace:limit=6000");
    problem.device = device_list(2);
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_workspace(&problem, &info));
    EXPECT(info.table_bytes + info.scratch_bytes <= 6000);
    expect_split(2, "c2c:10x8x64:inplace:limit=6000");
    problem.flags |= SUREFFT_TRANSPOSED;
    EXPECT_ERROR(surefft_workspace(&problem, &info), SUREFFT_ERROR_WORKSPACE_LIMIT,
                 "its largest part");
}

/* The emulator's GPUs reach each other in pairs. */
static void exchanges_are_direct_where_they_can_be(void) {
    if (!needs_emulator("only the emulator counts the bytes")) {
        return;
    }
    for (int apart = 0; apart < 2; apart++) {
        surefft_plan *plan = plan_on(apart ? "cuda:5,cuda:6" : "cuda:6,cuda:7", "c2c:10x8:inplace");
        EXPECT(strstr(surefft_plan_text(plan), "exchanges 640 bytes"));
        const emulator_counters before = read_counters();
        expect_direction(plan, "c2c:10x8:inplace", SUREFFT_SIGNAL, NULL);
        EXPECT(read_counters().peer_bytes - before.peer_bytes == (apart ? 0 : 640));
        EXPECT(read_counters().staged_bytes - before.staged_bytes == (apart ? 640 : 0));
        surefft_plan_destroy(plan);
    }
}

/* Whether every row of a buffer in the host's memory ends in zeros. */
static bool has_padding_of_zeros(const surefft_buffer *buffer, int64_t length) {
    const int64_t pitch = length / 2 * 2 + 2;
    bool zeros = true;
    for (int64_t i = 0; i < (int64_t)(buffer->bytes / sizeof(float)); i++) {
        zeros &= i % pitch < length || ((const float *)buffer->data)[i] == 0;
    }
    return zeros;
}

static void expect_cleared_padding(int devices, const char *token, uint32_t flags) {
    surefft_problem problem = test_problem("%s", token);
    problem.device = device_list(devices);
    problem.flags |= SUREFFT_IN_PLACE | SUREFFT_INVERSE_ONLY | flags;
    const int64_t length = problem.shape[problem.rank - 1];
    surefft_plan *plan = NULL;
    if (!EXPECT_OK(surefft_plan_create(&problem, &plan))) {
        return;
    }
    sample values = sample_create(token, SUREFFT_SPECTRUM);
    surefft_buffer data = allocated(plan, SUREFFT_SPECTRUM);
    EXPECT_OK(surefft_copy_in(plan, SUREFFT_SPECTRUM, &data, values.input, values.input_bytes));
    EXPECT_OK(surefft_inverse(plan, &data, &data, NULL));
    EXPECT_OK(surefft_copy_out(plan, SUREFFT_SIGNAL, &data, values.output, values.output_bytes));
    expect_sample(&values);
    for (int i = 0; i < devices; i++) {
        const surefft_buffer *part = devices > 1 ? (const surefft_buffer *)data.data + i : &data;
        const surefft_buffer copy = host_buffer(malloc(part->bytes), part->bytes);
        EXPECT_OK(surefft_copy_bytes(plan, &copy, part));
        EXPECT_THAT(has_padding_of_zeros(&copy, length), "%s, part %d of %d", token, i, devices);
        free(copy.data);
    }
    const surefft_buffer on_host = host_buffer(values.input, values.input_bytes);
    EXPECT_OK(surefft_inverse(plan, &on_host, &on_host, NULL));
    EXPECT_THAT(has_padding_of_zeros(&on_host, length), "%s on the host", token);
    surefft_free(&data);
    sample_destroy(&values);
    surefft_plan_destroy(plan);
}

/* The rows are short, long, and long with a large prime factor, each even and odd. Compiling is
 * slow on the emulator, so there all but one take the general kernel. */
static void a_real_inverse_clears_the_padding(void) {
    static const char *const tokens[] = {"r2c:4x3x8",   "r2c:4x5",     "r2c:2x65536",
                                         "r2c:2x32805", "r2c:2x60022", "r2c:2x30011"};
    for (int i = 0; i < 2 * (int)(sizeof tokens / sizeof *tokens); i++) {
        const bool compiles = !test_is_emulated() || i == 4;
        expect_cleared_padding(1 + i % 2, tokens[i / 2], compiles ? 0 : SUREFFT_COMPILE_NEVER);
    }
}

static const test_case tests[] = {
    {"a_real_inverse_clears_the_padding", a_real_inverse_clears_the_padding},
    {"no_member_is_lost", no_member_is_lost},
    {"batches", batches},
    {"slabs", slabs},
    {"parts_that_hold_nothing", parts_that_hold_nothing},
    {"slabs_of_other_layouts", slabs_of_other_layouts},
    {"a_workspace_limit_shrinks_the_pieces", a_workspace_limit_shrinks_the_pieces},
    {"exchanges_are_direct_where_they_can_be", exchanges_are_direct_where_they_can_be},
};

TEST_MAIN(tests)
