/* What a kernel asks of a GPU, as counts that the cost model weights. They fall into six groups,
 * one for each resource. A *wave* is 128 bytes through the first-level cache, and bytes are counted
 * by the 512 that a warp loads and stores. */
#ifndef SF_GPU_COUNTS_H
#define SF_GPU_COUNTS_H

#include "device/gpu/model.h"

enum {
    /* The issue of instructions, by warps. */
    ARITHMETIC,
    ACCESSES,
    ITEMS,          /* whose places have to be worked out */
    KEPT_ITEMS,     /* at an index that the thread keeps */
    SPILLS,         /* registers that a convolution would like, and lacks */
    CODE,           /* arithmetic, weighted by how far the code outgrows the instruction caches */
    FETCHES,        /* of such code, by blocks that are at different places in it */
    OVERFLOWS,      /* registers past the most that a thread can have */
    CHAINED_TABLES, /* table waves in a chain, whose every wait empties the first-level cache */
    BLOCKS,         /* that have to be started */

    /* The first-level cache. */
    SHARED_WAVES,
    TABLE_WAVES,
    SCATTERED_WAVES, /* at Rader's places */

    /* The second-level cache. */
    CACHE_BYTES,
    CACHE_LOADS,    /* further requests that a warp's load falls into */
    CACHE_STORES,   /* further requests that a warp's store falls into */
    CHAINED_BYTES,  /* that go no further */
    STRAY_SECTORS,  /* moved, but not used */
    STRAY_STORES,   /* those of them that are stored to */
    PERMUTED_LOADS, /* of less than a sector, across lines, in the order of Rader's table */
    PERMUTED_STORES,
    TABLE_MISSES, /* table waves, if the first-level cache is cramped */

    /* Device memory. */
    BYTES,
    CROWDED,       /* bytes, weighted by how full shared memory is */
    LONG_TABLES,   /* bytes of a long line's factors and filter */
    CRAMPED,       /* bytes, if the first-level cache is */
    EVICTED,       /* bytes that a chain meant to keep in the cache */
    LOAD_SEGMENTS, /* runs of a strided axis */
    STORE_SEGMENTS,
    SHORT_LOADS, /* of a sector or less along a line */
    ALIASED_SEGMENTS,

    /* The network between the blocks of a cluster. */
    LOADED_SECTORS,
    STORED_SECTORS,

    /* The time of one block, which the others on its multiprocessor hide. */
    SERIAL, /* a thread's instructions */
    OWN_ISSUE,
    OWN_BYTES,
    LOAD_ROUNDS, /* waits for the tile's points */
    OWN_STRAYS,
    TICKETS,
    TABLE_ROUNDS, /* waits for tables */
    LONG_TABLE_ROUNDS,
    IDLE_WARPS, /* instructions that they wait out in a last round */
    OWN_ITEMS,
    OWN_WAVES,
    CLUSTER_BARRIERS,
    OWN_SECTORS, /* that go between the blocks of a cluster */
    PHASES,
    OWN_REQUESTS,
    TERMS
};

_Static_assert((int)TERMS == (int)SF_MODEL_TERMS, "model.h counts the terms");

enum {
    WAVE_BYTES = 512
};

/* Adds the work of that many tiles. */
void sf_count_tiles(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases,
                    double tiles, sf_counts *counts);

/* Counts what one tile does at least, whatever its threads and blocks. It leaves out the terms that
 * grow with a thread's rounds, and those of items. */
sf_counts sf_count_least(const sf_target *target, const sf_recipe *recipe, const sf_phases *phases);

/* Returns the time of one thread's instructions for an item, in that of f32 instructions. */
double sf_count_instructions(const sf_target *target, const sf_recipe *recipe,
                             const sf_phase *phase);

/* Returns what one round of a phase adds to the code that competes for the instruction caches. */
double sf_count_code(const sf_tile *tile, const sf_phase *phase);

/* Weights arithmetic by how far the code outgrows the instruction caches. */
static inline double sf_count_uncached(double arithmetic, double code) {
    return code > 2000 ? arithmetic * (code - 2000) / 2000 : 0;
}

#endif
