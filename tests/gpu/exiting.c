/* A process exits while the real NVRTC is compiling in the background, which needs no GPU. With no
 * guard, nearly every such exit crashes. SUREFFT_TEST_COUNT sets how many moments are tried. */
#include "api/plan.h"
#include "device/cuda/compilation.h"
#include "device/cuda/driver.h"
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

static void start_compiling(void) {
    static sf_compilation compilations[8];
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

static void at_any_moment(void) {
    /* There may be no driver to ask, and this version takes any NVRTC that the library does. */
    sf_driver.version = 13000;
    if (is_child()) {
        exit_during_compilation(strtol(getenv("MOMENT"), NULL, 10));
    }
    sf_compiler_identity identity;
    if (sf_compiler_identify(90, true, &identity) != SUREFFT_OK) {
        test_skip(surefft_last_error());
        return;
    }
    const char *asked = getenv("SUREFFT_TEST_COUNT");
    const long count = asked ? strtol(asked, NULL, 10) : 8;
    for (long i = 0; i < count; i++) {
        char moment[32];
        snprintf(moment, sizeof moment, "%ld", 800000 * i * i / count / count);
        const folder cache = folder_create();
        expect_in_child(__func__,
                        (const char *[]){"MOMENT", moment, "XDG_CACHE_HOME", cache.path, NULL});
        folder_remove(&cache);
    }
}

static const test_case tests[] = {{"at_any_moment", at_any_moment}};
TEST_MAIN(tests)
