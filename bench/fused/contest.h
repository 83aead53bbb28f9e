/* Times one problem beside its peers, and checks all their results. */
#ifndef BENCH_FUSED_CONTEST_H
#define BENCH_FUSED_CONTEST_H

#include "machine.h"

typedef enum {
    FUSED_OURS,
    FUSED_SIMPLE, /* cuFFT, with the whole batch in each step */
    FUSED_PEER,   /* the fastest pipeline found; without one, our plain transform of the shape */
    FUSED_SWEEP
} fused_contender;

/* A figure that is not known is NaN. */
typedef struct {
    bool right;
    double ms[FUSED_SWEEP + 1];
    double bytes[FUSED_SWEEP], error[FUSED_SWEEP];
    double difference; /* between our whole output and a pipeline's, as a relative L2 distance */
    double bound;
    char peer[128];
} fused_outcome;

/* Returns the number of outcomes. A convolution has two: with its spectrum kept, and with its
 * filter transformed in every run. Whatever fails is said on the standard error. */
int fused_measure(const bench_machine *machine, bool has_cufft, const surefft_problem *problem,
                  fused_outcome outcomes[2]);

#endif
