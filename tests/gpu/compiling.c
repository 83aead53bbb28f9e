/* When a plan that does not wait for the compiler gets its own kernels. A process keeps its kernels
 * and its allowance, so each test runs in a child with a cache of its own. */
#include "job.h"
#include "process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OTHER "c2c:f32:3x35:axes=1:forward"

static surefft_plan *plan_with(const char *token, uint32_t flag) {
    surefft_problem problem = test_problem("%s", token);
    problem.flags |= flag;
    surefft_plan *plan = NULL;
    if (!EXPECT_OK(surefft_plan_create(&problem, &plan))) {
        exit(1);
    }
    return plan;
}

static bool is_general(const surefft_plan *plan) {
    const char *text = surefft_plan_text(plan);
    const bool general = strstr(text, "running on: the general kernel\n");
    EXPECT(general != (strstr(text, "running on: compiled kernels\n") != NULL));
    return general;
}

static void run_and_check(const job *work) {
    EXPECT_OK(job_run(work, NULL, NULL));
    EXPECT(job_is_done(work, NULL));
}

/* Every run must give the bits of the first. */
static void run_until_compiled(const job *work) {
    for (int run = 0; run < 3000 && is_general(work->plan); run++) {
        usleep(20000);
        run_and_check(work);
    }
    EXPECT(!is_general(work->plan));
}

/* Returns what the child printed. `name` and `value` are one more setting for it. */
static child_result in_child(const char *test, const char *name, const char *value) {
    const folder cache = folder_create();
    const child_result child =
        run_in_child(test, (const char *[]){"XDG_CACHE_HOME", cache.path, "SUREFFT_COMPILE", "",
                                            "SUREFFT_LOG", "plans", name, value, NULL});
    EXPECT_THAT(child.status == 0, "the child ended with %d, and printed:\n%s", child.status,
                child.output);
    folder_remove(&cache);
    return child;
}

static void only_shapes_that_come_again_are_compiled(void) {
    if (!is_child()) {
        const child_result child = in_child(__func__, NULL, NULL);
        const char *before = strstr(child.output, WITH_SCRATCH " is running on the general kernel");
        EXPECT(before && strstr(before, WITH_SCRATCH " is running on compiled kernels"));
        return;
    }
    use_primary_context();
    surefft_plan *once = plan_with(OTHER, SUREFFT_COMPILE_IN_BACKGROUND);
    surefft_plan *often = plan_with(WITH_SCRATCH, SUREFFT_COMPILE_IN_BACKGROUND);
    job jobs[] = {job_create(once, OTHER), job_create(often, WITH_SCRATCH)};
    EXPECT(is_general(once) && is_general(often));
    run_until_compiled(&jobs[1]);
    /* A new plan takes the kernels that there are. Its run makes the other shape come again. */
    surefft_plan_destroy(often);
    surefft_plan_destroy(once);
    jobs[1].plan = often = plan_with(WITH_SCRATCH, SUREFFT_COMPILE_IN_BACKGROUND);
    jobs[0].plan = once = plan_with(OTHER, SUREFFT_COMPILE_IN_BACKGROUND);
    EXPECT(is_general(once) && !is_general(often));
    run_and_check(&jobs[0]);
    for (int tries = 0; tries < 3000 && is_general(once); tries++) {
        usleep(20000);
        surefft_plan_destroy(once);
        once = plan_with(OTHER, SUREFFT_COMPILE_IN_BACKGROUND);
    }
    EXPECT(!is_general(once));
    for (int i = 0; i < 2; i++) {
        job_destroy(&jobs[i]);
    }
    surefft_plan_destroy(once);
    surefft_plan_destroy(often);
}

static void the_first_shapes_wait_and_later_ones_do_not(void) {
    if (!is_child()) {
        in_child(__func__, "SUREFFT_LOG", "off");
        return;
    }
    int waited = 0;
    for (bool general = false; !general && waited < 200; waited += !general) {
        char token[64];
        snprintf(token, sizeof token, "c2c:f32:%d:forward", 100 + waited);
        surefft_plan *plan = plan_with(token, SUREFFT_COMPILE_AS_NEEDED);
        general = is_general(plan);
        surefft_plan_destroy(plan);
    }
    EXPECT_THAT(waited > 0 && waited < 200, "%d shapes waited", waited);
    surefft_plan *plan = plan_with(OTHER, 0);
    EXPECT(!is_general(plan));
    surefft_plan_destroy(plan);
}

