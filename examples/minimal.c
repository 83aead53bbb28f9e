/* The common case: describe, plan, allocate, run, destroy. It runs on a GPU if there is one. */
#include <stdio.h>
#include <surefft.h>

int main(void) {
    const float signal[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    float spectrum[5][2]; /* n/2 + 1 bins, each real then imaginary */

    const int64_t shape[] = {8};
    surefft_problem problem =
        surefft_describe(SUREFFT_REAL, SUREFFT_F32, 1, shape, SUREFFT_IN_PLACE);
    surefft_plan *plan = NULL;
    surefft_buffer data = SUREFFT_INIT(surefft_buffer);

    /* SUREFFT_OK is zero, so the chain stops at the first failure. */
    const int failed = surefft_plan_create(&problem, &plan) ||
                       surefft_allocate(plan, SUREFFT_SIGNAL, &data) ||
                       surefft_copy_in(plan, SUREFFT_SIGNAL, &data, signal, sizeof signal) ||
                       surefft_forward(plan, &data, &data, NULL) ||
                       surefft_copy_out(plan, SUREFFT_SPECTRUM, &data, spectrum, sizeof spectrum);
    if (failed) {
        fprintf(stderr, "%s\n", surefft_last_error());
    }
    for (int bin = 0; bin < 5 && !failed; bin++) {
        printf("bin %d: %g%+gi\n", bin, spectrum[bin][0], spectrum[bin][1]);
    }
    surefft_free(&data);
    surefft_plan_destroy(plan);
    return failed;
}
