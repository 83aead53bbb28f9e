#include "frame.h"

static void expect_spectrum(const surefft_problem *problem, int64_t first, int64_t last) {
    surefft_plan *plan = NULL;
    surefft_layout spectrum = SUREFFT_INIT(surefft_layout);
    check(surefft_plan_create(problem, &plan));
    check(surefft_plan_get_layout(plan, SUREFFT_SPECTRUM, &spectrum));
    assert(spectrum.shape[0] == first && spectrum.shape[problem->rank - 1] == last);
    surefft_plan_destroy(plan);
}

static void frames(void) {
#include "recordings/the-short-time-transform.c"
    expect_spectrum(&problem, 101, 201);
}

static void zoom(void) {
#include "recordings/the-chirp-z-transform.c"
    expect_spectrum(&problem, 1000, 1000);
}

int main(void) {
    frames();
    zoom();
}
