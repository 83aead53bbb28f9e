/* A process exits while the real NVRTC is compiling in the background, which needs no GPU. With no
 * guard, nearly every such exit crashes. SUREFFT_TEST_COUNT sets how many moments are tried. */
#include "api/plan.h"
#include "device/cuda/compilation.h"
#include "device/cuda/driver.h"
#include "device/gpu/long_tables.h"
#include "process.h"
#include "test.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Stands for the rest of a program's exit, during which a thread that was left running would use
 * what NVRTC has destroyed. */
static void linger(void) {
    usleep(30000);
}

static sf_compilation compilations[8];

static void start_compiling(void) {
    surefft_problem problem = test_problem("r2c:f32:1499x329x225");
    problem.device = "sm_90";
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_plan *plan = NULL;
    EXPECT_OK(surefft_plan_create(&problem, &plan));
    const sf_program *program = &((sf_passes *)plan->node)->program;
    for (int i = 0; i < 8; i++) {
        compilations[i].architecture = 90;
        compilations[i].spec = sf_source_spec(&program->design[i % program->kernel_count]);
        sf_compilation_request(&compilations[i], 1);
    }
}

static _Noreturn void exit_during_compilation(long microseconds) {
    alarm(60);
    atexit(linger);
    start_compiling();
    usleep((useconds_t)microseconds);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        exit(0);
    }
    int status = -1;
    exit(waitpid(child, &status, 0) != child || status != 0 || test_failures() > 0);
}

/* A child leaves the loading of NVRTC to its background threads. */
static bool can_compile(void) {
    /* There may be no driver to ask, and this version takes any NVRTC that the library does. */
    sf_driver.version = 13000;
    sf_compiler_identity identity;
    if (!is_child() && sf_compiler_identify(90, true, &identity) != SUREFFT_OK) {
        test_skip(surefft_last_error());
        return false;
    }
    return true;
}

static void expect_with_empty_cache(const char *test, const char *moment) {
    const folder cache = folder_create();
    expect_in_child(test, (const char *[]){"MOMENT", moment, "XDG_CACHE_HOME", cache.path, NULL});
    folder_remove(&cache);
}

static void at_any_moment(void) {
    if (!can_compile()) {
        return;
    }
    if (is_child()) {
        const char *moment = getenv("MOMENT");
        exit_during_compilation(moment ? strtol(moment, NULL, 10) : 0);
    }
    const char *asked = getenv("SUREFFT_TEST_COUNT");
    const long count = asked ? strtol(asked, NULL, 10) : 8;
    for (long i = 0; i < count; i++) {
        char moment[32];
        snprintf(moment, sizeof moment, "%ld", 800000 * i * i / count / count);
        expect_with_empty_cache(__func__, moment);
    }
}

static void await_progress(const sf_compilation *compilation, sf_progress least) {
    while (compilation->progress < least) {
        usleep(1000);
    }
}

static pthread_t waiter;

static void *wait_for_kernel(void *compilation) {
    EXPECT_OK(sf_compilation_finish(compilation, true));
    return NULL;
}

static void join_waiter(void) {
    pthread_join(waiter, NULL);
    _exit(test_failures() > 0);
}

/* The destructor of a static pool of threads does this. */
static void a_handler_joins_a_thread_that_waits(void) {
    if (!can_compile()) {
        return;
    }
    if (!is_child()) {
        expect_with_empty_cache(__func__, "");
        return;
    }
    alarm(20);
    atexit(join_waiter);
    start_compiling();
    await_progress(&compilations[0], SF_RUNNING);
    EXPECT(pthread_create(&waiter, NULL, wait_for_kernel, &compilations[0]) == 0);
    usleep(50000);
    exit(1);
}

static void request_small_kernel(sf_compilation *compilation) {
    compilation->architecture = 90;
    compilation->spec = sf_long_table_spec();
    sf_compilation_request(compilation, 1);
}

static void request_and_wait(void) {
    request_small_kernel(&compilations[1]);
    await_progress(&compilations[1], SF_RUNNING);
    EXPECT_OK(sf_compilation_finish(&compilations[1], true));
    _exit(test_failures() > 0);
}

/* An exit handler does this if it runs one shape many times. */
static void a_handler_requests_a_kernel_and_waits(void) {
    if (!can_compile()) {
        return;
    }
    if (!is_child()) {
        expect_with_empty_cache(__func__, "");
        return;
    }
    alarm(20);
    request_small_kernel(&compilations[0]);
    await_progress(&compilations[0], SF_FINISHED);
    usleep(50000); /* The thread ends meanwhile. */
    atexit(request_and_wait);
    exit(1);
}

static const test_case tests[] = {
    {"at_any_moment", at_any_moment},
    {"a_handler_joins_a_thread_that_waits", a_handler_joins_a_thread_that_waits},
    {"a_handler_requests_a_kernel_and_waits", a_handler_requests_a_kernel_and_waits},
};
TEST_MAIN(tests)
