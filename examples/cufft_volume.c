/* An ordinary cuFFT program that checks no status: a real 1499×329×225 volume, forward and back, in
 * place. Its argument is how many MiB of the GPU to leave free before it plans. With 64, NVIDIA's
 * plan fails and the volume is never transformed. Compare:
 *
 *     cufft-volume 64
 *     surefft run -- cufft-volume 64 */
#include <complex.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PLANES = 1499,
    ROWS = 329,
    COLUMNS = 225,
    PITCH = 2 * (COLUMNS / 2 + 1)
};

static const size_t bytes = sizeof(float) * PLANES * ROWS * PITCH;
static const double points = (double)PLANES * ROWS * COLUMNS;

typedef float pattern(size_t row, size_t column);

static float ramp(size_t row, size_t column) {
    return (float)(row % ROWS * COLUMNS + column + 1);
}

/* The ramp is the same in every plane, so it says little about that axis. */
static float noise(size_t row, size_t column) {
    uint64_t bits = (row * COLUMNS + column + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
    return (float)(bits >> 40) * 0x1p-23F - 1;
}

/* Halves the excess until it is gone. The memory is held until the program ends. */
static void fill_gpu(size_t wanted) {
    const size_t page = (size_t)2 << 20;
    size_t available = 0;
    size_t total = 0;
    void *ballast = NULL;
    while (cudaMemGetInfo(&available, &total) == cudaSuccess && available > wanted &&
           cudaMalloc(&ballast, ((available - wanted) / page / 2 + 1) * page) == cudaSuccess) {
    }
    printf("%.1f MiB of the GPU are free\n", (double)available * 0x1p-20);
}

static double complex root(size_t exponent, size_t order) {
    return cexp(-2 * M_PI * I * (double)(exponent % order) / (double)order);
}

/* Fills the array, and returns one bin of its spectrum, summed directly. */
static double complex fill(float *host, pattern *value, const size_t bin[3]) {
    double complex roots[COLUMNS];
    for (size_t column = 0; column < COLUMNS; column++) {
        roots[column] = root(column * bin[2], COLUMNS);
    }
    double complex sum = 0;
    for (size_t row = 0; row < (size_t)PLANES * ROWS; row++) {
        double complex row_sum = 0;
        for (size_t column = 0; column < COLUMNS; column++) {
            host[row * PITCH + column] = value(row, column);
            row_sum += host[row * PITCH + column] * roots[column];
        }
        sum += row_sum * root(row / ROWS * bin[0], PLANES) * root(row % ROWS * bin[1], ROWS);
    }
    return sum;
}

static double round_trip_error(const float *host, pattern *value) {
    double difference = 0;
    double energy = 0;
    for (size_t row = 0; row < (size_t)PLANES * ROWS; row++) {
        for (size_t column = 0; column < COLUMNS; column++) {
            const double wanted = points * value(row, column);
            const double error = host[row * PITCH + column] - wanted;
            difference += error * error;
            energy += wanted * wanted;
        }
    }
    return sqrt(difference / energy);
}

static bool try_pattern(const char *name, pattern *value, const size_t bin[3], float *host,
                        cufftComplex *volume) {
    const double complex wanted = fill(host, value, bin);
    cufftHandle forward;
    cufftHandle inverse;
    cufftComplex got = {0};
    cufftPlan3d(&forward, PLANES, ROWS, COLUMNS, CUFFT_R2C);
    cufftPlan3d(&inverse, PLANES, ROWS, COLUMNS, CUFFT_C2R);
    cudaMemcpy(volume, host, bytes, cudaMemcpyHostToDevice);
    cufftExecR2C(forward, (cufftReal *)volume, volume);
    cudaMemcpy(&got, volume + (bin[0] * ROWS + bin[1]) * (PITCH / 2) + bin[2], sizeof got,
               cudaMemcpyDeviceToHost);
    cufftExecC2R(inverse, volume, (cufftReal *)volume);
    cudaMemcpy(host, volume, bytes, cudaMemcpyDeviceToHost);
    cufftDestroy(forward);
    cufftDestroy(inverse);

    const double error = round_trip_error(host, value);
    const bool right = cabs(got.x + got.y * I - wanted) <= 1e-5 * cabs(wanted) && error <= 2e-6;
    printf("%s: bin (%zu, %zu, %zu) is %.3f%+.3fi, and should be %.3f%+.3fi; the round trip's "
           "error is %.1e: %s\n",
           name, bin[0], bin[1], bin[2], got.x, got.y, creal(wanted), cimag(wanted), error,
           right ? "right" : "WRONG");
    return right;
}

int main(int argc, char **argv) {
    float *host = calloc(1, bytes);
    void *volume = NULL;
    if (!host || cudaMalloc(&volume, bytes) != cudaSuccess) {
        puts("there is no GPU, or too little memory for the volume");
        free(host);
        return 77;
    }
    if (argc > 1) {
        fill_gpu(strtoull(argv[1], NULL, 10) << 20);
    }
    bool right = try_pattern("ramp", ramp, (size_t[]){0, 0, 0}, host, volume);
    right &= try_pattern("noise", noise, (size_t[]){1234, 56, 78}, host, volume);
    cudaFree(volume);
    free(host);
    return !right;
}
