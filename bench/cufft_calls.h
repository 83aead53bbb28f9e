/* The functions of cuFFT, which bench_cufft.open() finds. */
#ifndef BENCH_CUFFT_CALLS_H
#define BENCH_CUFFT_CALLS_H

#include <stddef.h>

enum {
    CUFFT_MAX_RANK = 3,
    CUFFT_C2C = 0x29,
    CUFFT_R2C = 0x2a,
    CUFFT_C2R = 0x2c,
    CUFFT_DOUBLE = 0x40 /* turns those into Z2Z, D2Z and Z2D */
};

/* As in cufft.h, less the prefix "cufft". A plan is an int, and 0 is success. */
typedef struct {
    int (*GetProperty)(int part, int *value);
    int (*Create)(int *plan);
    int (*Plan1d)(int *plan, int length, int type, int batch);
    int (*Destroy)(int plan);
    int (*SetAutoAllocation)(int plan, int allocates);
    int (*SetWorkArea)(int plan, void *area);
    int (*MakePlanMany64)(int plan, int rank, long long *lengths, long long *input_embed,
                          long long input_stride, long long input_distance, long long *output_embed,
                          long long output_stride, long long output_distance, int type,
                          long long batch, size_t *workspace);
    int (*ExecC2C)(int plan, void *input, void *output, int sign);
    int (*ExecZ2Z)(int plan, void *input, void *output, int sign);
    int (*ExecR2C)(int plan, void *input, void *output);
    int (*ExecD2Z)(int plan, void *input, void *output);
    int (*ExecC2R)(int plan, void *input, void *output);
    int (*ExecZ2D)(int plan, void *input, void *output);
} cufft_calls;

extern cufft_calls cufft;

#endif
