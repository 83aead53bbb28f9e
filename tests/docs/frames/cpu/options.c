#include "frame.h"

/* An impulse in the middle of the first frame, where the window is 1. */
static void spectrogram(void) {
    const int64_t samples = 16000;
#include "options/windows-and-power.c"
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

/* The filter's middle tap is 2. */
static void convolution(void) {
    const size_t bytes = sizeof(float[100][100][106]);
    const size_t tap_bytes = sizeof(float[31][31][31]);
    float *volume = impulse(bytes);
    float *taps = calloc(1, tap_bytes);
    assert(taps);
    taps[tap_bytes / sizeof *taps / 2] = 2;
    surefft_plan *plan = NULL;
    const surefft_buffer empty = SUREFFT_INIT(surefft_buffer);
    surefft_buffer data[] = {empty, empty, empty, empty};
#include "options/convolutions.c"
    assert(fabsf(volume[0] - 2) < 1e-5F && fabsf(volume[1]) < 1e-5F);
    for (int side = 0; side < 4; side++) {
        surefft_free(&data[side]);
    }
    surefft_plan_destroy(plan);
    free(volume);
    free(taps);
}

static void mixed_kinds(void) {
#include "options/a-kind-for-each-axis.c"
    surefft_plan *plan = NULL;
    surefft_layout spectrum = SUREFFT_INIT(surefft_layout);
    check(surefft_plan_create(&problem, &plan));
    check(surefft_plan_get_layout(plan, SUREFFT_SPECTRUM, &spectrum));
    assert(spectrum.shape[0] == 16 && spectrum.shape[1] == 7 && spectrum.shape[2] == 10);
    surefft_plan_destroy(plan);
}

int main(void) {
    spectrogram();
    convolution();
    mixed_kinds();
}
