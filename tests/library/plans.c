/* Plans without running: each problem gets kernels that fit the architecture, and a workspace
 * within the contract's bounds. It takes a sample of lengths. With SUREFFT_TEST_ALL=1 every
 * architecture gets every length to 2^16, and many more long ones. SUREFFT_TEST_SEED changes what
 * is drawn. */
#include "api/plan.h"
#include "base/pool.h"
#include "check.h"

#include <stdlib.h>
#include <string.h>

#define MIB ((size_t)1 << 20)

/* From the CUDA programming guide. They are not the library's copy, so that an error there shows.
 */
typedef struct {
    const char *name;
    int block_kib, processor_kib, reserved_kib; /* of shared memory; the last is for each block */
    int threads, blocks;                        /* resident on a multiprocessor */
} architecture;

static const architecture architectures[] = {
    {"sm_52", 48, 96, 0, 2048, 32},    {"sm_61", 48, 96, 0, 2048, 32},
    {"sm_70", 96, 96, 0, 2048, 32},    {"sm_75", 64, 64, 0, 1024, 16},
    {"sm_80", 163, 164, 1, 2048, 32},  {"sm_86", 99, 100, 1, 1536, 16},
    {"sm_89", 99, 100, 1, 1536, 24},   {"sm_90", 227, 228, 1, 2048, 32},
    {"sm_100", 227, 228, 1, 2048, 32}, {"sm_120", 99, 100, 1, 1536, 24},
};
static const char *const types[] = {"c2c:f32", "r2c:f32", "c2c:f64", "r2c:f64"};

static bool kernel_fits(const sf_design *design, const architecture *gpu) {
    const sf_tile *tile = &design->recipe->tile;
    const int resident_bytes = tile->blocks * (design->bytes + gpu->reserved_kib * 1024);
    return tile->threads >= 1 && tile->threads <= 1024 && design->bytes <= gpu->block_kib * 1024 &&
           tile->blocks >= 1 && tile->blocks <= gpu->blocks &&
           tile->blocks * tile->threads <= gpu->threads &&
           resident_bytes <= gpu->processor_kib * 1024;
}

static bool has_large_prime(int64_t length) {
    for (int factor = 2; factor < 60; factor++) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length > 1;
}

/* For a problem that may overwrite its input, and so needs no staging. */
static size_t workspace_bound(const surefft_problem *problem, const char *plan_text) {
    size_t line_bytes = 0;
    int64_t longest = 0;
    for (int i = 0; i < (problem->axis_count ? problem->axis_count : problem->rank); i++) {
        const int64_t length = problem->shape[problem->axis_count ? problem->axes[i] : i];
        const size_t bytes = (size_t)length * (problem->precision == SUREFFT_F32 ? 8 : 16) *
                             (has_large_prime(length) ? 8 : 1);
        line_bytes = bytes > line_bytes ? bytes : line_bytes;
        longest = length > longest ? length : longest;
    }
    /* Even the smallest GPU has room in a block for any line of 1024. */
    const bool has_long_axis = strstr(plan_text, "twiddled") && longest > 1024;
    return has_long_axis ? 64 * MIB + line_bytes : 4 * MIB;
}

static void check_plan(surefft_problem problem, const architecture *gpu) {
    const token name = token_of(&problem);
    problem.device = gpu->name;
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_plan *plan;
    if (surefft_plan_create(&problem, &plan) != SUREFFT_OK) {
        EXPECT_THAT(false, "%s on %s: %s", name.text, gpu->name, surefft_last_error());
        return;
    }
    const char *text = surefft_plan_text(plan);
    EXPECT_THAT(((sf_passes *)plan->node)->program.kernel_count > 0, "%s on %s has no kernel",
                name.text, gpu->name);
    for (int i = 0; i < ((sf_passes *)plan->node)->program.kernel_count; i++) {
        EXPECT_THAT(kernel_fits(&((sf_passes *)plan->node)->program.design[i], gpu),
                    "kernel %d, with %d bytes of shared memory, does not fit:\n%s", i,
                    ((sf_passes *)plan->node)->program.design[i].bytes, text);
    }
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    EXPECT_OK(surefft_plan_get_info(plan, &info));
    const size_t bytes = info.table_bytes + info.scratch_bytes;
    const size_t bound = workspace_bound(&problem, text);
    EXPECT_THAT(bytes <= bound, "%s on %s takes %zu bytes; the bound is %zu", name.text, gpu->name,
                bytes, bound);
    surefft_plan_destroy(plan);
}

static uint64_t state_for(int64_t index) {
    return (uint64_t)setting("SUREFFT_TEST_SEED", 1) << 32 | (uint64_t)index;
}

