/* What a program notices of the real NVRTC compiling in the background, which needs no GPU: a fork
 * or an exit neither waits nor crashes, and no signal, child or descriptor gives it away.
 * SUREFFT_TEST_COUNT sets at how many moments an exit is tried. */
#include "api/plan.h"
#include "device/cuda/compilation.h"
#include "device/cuda/driver.h"
#include "device/gpu/long_tables.h"
#include "process.h"
#include "test.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static bool can_compile(void) {
    /* There may be no driver to ask, and this version takes any NVRTC that the library does. */
    sf_driver.version = 13000;
    sf_compiler_identity identity;
    if (sf_compiler_identify(90, true, &identity) != SUREFFT_OK) {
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

/* Runs the test again in a child with an empty cache, and returns true only in that child. */
static bool continues_in_child(const char *test) {
    if (!can_compile()) {
        return false;
    }
    if (!is_child()) {
        expect_with_empty_cache(test, "");
    }
    return is_child();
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
    if (!continues_in_child(__func__)) {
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
    if (!continues_in_child(__func__)) {
        return;
    }
    alarm(20);
    request_small_kernel(&compilations[0]);
    await_progress(&compilations[0], SF_FINISHED);
    usleep(50000); /* The thread ends meanwhile. */
    atexit(request_and_wait);
    exit(1);
}

typedef struct {
    char name[32];
    char state; /* 0 if there is no such process */
    int parent;
} process;

static process read_process(long number) {
    char text[256];
    snprintf(text, sizeof text, "/proc/%ld/stat", number);
    process found = {0};
    FILE *file = fopen(text, "r");
    const char *end = file && fgets(text, sizeof text, file) ? strrchr(text, ')') : NULL;
    if (end) {
        sscanf(text, "%*d (%31[^)]", found.name);
        found.state = end[2];
        found.parent = (int)strtol(end + 3, NULL, 10);
    }
    if (file) {
        fclose(file);
    }
    return found;
}

/* Starts compiling, and returns a compiler's process once it has stopped that. */
static pid_t stop_a_compiler(void) {
    start_compiling();
    for (;; usleep(1000)) {
        DIR *all = opendir("/proc");
        pid_t found = 0;
        for (const struct dirent *entry; all && !found && (entry = readdir(all));) {
            const long number = strtol(entry->d_name, NULL, 10);
            const process other = read_process(number);
            if (strcmp(other.name, "surefft-compile") == 0 &&
                read_process(other.parent).parent == getpid() &&
                kill((pid_t)number, SIGSTOP) == 0) {
                found = (pid_t)number;
            }
        }
        if (all) {
            closedir(all);
        }
        if (found) {
            return found;
        }
    }
}

/* The compilation never ends, so whatever waits for it is ended by the alarm. */
static _Noreturn void leave_a_stopped_compiler(void) {
    alarm(60);
    int ends[2];
    EXPECT(pipe(ends) == 0);
    printf("compiler %d\n", (int)stop_a_compiler());
    fflush(stdout);
    close(ends[1]);
    EXPECT(read(ends[0], &(char){0}, 1) == 0);
    const pid_t child = fork();
    if (child == 0) {
        exit(0);
    }
    EXPECT(wait(NULL) == child);
    EXPECT(wait(NULL) < 0 && errno == ECHILD);
    exit(test_failures() > 0);
}

static void nothing_waits_for_the_compiler_and_it_dies_with_the_program(void) {
    if (!can_compile()) {
        return;
    }
    if (is_child()) {
        leave_a_stopped_compiler();
    }
    const folder cache = folder_create();
    const child_result child =
        run_in_child(__func__, (const char *[]){"XDG_CACHE_HOME", cache.path, NULL});
    const char *line = strstr(child.output, "compiler ");
    if (EXPECT_THAT(child.status == 0 && line, "status %d:\n%s", child.status, child.output)) {
        const long compiler = strtol(line + strlen("compiler "), NULL, 10);
        bool alive = true;
        for (int tries = 0; tries < 3000 && alive; tries++, usleep(10000)) {
            alive = !strchr("ZX", read_process(compiler).state);
        }
        EXPECT(!alive);
    }
    folder_remove(&cache);
}

static volatile sig_atomic_t signals_seen[NSIG];

static void count_signal(int number) {
    signals_seen[number]++;
}

static void signals_do_not_pass_between_program_and_compiler(void) {
    if (!continues_in_child(__func__)) {
        return;
    }
    alarm(60);
    EXPECT(setsid() > 0);
    signal(SIGINT, count_signal);
    signal(SIGCHLD, count_signal);
    const pid_t compiler = stop_a_compiler();
    EXPECT(kill(0, SIGINT) == 0 && kill(compiler, SIGCONT) == 0);
    for (int i = 0; i < 8; i++) {
        await_progress(&compilations[i], SF_FINISHED);
        EXPECT(compilations[i].progress == SF_FINISHED);
    }
    EXPECT(signals_seen[SIGINT] == 1 && signals_seen[SIGCHLD] == 0);
}

/* A daemon may have closed its standard input, and may ignore its children. */
static void a_daemon_gets_the_binary_that_its_own_nvrtc_gives(void) {
    if (!continues_in_child(__func__)) {
        return;
    }
    alarm(60);
    close(STDIN_FILENO);
    signal(SIGCHLD, SIG_IGN);
    request_small_kernel(&compilations[0]);
    await_progress(&compilations[0], SF_FINISHED);
    const sf_kernel_spec *spec = &compilations[0].spec;
    const sf_blob binary = sf_compilation_take(&compilations[0]);
    char *source = NULL;
    sf_blob own = {0};
    if (EXPECT_OK(sf_text_create(spec->print, spec->subject, &source)) &&
        EXPECT_OK(sf_compile(90, spec, source, &own))) {
        EXPECT(own.bytes == binary.bytes && memcmp(own.data, binary.data, own.bytes) == 0);
    }
    free(source);
    free(own.data);
    free(binary.data);
}

static const test_case tests[] = {
    {"nothing_waits_for_the_compiler_and_it_dies_with_the_program",
     nothing_waits_for_the_compiler_and_it_dies_with_the_program},
    {"signals_do_not_pass_between_program_and_compiler",
     signals_do_not_pass_between_program_and_compiler},
    {"a_daemon_gets_the_binary_that_its_own_nvrtc_gives",
     a_daemon_gets_the_binary_that_its_own_nvrtc_gives},
    {"at_any_moment", at_any_moment},
    {"a_handler_joins_a_thread_that_waits", a_handler_joins_a_thread_that_waits},
    {"a_handler_requests_a_kernel_and_waits", a_handler_requests_a_kernel_and_waits},
};
TEST_MAIN(tests)
