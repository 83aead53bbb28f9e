/* Bad descriptions and bad buffers: each gets its status and a message that names the cause, and
 * nothing is written. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIGNAL SUREFFT_SIGNAL
#define SPECTRUM SUREFFT_SPECTRUM

static void descriptions(void) {
    static const struct {
        const char *token;
        surefft_status status;
        const char *words;
    } rows[] = {
        {"4x0", SUREFFT_ERROR_ARGUMENT, "axis 1 has length 0"},
        {"-1x4:axes=1", SUREFFT_ERROR_ARGUMENT, "axis 0 has length -1"},
        {"4x4:axes=2", SUREFFT_ERROR_ARGUMENT, "axis 2 is out of range"},
        {"4x4:axes=-3", SUREFFT_ERROR_ARGUMENT, "axis -3 is out of range"},
        {"4x4:axes=1,-1", SUREFFT_ERROR_ARGUMENT, "axis 1 is repeated"},
        {"4294967296x4294967296", SUREFFT_ERROR_TOO_LARGE, "2^56 bytes"},
        {"r2c:9223372036854775807:inplace", SUREFFT_ERROR_TOO_LARGE, "2^56 bytes"},
        {"256x256x256x256x256x256x256x256", SUREFFT_ERROR_TOO_LARGE, "2^56 bytes"},
        {"5:signal=4611686018427387904", SUREFFT_ERROR_TOO_LARGE, "signal_strides"},
        {"2:spectrum=-9223372036854775807", SUREFFT_ERROR_TOO_LARGE, "spectrum_strides"},
        {"4x4:spectrum=3,1:forward", SUREFFT_ERROR_OVERLAP, "spectrum_strides: 4 by 3, 4 by 1"},
        {"4x4:signal=0,1:inverse", SUREFFT_ERROR_OVERLAP, "cannot write the signal"},
        {"4x3:signal=2,3:spectrum=0,0", SUREFFT_ERROR_OVERLAP, "overlaps itself"},
        {"1048576:limit=1000", SUREFFT_ERROR_WORKSPACE_LIMIT, "workspace_limit is 1000"},
    };
    for (int i = 0; i < COUNT(rows); i++) {
        expect_no_plan(test_problem("%s", rows[i].token), rows[i].status, rows[i].words);
    }
}

#define EXPECT_FIELD_REFUSED(field, value, words)                                                  \
    do {                                                                                           \
        surefft_problem changed = test_problem("4x4");                                             \
        changed.field = (value);                                                                   \
        expect_no_plan(changed, SUREFFT_ERROR_ARGUMENT, words);                                    \
    } while (0)

static void fields(void) {
    EXPECT_FIELD_REFUSED(kind, 13, "kind is 13");
    EXPECT_FIELD_REFUSED(precision, 4, "precision is 4");
    EXPECT_FIELD_REFUSED(norm, 4, "norm is 4");
    EXPECT_FIELD_REFUSED(rank, 0, "rank is 0");
    EXPECT_FIELD_REFUSED(rank, 9, "rank is 9");
    EXPECT_FIELD_REFUSED(axis_count, -1, "axis_count is -1");
    EXPECT_FIELD_REFUSED(axis_count, 9, "axis_count is 9");
    EXPECT_FIELD_REFUSED(axes[0], 1, "axes[0] is set, but axis_count is 0");
    EXPECT_FIELD_REFUSED(threads, -1, "threads is -1");
    EXPECT_FIELD_REFUSED(flags, 1U << 30, "bits 0x40000000");
    EXPECT_FIELD_REFUSED(flags, SUREFFT_FORWARD_ONLY | SUREFFT_INVERSE_ONLY, "has both");
    EXPECT_FIELD_REFUSED(device, "gpu", "\"gpu\" is not known");
    EXPECT_FIELD_REFUSED(device, "cuda:-1", "is not known");
    EXPECT_FIELD_REFUSED(device, "sm_90", "for a dry run");
}

static void null_arguments(void) {
    fixture f = fixture_open(test_problem("8"));
    surefft_plan *plan;
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    const surefft_status status = SUREFFT_ERROR_ARGUMENT;
    const surefft_buffer *data = f.buffer;
    EXPECT_ERROR(surefft_plan_create(NULL, &plan), status, "problem is NULL");
    EXPECT_ERROR(surefft_plan_create(&f.problem, NULL), status, "plan is NULL");
    EXPECT_ERROR(surefft_plan_get_info(NULL, &info), status, "plan is NULL");
    EXPECT_ERROR(surefft_plan_get_layout(f.plan, SIGNAL, NULL), status, "layout is NULL");
    EXPECT_ERROR(surefft_plan_get_layout(f.plan, 2, f.layout), status, "side is 2");
    EXPECT_ERROR(surefft_workspace(&f.problem, NULL), status, "info is NULL");
    EXPECT_ERROR(surefft_allocate(f.plan, SIGNAL, NULL), status, "buffer is NULL");
    EXPECT_ERROR(surefft_forward(NULL, data, data + 1, NULL), status, "plan is NULL");
    EXPECT_ERROR(surefft_forward(f.plan, NULL, data, NULL), status, "signal is NULL");
    EXPECT_ERROR(surefft_inverse(f.plan, NULL, data, NULL), status, "spectrum is NULL");
    EXPECT_ERROR(surefft_copy_in(f.plan, SIGNAL, data, NULL, 64), status, "packed is NULL");
    EXPECT_ERROR(surefft_copy_bytes(f.plan, NULL, data), status, "to is NULL");
    EXPECT_ERROR(surefft_wait(NULL), status, "plan is NULL");
    EXPECT_ERROR(surefft_token_parse(NULL, &f.problem), status, "token is NULL");
    EXPECT_ERROR(surefft_device_get_info("cpu", NULL), status, "info is NULL");
    surefft_plan_destroy(NULL);
    surefft_free(NULL);
    fixture_close(&f);
}

/* Runs both ways with one field of one side's buffer changed. */
#define EXPECT_BUFFER_REFUSED(side, field, value, status, words)                                   \
    do {                                                                                           \
        surefft_buffer pair[2] = {f.buffer[0], f.buffer[1]};                                       \
        pair[side].field = (value);                                                                \
        EXPECT_ERROR(surefft_forward(f.plan, &pair[0], &pair[1], NULL), status, words);            \
        EXPECT_ERROR(surefft_inverse(f.plan, &pair[1], &pair[0], NULL), status, words);            \
    } while (0)

