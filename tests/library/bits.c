/* What must not change a single bit of a result: other members of the batch, earlier runs, the
 * number of threads, other threads, and fork. */
#include "fixture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIGNAL SUREFFT_SIGNAL
#define SPECTRUM SUREFFT_SPECTRUM

static surefft_side other(surefft_side side) {
    return side == SIGNAL ? SPECTRUM : SIGNAL;
}

static bool same_bits(const void *a, const void *b, size_t doubles) {
    return memcmp(a, b, doubles * sizeof(double)) == 0;
}

/* Spoils member 1, which has a neighbour on each side. Members lie along axis 0. */
static void check_independence(const fixture *f, surefft_side from) {
    const surefft_side to = verify_output(fixture_direction(f, from));
    const size_t in = f->scalars[from] / (size_t)f->problem.shape[0];
    const size_t out = f->scalars[to] / (size_t)f->problem.shape[0];
    fixture_fill_random(f, from, 1);
    fixture_run(f, from);
    double *clean = fixture_keep_values(f, to);
    static const double spoilers[] = {NAN, INFINITY, 1e30};
    for (int i = 0; i < COUNT(spoilers); i++) {
        for (size_t j = in; j < 2 * in; j++) {
            f->values[from][j] = spoilers[i];
        }
        fixture_run(f, from);
        const double *found = f->values[to];
        EXPECT(!same_bits(found + out, clean + out, out));
        EXPECT_THAT(same_bits(found, clean, out) &&
                        same_bits(found + 2 * out, clean + 2 * out, f->scalars[to] - 2 * out),
                    "%s, from side %d: %g in one member changed another",
                    token_of(&f->problem).text, (int)from, spoilers[i]);
    }
    free(clean);
}

static void members_are_independent(void) {
    static const char *const tokens[] = {
        "r2c:f32:6x1499:axes=1",        "r2c:f32:6x1499:axes=1:signal=1,6:spectrum=1,6",
        "r2c:f32:9x120:axes=1:inplace", "r2c:f32:4x7x45:axes=1,2",
        "r2c:f64:3x16875:axes=1",       "r2c:f64:3x7013:axes=1",
        "c2c:f32:7x167:axes=1:inplace", "c2c:f32:3x32768:axes=1",
    };
    for (int i = 0; i < COUNT(tokens); i++) {
        fixture f = fixture_open(test_problem("%s", tokens[i]));
        check_independence(&f, SIGNAL);
        check_independence(&f, SPECTRUM);
        fixture_close(&f);
    }
}

static void members_with_options_are_independent(void) {
    static const char *const tokens[] = {
        "r2c:f32:6x45:axes=1:convolve=same:filter=1,4",
        "dct2:f32:6x45:axes=1",
        "r2c:f16:6x45:axes=1:lengths=0,75:window=hann:power",
        /* The emulator stops here. */
        "r2c:f32:6x1499:axes=1:convolve=circular:inplace",
        "r2c:f64:4x7x45:axes=1,2:convolve=full:filter=4,3,4",
        "c2c:f32:3x32768:axes=1:convolve=circular:filter=3,0",
        "dct1:f32:6x167:axes=1:signal=1,6:spectrum=1,6",
        "dst3:f64:4x7x45:axes=1,2:inplace",
        "dst4:bf16:6x45:axes=1",
        "dct3:f32:3x19683:axes=1",
    };
    for (int i = 0; i < (test_is_emulated() ? 3 : COUNT(tokens)); i++) {
        fixture f = fixture_open(test_problem("%s", tokens[i]));
        if (f.problem.convolution) {
            fixture_fill_random(&f, SUREFFT_FILTER, 2);
            fixture_run(&f, SUREFFT_FILTER);
        }
        check_independence(&f, SIGNAL);
        if (f.problem.filter_shape[0] > 1) {
            check_independence(&f, SUREFFT_FILTER);
        } else if (f.problem.kind > SUREFFT_REAL) {
            check_independence(&f, SPECTRUM);
        }
        fixture_close(&f);
    }
}

/* Expects `f` to give the values that `model` has for the input of seed 1. */
static bool repeats(const fixture *f, const fixture *model, surefft_side from) {
    fixture_fill_random(f, from, 1);
    fixture_run(f, from);
    const surefft_side to = other(from);
    return EXPECT_THAT(same_bits(f->values[to], model->values[to], f->scalars[to]),
                       "%s, from side %d: the bits differ", token_of(&f->problem).text, (int)from);
}

static fixture open_model(surefft_problem problem, surefft_side from) {
    fixture model = fixture_open(problem);
    fixture_fill_random(&model, from, 1);
    fixture_run(&model, from);
    return model;
}

