/* What the cuFFT drop-in adds to a run: the host's time to queue one small transform through it and
 * through the library itself. Both launch the same kernel. */
#include "interface.h"
#include "timing.h"

#include <stdbool.h>
#include <stdio.h>
#include <surefft.h>

enum {
    LENGTH = 256,
    RUNS = 200, /* too few to fill the driver's queue, which would make the host wait */
    ROUNDS = 201,
    WAYS = 3
};

static const char *const names[WAYS] = {"surefft_forward", "cufftExecC2C",
                                        "with a stream and a work area set each time"};

typedef struct {
    surefft_plan *plan;
    int handle;
    surefft_buffer input, output;
} subject;

static bool run(const subject *with, int way) {
    if (way == 0) {
        return surefft_forward(with->plan, &with->input, &with->output, NULL) == SUREFFT_OK;
    }
    if (way == 2 && (cufftSetStream(with->handle, NULL) || cufftSetWorkArea(with->handle, NULL))) {
        return false;
    }
    return !cufftExecC2C(with->handle, with->input.data, with->output.data, DIRECTION_FORWARD);
}

/* The ways take turns, so that a change of clock speed falls on all alike. */
static bool measure(const subject *with, double times[WAYS][ROUNDS]) {
    bool worked = true;
    for (int turn = 0; turn < ROUNDS * WAYS && worked; turn++) {
        const double start = bench_wall_ms();
        for (int i = 0; i < RUNS && worked; i++) {
            worked = run(with, turn % WAYS);
        }
        times[turn % WAYS][turn / WAYS] = 1e3 * (bench_wall_ms() - start) / RUNS;
        worked = worked && surefft_wait(with->plan) == SUREFFT_OK;
    }
    return worked;
}

int main(void) {
    static double times[WAYS][ROUNDS];
    surefft_problem problem =
        surefft_describe(SUREFFT_COMPLEX, SUREFFT_F32, 1, (int64_t[]){LENGTH}, 0);
    problem.device = "cuda:0";
    subject with = {.input = SUREFFT_INIT(surefft_buffer), .output = SUREFFT_INIT(surefft_buffer)};
    if (surefft_plan_create(&problem, &with.plan) ||
        surefft_allocate(with.plan, SUREFFT_SIGNAL, &with.input) ||
        surefft_allocate(with.plan, SUREFFT_SPECTRUM, &with.output) ||
        cufftPlan1d(&with.handle, LENGTH, TYPE_C2C, 1) || !measure(&with, times)) {
        fprintf(stderr, "%s\n", surefft_last_error());
        return 1;
    }
    for (int way = 0; way < WAYS; way++) {
        const double median = bench_median(times[way], ROUNDS);
        printf("%.2f us (%+.2f)  %s\n", median, median - bench_median(times[0], ROUNDS),
               names[way]);
    }
    cufftDestroy(with.handle);
    surefft_free(&with.input);
    surefft_free(&with.output);
    surefft_plan_destroy(with.plan);
    return 0;
}
