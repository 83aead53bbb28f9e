/* An ordinary cuFFT program that checks no status: eight real 8×8 transforms, in place, on two
 * GPUs, from a packed array. It names GPU 0 twice, so one is enough. NVIDIA's library reads past
 * the array and gets half of the members wrong, though every call succeeds. Compare:
 *
 *     cufft-batches
 *     surefft run -- cufft-batches */
#include <complex.h>
#include <cufftXt.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    MEMBERS = 8,
    SIDE = 8,
    BINS = SIDE / 2 + 1
};

/* The plan describes only the first MEMBERS. The rest keep a stray read from crashing. */
static float signals[2 * MEMBERS][SIDE][SIDE];
static cufftComplex spectra[MEMBERS][SIDE][BINS];

static void transform(void) {
    cufftHandle plan;
    size_t work_bytes[2];
    cudaLibXtDesc *array = NULL;
    cufftCreate(&plan);
    cufftXtSetGPUs(plan, 2, (int[]){0, 0});
    cufftMakePlanMany(plan, 2, (int[]){SIDE, SIDE}, (int[]){SIDE, SIDE}, 1, SIDE * SIDE,
                      (int[]){SIDE, BINS}, 1, SIDE * BINS, CUFFT_R2C, MEMBERS, work_bytes);
    cufftXtMalloc(plan, &array, CUFFT_XT_FORMAT_INPLACE);
    cufftXtMemcpy(plan, array, signals, CUFFT_COPY_HOST_TO_DEVICE);
    cufftXtExecDescriptorR2C(plan, array, array);
    cufftXtMemcpy(plan, spectra, array, CUFFT_COPY_DEVICE_TO_HOST);
    cufftXtFree(array);
    cufftDestroy(plan);
}

static double complex direct_sum(int member, int row, int column) {
    double complex sum = 0;
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            sum += signals[member][i][j] * cexp(-2 * M_PI * I * (i * row + j * column) / SIDE);
        }
    }
    return sum;
}

static bool is_right(int member) {
    const double tolerance = 1e-6 * cabs(direct_sum(member, 0, 0));
    bool right = true;
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < BINS; column++) {
            const cufftComplex got = spectra[member][row][column];
            right &= cabs(got.x + got.y * I - direct_sum(member, row, column)) <= tolerance;
        }
    }
    return right;
}

int main(void) {
    int gpus = 0;
    if (cudaGetDeviceCount(&gpus) != cudaSuccess) {
        puts("there is no GPU");
        return 77;
    }
    for (int member = 0; member < MEMBERS; member++) {
        for (int i = 0; i < SIDE * SIDE; i++) {
            signals[member][i / SIDE][i % SIDE] = (float)((member + 1) * i);
        }
    }
    transform();
    int wrong = 0;
    for (int member = 0; member < MEMBERS; member++) {
        cufftComplex(*bins)[BINS] = spectra[member];
        wrong += !is_right(member);
        printf("member %d: bins %g, %g%+gi and %g%+gi: %s\n", member, bins[0][0].x, bins[0][1].x,
               bins[0][1].y, bins[1][0].x, bins[1][0].y, is_right(member) ? "right" : "WRONG");
    }
    return wrong > 0;
}
