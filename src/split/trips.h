/* How a host array gets through GPUs that have only so much room. Each trip takes the whole array
 * there and back in pieces, and transforms as many axes as fit in a piece together. */
#ifndef SF_TRIPS_H
#define SF_TRIPS_H

#include "split/pieces.h"

/* The first trip has the real axis. Every GPU has the same pieces, and takes every nth. */
typedef struct {
    int count, gpus;
    int slots[SUREFFT_MAX_RANK];
    sf_pieces *pieces;              /* [trip * gpus + gpu] */
    size_t table_bytes, slot_bytes; /* on each GPU: of all trips, and of the slots of any one */
    size_t piece_bytes;             /* the data of the largest */
} sf_trips;

/* Takes zeroed trips. If nothing fits in `room` bytes, it gives the smallest trips there are, so
 * check their bytes. Destroy them even after a failure. */
surefft_status sf_trips_plan(sf_trips *trips, const sf_problem *problem, const sf_team *team,
                             size_t room);
surefft_status sf_trips_load(sf_trips *trips, const sf_team *team);
void sf_trips_destroy(sf_trips *trips);

#endif
