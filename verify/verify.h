/* Checks a plan against the contract, through the public interface alone. It shares no code with
 * the library. `surefft check`, the benchmark and the tests all use it. */
#ifndef VERIFY_H
#define VERIFY_H

#include <stdbool.h>
#include <stdint.h>
#include <surefft.h>

typedef struct {
    uint64_t seed;
    bool misaligned; /* put the buffers on an odd multiple of their scalar type */
    bool on_host;    /* give a GPU plan host buffers, as a list or a memory limit always does */
    bool general;    /* on a GPU, also require the same bits of the general kernel */
    bool repeated;   /* on a GPU, check a run that has come so often that it is queued as a graph */
    /* If set, these carry out the runs, and the plan only tells the layouts: see parts.h. */
    const struct verify_parts *parts;
} verify_options;

typedef struct {
    bool passed;
    surefft_status status; /* not SUREFFT_OK if the library refused or failed */
    double error;          /* the worst relative L2 error, less the rounding to 16 bits */
    double bound;          /* what the contract allows */
    uint64_t digest;       /* of the bits of every output */
    char message[2048];    /* if not passed: what went wrong */
} verify_result;

/* Plans the problem on its device, and runs every direction that it allows on random data. A list
 * runs both on host arrays and on its parts. A custom window that has no values is given random
 * ones. Any callbacks must be those of verify_add_callbacks. */
verify_result verify_problem(const surefft_problem *problem, verify_options options);

#endif
