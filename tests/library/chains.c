/* Several passes in one launch, through shared memory or the cache, against the reference. */
#include "example.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_EXAMPLES = 16
};

static void through_shared_memory(void) {
    static const example examples[] = {
        {"c2c:f32:37x12x20:axes=1,2:inplace", "through shared memory", true},
        {"c2c:f64:24x30", "through shared memory", false},
        {"r2c:f32:3001x8x8:axes=1,2:inplace", "through shared memory", false},
        {"r2c:f32:5x7x9x11:axes=1,2,3", ", 0 of scratch.*through shared", false},
        {"r2c:f64:3x5x6x45:axes=2,3:signal=-1350,-270,45,1:spectrum=-690,-138,23,1",
         "through shared memory", true},
        {"r2c:f32:9x6x10:axes=1,2:signal=72,10,1:inplace", "through shared memory", false},
        {"c2c:f32:3x67x12:axes=1,2", "through shared memory.*(Rader|Bluestein)", false},
        {"r2c:f32:150x3x10x12:norm=ortho", "through shared memory.*axis 0", false},
    };
    check_examples(examples, COUNT(examples));
}

/* The tokens lack their batch, which must be enough to overflow a GPU's cache. */
static void check_large(const example *members, int count) {
    const int batch = device_is_cpu() || test_is_emulated() ? 7 : 331;
    token tokens[MOST_EXAMPLES];
    example examples[MOST_EXAMPLES];
    for (int i = 0; i < count; i++) {
        snprintf(tokens[i].text, sizeof tokens[i].text, "%.7s:%dx%s", members[i].token, batch,
                 members[i].token + 8);
        examples[i] = members[i];
        examples[i].token = tokens[i].text;
    }
    check_examples(examples, count);
}

static void planes_through_the_cache(void) {
    static const example members[] = {
        {"c2c:f32:128x120:axes=1,2:inplace", "through the cache", true},
        {"r2c:f32:141x225:axes=1,2:inplace", "through the cache.*two real rows", false},
        {"r2c:f64:100x170:axes=1,2", "through the cache", false},
        {"c2c:f32:107x150:axes=1,2:forward", "through the cache.*Bluestein", false},
    };
    check_large(members, COUNT(members));
}

static void long_lines_through_the_cache(void) {
    static const example members[] = {
        {"c2c:f32:32768:axes=1:inplace", "through the cache.*twiddled", true},
        {"r2c:f32:65536:axes=1", "through the cache.*mirrored", false},
        {"c2c:f32:14009:axes=1:norm=ortho", "through the cache.*convolution", false},
        {"r2c:f64:7013:axes=1:inplace", "through the cache.*convolution", true},
    };
    check_large(members, COUNT(members));
}

/* Lines whose convolution has three digits. With little shared memory, those are shorter. */
static void within_a_convolved_line(void) {
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    EXPECT_OK(surefft_device_get_info(test_device(), &info));
    if (device_is_cpu() || (test_is_emulated() && strcmp(info.architecture, "sm_75") != 0)) {
        test_skip("it needs a real GPU, or an emulated sm_75");
        return;
    }
    static const char chained[] = "-> scratch.*through the cache.*convolution.*-> output";
    static const example emulated[] = {
        {"c2c:f64:80021:signal=2:spectrum=2:forward", chained, true},
        {"r2c:f64:2x110017:axes=1:signal=220034,2:inverse:limit=8000000", chained, false},
    };
    static const example real[] = {
        {"c2c:f32:10000019:inplace", chained, true},
        {"r2c:f64:2x7000003:axes=1:norm=ortho", chained, false},
    };
    check_examples(test_is_emulated() ? emulated : real, 2);
}

/* The limit leaves the emulator, whose cache is tiny, as short of staging as a real GPU is. */
static void staged_in_the_output(void) {
    static const example emulated[] = {
        {"r2c:f32:300x30x3x4x6:axes=1,2,3,4:inverse:limit=60000",
         "-> end of the output.*-> staging", true},
        {"r2c:f32:5x2x128x255:axes=2,3:inverse:limit=160000",
         "the cache.*-> end of the output.*-> staging", false},
    };
    static const example real[] = {
        {"r2c:f32:331x220x301:axes=1,2:inverse", "the cache.*-> end of the output.*-> staging",
         true},
        {"r2c:f64:9x7x50x60x70:axes=2,3,4:inverse", "-> end of the output.*-> staging", false},
    };
    check_examples(device_is_cpu() || test_is_emulated() ? emulated : real, 2);
}

static const test_case tests[] = {
    {"through_shared_memory", through_shared_memory},
    {"planes_through_the_cache", planes_through_the_cache},
    {"long_lines_through_the_cache", long_lines_through_the_cache},
    {"within_a_convolved_line", within_a_convolved_line},
    {"staged_in_the_output", staged_in_the_output},
};
TEST_MAIN(tests)
