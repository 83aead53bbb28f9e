#include "frame.h"

static const int64_t shape[] = {8, 8, 8};
static const size_t signal_bytes = sizeof(float[8][8][8]);
static const size_t spectrum_bytes = sizeof(float[8][8][5][2]);

static void own_parts(const surefft_plan *plan, const surefft_buffer allocated[2]) {
    void *on_first = allocated[0].data, *on_second = allocated[1].data;
    const size_t first_bytes = allocated[0].bytes, second_bytes = allocated[1].bytes;
#include "several-gpus/using-your-own-memory.c"
    float *spectrum = calloc(1, spectrum_bytes);
    check(surefft_copy_out(plan, SUREFFT_SPECTRUM, &data, spectrum, spectrum_bytes));
    expect_ones(spectrum, spectrum_bytes);
}

static void several_gpus(void) {
    float *signal = impulse(signal_bytes), *spectrum = calloc(1, spectrum_bytes);
#include "several-gpus/running-a-transform.c"
    expect_ones(spectrum, spectrum_bytes);
    own_parts(plan, data.data);
}

static void host_arrays(void) {
    surefft_problem problem =
        surefft_describe(SUREFFT_REAL, SUREFFT_F32, 3, shape, SUREFFT_IN_PLACE);
    const size_t bytes = spectrum_bytes;
    float *array = impulse(bytes);
#include "host-arrays/in-c.c"
    expect_ones(array, bytes);
}

int main(void) {
    several_gpus();
    host_arrays();
}
