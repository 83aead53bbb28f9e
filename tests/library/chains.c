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

/* The tokens lack their batch, which must be enough to overflow a GPU's cache. The emulated GPU has
 * a tiny cache and no clusters, so there a unit need only be too large for one block. */
static void check_large(const example *small, const example *large, int count) {
    const bool real = !device_is_cpu() && !test_is_emulated();
    const example *members = real ? large : small;
    token tokens[MOST_EXAMPLES];
    example examples[MOST_EXAMPLES];
    for (int i = 0; i < count; i++) {
        snprintf(tokens[i].text, sizeof tokens[i].text, "%.7s:%dx%s", members[i].token,
                 real ? 131 : 7, members[i].token + 8);
        examples[i] = members[i];
        examples[i].token = tokens[i].text;
    }
    check_examples(examples, count);
}

static void planes_through_the_cache(void) {
    static const example small[] = {
        {"c2c:f32:160x120:axes=1,2:inplace", "through the cache", true},
        {"r2c:f32:175x225:axes=1,2:inplace", "through the cache.*two real rows", false},
        {"r2c:f64:120x170:axes=1,2", "through the cache", false},
        {"c2c:f32:107x180:axes=1,2:forward", "through the cache.*Bluestein", false},
    };
    static const example large[] = {
        {"c2c:f32:400x384:axes=1,2:inplace", "through the cache", true},
        {"r2c:f32:525x567:axes=1,2:inplace", "through the cache.*two real rows", false},
        {"r2c:f64:400x384:axes=1,2", "through the cache", false},
        {"c2c:f32:107x960:axes=1,2:forward", "through the cache.*Bluestein", false},
    };
    check_large(small, large, COUNT(small));
}

static void long_lines_through_the_cache(void) {
    static const example small[] = {
        {"c2c:f32:32768:axes=1:inplace", "through the cache.*twiddled", true},
        {"r2c:f32:65536:axes=1", "through the cache.*mirrored", false},
        {"c2c:f32:14009:axes=1:norm=ortho", "through the cache.*convolution", false},
        {"r2c:f64:7013:axes=1:inplace", "through the cache.*convolution", true},
    };
    static const example large[] = {
        {"c2c:f32:163840:axes=1:inplace", "through the cache.*twiddled", true},
        {"r2c:f32:327680:axes=1", "through the cache.*mirrored", false},
        {"c2c:f32:65537:axes=1:norm=ortho", "through the cache.*convolution", false},
        {"r2c:f64:100003:axes=1:inplace", "through the cache.*convolution", true},
    };
    check_large(small, large, COUNT(small));
}

/* The emulator's blocks prefetch by reading both ends of each range, so a stray one faults. */
static void large_launches_prefetch(void) {
    static const example small[] = {
        {"c2c:f32:301x1000:axes=1:forward", "resident, prefetch", true},
        {"r2c:f32:2x1499x151:axes=1,2:inplace:inverse", "1 resident, prefetch", false},
        {"r2c:f32:11x141x225:axes=1,2:forward", "clusters of.*prefetch", false},
    };
    static const example large[] = {
        {"c2c:f32:10001x1000:axes=1:forward", "resident, prefetch", true},
        {"r2c:f32:13x1499x1201:axes=1,2:inplace:inverse", "1 resident, prefetch", false},
        {"r2c:f32:601x141x225:axes=1,2:forward", "clusters of.*prefetch", false},
    };
    if (is_sm_90()) {
        check_examples(test_is_emulated() ? small : large, COUNT(small));
    }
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
        {"r2c:f32:5x2x150x255:axes=2,3:inverse:limit=180000",
         "the cache.*-> end of the output.*-> staging", false},
    };
    static const example real[] = {
        {"r2c:f32:131x525x567:axes=1,2:inverse", "the cache.*-> end of the output.*-> staging",
         true},
        {"r2c:f64:9x7x50x60x70:axes=2,3,4:inverse", "-> end of the output.*-> staging", false},
    };
    check_examples(device_is_cpu() || test_is_emulated() ? emulated : real, 2);
}

static const test_case tests[] = {
    {"through_shared_memory", through_shared_memory},
    {"planes_through_the_cache", planes_through_the_cache},
    {"large_launches_prefetch", large_launches_prefetch},
    {"long_lines_through_the_cache", long_lines_through_the_cache},
    {"within_a_convolved_line", within_a_convolved_line},
    {"staged_in_the_output", staged_in_the_output},
};
TEST_MAIN(tests)