static void a_captured_run_waits(void) {
    if (!is_child()) {
        in_child(__func__, NULL, NULL);
        return;
    }
    use_primary_context();
    void *stream = new_stream(CUDA_STREAM_BLOCKING);
    static const uint32_t flags[] = {SUREFFT_COMPILE_IN_BACKGROUND, SUREFFT_COMPILE_NEVER};
    for (int i = 0; i < 2; i++) {
        surefft_plan *plan = plan_with(WITH_SCRATCH, flags[i]);
        job work = job_create(plan, WITH_SCRATCH);
        CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
        EXPECT_OK(job_run(&work, stream, NULL));
        void *graph = end_capture(stream);
        EXPECT(is_general(plan) == (flags[i] == SUREFFT_COMPILE_NEVER));
        surefft_plan_destroy(plan);
        CUDA(cuGraphLaunch, graph, stream);
        EXPECT(job_is_done(&work, stream));
        CUDA(cuGraphExecDestroy, graph);
        job_destroy(&work);
    }
    CUDA(cuStreamDestroy, stream);
}

/* The limit makes the plan launch its kernels for one member after another, which takes long. */
static void a_run_that_would_lose_much_waits(void) {
    static const char token[] = "r2c:f32:12x900x10:axes=0,2:inverse:limit=3200";
    if (!needs_emulator("a real GPU would need many gigabytes")) {
        return;
    }
    if (!is_child()) {
        in_child(__func__, "SUREFFT_EMULATOR_PROCESSORS", "1");
        return;
    }
    use_primary_context();
    surefft_plan *plan = plan_with(token, SUREFFT_COMPILE_IN_BACKGROUND);
    EXPECT(is_general(plan));
    job work = job_create(plan, token);
    EXPECT(!is_general(plan));
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

/* Loading a kernel would make the host wait for the work that is queued. */
static void a_busy_stream_is_not_held_up(void) {
    if (!needs_emulator("only the emulator keeps a stream busy until it is waited for")) {
        return;
    }
    if (!is_child()) {
        in_child(__func__, NULL, NULL);
        return;
    }
    use_primary_context();
    surefft_plan *plan = plan_with(OTHER, SUREFFT_COMPILE_IN_BACKGROUND);
    job work = job_create(plan, OTHER);
    EXPECT_OK(job_run(&work, NULL, NULL));
    /* A second context finds the kernel on disk once the background has finished. */
    void *other = NULL;
    CUDA(cuCtxCreate, &other, 0, 0);
    bool general = true;
    for (int round = 0; round < 3000 && general; round++) {
        usleep(20000);
        surefft_plan *same = plan_with(OTHER, SUREFFT_COMPILE_IN_BACKGROUND);
        general = is_general(same);
        surefft_plan_destroy(same);
    }
    EXPECT(!general);
    CUDA(cuCtxDestroy, other);
    CUDA(cuMemsetD8Async, work.output.data, 0, work.output.bytes, NULL);
    const bool busy = read_counters().queued > 0;
    EXPECT_OK(job_run(&work, NULL, NULL));
    EXPECT(busy && is_general(plan));
    EXPECT(job_is_done(&work, NULL));
    run_until_compiled(&work);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static _Atomic int refusals, calls_in_background;

static int refuse_to_load(const char *name) {
    calls_in_background += gettid() != getpid() && strncmp(name, "cu", 2) == 0;
    const bool refuses = strcmp(name, "cuModuleLoadData") == 0;
    refusals += refuses;
    return refuses ? CUDA_UNKNOWN_ERROR : 0;
}

static void do_nothing(void) {
}

static void a_kernel_that_fails_to_load_leaves_the_plan_right(void) {
    if (!needs_emulator("only the emulator's calls can be made to fail")) {
        return;
    }
    if (!is_child()) {
        EXPECT(strstr(in_child(__func__, NULL, NULL).output, "stays on the general kernel: "));
        return;
    }
    use_primary_context();
    surefft_plan *plan = plan_with(OTHER, SUREFFT_COMPILE_IN_BACKGROUND);
    job work = job_create(plan, OTHER);
    static const emulator_watcher watcher = {refuse_to_load, do_nothing};
    emulator()->watch(&watcher);
    for (int run = 0, more = 10; run < 3000 && more > 0; run++, more -= refusals > 0) {
        usleep(20000);
        run_and_check(&work);
    }
    emulator()->watch(NULL);
    EXPECT_THAT(refusals == 1 && is_general(plan), "loading failed %d times", refusals);
    EXPECT(calls_in_background == 0);
    /* A plan that waits tries again. */
    expect_transform(OTHER);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

/* Each run loses a small part of the time that compiling takes. The limit on files keeps the
 * compiler's program from being written. */
static void a_run_compiles_if_the_background_cannot(void) {
    static const char token[] = "r2c:f32:12x20x10:axes=0,2:inverse:limit=3200";
    if (!needs_emulator("a real GPU would need many gigabytes")) {
        return;
    }
    if (!is_child()) {
        const child_result child = in_child(__func__, "SUREFFT_EMULATOR_PROCESSORS", "1");
        EXPECT(strstr(child.output, "could not be compiled in the background: the compiler's "
                                    "process could not be started: File too large"));
        return;
    }
    use_primary_context();
    surefft_plan *plan = plan_with(token, SUREFFT_COMPILE_IN_BACKGROUND);
    job work = job_create(plan, token);
    struct rlimit usual;
    EXPECT(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max}) == 0);
    run_and_check(&work);
    sleep(1);
    EXPECT(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    int runs = 0;
    for (; runs < 30 && is_general(plan); runs++) {
        usleep(200000); /* so that the losses of queued runs never add up */
        run_and_check(&work);
    }
    EXPECT_THAT(runs > 1 && !is_general(plan), "after %d runs", runs);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

/* The forward direction's kernels come first, and are not on disk. */
static void a_plan_finds_all_of_its_kernels_that_are_on_disk(void) {
    if (!is_child()) {
        in_child(__func__, NULL, NULL);
        return;
    }
    use_primary_context();
    expect_transform("r2c:f32:3x40:axes=1:inverse");
    void *other = NULL;
    CUDA(cuCtxCreate, &other, 0, 0);
    surefft_plan *plan = plan_with("r2c:f32:3x40:axes=1", SUREFFT_COMPILE_IN_BACKGROUND);
    job work = job_create(plan, "r2c:f32:3x40:axes=1:inverse");
    EXPECT(!is_general(plan));
    job_destroy(&work);
    surefft_plan_destroy(plan);
    CUDA(cuCtxDestroy, other);
}

static void fork_and_exit_while_compiling(void) {
    if (!is_child()) {
        in_child(__func__, NULL, NULL);
        return;
    }
    use_primary_context();
    surefft_plan *plan = plan_with(WITH_SCRATCH, SUREFFT_COMPILE_IN_BACKGROUND);
    job work = job_create(plan, WITH_SCRATCH);
    run_and_check(&work);
    const pid_t child = fork();
    if (child == 0) {
        const bool refused = job_run(&work, NULL, NULL) != SUREFFT_OK;
        surefft_plan_destroy(plan);
        _exit(!refused);
    }
    int status = -1;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    job_destroy(&work);
    surefft_plan_destroy(plan);
}

static void the_variable_overrides_the_flags(void) {
    if (!is_child()) {
        in_child(__func__, NULL, NULL);
        return;
    }
    static const struct {
        const char *word;
        uint32_t flag;
        bool general;
    } cases[] = {
        {"background", 0, true}, {"wait", SUREFFT_COMPILE_NEVER, false}, {"never", 0, true}};
    for (int i = 0; i < 3; i++) {
        setenv("SUREFFT_COMPILE", cases[i].word, 1);
        surefft_plan *plan = plan_with(OTHER, cases[i].flag);
        EXPECT_THAT(is_general(plan) == cases[i].general, "with %s", cases[i].word);
        surefft_plan_destroy(plan);
    }
    setenv("SUREFFT_COMPILE", "later", 1);
    const surefft_problem problem = test_problem(OTHER);
    surefft_plan *plan = NULL;
    EXPECT_ERROR(surefft_plan_create(&problem, &plan), SUREFFT_ERROR_ARGUMENT,
                 "SUREFFT_COMPILE is \"later\"; set it to wait, background or never");
}

static void the_log_names_a_cache_that_is_ignored(void) {
    if (!is_child()) {
        const child_result child = in_child(__func__, NULL, NULL);
        EXPECT(
            strstr(child.output, "/surefft/: another user owns that folder, or can write to it"));
        return;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/surefft", getenv("XDG_CACHE_HOME"));
    mkdir(path, 0700);
    EXPECT(chmod(path, 0777) == 0);
    use_primary_context();
    expect_transform(OTHER);
}

static const test_case tests[] = {
    {"only_shapes_that_come_again_are_compiled", only_shapes_that_come_again_are_compiled},
    {"the_first_shapes_wait_and_later_ones_do_not", the_first_shapes_wait_and_later_ones_do_not},
    {"a_captured_run_waits", a_captured_run_waits},
    {"a_run_that_would_lose_much_waits", a_run_that_would_lose_much_waits},
    {"a_busy_stream_is_not_held_up", a_busy_stream_is_not_held_up},
    {"a_kernel_that_fails_to_load_leaves_the_plan_right",
     a_kernel_that_fails_to_load_leaves_the_plan_right},
    {"a_run_compiles_if_the_background_cannot", a_run_compiles_if_the_background_cannot},
    {"a_plan_finds_all_of_its_kernels_that_are_on_disk",
     a_plan_finds_all_of_its_kernels_that_are_on_disk},
    {"fork_and_exit_while_compiling", fork_and_exit_while_compiling},
    {"the_variable_overrides_the_flags", the_variable_overrides_the_flags},
    {"the_log_names_a_cache_that_is_ignored", the_log_names_a_cache_that_is_ignored},
};
TEST_MAIN(tests)
