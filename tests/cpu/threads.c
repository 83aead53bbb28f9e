/* How many threads the library starts. Its pool lasts as long as the process, so each case runs in
 * a child, and counts the threads that the system says it has. */
#include "fixture.h"

#include <dirent.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char large[] = "c2c:f32:512x512";

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));) {
        count += entry->d_name[0] != '.';
    }
    if (tasks) {
        closedir(tasks);
    }
    return count;
}

static cpu_set_t first_cores(int count) {
    cpu_set_t allowed;
    EXPECT(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        if (CPU_ISSET(core, &allowed) && count-- <= 0) {
            CPU_CLR(core, &allowed);
        }
    }
    return allowed;
}

/* `variable` is OMP_NUM_THREADS, or NULL. `option` is the plan's. */
static void expect_threads(int wanted, const char *words, int cores, const char *variable,
                           int option) {
    const cpu_set_t allowed = first_cores(cores);
    const pid_t child = fork();
    if (child == 0) {
        sched_setaffinity(0, sizeof allowed, &allowed);
        variable ? setenv("OMP_NUM_THREADS", variable, 1) : unsetenv("OMP_NUM_THREADS");
        surefft_problem problem = test_problem("%s", words);
        problem.threads = option;
        const fixture f = fixture_open(problem);
        fixture_run(&f, SUREFFT_SIGNAL);
        fixture_run(&f, SUREFFT_SPECTRUM);
        _exit(count_threads());
    }
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    EXPECT_THAT(WEXITSTATUS(status) == wanted,
                "%s on %d cores, with OMP_NUM_THREADS=%s and threads=%d, had %d threads, not %d",
                words, cores, variable ? variable : "", option, WEXITSTATUS(status), wanted);
}

static void small_problems_start_none(void) {
    static const char *const small[] = {"c2c:f32:1024", "c2c:f64:4096",     "r2c:f32:48000",
                                        "c2c:f64:1009", "r2c:f32:16x16x16", "c2c:f32:64x64:axes=1"};
    for (int i = 0; i < COUNT(small); i++) {
        expect_threads(1, small[i], CPU_SETSIZE, "8", 0);
        expect_threads(1, small[i], CPU_SETSIZE, NULL, 8);
    }
}

static void follow_the_affinity_mask(void) {
    const cpu_set_t two = first_cores(2);
    if (CPU_COUNT(&two) < 2) {
        test_skip("this process may run on only one core");
        return;
    }
    expect_threads(1, large, 1, NULL, 0);
    expect_threads(2, large, 2, NULL, 0);
}

static void the_variable_overrides_the_mask(void) {
    expect_threads(1, large, 2, "1", 0);
    expect_threads(3, large, 1, "3", 0);
    expect_threads(3, large, 1, "3,2", 0);
    expect_threads(1, large, 1, "many", 0);
    expect_threads(3, "c2c:f32:262144", 1, "3", 0);
}

static void the_option_overrides_both(void) {
    expect_threads(1, large, 2, "3", 1);
    expect_threads(5, large, 1, "3", 5);
}

static const test_case tests[] = {
    {"small_problems_start_none", small_problems_start_none},
    {"follow_the_affinity_mask", follow_the_affinity_mask},
    {"the_variable_overrides_the_mask", the_variable_overrides_the_mask},
    {"the_option_overrides_both", the_option_overrides_both},
};
TEST_MAIN(tests)