static void buffers(void) {
    fixture f = fixture_open_marked("r2c:f32:6x10:axes=1:signal=-10,1");
    char *signal = f.buffer[SIGNAL].data;
    const surefft_status size = SUREFFT_ERROR_BUFFER_SIZE;
    EXPECT_BUFFER_REFUSED(SIGNAL, bytes, 239, size, "240 bytes for its signal; the buffer has 239");
    EXPECT_BUFFER_REFUSED(SPECTRUM, bytes, 287, size, "needs 288 bytes for its spectrum");
    EXPECT_BUFFER_REFUSED(SPECTRUM, offset, 8, size, "needs 296 bytes");
    EXPECT_BUFFER_REFUSED(SIGNAL, offset, 196, size, "reach 200 bytes below element zero");
    EXPECT_BUFFER_REFUSED(SIGNAL, offset, SIZE_MAX - 3, size, "an offset inside it");
    EXPECT_BUFFER_REFUSED(SIGNAL, bytes, SIZE_MAX, size, "give its true size");
    EXPECT_BUFFER_REFUSED(SPECTRUM, data, NULL, SUREFFT_ERROR_POINTER, "spectrum buffer's data");
    EXPECT_BUFFER_REFUSED(SIGNAL, data, signal + 2, SUREFFT_ERROR_POINTER, "not a multiple of 4");
    EXPECT_BUFFER_REFUSED(SIGNAL, memory,
                          device_is_cpu() ? SUREFFT_MEMORY_CUDA : SUREFFT_MEMORY_HOST,
                          SUREFFT_ERROR_POINTER, "signal buffer is declared to be");
    EXPECT_BUFFER_REFUSED(SIGNAL, memory, 4, SUREFFT_ERROR_ARGUMENT, "memory is 4");
    EXPECT_BUFFER_REFUSED(SPECTRUM, data, signal, SUREFFT_ERROR_OVERLAP, "SUREFFT_IN_PLACE");
    EXPECT_BUFFER_REFUSED(SPECTRUM, data, signal + 236, SUREFFT_ERROR_OVERLAP, "out of place");
    fixture_close_unwritten(&f);

    f = fixture_open_marked("c2c:f32:8:inplace");
    EXPECT_BUFFER_REFUSED(SPECTRUM, data, (char *)f.buffer[SIGNAL].data + 8, SUREFFT_ERROR_OVERLAP,
                          "pass one buffer twice");
    fixture_close_unwritten(&f);
}

