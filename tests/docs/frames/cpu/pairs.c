#include "frame.h"

int main(void) {
    const int64_t signals = 2, windows = 1, samples = 1000;
    const size_t recording_bytes = sizeof(float[2][1000]);
    float *recording = impulse(recording_bytes);
    recording[samples + 7] = 1;
#include "pairs/in-c.c"
    assert(result_bytes == 1001 * sizeof(float));
    assert(fabsf(rows[500 - 7] - 1) < 1e-5F);
}
