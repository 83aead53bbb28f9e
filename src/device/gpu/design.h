/* The search for the design of a GPU's kernel. It starts from a *signature*, which is a design
 * that says only what the kernel has to do: see sf_design. */
#ifndef SF_GPU_DESIGN_H
#define SF_GPU_DESIGN_H

#include "device/gpu/model.h"
#include "passes/planner.h"

/* Returns the index of the first of the designs that has this signature, or -1. */
int sf_design_find(const sf_design *designs, int count, const sf_design *signature);

/* A test that every recipe of a design must pass. It sees each recipe before the cost model does,
 * so what it lets through does not depend on the model's weights. */
typedef struct {
    bool (*allows)(const void *context, int pass, int group_units, const sf_recipe *recipe);
    const void *context;
} sf_sieve;

/* A design that still needs sf_design_finish, and its predicted time in sweeps. */
typedef struct {
    sf_design design;
    double cost;
} sf_candidate;

typedef struct {
    int count;
    sf_candidate *candidate;
} sf_candidates;

/* Lists the designs that are predicted to be at most `margin` times as slow as the best, from the
 * best on. The sieve may be NULL. The caller frees list->candidate, even after a failure. */
surefft_status sf_design_list(const sf_target *target, const sf_design *signature,
                              const sf_sieve *sieve, double margin, sf_candidates *list);

/* Replaces a signature with its best design, finished, or returns SF_NOT_APPLICABLE. */
surefft_status sf_design_choose(const sf_target *target, const sf_sieve *sieve, sf_design *design);

/* Chooses the line and the tile for recipe->pattern, as a pass outside any program. */
surefft_status sf_recipe_choose(const sf_target *target, sf_recipe *recipe);

/* Whether two designs for one signature have the same stages and tiles. The model's favourites
 * often differ only in their threads, and are wrong together. */
bool sf_designs_are_alike(const sf_design *a, const sf_design *b);

/* ---- cluster.c ---- */

/* A block holds its slab in registers for a moment, and the general kernel has it beside a tile. */
static inline int sf_largest_slab(const sf_target *target) {
    return (int)sf_min(target->registers * 4 * 9 / 16, target->block_shared_bytes * 2 / 3);
}

/* Starts the tiles of a chain through shared memory whose unit is shared by that many blocks. It
 * sets their lines and slabs, or returns false if the unit cannot be cut so. */
bool sf_cluster_split(const sf_design *signature, int blocks, sf_tile tiles[SF_MAX_CHAIN]);

/* ---- recipe.c ---- */

/* Returns the most complex points that one line may take up in a tile. A sixteenth of shared memory
 * is kept for padding against bank conflicts. */
static inline int sf_gpu_capacity(const sf_target *target, int scalar_bytes) {
    return target->block_shared_bytes / (2 * scalar_bytes) * 15 / 16;
}

/* Whether a complex line of this length can be transformed in one tile. */
bool sf_recipe_exists(const sf_target *target, int scalar_bytes, int64_t length);

/* Returns the rough instructions for each point of a line, or infinity: see sf_line_choices. */
double sf_recipe_line_cost(const sf_target *target, int scalar_bytes, int length, bool cyclic);

/* Returns a number that, times the binary logarithm of a length, is at most that line's cost. */
double sf_recipe_least_bit_cost(const sf_target *target, int scalar_bytes);

/* Shows `visit` copies of `start` with every promising line, order of radices and kind of end. */
typedef void sf_arrangement_visitor(void *context, sf_recipe *recipe, const sf_phases *phases);
void sf_recipe_arrange(const sf_target *target, const sf_recipe *start,
                       sf_arrangement_visitor *visit, void *context);

#endif
