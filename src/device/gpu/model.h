/* What a design costs on a GPU. Times are in *sweeps*: a sweep is the time that it takes just to
 * read and write the same bytes. */
#ifndef SF_GPU_MODEL_H
#define SF_GPU_MODEL_H

#include "passes/program.h"

/* The work of a block between two barriers. An item is a butterfly, or a point or two of an end. */
typedef struct {
    int stage;         /* -1 for an end that is a phase of its own */
    int items;         /* in each line, or in one section of it */
    int points;        /* in each item */
    bool across;       /* neighbouring threads take neighbouring lines, not neighbouring items */
    bool two_threads;  /* an item has two threads, which share what is counted below */
    bool in_bin_order; /* the items are in the order of their bins, not of their places */
    int arithmetic, shared, table; /* for each item: instructions, and accesses of either kind */
    int scattered;                 /* of the shared accesses, those at places from Rader's table */
    int global[2];                 /* for each item: loads and stores */
    int run[2];       /* how many neighbouring items touch neighbouring points of their line */
    bool permuted[2]; /* that end's points are taken in the order of Rader's table */
    int remote;       /* of the shared accesses, the writes to any section of a divided tile */
    int registers;
    bool holds_all; /* it goes between a slab and the tile, so it reads all before it writes */
} sf_phase;

/* Returns how many threads the phase has work for. */
static inline int sf_phase_threads(const sf_phase *phase, int lines) {
    return phase->items * lines * (1 + phase->two_threads);
}

enum {
    SF_MAX_PHASES = 2 * SF_MAX_STAGES + 2
};

typedef struct {
    int count;
    sf_phase phase[SF_MAX_PHASES];
} sf_phases;

static inline bool sf_is_large(sf_workload workload) {
    return workload.count == 0;
}

/* Returns the workload of one of a design's passes, which counts lines. */
static inline sf_workload sf_workload_of_pass(const sf_design *design, int pass) {
    const int lines = design->count > 1 ? design->unit_lines[pass] : 1;
    return (sf_workload){design->workload.count * lines, design->workload.footprint};
}

/* Returns how many lines' worth of points one block loads and stores. */
static inline double sf_block_lines(const sf_tile *tile) {
    return (double)tile->lines / sf_tile_sections(tile);
}

/* Whether an end of a recipe lies in a slab: see cluster.c. */
static inline bool sf_end_is_in_slab(const sf_recipe *recipe, int end) {
    return recipe->tile.cluster > 0 && recipe->pattern.end[end].medium == SF_SHARED;
}

/* ---- phases.c ---- */

/* Lists a recipe's phases. They depend on its line and its ends, but not on the tile's size. */
void sf_recipe_phases(const sf_recipe *recipe, sf_phases *phases);

/* At an end whose form mixes, returns for how many k bins k and n - k may be stored. */
int sf_pattern_stored_pairs(const sf_pattern *pattern, int end);

/* Whether a real row's product is taken inside pairs of butterflies: see kernels/product.cuh. */
bool sf_recipe_pairs_butterflies(const sf_recipe *recipe);

/* How a phase's items are dealt to a tile's threads: see Items in kernels/geometry.cuh. */
typedef struct {
    int rounds, warps; /* the warps that have work, in all the rounds */
    bool keeps_index;
} sf_deal;

sf_deal sf_phase_deal(const sf_phase *phase, const sf_tile *tile);

/* Returns how many bytes of real parts a thread's rounds are unrolled to. */
int sf_recipe_unrolled(const sf_recipe *recipe);

/* These return a tile's twiddle_split, and given that, the twiddles that a line keeps in it. */
int sf_recipe_twiddle_split(const sf_recipe *recipe);
int sf_recipe_twiddle_places(const sf_recipe *recipe);

/* ---- sections.c ---- */

/* Whether the tile of a lone pass can be divided, and may gain by it. */
bool sf_recipe_may_divide(const sf_target *target, const sf_recipe *recipe);

/* Divides the tile among that many blocks, or returns false if its first radix does not suit. */
bool sf_recipe_divide(sf_recipe *recipe, int sections);

/* Returns how many branches of the first stage a block holds. */
int sf_section_branches(const sf_recipe *recipe);

/* ---- occupancy.c ---- */