static void sweep(void (*job)(int64_t, const void *), int64_t sample, int64_t all) {
    const bool wants_all = setting("SUREFFT_TEST_ALL", 0);
    in_parallel(wants_all ? sf_core_count() : 1, wants_all ? all : sample, job, &wants_all);
}

/* A sample has every length to 3000 twice, and then any. */
static void plan_length(int64_t index, const void *wants_all) {
    uint64_t state = state_for(index);
    int64_t length = 1 + index / COUNT(architectures);
    int64_t gpu = index % COUNT(architectures);
    if (!*(const bool *)wants_all) {
        length = index < 6000 ? 1 + index / 2 : random_between(&state, 3001, 65536);
        gpu = random_between(&state, 0, COUNT(architectures) - 1);
    }
    const char *type = types[random_between(&state, 0, 3)];
    const int after = random_between(&state, 0, 1) ? 1 : 113;
    check_plan(test_problem("%s:1000x%dx%d:axes=1:overwrite", type, (int)length, after),
               &architectures[gpu]);
}

static void lengths(void) {
    sweep(plan_length, 8000, 65536 * COUNT(architectures));
}

static int64_t random_length(uint64_t *state, int bits) {
    const int64_t most = (int64_t)1 << random_between(state, 2, bits);
    if (random_between(state, 0, 1)) {
        return random_between(state, most / 2, most);
    }
    static const int primes[] = {2, 2, 2, 2, 3, 3, 5, 7, 11, 13, 31, 59};
    int64_t length = 1;
    while (length < most / 2) {
        length *= primes[random_between(state, 0, COUNT(primes) - 1)];
    }
    return length;
}

static void plan_long_length(int64_t index, const void *unused) {
    (void)unused;
    uint64_t state = state_for(index);
    const int axis = (int)random_between(&state, 0, 1);
    surefft_problem problem =
        test_problem("%s:1x1:axes=%d:overwrite", types[random_between(&state, 0, 3)], axis);
    problem.shape[!axis] = random_between(&state, 1, 300);
    while (problem.shape[axis] <= 65536 || problem.shape[axis] > (int64_t)1 << 40) {
        problem.shape[axis] = random_length(&state, 40);
    }
    check_plan(problem, &architectures[index % COUNT(architectures)]);
}

static void long_lengths(void) {
    sweep(plan_long_length, 1000, 20000);
}

static void plan_volume(int64_t index, const void *unused) {
    (void)unused;
    uint64_t state = state_for(index);
    surefft_problem problem = test_problem("%s:1x1x1:overwrite", types[index / 10 % COUNT(types)]);
    for (int axis = 0; axis < 3; axis++) {
        problem.shape[axis] = random_length(&state, 13);
    }
    check_plan(problem, &architectures[index % COUNT(architectures)]);
}

static void volumes(void) {
    sweep(plan_volume, 300, 5000);
}

/* The plan's text from its workspace on, which leaves out how the problem was spelt. */
static char *passes_of(const char *spelt, const char *device) {
    surefft_problem problem = test_problem("%s", spelt);
    problem.device = device;
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_plan *plan = NULL;
    const bool made = EXPECT_OK(surefft_plan_create(&problem, &plan));
    char *text = strdup(made ? strstr(surefft_plan_text(plan), "workspace:") : spelt);
    surefft_plan_destroy(plan);
    return text;
}

static void idle_options(void) {
    static const char *const pairs[][2] = {
        {"r2c:1499x329x225:inplace", "r2c:1499x329x225:inplace:lengths=1499,329,225"},
        {"c2c:20000x64x64:axes=1,2", "c2c:20000x64x64:axes=1,2:lengths=0,64,64"},
        {"r2c:f64:300x1000:axes=1", "r2c:f64:300x1000:axes=1:bins=0,501"},
        {"r2c:4096x1000:axes=1", "r2c:4096x1000:axes=1:centered"},
        {"c2c:64x1x512:axes=1,2", "c2c:64x1x512:axes=1,2:lengths=0,1,512:bins=0,1,512"},
    };
    for (size_t i = 0; i < 2 * COUNT(pairs); i++) {
        const char *device = i % 2 ? "sm_90" : "cpu";
        char *plain = passes_of(pairs[i / 2][0], device);
        char *with_option = passes_of(pairs[i / 2][1], device);
        EXPECT_THAT(strcmp(plain, with_option) == 0, "%s on %s has\n%s\nand not\n%s",
                    pairs[i / 2][1], device, with_option, plain);
        free(plain);
        free(with_option);
    }
}

static const test_case tests[] = {
    {"idle_options", idle_options},
    {"lengths", lengths},
    {"long_lengths", long_lengths},
    {"volumes", volumes},
};
TEST_MAIN(tests)
