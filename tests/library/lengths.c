/* Every length against the reference: to 2048 on the CPU, and to 512 on a GPU, where each costs a
 * compilation. SUREFFT_CPU chooses the instruction set that `sample` runs on. */
#include "check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *words;
    int64_t step;
} sweep;

static void check_lines(const char *words, int lines, int64_t length) {
    const surefft_problem problem = test_problem("%s:%dx%" PRId64 ":axes=1%s", words, lines, length,
                                                 length % 3 ? "" : ":inplace");
    check_problem(&problem, (verify_options){.seed = (uint64_t)length});
}

/* Five lines give a tile neighbours, and leave it ragged. The CPU takes a lone line of 512 or more
 * by another route, in digits. */
static void check_length(int64_t index, const void *context) {
    const sweep *lengths = context;
    const int64_t length = 1 + index * lengths->step;
    check_lines(lengths->words, 5, length);
    if (device_is_cpu() && length >= 512) {
        check_lines(lengths->words, 1, length);
    }
}

static void check_lengths(const char *words, int64_t step) {
    const int64_t longest = device_is_cpu() ? 2048 : 512;
    in_parallel(0, (longest + step - 1) / step, check_length, &(sweep){words, step});
}

static void c2c_f32(void) {
    check_lengths("c2c:f32", 1);
}

static void r2c_f32(void) {
    check_lengths("r2c:f32", 1);
}

static void c2c_f64(void) {
    check_lengths("c2c:f64", device_is_cpu() ? 1 : 17);
}

static void r2c_f64(void) {
    check_lengths("r2c:f64", device_is_cpu() ? 1 : 19);
}

static void sample(void) {
    const char *level = getenv("SUREFFT_CPU");
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    EXPECT_OK(surefft_device_get_info(test_device(), &info));
    if (!level || strcmp(info.architecture, level) != 0) {
        EXPECT_THAT(!level || strcmp(level, "baseline") != 0, "every CPU has the baseline");
        test_skip("SUREFFT_CPU names no instruction set that this device has");
        return;
    }
    check_lengths("c2c:f32", 29);
    check_lengths("r2c:f32", 31);
    check_lengths("c2c:f64", 37);
    check_lengths("r2c:f64", 41);
}

static const test_case tests[] = {
    {"c2c_f32", c2c_f32}, {"r2c_f32", r2c_f32}, {"c2c_f64", c2c_f64},
    {"r2c_f64", r2c_f64}, {"sample", sample},
};
TEST_MAIN(tests)
