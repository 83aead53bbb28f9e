#include "frame.h"

static void volume(void) {
    const size_t volume_bytes = sizeof(float[1499][329][225]);
    const size_t bin_bytes = sizeof(float[1499][329][113][2]);
    float *volume = impulse(volume_bytes);
    float *bins = calloc(1, bin_bytes);
#include "c/a-transform.c"
    expect_ones(bins, bin_bytes);
    free(volume);
    free(bins);
}

static void images(void) {
#include "c/a-transform-2.c"
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    check(surefft_workspace(&problem, &info));
}

int main(void) {
    volume();
    images();
}
