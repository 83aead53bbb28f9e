/* Out of place, input and output may interleave. They are refused only if they share an element. */
#include "fixture.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int64_t count_of(const surefft_layout *layout) {
    int64_t count = 1;
    for (int axis = 0; axis < layout->rank; axis++) {
        count *= layout->shape[axis];
    }
    return count;
}

/* The byte at which an element lies, from the lowest of its side. */
static size_t place_of(const surefft_layout *layout, int64_t index) {
    int64_t elements = 0;
    for (int axis = layout->rank - 1; axis >= 0; index /= layout->shape[axis--]) {
        elements += index % layout->shape[axis] * layout->strides[axis];
    }
    return layout->offset + (size_t)(elements * layout->element_bytes);
}

static surefft_buffer placed(const fixture *f, surefft_side side, char *lowest) {
    surefft_buffer buffer = surefft_wrap(lowest, f->layout[side].bytes);
    buffer.offset = f->layout[side].offset;
    return buffer;
}

/* The result must have the bits that separate buffers give, and nothing else may change. */
static void expect_interleaved(const char *text, surefft_side from, size_t distance) {
    fixture f = fixture_open(test_problem("%s", text));
    const surefft_side to = (surefft_side)!from;
    fixture_fill_random(&f, from, distance);
    fixture_set_bytes(&f, from, 0xff);
    fixture_upload(&f, from);
    unsigned char *input = fixture_keep_bytes(&f, from);
    fixture_run(&f, from);
    unsigned char *output = fixture_keep_bytes(&f, to);

    const size_t bytes = f.layout[from].bytes + distance + f.layout[to].bytes;
    char *wanted = memset(must_allocate(1, bytes), 0xff, bytes);
    memcpy(wanted, input, f.layout[from].bytes);
    surefft_buffer host = surefft_wrap(wanted, bytes);
    surefft_buffer both = SUREFFT_INIT(surefft_buffer);
    EXPECT_OK(surefft_allocate_bytes(f.plan, bytes, &both));
    EXPECT_OK(surefft_copy_bytes(f.plan, &both, &host));
    const surefft_buffer read = placed(&f, from, both.data);
    const surefft_buffer written = placed(&f, to, (char *)both.data + distance);
    EXPECT_OK((from == SUREFFT_SIGNAL ? surefft_forward : surefft_inverse)(f.plan, &read, &written,
                                                                           NULL));

    for (int64_t i = 0; i < count_of(&f.layout[to]); i++) {
        const size_t place = place_of(&f.layout[to], i);
        memcpy(wanted + distance + place, output + place, (size_t)f.layout[to].element_bytes);
    }
    host.data = must_allocate(1, bytes);
    EXPECT_OK(surefft_copy_bytes(f.plan, &host, &both));
    EXPECT_THAT(memcmp(host.data, wanted, bytes) == 0, "%s differs when interleaved", text);
    free(host.data);
    free(wanted);
    free(input);
    free(output);
    surefft_free(&both);
    fixture_close(&f);
}

static void values(void) {
    expect_interleaved("c2c:f32:8:signal=2:spectrum=2", SUREFFT_SIGNAL, 8);
    expect_interleaved("c2c:f32:3x8:axes=1:signal=16,1:spectrum=-16,1", SUREFFT_SPECTRUM, 64);
    expect_interleaved("r2c:f32:4x8:signal=18,1:spectrum=9,1", SUREFFT_SIGNAL, 32);
    expect_interleaved("r2c:f32:4x8:signal=18,1:spectrum=9,1", SUREFFT_SPECTRUM, 40);
    if (!test_is_emulated()) {
        expect_interleaved("c2c:f32:1048576:signal=2:spectrum=2", SUREFFT_SIGNAL, 8);
        expect_interleaved("c2c:f32:30x1499:signal=2998,2:spectrum=2998,2", SUREFFT_SPECTRUM, 8);
    }
}

static bool share_a_byte(const surefft_layout layout[2], int64_t distance) {
    for (int64_t i = 0; i < count_of(&layout[0]); i++) {
        for (int64_t j = 0; j < count_of(&layout[1]); j++) {
            const int64_t apart =
                distance + (int64_t)place_of(&layout[1], j) - (int64_t)place_of(&layout[0], i);
            if (apart < layout[0].element_bytes && -apart < layout[1].element_bytes) {
                return true;
            }
        }
    }
    return false;
}

/* Returns at how many distances the sides interleave. */
static int expect_exact(const surefft_problem *problem) {
    int apart = 0;
    static float memory[4096];
    char *middle = (char *)&memory[2048];
    fixture f = fixture_open(*problem);
    const surefft_buffer signal = placed(&f, SUREFFT_SIGNAL, middle);
    for (int64_t distance = -(int64_t)f.layout[1].bytes; distance <= (int64_t)f.layout[0].bytes;
         distance += 4) {
        const surefft_buffer spectrum = placed(&f, SUREFFT_SPECTRUM, middle + distance);
        const bool shared = share_a_byte(f.layout, distance);
        const surefft_status status = surefft_forward(f.plan, &signal, &spectrum, NULL);
        EXPECT_THAT(status == (shared ? SUREFFT_ERROR_OVERLAP : SUREFFT_OK),
                    "%s gave %s at a distance of %" PRId64, token_of(problem).text,
                    surefft_status_name(status), distance);
        apart += !shared;
    }
    fixture_close(&f);
    return apart - 2; /* at the first distance and the last, they only touch */
}

/* Every distance between small layouts, against a comparison of all their elements. */
static void refusals_are_exact(void) {
    if (!device_is_cpu()) {
        test_skip("the check is the same on every device");
        return;
    }
    static const int strides[][2] = {{4, 1}, {1, 3}, {-9, 2}, {12, -3}, {7, 5}, {2, 10}};
    int interleaved = 0;
    for (int i = 0; i < 2 * COUNT(strides) * (COUNT(strides) + 1); i++) {
        const int *written = strides[i / 2 % COUNT(strides)];
        const int which = i / 2 / COUNT(strides);
        const int *read = which < COUNT(strides) ? strides[which] : (const int[]){0, 3};
        const surefft_problem problem =
            test_problem("%s:f32:3x4:signal=%d,%d:spectrum=%d,%d:forward", i % 2 ? "r2c" : "c2c",
                         read[0], read[1], written[0], written[1]);
        interleaved += expect_exact(&problem);
    }
    EXPECT_THAT(interleaved >= 100, "only %d pairs of buffers interleaved", interleaved);
}

static const test_case tests[] = {
    {"values", values},
    {"refusals_are_exact", refusals_are_exact},
};
TEST_MAIN(tests)
