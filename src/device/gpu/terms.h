/* What the cost model counts, for each of five resources. A *wave* is 128 bytes through the
 * first-level cache, and bytes are counted by the 512 that a warp loads and stores. */
#ifndef SF_TERMS_H
#define SF_TERMS_H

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

    /* The first-level cache. */
    SHARED_WAVES,
    TABLE_WAVES,
    SCATTERED_WAVES, /* at Rader's places */

    /* The second-level cache. */
    CACHE_BYTES,
    CACHE_STORES,  /* further requests that a warp's store falls into */
    CHAINED_BYTES, /* that go no further */
    STRAY_SECTORS, /* moved, but not used */
    TABLE_MISSES,  /* table waves, if the first-level cache is cramped */

    /* Device memory. */
    BYTES,
    LOAD_SEGMENTS, /* runs of a strided axis */
    STORE_SEGMENTS,
    SHORT_LOADS, /* of a sector or less along a line */
    CROWDED,     /* bytes, weighted by how full shared memory is */
    LONG_TABLES, /* bytes of a long line's factors and filter */
    ALIASED_SEGMENTS,
    CRAMPED, /* bytes, if the first-level cache is */
    EVICTED, /* bytes that a chain meant to keep in the cache */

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
    TERMS
};

_Static_assert((int)TERMS == (int)SF_MODEL_TERMS, "model.h counts the terms");

static const double wave_bytes = 512;

#endif
