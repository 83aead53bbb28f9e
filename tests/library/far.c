/* Small problems whose strides carry their offsets past 2^32 elements, where any 32-bit index goes
 * wrong. Only the pages that hold elements are touched, so the CPU and the emulator need little
 * memory. Each must agree with the same problem, packed, on the CPU. */
#include "fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static bool reserve(const surefft_plan *plan, surefft_buffer *buffer) {
    surefft_layout layout = SUREFFT_INIT(surefft_layout);
    EXPECT_OK(surefft_plan_get_layout(plan, SUREFFT_SPECTRUM, &layout));
    EXPECT(layout.bytes / (size_t)layout.element_bytes > (size_t)1 << 32);
    if (!device_is_cpu()) {
        const surefft_status status = surefft_allocate(plan, SUREFFT_SPECTRUM, buffer);
        return status != SUREFFT_ERROR_MEMORY && EXPECT_OK(status);
    }
    *buffer = surefft_wrap(mmap(NULL, layout.bytes, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                           layout.bytes);
    buffer->offset = layout.offset;
    madvise(buffer->data, buffer->bytes, MADV_NOHUGEPAGE);
    return buffer->data != MAP_FAILED;
}

static void expect_same(const surefft_plan *plan, const surefft_buffer *buffer,
                        const fixture *model, surefft_side from) {
    const surefft_side to = from == SUREFFT_SIGNAL ? SUREFFT_SPECTRUM : SUREFFT_SIGNAL;
    float *given = must_allocate(model->scalars[from], sizeof(float));
    float *found = must_allocate(model->scalars[to], sizeof(float));
    fixture_fill_random(model, from, 1);
    for (size_t i = 0; i < model->scalars[from]; i++) {
        given[i] = (float)model->values[from][i];
    }
    fixture_run(model, from);
    EXPECT_OK(surefft_copy_in(plan, from, buffer, given, model->scalars[from] * sizeof(float)));
    EXPECT_OK(
        (from == SUREFFT_SIGNAL ? surefft_forward : surefft_inverse)(plan, buffer, buffer, NULL));
    EXPECT_OK(surefft_copy_out(plan, to, buffer, found, model->scalars[to] * sizeof(float)));
    double error = 0, energy = 0;
    for (size_t i = 0; i < model->scalars[to]; i++) {
        error += pow(found[i] - model->values[to][i], 2);
        energy += pow(model->values[to][i], 2);
    }
    const double bound = 2 * error_bound(SUREFFT_F32, (double)model->scalars[SUREFFT_SIGNAL]);
    EXPECT_THAT(sqrt(error / energy) <= bound, "from side %d the error is %g in\n%s", (int)from,
                sqrt(error / energy), surefft_plan_text(plan));
    free(given);
    free(found);
}

static void check_far(const char *words, const char *signal, const char *spectrum) {
    surefft_problem packed = test_problem("%s", words);
    packed.device = "cpu";
    packed.workspace_limit = 0;
    const surefft_problem problem = test_problem("%s:inplace:signal=%s:spectrum=%s", words, signal,
                                                 spectrum ? spectrum : signal);
    surefft_plan *plan;
    surefft_buffer buffer = SUREFFT_INIT(surefft_buffer);
    if (EXPECT_OK(surefft_plan_create(&problem, &plan)) && reserve(plan, &buffer)) {
        fixture model = fixture_open(packed);
        expect_same(plan, &buffer, &model, SUREFFT_SIGNAL);
        expect_same(plan, &buffer, &model, SUREFFT_SPECTRUM);
        fixture_close(&model);
        device_is_cpu() ? (void)munmap(buffer.data, buffer.bytes) : surefft_free(&buffer);
    } else {
        test_skip("there is no room for a buffer of 40 GB");
    }
    surefft_plan_destroy(plan);
}

static void far_members(void) {
    check_far("c2c:f32:37x60:axes=1", "120000001,1", NULL);
    check_far("c2c:f32:2x60:axes=1", "-4300000001,1", NULL);
    check_far("r2c:f32:37x45:axes=1", "240000002,1", "120000001,1");
    check_far("c2c:f32:37x12x20:axes=1,2", "120000001,20,1", NULL);
    check_far("c2c:f32:3x32768:axes=1", "2200000001,1", NULL);
    if (!device_is_cpu()) { /* The limit has room for one line at a time, but not for a CPU's tiles.
                             */
        check_far("c2c:f32:3x163840:axes=1:limit=1500000", "2200000001,1", NULL);
    }
}

static void far_points(void) {
    check_far("c2c:f32:60x19:axes=0", "73000001,1", NULL);
    check_far("c2c:f32:167x19:axes=0", "-26000001,1", NULL);
    check_far("c2c:f32:1024", "4200001", NULL);
    check_far("c2c:f32:32768", "131101", NULL);
    check_far("r2c:f32:37x45", "240000002,1", "120000001,1");
}

static const test_case tests[] = {{"far_members", far_members}, {"far_points", far_points}};
TEST_MAIN(tests)
