/* The arguments of the GPU's kernels for pairs. */
#ifndef SF_LAUNCH_H
#define SF_LAUNCH_H

#include "pairs/shared/job.h"
#include "passes/arguments.h"

typedef struct {
    sf_job job;
    sf_patch patch;
    void *tile;                         /* a spectrum for each cell of the patch, row by row */
    long long first_block;              /* of this launch */
    long long first_window, end_window; /* for the matrix product */
} sf_launch;

typedef struct {
    sf_arguments pass;
    sf_launch launch;
} sf_pass_launch;

enum {
    SF_SEGMENT = 256,      /* bins that a warp takes at a time */
    SF_TEAM_BYTES = 32 * 8 /* of shared memory, in which the warps of a block meet */
};

#endif
