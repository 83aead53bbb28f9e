/* C++11 passes an input that lies in read-only memory, and needs no cast. */
#include <surefft.h>

static const float signal[4] = {1, 2, 3, 4};

int main() {
    const int64_t shape[] = {4};
    surefft_problem problem = surefft_describe(SUREFFT_REAL, SUREFFT_F32, 1, shape, 0);
    problem.device = "cpu";
    float bins[3][2] = {};
    const surefft_buffer input = surefft_wrap_const(signal, sizeof signal);
    const surefft_buffer output = surefft_wrap(bins, sizeof bins);
    surefft_plan *plan = nullptr;
    const bool failed =
        surefft_plan_create(&problem, &plan) || surefft_forward(plan, &input, &output, nullptr);
    surefft_plan_destroy(plan);
    return failed || bins[0][0] != 10 || bins[1][0] != -2 || bins[1][1] != 2;
}