/* Returns the complex numbers that the lines take in shared memory, or a slab in their place. The
 * lines take none if there is one phase. */
int sf_recipe_shared_places(const sf_recipe *recipe);

/* Returns the shared memory of the whole tile, with its twiddles and locations. */
int64_t sf_recipe_tile_bytes(const sf_recipe *recipe);

/* Sets the tile's bytes, and the most blocks that can be resident, from its lines, pitch and
 * threads. Returns false if not even one block fits. */
bool sf_model_occupy(const sf_target *target, const sf_phases *phases, sf_recipe *recipe);

/* Sets the tile's resident blocks, and the burst that goes with them. */
void sf_model_set_blocks(const sf_target *target, sf_recipe *recipe, int blocks);

/* Returns the registers that each of the tile's threads may have. */
int sf_model_registers(const sf_target *target, const sf_tile *tile);

/* Whether the resident blocks' shared memory leaves the first-level cache too small. */
bool sf_model_is_cramped(const sf_target *target, const sf_tile *tile);

/* Returns the most shared memory that the tile can grow to without costing a block, or cache. */
int sf_model_block_share(const sf_target *target, const sf_tile *tile);

int sf_model_carve_out(const sf_target *target, const sf_tile *tile);

/* ---- model.c ---- */

enum {
    SF_MODEL_TERMS = 48
};

/* How much of each of the model's terms some work asks of a multiprocessor. */
typedef struct {
    double term[SF_MODEL_TERMS];
} sf_counts;

/* Whether neighbouring lines are multiplied by the same bins, which then stay in the cache. */
static inline bool sf_pattern_shares_spectrum(const sf_pattern *pattern) {
    return pattern->product && pattern->loop[0].filter == 0;
}

/* Returns the bytes that one end loads or stores for each line. */
double sf_end_bytes(const sf_pattern *pattern, int end);

/* Likewise for each line of a lone pass, or each unit of a chain. */
static inline double sf_design_end_bytes(const sf_design *design, int end) {
    const int pass = end == SF_LOAD ? 0 : design->count - 1;
    return sf_end_bytes(&design->recipe[pass].pattern, end) *
           (design->count > 1 ? design->unit_lines[pass] : 1);
}

/* Predicts the time of one pass alone, whose phases are known. */
double sf_model_cost(const sf_target *target, sf_workload workload, const sf_recipe *recipe,
                     const sf_phases *phases);

/* The part of sf_model_cost that is known once a tile has its lines. It gives a lower bound for
 * each block size at a small fraction of the work, so most recipes are never costed. */
typedef struct {
    sf_workload workload;
    double tiles; /* in the workload */
    int cluster;
    double scale;      /* from a tile's weighted counts to sweeps */
    double arithmetic; /* as that term counts it */
    double issue;      /* that resource's use */
    double own;        /* the powers of the other uses of a multiprocessor, added up */
    double shared;     /* likewise of the cache and device memory, already in sweeps */
    double latency;    /* of a block, without its rounds */
    int count;
    int items[SF_MAX_PHASES];
    double round[SF_MAX_PHASES],
        code[SF_MAX_PHASES]; /* what one round adds to latency, and to code */
} sf_bound;

void sf_bound_create(const sf_target *target, sf_workload workload, const sf_recipe *recipe,
                     const sf_phases *phases, sf_bound *bound);

/* Whether sf_model_cost is sure to exceed `cost` with at most that many threads and blocks. */
bool sf_bound_exceeds(const sf_target *target, const sf_bound *bound, int threads, int blocks,
                      double cost);

/* Predicts a design's time, in sweeps of what its first pass loads and its last one stores. It
 * leaves in `counts` what the weights multiply. */
double sf_design_cost(const sf_target *target, const sf_design *design, sf_counts *counts);

/* ---- prefetch.c ---- */

/* Sets whether and how one of a design's recipes asks the cache for data ahead of time. */
void sf_recipe_choose_prefetch(const sf_target *target, const sf_design *design, sf_recipe *recipe);

/* ---- banks.c ---- */

/* Gives each tile the gaps and the pitch that have the fewest bank conflicts and cost no resident
 * block, and its prefetch, and then sets the design's shared memory. */
void sf_design_finish(const sf_target *target, sf_design *design);

#endif
