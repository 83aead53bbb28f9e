/* Workspace by dry runs, which need no device: how it grows, and that a limit is met or refused
 * with the need. plans.c has the contract's bounds for every length. */
#include "random_problem.h"

#include <stdlib.h>
#include <string.h>

#define MIB ((size_t)1 << 20)

static const char *const architectures[] = {"sm_52", "sm_61", "sm_70", "sm_75",  "sm_80",
                                            "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"};
static const char *const types[] = {"c2c:f32", "r2c:f32", "c2c:f64", "r2c:f64"};

static size_t workspace_of(surefft_problem problem, const char *device) {
    problem.device = device;
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    const surefft_status status = surefft_workspace(&problem, &info);
    EXPECT_THAT(status == SUREFFT_OK, "%s on %s: %s", token_of(&problem).text, device,
                surefft_last_error());
    return info.table_bytes + info.scratch_bytes;
}

static void the_large_volume_needs_little(void) {
    EXPECT(workspace_of(test_problem("r2c:f32:1499x329x225:inplace"), "sm_90") <= 4 * MIB);
}

/* An inverse real transform over two axes that keeps its input is staged. */
static void staging_adds_one_member(void) {
    uint64_t state = 4;
    for (int i = 0; i < 200; i++) {
        surefft_problem problem = test_problem("r2c:f64:5000x1x1:axes=1,2:inverse");
        problem.shape[1] = random_between(&state, 2, 1024);
        problem.shape[2] = random_between(&state, 2, 1024);
        const size_t member = (size_t)(problem.shape[1] * (problem.shape[2] / 2 + 1)) * 16;
        const size_t bytes = workspace_of(problem, architectures[i % COUNT(architectures)]);
        EXPECT_THAT(bytes <= 4 * MIB + member, "%s takes %zu bytes", token_of(&problem).text,
                    bytes);
    }
}

/* What the options around a transform may add to the 4 MiB of short axes, whatever the batch. */
static void options_add_what_is_documented(void) {
    static const struct {
        const char *member;
        size_t added;
    } rows[] = {
        {"4096:axes=1:convolve=circular", 0},
        {"1000:axes=1:r2c:convolve=full:filter=1,25", 0},
        {"400:axes=1:r2c:signal=160,1:window=hann:power", 0},
        {"1499:axes=1:f16:centered", 0},
        {"512x512x512:axes=1,2,3:r2c:convolve=circular:inplace", 0},
        {"1024x1024:axes=1,2:dct2", 0},
        {"600x700:axes=1,2:lengths=0,1024,1024:forward", 0},
        {"1024x1024:axes=1,2:f16", 8 * MIB},
        {"1024x1024:axes=1,2:power", 8 * MIB},
        {"1024x1024:axes=1,2:bins=0,100,100:forward", 8 * MIB},
        {"500x500x500:axes=1,2,3:convolve=same:filter=1,9,9,9:lengths=0,512,512,512", 1072 * MIB},
        {"1000x1000:axes=1,2:convolve=same:filter=1,9,9:lengths=0,1024,1024", 56 * MIB},
    };
    for (int i = 0; i < COUNT(rows) * COUNT(architectures); i++) {
        const int row = i % COUNT(rows);
        const surefft_problem problem = test_problem("100000x%s", rows[row].member);
        const char *device = architectures[i / COUNT(rows)];
        const size_t bytes = workspace_of(problem, device);
        EXPECT_THAT(bytes <= 4 * MIB + rows[row].added, "%s on %s takes %zu bytes",
                    token_of(&problem).text, device, bytes);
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
            const size_t before = workspace_of(many, devices[d]);
            const size_t after = workspace_of(more, devices[d]);
            EXPECT_THAT(after <= before && after <= 80 * MIB, "%s on %s grew from %zu to %zu bytes",
                        token_of(&more).text, devices[d], before, after);
        }
    }
}

/* The first MiB is not counted: some tables and tiles only come with a certain size. */
static void expect_linear(surefft_problem small, surefft_problem large, double times) {
    static const char *const devices[] = {"cpu", "sm_75", "sm_90"};
    small.threads = large.threads = 1;
    for (int d = 0; d < COUNT(devices); d++) {
        const size_t before = workspace_of(small, devices[d]);
        const size_t after = workspace_of(large, devices[d]);
        EXPECT_THAT((double)after <= times * (double)(before > MIB ? before : MIB),
                    "%s on %s takes %zu bytes, but %s only %zu", token_of(&large).text, devices[d],
                    after, token_of(&small).text, before);
    }
}

static void growth_with_the_batch(void) {
    static const char *const members[] = {"1499:axes=1", "1048576:axes=1", "100003:axes=1:inplace",
                                          "329x225:axes=1,2"};
    for (int i = 0; i < COUNT(members) * COUNT(types); i++) {
        const char *type = types[i % COUNT(types)];
        const char *member = members[i / COUNT(types)];
        for (int batch = 1; batch <= 10000; batch *= 10) {
            expect_linear(test_problem("%s:%dx%s", type, batch, member),
                          test_problem("%s:%dx%s", type, 10 * batch, member), 10);
        }
    }
}

/* Each tenfold length is held to the first, so that even a factor of log n would add up and show.
 * What is allowed besides is for the n / 2 + 1 bins of a real factor, and for a convolution's
 * padding, which varies from one length to the next. */
static void growth_with_the_length(void) {
    static const struct {
        long long first;
        double allowance;
    } families[] = {{3000000, 1.05}, {1000003, 1.5}};
    for (int i = 0; i < COUNT(families) * COUNT(types); i++) {
        const char *type = types[i % COUNT(types)];
        const long long first = families[i / COUNT(types)].first;
        for (long long times = 10; times <= 100000; times *= 10) {
            expect_linear(test_problem("%s:%lld", type, first),
                          test_problem("%s:%lld", type, times * first),
                          (double)times * families[i / COUNT(types)].allowance);
        }
    }
}

/* The need that a refusal states must be exact: enough, and a byte less not. */
static void check_limits(surefft_problem problem, const char *device) {
    const size_t usual = workspace_of(problem, device);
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
        EXPECT_THAT(workspace_of(problem, device) <= limits[i], "%s on %s passes its limit",
                    token_of(&problem).text, device);
    }
}

/* A custom window would need its values. */
static surefft_problem any_problem(uint64_t seed, int64_t elements) {
    surefft_problem problem =
        (seed % 2 ? random_problem_with_options : random_problem)(seed, elements);
    problem.window = problem.window == SUREFFT_CUSTOM_WINDOW ? SUREFFT_HANN : problem.window;
    return problem;
}

static void limits(void) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        check_limits(any_problem(seed, 100000000),
                     seed % 3 ? architectures[seed % COUNT(architectures)] : "cpu");
    }
}

static void dry_runs_tell_the_truth(void) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        const surefft_problem problem = any_problem(seed, 100000);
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
    {"the_large_volume_needs_little", the_large_volume_needs_little},
    {"staging_adds_one_member", staging_adds_one_member},
    {"options_add_what_is_documented", options_add_what_is_documented},
    {"batch_does_not_matter", batch_does_not_matter},
    {"growth_with_the_batch", growth_with_the_batch},
    {"growth_with_the_length", growth_with_the_length},
    {"limits", limits},
    {"dry_runs_tell_the_truth", dry_runs_tell_the_truth},
};
TEST_MAIN(tests)
