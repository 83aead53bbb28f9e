/* The time to plan, run and destroy one short complex line on the CPU, beside FFTW_ESTIMATE, and
 * the time of the run alone. It takes lengths as its arguments. */
#include "library.h"
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <surefft.h>

enum {
    LONGEST = 1 << 16,
    ESTIMATE = 1 << 6, /* as in fftw3.h */
    CALLS = 20,
    ROUNDS = 201
};

typedef enum {
    WHOLE,
    NEW_BATCH,
    RUN_ALONE,
    BY_FFTW,
    WAYS
} way;

static float input[2 * LONGEST], output[2 * LONGEST];

static struct {
    void *(*plan_dft_1d)(int length, void *input, void *output, int sign, unsigned flags);
    const char *version;
    void (*execute)(void *plan);
    void (*destroy_plan)(void *plan);
} fftw;

static void check(surefft_status status) {
    if (status != SUREFFT_OK) {
        fprintf(stderr, "%s\n", surefft_last_error());
        exit(1);
    }
}

static surefft_plan *plan_lines(int64_t batch, int64_t length) {
    surefft_problem problem =
        surefft_describe(SUREFFT_COMPLEX, SUREFFT_F32, 2, (int64_t[]){batch, length}, 0);
    problem.axis_count = 1;
    problem.axes[0] = 1;
    problem.device = "cpu";
    problem.threads = 1;
    surefft_plan *plan = NULL;
    check(surefft_plan_create(&problem, &plan));
    return plan;
}

static void run(const surefft_plan *plan) {
    const surefft_buffer from = surefft_wrap(input, sizeof input);
    const surefft_buffer to = surefft_wrap(output, sizeof output);
    check(surefft_forward(plan, &from, &to, NULL));
}

static void call(way chosen, int length, int64_t batch, const surefft_plan *kept) {
    if (chosen == WHOLE) {
        surefft_plan *plan = plan_lines(1, length);
        run(plan);
        surefft_plan_destroy(plan);
    } else if (chosen == NEW_BATCH) {
        surefft_plan_destroy(plan_lines(batch, length));
    } else if (chosen == RUN_ALONE) {
        run(kept);
    } else {
        void *plan = fftw.plan_dft_1d(length, input, output, -1, ESTIMATE);
        fftw.execute(plan);
        fftw.destroy_plan(plan);
    }
}

/* The ways take turns, so that a change of clock speed falls on all alike. */
static void measure(int length, way ways) {
    static double times[WAYS][ROUNDS];
    surefft_plan *kept = plan_lines(1, length);
    for (int round = 0; round < ROUNDS; round++) {
        for (way chosen = WHOLE; chosen < ways; chosen++) {
            const double start = bench_wall_ms();
            for (int i = 0; i < CALLS; i++) {
                call(chosen, length, 2 + (int64_t)round * CALLS + i, kept);
            }
            times[chosen][round] = 1e3 * (bench_wall_ms() - start) / CALLS;
        }
    }
    surefft_plan_destroy(kept);
    printf("%8d", length);
    for (way chosen = WHOLE; chosen < ways; chosen++) {
        printf("%20.2f", bench_median(times[chosen], ROUNDS));
    }
    putchar('\n');
}

int main(int count, char **arguments) {
    void *library = bench_library_open((const char *[]){"libfftw3f.so.3", NULL});
    const bool has_fftw = library && BENCH_FIND(library, "fftwf_", fftw, plan_dft_1d) &&
                          BENCH_FIND(library, "fftwf_", fftw, execute) &&
                          BENCH_FIND(library, "fftwf_", fftw, destroy_plan) &&
                          BENCH_FIND(library, "fftwf_", fftw, version);
    if (has_fftw) {
        printf("# peer: %s\n", fftw.version);
    }
    printf("Median microseconds\n%8s%20s%20s%20s%20s\n", "length", "plan, run, destroy",
           "plan a new batch", "run", has_fftw ? "FFTW_ESTIMATE" : "(no FFTW)");
    for (int i = 1; i < count || i == 1; i++) {
        const long length = i < count ? strtol(arguments[i], NULL, 10) : 64;
        if (length < 1 || length > LONGEST) {
            fprintf(stderr, "usage: surefft-planning [LENGTH...], each from 1 to %d\n", LONGEST);
            return 2;
        }
        measure((int)length, has_fftw ? WAYS : BY_FFTW);
    }
    return 0;
}
