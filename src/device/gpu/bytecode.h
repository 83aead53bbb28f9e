/* Butterflies as data for the general kernel.
 *
 * An instruction is one operation, cell = cell + factor * cell, and takes the bytes of two scalars:
 * the numbers of the three cells, and then the factor. A *cell* holds one variable for as long as
 * that is needed. The parts of input i start in cells 2 i and 2 i + 1. Cell 2 radix holds -0, and
 * is the addend of a product alone, since adding it changes nothing, not even the sign of a zero.
 *
 * Instructions come in pairs that do not depend on each other. After a butterfly's operations each
 * output has a pair, whose factors and variables give its two parts. */
#ifndef SF_BYTECODE_H
#define SF_BYTECODE_H

#include "butterfly/butterfly.h"
#include "device/gpu/kernels/general_arguments.h"
#include "surefft.h"

/* The limits of one butterfly. tests/library/bytecode.c shows that none exceeds them. */
enum {
    SF_MOST_CELLS = 256,
    SF_MOST_OPERATIONS = SF_MAX_RADIX * (SF_MAX_RADIX + 4) /* see sf_butterfly_cost */
};

typedef struct {
    sf_butterfly butterfly;
    sf_code code;
    int cells; /* how many it uses */
} sf_coded_butterfly;

/* Start with zeros and scalar_bytes. */
typedef struct {
    int scalar_bytes;
    int count;
    sf_coded_butterfly *butterfly;
    size_t bytes;
    char *data;
} sf_bytecode;

/* Appends a butterfly, unless the bytecode has it already. */
surefft_status sf_bytecode_add(sf_bytecode *bytecode, sf_butterfly butterfly,
                               sf_coded_butterfly *coded);

void sf_bytecode_destroy(sf_bytecode *bytecode);

#endif
