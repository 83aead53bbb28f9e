/* The pool's threads as guests in another program's process: their cores, their signals and their
 * end. The pool lasts as long as the process, so each test runs in a child. */
#include "plugin.h"
#include "process.h"
#include "test.h"

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POINTS = 1 << 18,
    BYTES = POINTS * sizeof(float[2]),
    PATIENCE_SECONDS = 60
};

static bool runs_here(const char *test, const char *name, const char *value) {
    if (is_child()) {
        alarm(PATIENCE_SECONDS);
    } else {
        expect_in_child(test, (const char *[]){name, value, NULL});
    }
    return is_child();
}

/* Counts the threads other than the main one; with `cores`, only those that may run on just those.
 */
static int count_helpers(const cpu_set_t *cores) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));) {
        const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        cpu_set_t allowed;
        count += thread != 0 && thread != getpid() &&
                 sched_getaffinity(thread, sizeof allowed, &allowed) == 0 &&
                 (!cores || CPU_EQUAL(&allowed, cores));
    }
    if (tasks) {
        closedir(tasks);
    }
    return count;
}

static cpu_set_t own_cores(void) {
    cpu_set_t cores;
    EXPECT(sched_getaffinity(0, sizeof cores, &cores) == 0);
    return cores;
}

static int64_t default_threads(void) {
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    unsetenv("OMP_NUM_THREADS");
    EXPECT_OK(surefft_device_get_info("cpu", &info));
    return info.processors;
}

static surefft_plan *plan_with_four_threads(void) {
    surefft_problem problem = test_problem("c2c:f32:512x512:inplace");
    problem.threads = 4;
    surefft_plan *plan = NULL;
    EXPECT_OK(surefft_plan_create(&problem, &plan));
    return plan;
}

static bool has_several_cores(void) {
    const cpu_set_t cores = own_cores();
    if (CPU_COUNT(&cores) < 2) {
        test_skip("this process may run on only one core");
    }
    return CPU_COUNT(&cores) >= 2;
}

/* GCC's runtime binds the thread that loads it. Python loads it as privately as this does. */
static void openmp_binding_takes_no_cores_from_the_pool(void) {
    if (!is_child() && !dlopen("libgomp.so.1", RTLD_LAZY)) {
        test_skip("libgomp is not installed");
        return;
    }
    if (!has_several_cores() || !runs_here(__func__, "OMP_PROC_BIND", "true")) {
        return;
    }
    const cpu_set_t given = own_cores();
    const int64_t threads = default_threads();
    EXPECT(dlopen("libgomp.so.1", RTLD_LAZY | RTLD_LOCAL) != NULL);
    const cpu_set_t bound = own_cores();
    EXPECT(CPU_COUNT(&bound) == 1);
    EXPECT(default_threads() == threads);
    surefft_plan_destroy(plan_with_four_threads());
    EXPECT(count_helpers(&given) == 3);
    const cpu_set_t after = own_cores();
    EXPECT(CPU_EQUAL(&after, &bound));
}

static void plan_on_one_core(void *subject, int index) {
    (void)index;
    const cpu_set_t given = own_cores();
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    EXPECT(sched_setaffinity(0, sizeof one, &one) == 0);
    EXPECT(default_threads() == *(int64_t *)subject);
    surefft_plan_destroy(plan_with_four_threads());
    EXPECT(count_helpers(&given) == 3);
}

static void a_bound_caller_takes_no_cores_from_the_pool(void) {
    if (has_several_cores() && runs_here(__func__, "OMP_NUM_THREADS", "")) {
        int64_t threads = default_threads();
        run_in_threads(1, plan_on_one_core, &threads);
    }
}

static char *lazy_array;
static atomic_bool helper_faulted;

/* The caller waits in its own fault, so that a helper is certain to meet one too. */
static void provide_array(int number) {
    (void)number;
    helper_faulted |= gettid() != getpid();
    while (!helper_faulted) {
        sched_yield();
    }
    mprotect(lazy_array, BYTES, PROT_READ | PROT_WRITE);
}