static void directions(void) {
    fixture f = fixture_open_marked("c2c:f32:8:forward");
    EXPECT_ERROR(surefft_inverse(f.plan, &f.buffer[1], &f.buffer[0], NULL), SUREFFT_ERROR_ARGUMENT,
                 "made with SUREFFT_FORWARD_ONLY");
    fixture_close_unwritten(&f);
    f = fixture_open_marked("c2c:f32:8:inverse");
    EXPECT_ERROR(surefft_forward(f.plan, &f.buffer[0], &f.buffer[1], NULL), SUREFFT_ERROR_ARGUMENT,
                 "made with SUREFFT_INVERSE_ONLY");
    fixture_close_unwritten(&f);
    f = fixture_open_marked("c2c:f32:8:signal=0");
    EXPECT_ERROR(surefft_inverse(f.plan, &f.buffer[1], &f.buffer[0], NULL), SUREFFT_ERROR_OVERLAP,
                 "cannot write the signal");
    EXPECT_ERROR(surefft_copy_in(f.plan, SIGNAL, f.buffer, f.values[SIGNAL], 64),
                 SUREFFT_ERROR_OVERLAP, "several values for one place");
    fixture_close_unwritten(&f);
}

static void dry_plans(void) {
    fixture f = fixture_open_marked("c2c:f32:8");
    f.problem.flags |= SUREFFT_DRY_RUN;
    surefft_plan *dry;
    surefft_buffer buffer = SUREFFT_INIT(surefft_buffer);
    EXPECT_OK(surefft_plan_create(&f.problem, &dry));
    EXPECT_ERROR(surefft_forward(dry, &f.buffer[0], &f.buffer[1], NULL), SUREFFT_ERROR_ARGUMENT,
                 "SUREFFT_DRY_RUN");
    EXPECT_ERROR(surefft_allocate(dry, SIGNAL, &buffer), SUREFFT_ERROR_ARGUMENT, "SUREFFT_DRY_RUN");
    surefft_plan_destroy(dry);
    f.problem.device = "sm_35";
    expect_no_plan(f.problem, SUREFFT_ERROR_ARGUMENT, "limits of sm_35 are not known");
    fixture_close_unwritten(&f);
}

static void scratch(void) {
    fixture f = fixture_open_marked("r2c:f32:6x10:axes=1:signal=10,1:inplace:scratch");
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_plan_get_info(f.plan, &info));
    char need[64];
    snprintf(need, sizeof need, " %zu bytes", info.scratch_bytes);
    const surefft_buffer *data = f.buffer;
    EXPECT_ERROR(surefft_forward(f.plan, data, data, NULL), SUREFFT_ERROR_ARGUMENT, need);

    surefft_buffer given = SUREFFT_INIT(surefft_buffer);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.scratch = &given;
    EXPECT_OK(surefft_allocate_bytes(f.plan, info.scratch_bytes - 1, &given));
    EXPECT_ERROR(surefft_forward(f.plan, data, data, &options), SUREFFT_ERROR_BUFFER_SIZE, need);
    surefft_free(&given);
    given = surefft_wrap(NULL, info.scratch_bytes);
    EXPECT_ERROR(surefft_forward(f.plan, data, data, &options), SUREFFT_ERROR_POINTER,
                 "scratch buffer's data is NULL");
    given.data = data->data;
    EXPECT_ERROR(surefft_forward(f.plan, data, data, &options), SUREFFT_ERROR_OVERLAP,
                 "overlaps the signal");
    fixture_close_unwritten(&f);
}

