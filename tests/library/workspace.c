/* Dry runs, which need no device: every length gets a plan on every architecture, within the
 * contract's bounds on workspace, and a limit is met or refused with the need. */
#include "random_problem.h"

#include <stdlib.h>
#include <string.h>

#define MIB ((size_t)1 << 20)

static const char *const architectures[] = {"sm_52", "sm_61", "sm_70", "sm_75",  "sm_80",
                                            "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"};
static const char *const types[] = {"c2c:f32", "r2c:f32", "c2c:f64", "r2c:f64"};

typedef struct {
    size_t bytes;
    bool has_long_axis;
} workspace;

static workspace plan_dry(surefft_problem problem, const char *device) {
    problem.device = device;
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_plan *plan;
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    if (surefft_plan_create(&problem, &plan) != SUREFFT_OK) {
        EXPECT_THAT(false, "%s on %s: %s", token_of(&problem).text, device, surefft_last_error());
        return (workspace){0};
    }
    EXPECT_OK(surefft_plan_get_info(plan, &info));
    const workspace found = {info.table_bytes + info.scratch_bytes,
                             strstr(surefft_plan_text(plan), "twiddled") != NULL};
    surefft_plan_destroy(plan);
    return found;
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
static void expect_bounded(surefft_problem problem, const char *device) {
    size_t line_bytes = 0;
    int64_t longest = 0;
    for (int i = 0; i < (problem.axis_count ? problem.axis_count : problem.rank); i++) {
        const int64_t length = problem.shape[problem.axis_count ? problem.axes[i] : i];
        const size_t bytes = (size_t)length * (problem.precision == SUREFFT_F32 ? 8 : 16) *
                             (has_large_prime(length) ? 8 : 1);
        line_bytes = bytes > line_bytes ? bytes : line_bytes;
        longest = length > longest ? length : longest;
    }
    const workspace found = plan_dry(problem, device);
    /* Even the smallest GPU has room in a block for any line of 1024. */
    const size_t bound = found.has_long_axis && longest > 1024 ? 64 * MIB + line_bytes : 4 * MIB;
    EXPECT_THAT(found.bytes <= bound, "%s on %s takes %zu bytes; the bound is %zu",
                token_of(&problem).text, device, found.bytes, bound);
}

/* Every architecture sees every length; the type and the axis take turns. */
static void every_length(void) {
    uint64_t state = 1;
    for (int length = 1; length <= 3000; length++) {
        for (int i = 0; i < COUNT(architectures); i++) {
            const char *type = types[random_between(&state, 0, 3)];
            const int after = random_between(&state, 0, 1) ? 1 : 113;
            expect_bounded(test_problem("%s:1000x%dx%d:axes=1:overwrite", type, length, after),
                           architectures[i]);
        }
    }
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

static void long_lengths(void) {
    uint64_t state = 2;
    for (int i = 0; i < 1500; i++) {
        const int axis = (int)random_between(&state, 0, 1);
        surefft_problem problem =
            test_problem("%s:1x1:axes=%d:overwrite", types[random_between(&state, 0, 3)], axis);
        problem.shape[!axis] = random_between(&state, 1, 300);
        while (problem.shape[axis] <= 3000) {
            problem.shape[axis] = random_length(&state, 32);
        }
        expect_bounded(problem, architectures[i % COUNT(architectures)]);
    }
}

static void volumes(void) {
    uint64_t state = 3;
    for (int i = 0; i < 300; i++) {
        surefft_problem problem = test_problem("%s:1x1x1:overwrite", types[i / 10 % COUNT(types)]);
        for (int axis = 0; axis < 3; axis++) {
            problem.shape[axis] = random_length(&state, 13);
        }
        expect_bounded(problem, architectures[i % COUNT(architectures)]);
    }
    const workspace volume = plan_dry(test_problem("r2c:f32:1499x329x225:inplace"), "sm_90");
    EXPECT(volume.bytes <= 4 * MIB);
}

/* An inverse real transform over two axes that keeps its input is staged. */
static void staging_adds_one_member(void) {
    uint64_t state = 4;
    for (int i = 0; i < 200; i++) {
        surefft_problem problem = test_problem("r2c:f64:5000x1x1:axes=1,2:inverse");
        problem.shape[1] = random_between(&state, 2, 1024);
        problem.shape[2] = random_between(&state, 2, 1024);
        const size_t member = (size_t)(problem.shape[1] * (problem.shape[2] / 2 + 1)) * 16;
        const size_t bytes = plan_dry(problem, architectures[i % COUNT(architectures)]).bytes;
        EXPECT_THAT(bytes <= 4 * MIB + member, "%s takes %zu bytes", token_of(&problem).text,
                    bytes);
    }
}

/* Even the smaller batch is far beyond one chunk, so that evening chunks out changes nothing. */
static void batch_does_not_matter(void) {
    static const char *const members[] = {"1499:axes=1", "1048576:axes=1", "100003:axes=1:inplace",
                                          "64x64:axes=1,2", "329x225:axes=1,2"};
    static const char *const devices[] = {"cpu", "sm_52", "sm_90"};
    for (int i = 0; i < COUNT(members) * COUNT(types); i++) {
        const char *type = types[i % COUNT(types)];
        const char *member = members[i / COUNT(types)];
        for (int d = 0; d < COUNT(devices); d++) {
            const surefft_problem many = test_problem("%s:10000000x%s:threads=4", type, member);
            const surefft_problem more = test_problem("%s:1000000000x%s:threads=4", type, member);
            const size_t before = plan_dry(many, devices[d]).bytes;
            const size_t after = plan_dry(more, devices[d]).bytes;
            EXPECT_THAT(after <= before && after <= 80 * MIB, "%s on %s grew from %zu to %zu bytes",
                        token_of(&more).text, devices[d], before, after);
        }
    }
}

/* The need that a refusal states must be exact: enough, and a byte less not. */
static void check_limits(surefft_problem problem, const char *device) {
    const size_t usual = plan_dry(problem, device).bytes;
    if (usual < 2) {
        return;
    }
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    problem.device = device;
    problem.workspace_limit = 1;
    if (!EXPECT_ERROR(surefft_workspace(&problem, &info), SUREFFT_ERROR_WORKSPACE_LIMIT,
                      "needs at least ")) {
        return;
    }
    const size_t need = strtoull(strstr(surefft_last_error(), "least ") + 6, NULL, 10);
    EXPECT(need <= usual);
    problem.workspace_limit = need - 1;
    EXPECT_ERROR(surefft_workspace(&problem, &info), SUREFFT_ERROR_WORKSPACE_LIMIT, "raise it");
    const size_t limits[] = {need, (need + usual) / 2};
    for (int i = 0; i < COUNT(limits); i++) {
        problem.workspace_limit = limits[i];
        EXPECT_THAT(plan_dry(problem, device).bytes <= limits[i], "%s on %s passes its limit",
                    token_of(&problem).text, device);
    }
}

static void limits(void) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        check_limits(random_problem(seed, 100000000),
                     seed % 3 ? architectures[seed % COUNT(architectures)] : "cpu");
    }
}

static void dry_runs_tell_the_truth(void) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        const surefft_problem problem = random_problem(seed, 100000);
        surefft_plan *plan;
        surefft_plan_info dry = SUREFFT_INIT(surefft_plan_info);
        surefft_plan_info real = SUREFFT_INIT(surefft_plan_info);
        EXPECT_OK(surefft_workspace(&problem, &dry));
        EXPECT_OK(surefft_plan_create(&problem, &plan));
        EXPECT_OK(surefft_plan_get_info(plan, &real));
        EXPECT(dry.table_bytes == real.table_bytes && dry.scratch_bytes == real.scratch_bytes);
        surefft_plan_destroy(plan);
    }
}

static const test_case tests[] = {
    {"every_length", every_length},
    {"long_lengths", long_lengths},
    {"volumes", volumes},
    {"staging_adds_one_member", staging_adds_one_member},
    {"batch_does_not_matter", batch_does_not_matter},
    {"limits", limits},
    {"dry_runs_tell_the_truth", dry_runs_tell_the_truth},
};
TEST_MAIN(tests)
