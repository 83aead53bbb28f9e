/* The order in which a GPU does the tiles of a chain through the cache. */
#ifndef SF_TICKETS_H
#define SF_TICKETS_H

#include "device/gpu/design.h"

enum {
    SF_MOST_SLOTS = 1024,
    SF_COUNTER_BYTES = (SF_FIRST_COUNTER + SF_MOST_SLOTS * SF_MAX_CHAIN) * sizeof(unsigned)
};

/* Sets the group's size, the slots and the tickets, for a ring with room for at most that many
 * units. Returns by what factor too small a ring will slow the kernel: infinite if it cannot run.
 */
double sf_tickets_plan(const sf_target *target, const sf_design *design, int64_t units,
                       int64_t room, bool ring, sf_chain_arguments *arguments);

int64_t sf_tickets_count(const sf_chain_arguments *arguments, int passes);

#endif