static void a_fault_in_a_helper_reaches_the_programs_handler(void) {
    if (!runs_here(__func__, "OMP_NUM_THREADS", "")) {
        return;
    }
    surefft_plan *plan = plan_with_four_threads();
    lazy_array = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    float *values = (float *)lazy_array;
    values[0] = 3;
    mprotect(lazy_array, BYTES, PROT_NONE);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = provide_array}, NULL);
    const surefft_buffer data = surefft_wrap(lazy_array, BYTES);
    EXPECT_OK(surefft_forward(plan, &data, &data, NULL));
    EXPECT(helper_faulted && values[2 * POINTS - 2] == 3);
    surefft_plan_destroy(plan);
}

static atomic_int delivered;

static void note_delivery(int number) {
    delivered = number;
}

/* The main thread blocks each signal, so only a helper can take it. */
static void helpers_take_only_the_signals_of_faults(void) {
    if (!runs_here(__func__, "OMP_NUM_THREADS", "")) {
        return;
    }
    surefft_plan_destroy(plan_with_four_threads());
    const int signals[] = {SIGINT, SIGUSR1, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigemptyset(&blocked);
    for (int i = 0; i < 8; i++) {
        sigaddset(&blocked, signals[i]);
        pthread_sigmask(SIG_BLOCK, &blocked, NULL);
        sigaction(signals[i], &(struct sigaction){.sa_handler = note_delivery}, NULL);
        kill(getpid(), signals[i]);
        while (i >= 2 && delivered != signals[i]) {
            sched_yield();
        }
    }
    sigset_t pending;
    sigpending(&pending);
    EXPECT(sigismember(&pending, SIGINT) && sigismember(&pending, SIGUSR1));
}

/* A thread that has been joined may stay in the system's list for a moment. */
static void wait_until_alone(void) {
    while (count_helpers(NULL) > 0) {
        sched_yield();
    }
}

/* The helpers are still spinning in some rounds, and asleep in the others. */
static void unloading_a_plugin_ends_its_threads(void) {
    if (!runs_here(__func__, "OMP_NUM_THREADS", "")) {
        return;
    }
    for (int round = 0; round < 20; round++) {
        void *plugin = dlopen(PLUGIN, RTLD_NOW);
        __typeof__(plugin_transform) *transform = NULL;
        *(void **)&transform = plugin ? dlsym(plugin, "plugin_transform") : NULL;
        if (!transform) {
            EXPECT_THAT(false, "%s", dlerror());
            return;
        }
        float *values = calloc(1, BYTES);
        values[0] = 3;
        EXPECT(transform("cpu", POINTS, values, NULL) == SUREFFT_OK && values[2 * POINTS - 2] == 3);
        EXPECT(count_helpers(NULL) == 3);
        usleep(round % 2 ? 2000 : 0);
        EXPECT(dlclose(plugin) == 0 && !dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD));
        wait_until_alone();
        free(values);
    }
    /* The plugin's handler for fork must be gone too. */
    const pid_t child = fork();
    if (child == 0) {
        _exit(0);
    }
    int status = -1;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void leave(int number) {
    (void)number;
    while (gettid() == getpid()) {
        pause();
    }
    if (!atomic_exchange(&helper_faulted, true)) {
        exit(test_failures()); // NOLINT: programs do this, although it is not safe in a handler
    }
    pause();
}

static void a_helper_may_exit_in_the_middle_of_a_run(void) {
    if (!runs_here(__func__, "OMP_NUM_THREADS", "")) {
        return;
    }
    static surefft_plan *plan;
    plan = plan_with_four_threads();
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = leave}, NULL);
    const surefft_buffer data =
        surefft_wrap(mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), BYTES);
    EXPECT_OK(surefft_forward(plan, &data, &data, NULL));
    EXPECT_THAT(false, "the run returned");
}

static const test_case tests[] = {
    {"openmp_binding_takes_no_cores_from_the_pool", openmp_binding_takes_no_cores_from_the_pool},
    {"a_bound_caller_takes_no_cores_from_the_pool", a_bound_caller_takes_no_cores_from_the_pool},
    {"a_fault_in_a_helper_reaches_the_programs_handler",
     a_fault_in_a_helper_reaches_the_programs_handler},
    {"helpers_take_only_the_signals_of_faults", helpers_take_only_the_signals_of_faults},
    {"unloading_a_plugin_ends_its_threads", unloading_a_plugin_ends_its_threads},
    {"a_helper_may_exit_in_the_middle_of_a_run", a_helper_may_exit_in_the_middle_of_a_run},
};

TEST_MAIN(tests)
