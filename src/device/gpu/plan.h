/* The planner of any GPU, and the limits of those that are known by name. */
#ifndef SF_GPU_PLAN_H
#define SF_GPU_PLAN_H

#include "device/gpu/design.h"

extern const sf_planner sf_gpu_planner;

/* Looks up the published limits of an architecture, for planning without the device. */
surefft_status sf_target_for_architecture(int architecture, sf_target *target);

/* Returns the target's largest_cluster. */
int sf_largest_cluster(int architecture, int processors);

/* ---- digits.c ---- */

/* This is the planner's refine_digits. */
void sf_gpu_refine_digits(const sf_target *target, int scalar_bytes, int64_t least,
                          sf_digits *digits);

/* ---- tickets.c: the order in which a GPU does the tiles of a chain through the cache ---- */

enum {
    SF_MOST_SLOTS = 1024,
    SF_COUNTER_BYTES = (SF_FIRST_COUNTER + SF_MOST_SLOTS * SF_MAX_CHAIN) * sizeof(unsigned)
};

/* Sets the group's size, the slots and the tickets, for a ring with `room` for that many units.
 * Returns the factor by which too small a ring slows the kernel, or infinity if it cannot run. */
double sf_tickets_plan(const sf_target *target, const sf_design *design, int64_t units,
                       int64_t room, bool ring, sf_chain_arguments *arguments);

/* Returns the number of tickets, which is the number of blocks to launch. */
int64_t sf_tickets_count(const sf_chain_arguments *arguments, int passes);

#endif
