/* What the general kernel is told. It gets as data all that a compiled kernel has as constants.
 * Both the host and the kernel include this file, so it is valid C and C++. */
#ifndef SF_GENERAL_ARGUMENTS_H
#define SF_GENERAL_ARGUMENTS_H

#include "passes/arguments.h"

/* Divides numbers by multiplying. A number times the divisor must be below 2^31. */
typedef struct {
    unsigned by, reciprocal;
} sf_divisor;

static inline sf_divisor sf_divisor_of(unsigned by) {
    const sf_divisor divisor = {by, 0x80000000U / by + 1};
    return divisor;
}

/* Where a butterfly lies in the plan's bytecode: see device/gpu/bytecode.h. */
typedef struct {
    unsigned start;        /* counted in pairs of instructions */
    unsigned short pairs;  /* of operations, after which each output has one more pair */
    unsigned short inputs; /* how many are read */
} sf_code;

typedef struct {
    sf_divisor radix, span;
    unsigned short pitch;   /* places between the points of a butterfly */
    unsigned short workers; /* how many threads have cells for it */
    sf_code code[2];        /* on the way in, and on a convolution's way back */
} sf_general_stage;

/* The fields are those of sf_end and of its sf_map. */
typedef struct {
    long long lead;
    sf_indexing_arguments indexing[2];
    unsigned points, pairs, swap;
    unsigned char form, indexed, factors, interleaved, plain, across, mapped, clears;
    unsigned char storage, weighting, reduction, gate, gate_storage, one_row, spacing;
    unsigned char in_block; /* its medium is SF_SHARED */
    unsigned short slab_points;
    int block_stride; /* the bytes of a block's units there, or of a cluster's unit */
} sf_general_end;

enum {
    SF_GENERAL_STAGES = 8 /* the most that a GPU's pass may have, so that the arguments fit */
};

/* The fields are those of sf_pattern, sf_line and sf_tile, unless they say more. */
typedef struct {
    sf_general_end end[2];
    long long bin_stride;
    sf_divisor rough, padded, twiddle_split;
    unsigned length, sub_lines, bundle;
    unsigned chirped[2]; /* Bluestein: a sub-line's inputs and outputs */
    unsigned char method, split_count, stage_count, twiddled, product, mirrors, unpacks,
        two_threads;
    unsigned lines, block_lines; /* in a tile, and in all the tiles of one block */
    /* Shared memory has a chain's points, and then these three, at offsets in bytes. */
    unsigned locations, places, cells;
    sf_general_stage stage[SF_GENERAL_STAGES];
} sf_general_pass;

enum {
    /* A chain's passes have at most four loops, so each one's sf_arguments ends after those. A lone
     * pass's is whole. */
    SF_LINK_WORDS = (sizeof(sf_arguments) - (SF_MAX_LOOPS - 4) * sizeof(sf_loop_arguments)) / 8
};

typedef struct {
    const void *bytecode;
    short count;   /* of passes: more than one for a chain through shared memory */
    short cluster; /* at least 1 */
    int slab_bytes;
    sf_general_pass pass[SF_MAX_CHAIN];
    long long arguments[SF_MAX_CHAIN][SF_LINK_WORDS];
} sf_general_arguments;

#endif
