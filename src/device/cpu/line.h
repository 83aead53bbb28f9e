/* The CPU's choice of stages for a vector of lines, what they cost, and their tables. */
#ifndef SF_CPU_LINE_H
#define SF_CPU_LINE_H

#include "device/cpu/recipe.h"
#include "passes/tables.h"

/* The vectors that a recipe is for. Costs are in cycles. */
typedef struct {
    int bytes, lanes;
    double slowness; /* of its instructions, against those of 32 bytes */
    bool strided;    /* the stages themselves store far-apart points */
    sf_line_rules rules;
} sf_cpu_vectors;

/* Sizes that nearly every current core has or exceeds, less room for what else passes through. */
enum {
    SF_CPU_FIRST_CACHE = 24 << 10,
    SF_CPU_SECOND_CACHE = 512 << 10,
    SF_CPU_THIRD_CACHE = 4 << 20, /* one core's share */
    /* A larger tile would leave the second-level cache of any current core. */
    SF_CPU_LARGEST_TILE = 1 << 20
};

sf_cpu_vectors sf_cpu_vectors_of(int bytes, int scalar_bytes);

/* Returns the cost of a vector of lines, or infinity if it fits no tile. */
double sf_cpu_line_choose(const sf_cpu_vectors *vectors, int length, int inputs, int outputs,
                          sf_line *line);

/* Lays out the tile for chosen->line. It gets `segment` bytes of neighbouring lines if they fit the
 * second-level cache, and more if they fit the first; but at most `most` vectors. */
void sf_cpu_line_arrange(const sf_cpu_vectors *vectors, int segment, int64_t most,
                         sf_cpu_line *chosen);

surefft_status sf_cpu_line_add_tables(sf_tables *tables, sf_cpu_line *chosen);

#endif
