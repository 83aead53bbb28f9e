#include "frame.h"

#include "callbacks/on-the-cpu.c"

int main(void) {
    static short samples[1024] = {2};
    static float window[1024] = {0.5F}, bins[513][2];
    surefft_problem problem = surefft_describe(SUREFFT_REAL, SUREFFT_F32, 1, (int64_t[]){1024}, 0);
    problem.device = "cpu";
    problem.load =
        &(surefft_callback){sizeof(surefft_callback), load_samples, .element_bytes = sizeof(short)};
    surefft_plan *plan;
    check(surefft_plan_create(&problem, &plan));
    const surefft_buffer in = surefft_wrap(samples, sizeof samples);
    const surefft_buffer out = surefft_wrap(bins, sizeof bins);
    const surefft_buffer data = surefft_wrap(window, sizeof window);
    check(surefft_forward(plan, &in, &out,
                          &(surefft_run_options){sizeof(surefft_run_options), .load_data = &data}));
    expect_ones(bins[0], sizeof bins);
}
