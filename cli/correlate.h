/* What the parts of `surefft correlate` share. */
#ifndef CLI_CORRELATE_H
#define CLI_CORRELATE_H

#include "table.h"

#include <surefft_pairs.h>

typedef struct {
    /* Paths, or NULL. The taper may also be "hann". */
    const char *signals[2], *list, *taper, *weights, *mask, *earlier, *output, *counts;
    input_format format; /* of both files of signals */
    /* The sampling rate, in the unit of the problem's band. 0 stands for a sound file's, or 1. */
    double rate;
    size_t scalar_bytes;           /* 0: the input's */
    int64_t window, overlap;       /* in samples; a window of 0 is the whole signal */
    int64_t first, count;          /* a count of -1 is all the rest */
    surefft_pairs_problem problem; /* its options, but not its shape */
} correlation_request;

typedef struct {
    surefft_pairs_problem problem;
    table signals[2];      /* the second is a rectangle's others */
    bool looks_transposed; /* and the user has been told so */
    double *taper, *weights;
    int64_t *list;
    unsigned char *mask;
} correlation;

/* Completes the problem, and reads all but the signals and the mask. Close the correlation, which
 * starts as zeros, even after a failure. */
bool correlation_open(const correlation_request *asked, correlation *work);
bool correlation_load(const correlation_request *asked, correlation *work);
void correlation_close(correlation *work);

/* Plans, loads, and writes the result. It writes the counts too, if `counts` is not NULL. */
bool correlation_run(const correlation_request *asked, correlation *work, const output *sink,
                     const output *counts);

#endif
