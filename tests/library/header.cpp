// The common case, from strict C++11.
#include <surefft.h>

int main() {
    const int64_t shape[] = {2};
    surefft_problem problem =
        surefft_describe(SUREFFT_REAL, SUREFFT_F32, 1, shape, SUREFFT_IN_PLACE);
    problem.device = "cpu";
    float values[4] = {5, 3};
    const surefft_buffer data = surefft_wrap(values, sizeof values);
    const surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    surefft_plan *plan = nullptr;
    const bool ran = surefft_plan_create(&problem, &plan) == SUREFFT_OK &&
                     surefft_forward(plan, &data, &data, &options) == SUREFFT_OK;
    surefft_plan_destroy(plan);
    return ran && values[0] == 8 && values[2] == 2 ? 0 : 1;
}
