#include "frame.h"

/* An impulse in the middle of the first frame, where the window is 1. */
int main(void) {
    const int64_t samples = 16000;
#include "spectrograms/windows-and-power-in-c.c"
    const size_t bytes = (size_t)shape[0] * sizeof(float[201]);
    float *sound = calloc((size_t)samples, sizeof *sound);
    float *power = malloc(bytes);
    assert(sound && power);
    sound[200] = 3;
    surefft_plan *plan = NULL;
    const surefft_buffer from = surefft_wrap(sound, (size_t)samples * sizeof *sound);
    const surefft_buffer to = surefft_wrap(power, bytes);
    problem.device = "cpu";
    check(surefft_plan_create(&problem, &plan));
    check(surefft_forward(plan, &from, &to, NULL));
    assert(fabsf(power[77] - 9) < 1e-4F);
    surefft_plan_destroy(plan);
    free(sound);
    free(power);
}
