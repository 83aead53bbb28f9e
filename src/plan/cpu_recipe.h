/* How the CPU runs a pass. */
#ifndef SF_CPU_RECIPE_H
#define SF_CPU_RECIPE_H

/* The radices that the CPU has straight-line code for. It does larger primes in a loop. */
#define SF_CPU_RADICES(X)                                                                          \
    X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(15) X(16)

typedef struct {
    int lanes; /* lines in a vector */
} sf_cpu_recipe;

#endif
