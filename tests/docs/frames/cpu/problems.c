/* The fragments that only describe a problem. Each must have the spectrum that its page says. */
#include "frame.h"

static void expect_spectrum(surefft_problem problem, const int64_t *shape) {
    surefft_plan *plan = NULL;
    surefft_layout spectrum = SUREFFT_INIT(surefft_layout);
    problem.flags |= SUREFFT_DRY_RUN;
    check(surefft_plan_create(&problem, &plan));
    check(surefft_plan_get_layout(plan, SUREFFT_SPECTRUM, &spectrum));
    for (int axis = 0; axis < problem.rank; axis++) {
        assert(spectrum.shape[axis] == shape[axis]);
    }
    surefft_plan_destroy(plan);
}

static void images(void) {
#include "c/batches.c"
    expect_spectrum(problem, (int64_t[]){1000, 480, 640});
}

static void mixed_kinds(void) {
#include "cosines/a-kind-for-each-axis.c"
    expect_spectrum(problem, (int64_t[]){16, 7, 10});
}

static void frames(void) {
#include "spectrograms/in-c.c"
    expect_spectrum(problem, (int64_t[]){101, 201});
}

static void zoom(void) {
#include "zoom/in-c.c"
    expect_spectrum(problem, (int64_t[]){1000});
}

int main(void) {
    images();
    mixed_kinds();
    frames();
    zoom();
}
