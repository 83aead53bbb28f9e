/* What a recipe costs on a GPU. */
#ifndef SF_MODEL_H
#define SF_MODEL_H

#include "plan/pass.h"
#include "plan/target.h"

/* The work of a block between two barriers. An item is a butterfly, or a point or two of an end. */
typedef struct {
    int stage;   /* -1 for a staged end */
    int items;   /* in each line */
    int points;  /* in each item */
    bool across; /* neighbouring threads take neighbouring lines, not neighbouring items */
    int arithmetic, shared, table; /* for each item: instructions, and accesses of either kind */
    int scattered;                 /* of the shared accesses, those at places from Rader's table */
    int global[2];                 /* for each item: loads and stores */
    int run[2]; /* how many neighbouring items touch neighbouring points of their line */
    int registers;
} sf_phase;

typedef struct {
    int count;
    sf_phase phase[2 * SF_MAX_STAGES + 2];
} sf_phases;

/* These depend on the line and the staging, but not on the tile's size. */
void sf_recipe_phases(const sf_recipe *recipe, sf_phases *phases);

/* Complex numbers in shared memory: none if each thread has whole lines to itself. */
int sf_recipe_shared_places(const sf_recipe *recipe);

/* Sets the tile's bytes and blocks from its lines, pitch and threads. False if it does not fit,
 * or if an end with a hook on the tile is not staged. */
bool sf_model_occupy(const sf_target *target, const sf_phases *phases, sf_recipe *recipe);

/* The most shared memory that the tile can grow to without costing a block, or cache. */
int sf_model_block_share(const sf_target *target, const sf_tile *tile);

int sf_model_carve_out(const sf_target *target, const sf_tile *tile);

/* Loaded and stored, for each line. */
double sf_pattern_bytes(const sf_pattern *pattern);

enum {
    SF_MODEL_TERMS = 24
};

/* The predicted time, in sweeps. If `terms` is not NULL it gets what the weights multiply. */
double sf_model_cost(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases,
                     double terms[SF_MODEL_TERMS]);

/* Sets the gaps and the pitch that give the fewest bank conflicts and cost no resident block, and
 * then the carve-out. */
void sf_recipe_finish(const sf_target *target, sf_recipe *recipe);

#endif
