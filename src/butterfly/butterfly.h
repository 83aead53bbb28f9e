/* The forward transform of one radix as straight-line arithmetic, for every back end. */
#ifndef SF_BUTTERFLY_H
#define SF_BUTTERFLY_H

#include <stdbool.h>
#include <stdio.h>

enum {
    SF_MAX_RADIX = 64,
    SF_MAX_PRIME_RADIX = 61,
    SF_NO_VARIABLE = -1
};

typedef struct {
    int radix;
    int live;  /* inputs from this one on are zero, and are not read */
    bool real; /* the inputs' imaginary parts are zero, and are not read */
} sf_butterfly;

static inline bool sf_butterflies_are_same(sf_butterfly a, sf_butterfly b) {
    return a.radix == b.radix && a.live == b.live && a.real == b.real;
}

/* A constant times a variable. Variables are numbered: the parts of input i are 2 i and 2 i + 1,
 * and each operation's result takes the next number from 2 radix on. */
typedef struct {
    double factor; /* if it is 0, there is no variable */
    int variable;
} sf_term;

/* One operation, result = addend + term, which is rounded once. The addend may be SF_NO_VARIABLE.
 */
typedef struct {
    int result, addend;
    sf_term term;
} sf_operation;

typedef void sf_operation_visitor(void *context, const sf_operation *operation);

/* Shows `visit` the operations in order, and then sets the two parts of each output. */
void sf_butterfly_visit(sf_butterfly butterfly, sf_operation_visitor *visit, void *context,
                        sf_term outputs[2 * SF_MAX_RADIX]);

/* Prints the statements of a function that transforms v[0], ..., v[radix - 1] in place. They use
 * the members .re and .im, of type `scalar`. Every fma is written out, so the compiler has no say
 * in the rounding. */
void sf_butterfly_print(FILE *out, sf_butterfly butterfly);

/* Prints a butterfly for vectors of the type `lanes`, with every input live. It calls
 * fetch(kind, io, i) just before an input is needed, and deliver(kind, io, i, point) as soon as an
 * output is known. Fewer values are then alive at once.
 *
 * If `interleaved` is set, a point is one vector of whole complex numbers. The butterfly then calls
 * plus_imaginary(a, c, b) for a + i c b, where c is a real constant. */
void sf_butterfly_print_streamed(FILE *out, int radix, bool interleaved);

/* Returns about how many operations a butterfly has with every input live. */
int sf_butterfly_cost(int radix);

#endif
