#include "frame.h"

/* The filter's middle tap is 2. */
int main(void) {
    const size_t volume_bytes = sizeof(float[100][100][106]);
    const size_t tap_bytes = sizeof(float[31][31][31]);
    float *volume = impulse(volume_bytes);
    float *taps = calloc(1, tap_bytes);
    assert(taps);
    taps[tap_bytes / sizeof *taps / 2] = 2;
#include "convolution/in-c.c"
    assert(fabsf(volume[0] - 2) < 1e-5F && fabsf(volume[1]) < 1e-5F);
}
