/* What the planner knows of a device. */
#ifndef SF_TARGET_H
#define SF_TARGET_H

typedef struct sf_planner sf_planner;

typedef struct {
    /* The choices that this kind of device makes for itself: see passes/planner.h. */
    const sf_planner *planner;
    /* Of a second-level cache that all processors share, or 0 if each has its own. */
    int cache_bytes;

    /* Only the CPU's planner reads these. */
    int threads;
    int vector_bytes;

    /* Only a GPU's planner reads these. Limits are for one multiprocessor unless they say "block".
     */
    int architecture; /* 90 for sm_90 */
    int shared_bytes, block_shared_bytes, reserved_shared_bytes;
    int registers, resident_threads, resident_blocks;
    int f64_slowdown; /* how many f32 operations take the time of one f64 operation */
    int processors;
} sf_target;

#endif
