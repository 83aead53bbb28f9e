/* What a recipe costs on a GPU. */
#ifndef SF_MODEL_H
#define SF_MODEL_H

#include "passes/pass.h"
#include "passes/target.h"

/* The work of a block between two barriers. An item is a butterfly, or a point or two of an end. */
typedef struct {
    int stage;         /* -1 for a staged end */
    int items;         /* in each line */
    int points;        /* in each item */
    bool across;       /* neighbouring threads take neighbouring lines, not neighbouring items */
    bool halved;       /* an item has two threads, which share what is counted below */
    bool in_bin_order; /* its items are, rather than in the order of their places */
    int arithmetic, shared, table; /* for each item: instructions, and accesses of either kind */
    int scattered;                 /* of the shared accesses, those at places from Rader's table */
    int global[2];                 /* for each item: loads and stores */
    int run[2]; /* how many neighbouring items touch neighbouring points of their line */
    int registers;
} sf_phase;

/* How many threads the phase has work for. */
static inline int sf_phase_threads(const sf_phase *phase, int lines) {
    return phase->items * lines * (1 + phase->halved);
}

typedef struct {
    int count;
    sf_phase phase[2 * SF_MAX_STAGES + 2];
} sf_phases;

/* ---- phases.c ---- */

/* They depend on the line and the staging, but not on the tile's size. */
void sf_recipe_phases(const sf_recipe *recipe, sf_phases *phases);

/* How a phase's items are dealt to a tile's threads: see Items in device/gpu/kernels/geometry.cuh.
 */
typedef struct {
    int rounds, warps; /* the warps that have work, in all the rounds */
    bool keeps_index;
} sf_deal;

sf_deal sf_phase_deal(const sf_phase *phase, const sf_tile *tile);

/* How many bytes of real parts a thread's rounds are unrolled to. */
int sf_recipe_unrolled(const sf_recipe *recipe);

/* The tile's turn_step, and with that, how many factors each line has in shared memory. */
int sf_recipe_turn_step(const sf_recipe *recipe);
int sf_recipe_turns(const sf_recipe *recipe);

/* ---- occupancy.c ---- */

/* Complex numbers in shared memory for the lines: none if each thread has whole lines to itself. */
int sf_recipe_shared_places(const sf_recipe *recipe);

/* Sets the tile's bytes, and the most blocks, from its lines, pitch and threads. False if it does
 * not fit. */
bool sf_model_occupy(const sf_target *target, const sf_phases *phases, sf_recipe *recipe);
void sf_model_set_blocks(const sf_target *target, sf_recipe *recipe, int blocks);

/* For each thread. */
int sf_model_registers(const sf_target *target, const sf_tile *tile);

/* Whether the blocks leave the first-level cache too small. */
bool sf_model_is_cramped(const sf_target *target, const sf_tile *tile);

/* The most shared memory that the tile can grow to without costing a block, or cache. */
int sf_model_block_share(const sf_target *target, const sf_tile *tile);

int sf_model_carve_out(const sf_target *target, const sf_tile *tile);

/* ---- counts.c ---- */

enum {
    SF_MODEL_TERMS = 37
};

/* Counts of what some work asks of a multiprocessor. */
typedef struct {
    double term[SF_MODEL_TERMS];
} sf_load;

/* Whether neighbouring lines are multiplied by the same bins, which then stay in the cache. */
static inline bool sf_pattern_shares_spectrum(const sf_pattern *pattern) {
    return pattern->product && pattern->loop[0].filter == 0;
}

/* Loaded or stored, for each line. */
double sf_end_bytes(const sf_pattern *pattern, int end);

/* Adds the work of that many tiles. */
void sf_model_count(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases,
                    double tiles, sf_load *load);

/* Says that this share of what was to wait in the cache goes through memory after all. */
void sf_model_evict(sf_load *load, double share);

/* ---- model.c ---- */

/* The time of work that moves that many bytes, in blocks like the recipe's, in sweeps. It leaves in
 * `load` what the weights multiply. */
double sf_model_sweeps(const sf_target *target, const sf_recipe *recipe, double bytes,
                       sf_load *load);

/* The same for a pass alone. */
double sf_model_cost(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases);

/* Under this many points in all, a pass is `small`. */
int64_t sf_model_small_points(const sf_target *target);

/* What the cost of a small pass assumes it to move. One that moves less is hardly quicker. */
double sf_model_typical_bytes(const sf_target *target, const sf_pattern *pattern);

/* ---- banks.c ---- */

/* Sets the gaps and the pitch that give the fewest bank conflicts and cost no resident block, and
 * then the carve-out. */
void sf_recipe_finish(const sf_target *target, sf_recipe *recipe);

#endif
