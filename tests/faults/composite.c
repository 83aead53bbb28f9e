/* Failures from planning a short-time or a chirp z-transform to the copy of its result. */
#include "job.h"
#include "sweep.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLES = 16,
    SCALARS = 2 * SAMPLES
};

/* The problem has as many bins as samples, and its first bin is the sum of the first few samples.
 */
typedef struct {
    surefft_problem problem;
    int summed;
} example;

static void transform(void *subject) {
    const example *chosen = subject;
    float signal[SCALARS], spectrum[SCALARS];
    fill_randomly(signal, SCALARS, 1);
    memset(spectrum, 0xff, sizeof spectrum);
    surefft_plan *plan = NULL;
    STEP(surefft_plan_create(&chosen->problem, &plan));
    surefft_buffer at[2] = {SUREFFT_INIT(surefft_buffer), SUREFFT_INIT(surefft_buffer)};
    STEP(surefft_allocate(plan, SUREFFT_SIGNAL, &at[0]));
    STEP(surefft_allocate(plan, SUREFFT_SPECTRUM, &at[1]));
    STEP(surefft_copy_in(plan, SUREFFT_SIGNAL, &at[0], signal, sizeof signal));
    STEP(surefft_forward(plan, &at[0], &at[1], NULL));
    STEP(surefft_copy_out(plan, SUREFFT_SPECTRUM, &at[1], spectrum, sizeof spectrum));
    double sum = 0;
    for (int t = 0; t < chosen->summed; t++) {
        sum += signal[2 * t];
    }
    EXPECT(fabs(spectrum[0] - sum) < 1e-5);
    surefft_free(&at[0]);
    surefft_free(&at[1]);
    surefft_plan_destroy(plan);
}

static void sweep_token(const char *token, int summed) {
    example chosen = {test_problem("%s", token), summed};
    sweep((scenario){.name = token,
                     .play = transform,
                     .subject = &chosen,
                     .frees = chosen.problem.frame == 0, /* the scratch of its filter's transform */
                     .landmark = strcmp(test_device(), "cpu") == 0 ? NULL : "cuLaunchKernelEx"});
}

static void frames(void) {
    sweep_token("1x16:axes=1:frame=4:hop=4:pad=zeros:bins=4,0:forward", 2);
}

static void a_chirp(void) {
    sweep_token("16:chirp-step=1/50", SAMPLES);
}

static void planar_frames(void) {
    sweep_token("1x16:axes=1:frame=4:hop=4:pad=zeros:bins=4,0:forward:imaginary=0,16", 2);
}

static const test_case tests[] = {
    {"frames", frames}, {"a_chirp", a_chirp}, {"planar_frames", planar_frames}};

TEST_MAIN(tests)
