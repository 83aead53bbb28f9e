/* The part of the self-test that has no tokens: correlations of all pairs. */
#ifndef CLI_CHECK_PAIRS_H
#define CLI_CHECK_PAIRS_H

#include <surefft_pairs.h>
#include <verify.h>

typedef struct {
    const char *name;
    surefft_pairs_output output;
    int windows, samples;
    bool whitened; /* its spectra are of detrended signs, whitened with smoothing in a band */
} pairs_case;

/* Runs it on a few random signals in f32, and compares the result with direct sums. */
verify_result check_pairs(const pairs_case *chosen, const char *device, uint64_t seed);

#endif