static void any_number_of_threads(void) {
    if (!device_is_cpu()) {
        test_skip("only the CPU has a number of threads");
        return;
    }
    static const char *const tokens[] = {"r2c:f32:67x45x107",      "c2c:f64:262144:inplace",
                                         "r2c:f32:100003",         "r2c:f32:9x65536:axes=1",
                                         "c2c:f32:40000x7:axes=0", "dct4:f64:1071x83:axes=0"};
    static const int threads[] = {2, 3, 7, 32};
    for (int i = 0; i < 2 * COUNT(tokens); i++) {
        const surefft_side from = i % 2 ? SPECTRUM : SIGNAL;
        fixture model = open_model(test_problem("%s:threads=1", tokens[i / 2]), from);
        for (int t = 0; t < COUNT(threads); t++) {
            fixture f = fixture_open(test_problem("%s:threads=%d", tokens[i / 2], threads[t]));
            EXPECT(!strstr(surefft_plan_text(f.plan), "threads: 1\n"));
            repeats(&f, &model, from);
            fixture_close(&f);
        }
        fixture_close(&model);
    }
}

/* Every other run has data of its own, so that runs which shared scratch would show. */
static void run_many_times(int64_t index, const void *model) {
    fixture f = fixture_share_plan(model);
    const int64_t runs = setting("SUREFFT_TEST_COUNT", 125);
    for (int run = 0; run < runs && repeats(&f, model, SPECTRUM); run++) {
        fixture_fill_random(&f, SPECTRUM, (uint64_t)index + 2);
        fixture_run(&f, SPECTRUM);
    }
    fixture_close(&f);
}

static void one_plan_from_many_threads(void) {
    const char *shape = device_is_cpu() ? "4x96x128:threads=2" : "7x12x10";
    fixture model = open_model(test_problem("r2c:f32:%s:axes=1,2:inverse", shape), SPECTRUM);
    in_parallel(8, 8, run_many_times, &model);
    fixture_close(&model);
}

static void plan_run_destroy(int64_t index, const void *context) {
    (void)context;
    const int64_t length = device_is_cpu() ? 900 + index : 60 + index % 4;
    const surefft_problem problem = test_problem("c2c:f32:40x%" PRId64 ":axes=1:threads=3", length);
    check_problem(&problem, (verify_options){.seed = (uint64_t)index});
}

static void threads_plan_without_a_lock(void) {
    in_parallel(8, 32, plan_run_destroy, NULL);
}

/* The pool's threads exist at the fork, and are missing in the child. */
static void cpu_plans_after_fork(void) {
    if (!device_is_cpu()) {
        test_skip("a GPU plan does not survive fork");
        return;
    }
    fixture model = open_model(test_problem("c2c:f32:512x512:threads=4"), SIGNAL);
    fixture inherited = fixture_share_plan(&model);
    const pid_t child = fork();
    if (child == 0) {
        alarm(300); /* turns a deadlock into a failure */
        const fixture fresh = fixture_open(model.problem);
        _exit(repeats(&inherited, &model, SIGNAL) && repeats(&fresh, &model, SIGNAL) ? 0 : 1);
    }
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    repeats(&inherited, &model, SIGNAL);
    fixture_close(&inherited);
    fixture_close(&model);
}

static void rows_that_meet_one_tap_are_members(void) {
    fixture f = fixture_open(test_problem("r2c:2x4:convolve=full:filter=1,2"));
    memcpy(f.values[SUREFFT_FILTER], (double[]){1, 1}, 2 * sizeof(double));
    fixture_run(&f, SUREFFT_FILTER);
    const double firsts[] = {1e9, NAN};
    for (int i = 0; i < COUNT(firsts); i++) {
        memcpy(f.values[SIGNAL], (double[]){firsts[i], 2e9, 3e9, 4e9, 1, 2, 3, 4},
               8 * sizeof(double));
        fixture_run(&f, SIGNAL);
        for (int t = 0; t < 5; t++) {
            EXPECT(fabs(f.values[SUREFFT_RESULT][5 + t] - (double[]){1, 3, 5, 7, 4}[t]) < 2e-6);
        }
    }
    fixture_close(&f);
}

static const test_case tests[] = {
    {"members_are_independent", members_are_independent},
    {"members_with_options_are_independent", members_with_options_are_independent},
    {"rows_that_meet_one_tap_are_members", rows_that_meet_one_tap_are_members},
    {"any_number_of_threads", any_number_of_threads},
    {"one_plan_from_many_threads", one_plan_from_many_threads},
    {"threads_plan_without_a_lock", threads_plan_without_a_lock},
    {"cpu_plans_after_fork", cpu_plans_after_fork},
};
TEST_MAIN(tests)
