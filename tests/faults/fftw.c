/* Failures under an FFTW program. FFTW's calls cannot report one, so a failed allocation must stop
 * the program with its cause, or else do no harm. Each point therefore gets a process of its own.
 */
#include "faults.h"
#include "test.h"

#include <fftw3.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POINTS = 2 * 131, /* with a large prime factor, which has more tables */
    /* The exit statuses of a child. */
    UNHARMED = 0,
    HARMED = 1,
    NOTHING_FAILED = 2
};

static double input[2 * POINTS], output[2 * POINTS + 2];

typedef struct {
    fftw_plan (*plan)(void);
    void (*execute)(fftw_plan plan);
    const double *sum; /* where the transform puts the sum of the input's real parts */
} program;

/* Returns an exit status. */
static int play(const program *played, fault planned) {
    for (int i = 0; i < 2 * POINTS; i++) {
        input[i] = 1;
    }
    faults_begin(planned);
    faults_resume();
    fftw_plan plan = played->plan();
    played->execute(plan);
    free(fftw_sprint_plan(plan));
    fftw_destroy_plan(plan);
    faults_pause();
    const bool leaked = faults_end() != 0;
    return leaked || !(fabs(*played->sum - POINTS) < 1e-9) ? HARMED
           : faults_struck()                               ? UNHARMED
                                                           : NOTHING_FAILED;
}

/* Returns the child's status as from waitpid, and fills in what it has printed. */
static int play_in_child(const program *played, fault planned, char *printed, size_t bytes) {
    int ends[2];
    fflush(NULL);
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (!EXPECT(child >= 0)) {
        exit(1);
    }
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(ends[1], STDERR_FILENO);
        _exit(play(played, planned));
    }
    close(ends[1]);
    int status = 0;
    waitpid(child, &status, 0);
    const ssize_t count = read(ends[0], printed, bytes - 1);
    printed[count > 0 ? count : 0] = 0;
    close(ends[0]);
    return status;
}

static void fail_each(program played) {
    if (!faults_install(false)) {
        return;
    }
    /* The first round fills the caches. */
    play(&played, (fault){0});
    for (fault_kind kind = FAULT_ONE_ALLOCATION; kind <= FAULT_ALL_ALLOCATIONS; kind++) {
        int stops = 0;
        for (int point = 1;; point++) {
            char printed[4096];
            const int status =
                play_in_child(&played, (fault){kind, point}, printed, sizeof printed);
            if (WIFEXITED(status) && WEXITSTATUS(status) == NOTHING_FAILED) {
                break;
            }
            const bool stopped = WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT &&
                                 strstr(printed, "surefft: stopping the program") &&
                                 strstr(printed, "memory");
            if (!EXPECT_THAT(stopped || status == UNHARMED,
                             "point %d gave the status %d and \"%s\"", point, status, printed)) {
                return;
            }
            stops += stopped;
        }
        EXPECT(stops > 0);
    }
}

static fftw_plan plan_complex(void) {
    return fftw_plan_dft_1d(POINTS, (fftw_complex *)input, (fftw_complex *)output, FFTW_FORWARD,
                            FFTW_MEASURE);
}

static fftw_plan plan_hartley(void) {
    return fftw_plan_r2r_2d(2, POINTS / 2, input, output, FFTW_DHT, FFTW_R2HC, FFTW_ESTIMATE);
}

static fftw_plan plan_split(void) {
    return fftw_plan_guru_split_dft(1, &(fftw_iodim){POINTS, 1, 1}, 0, NULL, input, input + POINTS,
                                    output, output + POINTS, FFTW_ESTIMATE);
}

static void execute_in_place(fftw_plan plan) {
    fftw_execute_dft(plan, (fftw_complex *)input, (fftw_complex *)input);
}

static void execute_further_apart(fftw_plan plan) {
    fftw_execute_split_dft(plan, input, input + POINTS, output, output + POINTS + 2);
}

static void as_planned(void) {
    fail_each((program){plan_complex, fftw_execute, output});
    fail_each((program){plan_hartley, fftw_execute, output});
}

/* These runs prepare what was not planned: another step, and staging. */
static void otherwise_than_planned(void) {
    fail_each((program){plan_complex, execute_in_place, input});
    fail_each((program){plan_split, execute_further_apart, output});
}

static const test_case tests[] = {
    {"as_planned", as_planned},
    {"otherwise_than_planned", otherwise_than_planned},
};

TEST_MAIN(tests)
