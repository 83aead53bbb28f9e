/* The forward transform of one radix as straight-line arithmetic, for both back ends. */
#ifndef SF_BUTTERFLY_H
#define SF_BUTTERFLY_H

#include <stdbool.h>
#include <stdio.h>

enum {
    SF_MAX_RADIX = 64,
    SF_MAX_PRIME_RADIX = 61
};

typedef struct {
    int radix;
    int live;  /* inputs from this one on are zero, and are not read */
    bool real; /* the inputs' imaginary parts are zero, and are not read */
} sf_butterfly;

/* Prints the statements of a function that transforms v[0], ..., v[radix - 1] in place. They use
 * the members .re and .im, of type `lanes`, and constants of type `scalar`. */
void sf_butterfly_print(FILE *out, sf_butterfly butterfly);

/* The same with every input live, but it calls fetch(io, i) just before an input is needed, and
 * deliver(io, i, point) as soon as an output is known. Fewer values are then alive at once. */
void sf_butterfly_print_streamed(FILE *out, int radix);

/* About how many instructions that takes with every input live, given fused multiply-add. */
int sf_butterfly_cost(int radix);

#endif
