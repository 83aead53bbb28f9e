/* Convolutions of many different lengths need few kernels. Nothing is run. */
#include "api/plan.h"
#include "check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIGNALS = 200,
    MOST_KERNELS = 8 * SIGNALS
};

typedef struct {
    int count;
    sf_design design[MOST_KERNELS];
} kernels;

static void add_kernels(kernels *all, const surefft_plan *plan) {
    const size_t code_bytes = offsetof(sf_design, workload); /* all that a kernel's text shows */
    const sf_program *program = &((const sf_passes *)plan->node)->program;
    for (int k = 0; k < program->kernel_count && EXPECT(all->count < MOST_KERNELS); k++) {
        int index = 0;
        all->design[all->count] = program->design[k];
        while (memcmp(&all->design[index], &program->design[k], code_bytes) != 0) {
            index++;
        }
        all->count += index == all->count;
    }
}

static surefft_plan *dry_plan(surefft_problem problem, const char *device) {
    problem.flags |= SUREFFT_DRY_RUN;
    problem.device = device;
    surefft_plan *plan = NULL;
    if (!EXPECT_OK(surefft_plan_create(&problem, &plan))) {
        exit(1);
    }
    return plan;
}

/* Each convolved axis of the token gets a random length from `least` to `most`. */
typedef struct {
    const char *token;
    int64_t least, most;
    int allowed; /* kernels */
} family;

static int count_kernels(const family *f, surefft_convolution mode, uint32_t flags) {
    static kernels all;
    all.count = 0;
    uint64_t state = 1;
    for (int i = 0; i < SIGNALS; i++) {
        surefft_problem problem = test_problem("%s", f->token);
        problem.convolution = mode;
        problem.flags |= flags;
        for (int axis = 0; axis < problem.rank; axis++) {
            if (problem.filter_shape[axis] > 1) {
                problem.shape[axis] = random_between(&state, f->least, f->most);
            }
        }
        surefft_plan *plan = dry_plan(problem, "sm_90");
        add_kernels(&all, plan);
        surefft_plan_destroy(plan);
    }
    return all.count;
}

/* A rung may take seven kernels for long lines, and four for short ones. The planes have seven
 * rungs along each axis. */
static void signals_share_kernels(void) {
    static const family families[] = {
        {"r2c:9:convolve=full:filter=22050", 44100, 441000, 21 * 7},
        {"r2c:100x9:axes=1:convolve=full:filter=1,22050", 100000, 200000, 7 * 7},
        {"r2c:9x2:axes=0:convolve=full:filter=22050,1", 100000, 200000, 7 * 7},
        {"r2c:1000x9:axes=1:convolve=full:filter=1,255", 4000, 8000, 7 * 4},
        {"c2c:f64:9:convolve=full:filter=100", 1000, 2000, 7 * 4},
        {"r2c:9x9:convolve=full:filter=15,15", 500, 1000, 7 * 7 * 2 + 7 * 5},
    };
    for (const family *f = families; f < families + COUNT(families); f++) {
        for (surefft_convolution mode = SUREFFT_FULL; mode <= SUREFFT_VALID; mode++) {
            for (int correlates = 0; correlates < 2; correlates++) {
                const int count = count_kernels(f, mode, correlates ? SUREFFT_CORRELATE : 0);
                EXPECT_THAT(count > 0 && count <= f->allowed,
                            "%s in mode %d, correlating %d, takes %d kernels", f->token, (int)mode,
                            correlates, count);
            }
        }
    }
}

static int64_t chosen_length(int64_t least, const char *device) {
    surefft_plan *plan =
        dry_plan(test_problem("r2c:%" PRId64 ":convolve=full:filter=%" PRId64 ":given", least / 2,
                              least - least / 2 + 1),
                 device);
    const int64_t length = plan->problem.length[0];
    surefft_plan_destroy(plan);
    return length;
}

static void a_rung_is_close_and_the_same_on_every_device(void) {
    for (int64_t least = 64; least < 1 << 24;) {
        const int64_t length = chosen_length(least, "sm_90");
        EXPECT_THAT(length >= least && 7 * length < 8 * least, "%" PRId64 " gets %" PRId64, least,
                    length);
        EXPECT(chosen_length(least, "cpu") == length && chosen_length(length, "sm_75") == length);
        least = length + 1;
    }
}

static const test_case tests[] = {
    {"signals_share_kernels", signals_share_kernels},
    {"a_rung_is_close_and_the_same_on_every_device", a_rung_is_close_and_the_same_on_every_device},
};
TEST_MAIN(tests)
