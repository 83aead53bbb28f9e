/* Times one problem beside its peers, and checks all their results. */
#ifndef BENCH_OPTIONS_COMPARISON_H
#define BENCH_OPTIONS_COMPARISON_H

#include "machine.h"

typedef enum {
    VARIANT_OURS,
    VARIANT_SIMPLE, /* cuFFT, with the whole batch in each step */
    VARIANT_PEER,   /* the fastest pipeline found; without one, our plain transform of the shape */
    VARIANT_SWEEP
} options_variant;

/* A figure that is not known is NaN. */
typedef struct {
    bool right;
    double ms[VARIANT_SWEEP + 1];
    double bytes[VARIANT_SWEEP], error[VARIANT_SWEEP];
    double difference; /* between our whole output and a pipeline's, as a relative L2 distance */
    double bound;
    char peer[128];
} options_outcome;

/* Returns the number of outcomes. A convolution has two: with its spectrum kept, and with its
 * filter transformed in every run. Whatever fails is said on the standard error. */
int options_measure(const bench_machine *machine, bool has_cufft, const surefft_problem *problem,
                    options_outcome outcomes[2]);

#endif