static void copies(void) {
    fixture f = fixture_open_marked("c2c:f32:8");
    surefft_buffer host = surefft_wrap(f.values[SIGNAL], 65);
    const surefft_status size = SUREFFT_ERROR_BUFFER_SIZE;
    EXPECT_ERROR(surefft_copy_in(f.plan, SIGNAL, f.buffer, host.data, 63), size,
                 "has 64 bytes, but packed_bytes is 63");
    EXPECT_ERROR(surefft_copy_out(f.plan, SIGNAL, f.buffer, host.data, 63), size, "is 63");
    EXPECT(f.values[SIGNAL][0] == 0);
    EXPECT_ERROR(surefft_copy_in(f.plan, SIGNAL, f.buffer, f.buffer->data, 64),
                 SUREFFT_ERROR_OVERLAP, "packed overlaps the signal");
    EXPECT_ERROR(surefft_copy_bytes(f.plan, f.buffer, &host), size, "65 bytes, but to has only 64");
    EXPECT_ERROR(surefft_copy_bytes(f.plan, f.buffer, f.buffer), SUREFFT_ERROR_OVERLAP,
                 "to overlaps from");
    host = surefft_wrap(NULL, 64);
    EXPECT_ERROR(surefft_copy_bytes(f.plan, f.buffer, &host), SUREFFT_ERROR_POINTER, "from buffer");
    fixture_close_unwritten(&f);
}

static void allocations(void) {
    fixture f = fixture_open(test_problem("c2c:f32:8"));
    surefft_buffer buffer = SUREFFT_INIT(surefft_buffer);
    EXPECT_ERROR(surefft_allocate_bytes(f.plan, SIZE_MAX, &buffer), SUREFFT_ERROR_TOO_LARGE,
                 "2^56");
    EXPECT_ERROR(surefft_allocate_bytes(f.plan, (size_t)1 << 56, &buffer), SUREFFT_ERROR_MEMORY,
                 "72057594037927936 bytes");
    EXPECT(buffer.data == NULL);
    fixture_close(&f);
}

static void expect_not_freed(surefft_buffer buffer) {
    const void *data = buffer.data;
    surefft_free(&buffer);
    EXPECT(buffer.data == data);
}

static void only_what_was_allocated_is_freed(void) {
    fixture f = fixture_open_marked("c2c:f32:8:inplace");
    float own[16];
    surefft_buffer other = surefft_wrap(own, sizeof own);
    for (other.memory = 0; other.memory <= SUREFFT_MEMORY_PARTS; other.memory++) {
        expect_not_freed(other);
    }
    other = f.buffer[SUREFFT_SIGNAL];
    other.data = own;
    expect_not_freed(other);
    other = f.buffer[SUREFFT_SIGNAL];
    other.memory = SUREFFT_MEMORY_PARTS;
    expect_not_freed(other);
    EXPECT_OK(surefft_allocate_bytes(f.plan, 8, &other));
    surefft_free(&other);
    EXPECT(other.data == NULL);
    fixture_close_unwritten(&f);
}

static const test_case tests[] = {
    {"only_what_was_allocated_is_freed", only_what_was_allocated_is_freed},
    {"descriptions", descriptions},
    {"fields", fields},
    {"null_arguments", null_arguments},
    {"buffers", buffers},
    {"directions", directions},
    {"dry_plans", dry_plans},
    {"scratch", scratch},
    {"copies", copies},
    {"allocations", allocations},
};
TEST_MAIN(tests)
