#include "frame.h"

int main(void) {
    surefft_problem problem = surefft_describe(SUREFFT_REAL, SUREFFT_F32, 1, (int64_t[]){8}, 0);
    problem.device = "cuda:0";
    float values[8] = {1}, bins[10] = {0};
    surefft_plan *plan;
    surefft_buffer in = SUREFFT_INIT(surefft_buffer), out = SUREFFT_INIT(surefft_buffer);
    check(surefft_plan_create(&problem, &plan));
    check(surefft_allocate(plan, SUREFFT_SIGNAL, &in));
    check(surefft_allocate(plan, SUREFFT_SPECTRUM, &out));
    check(surefft_copy_in(plan, SUREFFT_SIGNAL, &in, values, sizeof values));

    void *d_signal = in.data, *d_spectrum = out.data, *stream = NULL;
    const size_t signal_bytes = in.bytes, spectrum_bytes = out.bytes;
#include "streams/running-on-your-own-stream.c"
    check(surefft_copy_out(plan, SUREFFT_SPECTRUM, &out, bins, sizeof bins));
    expect_ones(bins, sizeof bins);
}
