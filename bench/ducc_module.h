/* What the optional module around ducc0 exports. */
#ifndef BENCH_DUCC_MODULE_H
#define BENCH_DUCC_MODULE_H

#include <stdbool.h>
#include <surefft.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Unscaled, over every axis but the first. A real inverse may overwrite its input. */
typedef struct {
    surefft_layout layout[2];
    void *array[2];
    int scalar_bytes;
    bool real, forward;
    size_t threads;
} bench_ducc_call;

extern const char bench_ducc_version[];
bool bench_ducc_transform(const bench_ducc_call *call);

#ifdef __cplusplus
}
#endif

#endif
